# One set of flags for lanewise and every peer. The instruction set is the host's own, unless the
# user's flags name another.
user_args = get_option('cpp_args')
bench_args = ['-DNDEBUG']
if not (' '.join(user_args).contains('-march=') or ' '.join(user_args).contains('-mcpu='))
  bench_args += host_simd_args
endif
bench_settings = {
  'cpp_args': bench_args,
  'include_directories': include_directories('.', '../tests'),
  'override_options': ['optimization=3'],
  'build_by_default': false,
}

# The benchmarks and the accuracy check run the very same code for the float32 ops.
float_ops = static_library('float_ops', 'ours/backend.cpp', 'ours/float_ops.cpp',
  dependencies: lanewise_dep, kwargs: bench_settings)

executable('lanewise-accuracy', 'accuracy/main.cpp', 'accuracy/sweep.cpp',
  link_with: float_ops, dependencies: threads_dep, kwargs: bench_settings)

mpfr_dep = dependency('mpfr', required: false, include_type: 'system')
if mpfr_dep.found()
  executable('lanewise-sampled', 'accuracy/sampled.cpp',
    dependencies: [lanewise_dep, mpfr_dep, threads_dep], kwargs: bench_settings)
endif

# A group of benchmarks is a file here. They run in this order.
bench_sources = files(
  'maths.cpp',
  'sizes.cpp',
  'formats.cpp',
  'float8.cpp',
  'doubles.cpp',
  'pow.cpp',
  'rare_inputs.cpp',
  'slices.cpp',
  'fusion.cpp',
  'models.cpp',
  'indices.cpp',
  'workloads.cpp',
)
bench_deps = [lanewise_dep, threads_dep]

bench_sources += files(
  'harness/contest.cpp',
  'harness/float_contest.cpp',
  'harness/json.cpp',
  'harness/machine.cpp',
  'harness/main.cpp',
  'harness/measure.cpp',
  'harness/tables.cpp',
  'ours/slicer.cpp',
)

# Peers, each if it is there

bench_peers = []
if host_machine.cpu_family() in ['x86_64', 'aarch64']
  bench_sources += files('peers/hardware.cpp')
  mvec_dep = cpp.find_library('mvec', required: false)
  if mvec_dep.found()
    bench_sources += files('peers/libmvec.cpp')
    bench_deps += mvec_dep
    bench_peers += 'libmvec'
  endif
endif

sleef_dep = dependency('sleef', required: false, include_type: 'system')
if sleef_dep.found() and host_machine.cpu_family() in ['x86_64', 'aarch64', 'arm']
  bench_sources += files('peers/sleef.cpp')
  bench_deps += sleef_dep
  bench_peers += 'SLEEF ' + sleef_dep.version()
endif

sleef_has_doubles = sleef_dep.found() and host_machine.cpu_family() in ['x86_64', 'aarch64']
if sleef_has_doubles
  bench_sources += files('peers/sleef_doubles.cpp')
endif

if not get_option('scalar_only')
  bench_sources += files('peers/xsimd.cpp')
  bench_peers += 'xsimd ' + xsimd_dep.version()
endif

highway_dep = dependency('libhwy', required: false, include_type: 'system')
if highway_dep.found()
  bench_sources += files('peers/highway.cpp')
  bench_deps += highway_dep
  bench_peers += 'Highway ' + highway_dep.version()
endif

eigen_dep = dependency('eigen3', required: false, include_type: 'system')
if eigen_dep.found()
  bench_sources += files('peers/eigen.cpp', 'peers/eigen_tensor.cpp')
  bench_deps += eigen_dep
  bench_peers += 'Eigen ' + eigen_dep.version()
endif

mkl_dep = dependency('mkl-dynamic-lp64-seq', required: false, include_type: 'system')
if mkl_dep.found()
  bench_sources += files('peers/mkl.cpp')
  bench_deps += mkl_dep
  bench_peers += 'MKL ' + mkl_dep.version()
