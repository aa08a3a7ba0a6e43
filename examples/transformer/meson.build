transformer = executable('lanewise-transformer', 'main.cpp',
  dependencies: [lanewise_dep, threads_dep], kwargs: example_settings)
