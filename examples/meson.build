# Keyword arguments for executable(), for a program that uses all the SIMD of its host.
example_settings = {'cpp_args': host_simd_args}

# Whether such a program has a fused multiply-add, and so the bits that digests record.
host_has_fma = (host_machine.cpu_family() != 'x86_64' or
                cpp.get_define('__FMA__', args: host_simd_args) != '')

# What only parses, plans and writes OpenCL text is built unoptimized and as one unit, so that
# `./dev run` starts sooner. It is linked last, so that the linker keeps the optimized copy of any
# shared function.
npy_tool_glue = static_library('npy-glue',
  opencl_dep.found() ? 'npy_tool/opencl.cpp' : [],
  'npy_tool/array_view.cpp', 'npy_tool/files.cpp', 'npy_tool/npy.cpp', 'npy_tool/options.cpp',
  'npy_tool/plan.cpp', 'npy_tool/plan_indices.cpp', 'npy_tool/plan_values.cpp',
  'npy_tool/types.cpp',
  cpp_args: host_simd_args, dependencies: [lanewise_dep, opencl_dep],
  override_options: ['optimization=0', 'unity=on', 'unity_size=1000'])
npy_tool = executable('lanewise-npy',
  'npy_tool/cpu.cpp', 'npy_tool/indexed.cpp', 'npy_tool/demo.cpp', 'npy_tool/main.cpp',
  cpp_args: [host_simd_args, '-DNPY_TOOL_HAS_OPENCL=@0@'.format(opencl_dep.found().to_int())],
  link_with: npy_tool_glue, dependencies: [lanewise_dep, opencl_dep, threads_dep])

foreach dir : [
  'dispatch', 'jobs', 'openmp', 'armnn', 'reductions', 'transformer', 'mobilenet_block',
]
  if fs.exists(dir / 'meson.build')
    subdir(dir)
  endif
endforeach
