backend_test_sources += files(
  'accuracy.cpp', 'activations.cpp', 'binary.cpp', 'composition.cpp', 'digest.cpp', 'doubles.cpp',
  'lookup.cpp', 'position.cpp', 'pow.cpp', 'special_values.cpp',
)
common_test_sources += files('on_doubles.cpp', 'recording.cpp')
