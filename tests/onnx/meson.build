onnx_data = '/usr/share/libonnx-testdata/data/node'
if fs.is_dir(onnx_data)
  backend_test_sources += files('conformance.cpp')
  test_deps += [declare_dependency(
    link_with: static_library('test-onnx', 'tensor_file.cpp',
      cpp_args: '-DLANEWISE_ONNX_DATA="@0@"'.format(onnx_data),
      include_directories: '..', override_options: ['optimization=0']),
  )]
else
  skipped_tests += {'onnx': 'install libonnx-testdata'}
endif
