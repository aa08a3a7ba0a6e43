# The examples that come with a model of themselves in NumPy.
if not get_option('examples') or not python.found() or meson.is_cross_build()
  subdir_done()
endif

test('mobilenet-float64', python, suite: 'examples', timeout: 300,
  args: ['-B', files('../../examples/mobilenet_block/check_steps.py'), mobilenet])
test('transformer-sampling', python, suite: 'examples', timeout: 300,
  args: ['-B', files('../../examples/transformer/check.py'), transformer,
         '--seed', '7', '--threads', '2'])
