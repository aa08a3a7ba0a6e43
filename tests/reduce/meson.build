backend_test_sources += files('layouts.cpp', 'narrow.cpp', 'results.cpp')

if is_variable('transformer')
  # SSE2 has no fused multiply-add, and so has an exp, a sine and a digest of its own.
  same_digest = ['--expect', '0e02a9ee503fe9ca']
  transformer_runs = {'scalar': ['--backend', 'scalar']}
  if host_machine.cpu_family() != 'x86_64' or cpp.get_define('__FMA__', args: host_simd_args) != ''
    transformer_runs += {
      'native': [],
      'token-by-token': ['--batch', '1'],
      'threads': ['--threads', '3', '--batch', '7'],
    }
  endif
  if opencl_dep.found()
    transformer_runs += {'opencl': ['--backend', 'opencl']}
  endif
  foreach name, args : transformer_runs
    test('transformer-' + name, transformer, args: [args, same_digest], suite: 'examples',
      timeout: 600)
  endforeach
  if python.found() and not meson.is_cross_build()
    test('transformer-float64', python, suite: 'examples', timeout: 300,
      args: ['-B', files('../../examples/transformer/check.py'), transformer])
  endif
endif
