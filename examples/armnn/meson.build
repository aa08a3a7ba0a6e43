example_armnn = cpp.find_library('armnn', has_headers: 'armnn/Tensor.hpp', required: false)
if example_armnn.found()
  # It times nothing, and builds in half the time unoptimized.
  test('armnn-example', executable('example-armnn', 'main.cpp',
    dependencies: [lanewise_dep, example_armnn], override_options: ['optimization=0']),
    suite: 'examples')
endif
