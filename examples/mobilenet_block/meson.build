# It times nothing, and builds in half the time unoptimized.
mobilenet = executable('lanewise-mobilenet', 'main.cpp',
  cpp_args: [host_simd_args, '-DMOBILENET_HAS_OPENCL=@0@'.format(opencl_dep.found().to_int())],
  dependencies: [lanewise_dep, opencl_dep], override_options: ['optimization=0'])

mobilenet_backends = ['scalar'] + (host_has_fma ? ['native'] : [])
# A device that runs on the CPU takes long to build the 18 programs.
if opencl_dep.found() and get_option('thorough')
  mobilenet_backends += 'opencl'
endif
foreach backend : mobilenet_backends
  test('mobilenet-' + backend, mobilenet,
    args: ['--backend', backend, '--expect', 'df67aad4df5d4d9b'], suite: 'examples', timeout: 600)
endforeach
