backend_test_sources += files(
  'halves.cpp', 'integers.cpp', 'per_axis.cpp', 'quantized.cpp', 'user_formats.cpp',
)
common_test_sources += files('doubles.cpp')
