# The vectors come with conda-forge's onnx 1.22, which `./dev test` fetches. Any release of Python's
# onnx package reads them.
onnx_vectors = meson.project_source_root() / '.deps/onnx/vectors'
if meson.is_cross_build() or get_option('b_sanitize') != 'none'
  subdir_done()  # Python was not built for another CPU, or with a sanitizer
elif not fs.is_dir(onnx_vectors)
  skipped_tests += {'ONNX': 'run ./dev test with micromamba, mamba or conda, which fetch the vectors'}
elif not python.found() or run_command(python, '-c', 'import onnx', check: false).returncode() != 0
  skipped_tests += {'ONNX': 'it needs a Python with NumPy, pytest and onnx'}
else
  onnx_bridge = shared_module('onnx-bridge', 'bridge.cpp', link_with: runtime_native,
    include_directories: '..', dependencies: lanewise_dep, kwargs: runtime_settings)
  test('onnx', python,
    args: ['-B', '-m', 'pytest', '-q', '-s', '-p', 'no:cacheprovider', files('test_nodes.py')],
    env: {'LANEWISE_BRIDGE': onnx_bridge.full_path(), 'LANEWISE_ONNX_VECTORS': onnx_vectors},
    depends: onnx_bridge, suite: 'onnx', timeout: 300)
endif
