backend_test_sources += files(
  'accuracy.cpp', 'activations.cpp', 'composition.cpp', 'digest.cpp', 'position.cpp',
  'special_values.cpp',
)
common_test_sources += files('recording.cpp')
