transformer = executable('lanewise-transformer', 'main.cpp',
  cpp_args: [host_simd_args, '-DTRANSFORMER_HAS_OPENCL=@0@'.format(opencl_dep.found().to_int())],
  dependencies: [lanewise_dep, opencl_dep, threads_dep])
