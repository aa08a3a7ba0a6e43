# At -O3, where the compiler also vectorises the plain loops that it can.
jobs = executable('lanewise-jobs',
  'camera.cpp', 'ggml_blocks.cpp', 'log_mel.cpp', 'main.cpp', 'mu_law.cpp',
  'rotary_embedding.cpp', 'snake.cpp', 'yolox.cpp',
  dependencies: lanewise_dep,
  override_options: ['optimization=3', 'unity=on', 'unity_size=1000'],
  kwargs: example_settings,
)
test('jobs', jobs, suite: 'examples', timeout: 300)
