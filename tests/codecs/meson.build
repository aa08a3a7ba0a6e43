backend_test_sources += files(
  'doubles.cpp', 'float8.cpp', 'float8_e8m0.cpp', 'halves.cpp', 'integers.cpp', 'narrow.cpp',
  'per_axis.cpp', 'quantized.cpp', 'unsigned.cpp', 'user_formats.cpp',
)
