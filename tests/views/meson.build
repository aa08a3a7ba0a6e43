common_test_sources += files('halves.cpp', 'making.cpp', 'rearranging.cpp', 'slices.cpp')
