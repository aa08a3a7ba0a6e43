# Keyword arguments for executable(), for a program that uses all the SIMD of its host.
example_settings = {'cpp_args': host_simd_args}

npy_tool_sources = files(
  'npy_tool/cpu.cpp',
  'npy_tool/demo.cpp',
  'npy_tool/files.cpp',
  'npy_tool/main.cpp',
  'npy_tool/npy.cpp',
  'npy_tool/options.cpp',
  'npy_tool/plan.cpp',
)
if opencl_dep.found()
  npy_tool_sources += files('npy_tool/opencl.cpp')
endif
npy_tool = executable('lanewise-npy', npy_tool_sources,
  cpp_args: [host_simd_args, '-DNPY_TOOL_HAS_OPENCL=@0@'.format(opencl_dep.found().to_int())],
  dependencies: [lanewise_dep, opencl_dep, threads_dep])

foreach dir : ['dispatch', 'jobs', 'openmp', 'armnn', 'reductions', 'transformer']
  if fs.exists(dir / 'meson.build')
    subdir(dir)
  endif
endforeach
