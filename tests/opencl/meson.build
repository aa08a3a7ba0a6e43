if not opencl_dep.found()
  if not get_option('opencl').disabled()
    skipped_tests += {'opencl': 'install the OpenCL headers and loader'}
  endif
  subdir_done()
endif

# The work is the device's, so the host's code is built the cheapest way.
opencl_tests = executable('tests-opencl',
  'fixture.cpp', 'caches.cpp', 'devices.cpp', 'errors.cpp', 'layouts.cpp', 'operands.cpp',
  'queues.cpp', 'reductions.cpp', 'results.cpp', 'versus_cpu.cpp',
  cpp_args: '-DLANEWISE_SCALAR_ONLY',
  dependencies: [catch2_dep, support_dep, opencl_dep, threads_dep],
  override_options: unity + ['optimization=0'],
)
pocl = {'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl'}
test('opencl', opencl_tests, suite: 'opencl', timeout: 1200, priority: 2, env: pocl,
  args: '~[operands]~[reductions]~[.],the digest of folds*,a lambda takes six*')

test('opencl-first-context', opencl_tests, args: '[first]', suite: 'opencl', timeout: 120)

if not get_option('thorough')
  skipped_tests += {'more of OpenCL': not_thorough}
  subdir_done()
endif

# These build a kernel for each op and type, which takes minutes.
foreach tag : ['operands', 'reductions']
  test('opencl-' + tag, opencl_tests, args: '[@0@]'.format(tag), suite: 'opencl', timeout: 1200,
    priority: 2, env: pocl)
endforeach

# Mesa's rusticl, on the CPU, holds commands back until a flush, and lacks float64, subnormals and an
# exact divide. It is slow, so the longest tests are left out. So are two that version 22.3 cannot
# pass: its profiling times are constants, and its sin(-0) loses the sign.
if fs.exists('/etc/OpenCL/vendors/rusticl.icd')
  mesa = {'LP_CL': '1', 'RUSTICL_ENABLE': 'llvmpipe'}
  test('opencl-rusticl', opencl_tests, suite: 'opencl', timeout: 600,
    env: mesa + {'OCL_ICD_VENDORS': 'rusticl.icd'},
    args: ','.join('[queues]~"threads*"~"a profiler*"', '[errors]~"whichever*"', '[caches]',
      '[results]~"each op*"', 'slices that*', 'rows whose*'))
  # Beside the other drivers, there is a choice of devices.
  test('opencl-choice', opencl_tests, args: '[devices],the first GPU*', suite: 'opencl', env: mesa,
    timeout: 120)
else
  skipped_tests += {'rusticl': 'install mesa-opencl-icd'}
endif

# oclgrind only prints what it finds, so any line on stderr is a failure.
oclgrind = find_program('oclgrind', required: false)
if oclgrind.found()
  test('oclgrind', find_program('sh'), suite: 'opencl', timeout: 1200,
    args: ['-c', '"$@" 2>"$0"; code=$?; ! grep -m 60 . "$0" && exit $code',
      meson.current_build_dir() / 'oclgrind.log',
      oclgrind.full_path(), '--check-api', '--data-races', opencl_tests, '[oclgrind]'])
else
  skipped_tests += {'oclgrind': 'install oclgrind'}
endif
