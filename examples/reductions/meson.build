foreach name : ['detector_tail', 'quantize_rows']
  program = executable('example-' + name.replace('_', '-'), name + '.cpp',
    dependencies: lanewise_dep, kwargs: example_settings)
  test(name.replace('_', '-'), program, suite: 'examples')
endforeach
