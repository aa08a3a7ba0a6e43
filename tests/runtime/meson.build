# One program, not one for each back end: a file that makes workloads compiles every kernel. Only
# native.cpp has SIMD flags, or any optimization.
runtime_settings = {
  'cpp_args': '-DLANEWISE_SCALAR_ONLY',
  'override_options': unity + ['optimization=0'],
}
runtime_sources = files('profiling.cpp')
runtime_deps = [catch2_dep, threads_dep]

# ThreadSanitizer has its own operator new, and nothing to find in the other files.
if 'thread' in get_option('b_sanitize')
  runtime_sources += files('../support/check_error.cpp')
else
  runtime_sources += files('differential.cpp', 'errors.cpp', 'expected.cpp', 'functors.cpp',
    'integers.cpp', 'layouts.cpp', 'narrow.cpp', 'results.cpp', 'stack.cpp',
    '../index/workloads.cpp', '../reduce/workloads.cpp')
  runtime_deps += [index_cases_dep, support_dep]
endif

# Arm NN and Python were not built for another CPU, or with a sanitizer.
if not meson.is_cross_build() and get_option('b_sanitize') == 'none'
  armnn_dep = cpp.find_library('armnn', has_headers: 'armnn/ArmNN.hpp', required: false)
  if armnn_dep.found()
    runtime_sources += files('armnn.cpp')
    runtime_deps += armnn_dep
  else
    skipped_tests += {'Arm NN': 'install libarmnn-dev and libarmnn-cpuref-backend22'}
  endif

  if python.found() and dlpack_dep.found()
    bridge = shared_module('runtime-bridge', 'bridge.cpp',
      dependencies: [lanewise_dep, dlpack_dep], kwargs: runtime_settings)
    test('dlpack', python,
      args: ['-B', '-m', 'pytest', '-q', '-p', 'no:cacheprovider', files('test_numpy.py')],
      env: {'LANEWISE_BRIDGE': bridge.full_path()}, depends: bridge, suite: 'runtime', timeout: 120)
  else
    skipped_tests += {'DLPack': 'it needs dlpack.h, NumPy and pytest'}
  endif
endif

runtime_native = static_library('runtime-native', 'native.cpp',
  cpp_args: widest_args, include_directories: '..', dependencies: lanewise_dep,
  override_options: meson.is_cross_build() ? ['optimization=0'] : [])
program = executable('tests-runtime', runtime_sources,
  link_with: runtime_native, dependencies: runtime_deps, kwargs: runtime_settings)

# Unoptimized or under qemu, these would take minutes. On Armv7, typed tests cover the longest.
chosen = '~[threads]'
if get_option('optimization') == '0' or meson.is_cross_build()
  chosen += '~[large]'
endif
if meson.is_cross_build() and host_machine.cpu_family() == 'arm'
  chosen += '~[narrow]~"reductions of 8-*"~"softmax and the norms take every*"'
endif
test('runtime', program, args: chosen, suite: 'runtime', timeout: 600)
test('runtime-threads', program, args: '[threads]', suite: ['runtime', 'threads'], timeout: 600)
