# tests/runtime builds workloads.cpp, since it has the workloads compiled already.
onnx_data = '/usr/share/libonnx-testdata/data/node'
onnx_dep = dependency('', required: false)
if fs.is_dir(onnx_data)
  onnx_dep = declare_dependency(
    link_with: static_library('test-onnx', 'tensor_file.cpp',
      cpp_args: '-DLANEWISE_ONNX_DATA="@0@"'.format(onnx_data),
      include_directories: '..', override_options: ['optimization=0']),
  )
  backend_test_sources += files('conformance.cpp')
  test_deps += [onnx_dep]
else
  skipped_tests += {'onnx': 'install libonnx-testdata'}
endif
