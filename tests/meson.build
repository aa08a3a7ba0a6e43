# One test body for all back ends. Each directory's meson.build appends to these:
#
#   backend_test_sources += files(...)  Built once per back end, into tests-<back end>, with flags
#                                       that make lw::native that back end. The string macro
#                                       LANEWISE_TEST_BACKEND is the name that it must have.
#   common_test_sources += files(...)   Built once, into tests-common, with no -m flags.
#   test_deps += [...]                  Extra dependencies of both.
#   skipped_tests += {'what': 'why'}    Shown as a skip by `meson test`.
#
# Each program is a unity build, so names in anonymous namespaces must differ between files.
# Sources include "support/catch.hpp", and other helpers by their path under tests/.
#
# A directory may also define programs and tests of its own, with `suite:` set to its name, from:
#
#   catch2_dep     lanewise, Catch2 with its main(), and the tests/ include path
#   test_backends  {name: flags} of the back ends to test that can run here, narrowest first
#   widest_args    the flags of the last of those
#   unity          override_options for a unity build
#   python         a Python that has NumPy and pytest; check python.found()
#   dlpack_dep, opencl_dep (check .found()), threads_dep, cpp

backend_test_sources = []
common_test_sources = []
test_deps = []
skipped_tests = {}
unity = ['unity=on', 'unity_size=1000']

catch2 = dependency('catch2-with-main', version: '>=3', include_type: 'system',
  required: false, allow_fallback: false)
if catch2.found()
  # A shared Catch2 may bring a newer libstdc++ than the compiler's, found only at run time.
  catch2 = declare_dependency(
    dependencies: catch2,
    link_args: cpp.get_supported_link_arguments('-Wl,--allow-shlib-undefined'),
  )
elif cpp.has_header('catch2/catch.hpp')
  catch2 = declare_dependency(
    compile_args: '-DLANEWISE_TEST_CATCH2_V2',
    link_with: static_library('catch2-main', 'support/catch2_v2_main.cpp',
      override_options: ['optimization=0']),
  )
else
  catch2 = dependency('catch2-with-main', version: '>=3', include_type: 'system',
    default_options: ['tests=false', 'werror=false'])
endif
catch2_dep = declare_dependency(dependencies: [lanewise_dep, catch2], include_directories: '.')

dlpack_dep = dependency('dlpack', required: false, include_type: 'system')
if not dlpack_dep.found() and cpp.has_header('dlpack/dlpack.h')
  dlpack_dep = declare_dependency()
endif

# Distributions install NumPy for their own Python, which need not be the first on PATH.
python = find_program('python-with-numpy', required: false)
foreach name : ['python3', '/usr/bin/python3']
  candidate = find_program(name, required: false)
  if not python.found() and candidate.found()
    if run_command(candidate, '-c', 'import numpy, pytest', check: false).returncode() == 0
      python = candidate
    endif
  endif
endforeach

cpu_features = {'avx2': 'avx2', 'avx512': 'avx512vl', 'avx512vbmi': 'avx512vbmi'}
cross_targets = {'neon64': 'aarch64', 'neon': 'armv7'}
test_backends = {}
widest_args = []
all_backends = ['scalar', 'sse2', 'avx2', 'avx512', 'avx512vbmi', 'neon64', 'neon']
foreach name : get_option('backends').length() > 0 ? get_option('backends') : all_backends
  probe = 'int main() { return !__builtin_cpu_supports("@0@"); }'.format(cpu_features.get(name, ''))
  if name not in backend_args
    hint = name in cross_targets ? '; try ./dev test --cross ' + cross_targets[name] : ''
    skipped_tests += {name: 'this build does not target it' + hint}
  elif name in cpu_features and cpp.run(probe, name: 'CPU has ' + name).returncode() != 0
    skipped_tests += {name: 'this CPU lacks ' + cpu_features[name]}
  else
    test_backends += {name: backend_args[name]}
    widest_args = backend_args[name]
  endif
endforeach

not_thorough = 'pass -Dthorough=true'
if get_option('backends').length() == 0 and not get_option('thorough')
  runnable = test_backends
  test_backends = {}
  foreach name, args : runnable
    if name == 'scalar' or args == widest_args
      test_backends += {name: args}
    else
      skipped_tests += {name: not_thorough}
    endif
  endforeach
endif

foreach dir : [
  'support', 'core', 'lanes', 'ops', 'codecs', 'views', 'map', 'reduce', 'index', 'runtime', 'onnx',
  'opencl', 'npy_tool', 'readme', 'examples',
]
  if fs.exists(dir / 'meson.build')
    subdir(dir)
  endif
  if dir == 'runtime'
    runtime_tests = program
  endif
endforeach

# Ninja starts these in order. Sorted by name, the longest to compile come first.
foreach name : test_backends.keys()
  # VBMI is a variant of the avx512 back end.
  expected = '-DLANEWISE_TEST_BACKEND="@0@"'.format(name.replace('vbmi', ''))
  program = executable('tests-' + name, backend_test_sources,
    cpp_args: [test_backends[name], expected],
    dependencies: [catch2_dep, test_deps], override_options: unity)
  test(name, program, suite: 'backends', timeout: 600, priority: 1)
endforeach

if common_test_sources.length() > 0
  program = executable('tests-common', common_test_sources,
    dependencies: [catch2_dep, test_deps], override_options: unity)
  test('common', program, suite: 'common', timeout: 600)
endif

# A build that favours size walks its layouts in another way.
if get_option('thorough')
  program = executable('tests-small-code',
    'map/broadcasting.cpp', 'map/layouts.cpp', 'codecs/per_axis.cpp',
    cpp_args: [backend_args['scalar'], '-DLANEWISE_SMALL_CODE', '-DLANEWISE_TEST_BACKEND="scalar"'],
    dependencies: [catch2_dep, test_deps], override_options: unity + ['optimization=0'])
  test('small-code', program, suite: 'backends', timeout: 600)
endif

# Under qemu, the tests of narrow data run again with Armv8.2's float16, bfloat16 and dot products.
if meson.is_cross_build() and 'neon64' in test_backends
  if cpp.get_define('__ARM_FEATURE_DOTPROD') == ''
    armv8_2 = '-march=armv8.2-a+fp16+dotprod+bf16'
    program = executable('tests-armv8.2',
      'codecs/halves.cpp', 'codecs/narrow.cpp', 'lanes/narrow.cpp', 'ops/digest.cpp',
      'reduce/narrow.cpp',
      cpp_args: [armv8_2, '-DLANEWISE_TEST_BACKEND="neon64"'],
      dependencies: [catch2_dep, test_deps], override_options: unity)
    test('armv8.2', program, suite: 'backends', timeout: 600)

    # Of the workloads' tests, only the file with the SIMD back end is compiled again.
    program = executable('tests-runtime-armv8.2', 'runtime/native.cpp',
      objects: runtime_tests.extract_all_objects(recursive: false),
      cpp_args: armv8_2, dependencies: runtime_deps, override_options: ['optimization=0'])
    test('runtime-armv8.2', program, args: '[narrow]', suite: 'runtime', timeout: 600)
  endif
endif

foreach what, why : skipped_tests
  test('@0@ (@1@)'.format(what, why.replace(':', ',')), find_program('sh'),
    args: ['-c', 'exit 77'], suite: 'skipped', priority: -1)
endforeach
