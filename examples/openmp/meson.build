example_openmp = dependency('openmp', required: false)
if example_openmp.found()
  test('openmp-example', executable('example-openmp', 'main.cpp',
    dependencies: [lanewise_dep, example_openmp], kwargs: example_settings),
    suite: 'examples')
endif