endif

onednn_dep = dependency('dnnl', method: 'pkg-config', required: false, include_type: 'system')
if onednn_dep.found()
  bench_sources += files('peers/onednn.cpp')
  bench_deps += onednn_dep
  bench_peers += 'oneDNN ' + onednn_dep.version()
endif

bench_armnn = cpp.find_library('armnn', has_headers: 'armnn/ArmNN.hpp', required: false)
if bench_armnn.found()
  bench_sources += files('workloads_armnn.cpp')
  bench_deps += bench_armnn
  bench_peers += 'Arm NN'
endif

# Debian's, of February 2022. Later versions have another interface.
xnnpack_dep = cpp.find_library('XNNPACK', has_headers: 'xnnpack.h', required: false)
has_xnnpack = xnnpack_dep.found() and cpp.has_header_symbol('xnnpack.h',
  'xnn_setup_global_average_pooling_nwc_qs8') and not cpp.has_header_symbol('xnnpack.h',
  'xnn_reshape_add_nd_qs8')
if has_xnnpack
  bench_sources += files('peers/xnnpack.cpp')
  bench_deps += xnnpack_dep
  bench_peers += 'XNNPACK'
endif

bench_sources += files('peers/libm.cpp')

build_info = configuration_data()
build_info.set_quoted('BENCH_COMPILER', cpp.get_id() + ' ' + cpp.version())
build_info.set_quoted('BENCH_FLAGS', ' '.join(['-O3'] + user_args + bench_args))
build_info.set_quoted('BENCH_PEERS', ', '.join(bench_peers))
build_info.set10('BENCH_HAVE_ARMNN', bench_armnn.found())
build_info.set10('BENCH_HAVE_EIGEN', eigen_dep.found())
build_info.set10('BENCH_HAVE_ONEDNN', onednn_dep.found())
build_info.set10('BENCH_HAVE_SLEEF', sleef_has_doubles)
build_info.set10('BENCH_HAVE_XNNPACK', has_xnnpack)
bench_sources += configure_file(output: 'build_info.hpp', configuration: build_info)

# The plain loops that lanewise must keep up with get the flags that they need to be vectorised.
loop_settings = bench_settings + {
  'cpp_args': bench_args + ['-fno-math-errno', '-fno-trapping-math'],
  'dependencies': lanewise_dep,
}
layouts = static_library('layouts',
  'layouts/images.cpp', 'layouts/signals.cpp', 'layouts/tensors.cpp', 'blocks.cpp',
  kwargs: loop_settings)
transposes = static_library('transposes', 'layouts/transposes.cpp',
  kwargs: loop_settings + {'dependencies': [lanewise_dep, onednn_dep]})
inference = static_library('inference', 'inference/narrow.cpp', 'inference/rows.cpp',
  'inference/small.cpp',
  kwargs: loop_settings)

# A loop can keep up with a reduction only if the compiler may reorder it.
fold_loops = static_library('fold_loops', 'reductions/loops.cpp',
  kwargs: bench_settings + {'cpp_args': bench_args + ['-ffast-math']})
folds = static_library('folds', 'reductions/rows.cpp', link_with: fold_loops,
  dependencies: [lanewise_dep, onednn_dep], kwargs: bench_settings)

executable('lanewise-bench', bench_sources, link_with: float_ops,
  link_whole: [layouts, transposes, inference, folds],
  dependencies: bench_deps, kwargs: bench_settings)

executable('lanewise-layouts',
  'layouts/random.cpp', 'harness/contest.cpp', 'harness/measure.cpp', 'ours/backend.cpp',
  kwargs: loop_settings)

executable('lanewise-neon-counts', 'layouts/count.cpp', 'harness/contest.cpp', 'ours/backend.cpp',
  link_whole: layouts, kwargs: loop_settings)

subdir('opencl')
