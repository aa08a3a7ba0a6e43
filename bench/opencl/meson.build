if opencl_dep.found()
  opencl_bench_deps = [lanewise_dep, opencl_dep, threads_dep]
  executable('lanewise-opencl-bench', 'speed.cpp',
    dependencies: opencl_bench_deps, kwargs: bench_settings)
  executable('lanewise-opencl-compare', 'compare.cpp',
    dependencies: opencl_bench_deps, kwargs: bench_settings)
endif
