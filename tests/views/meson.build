common_test_sources += files('making.cpp', 'rearranging.cpp', 'slices.cpp')
