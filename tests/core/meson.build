common_test_sources += files('half.cpp', 'shape.cpp', 'status.cpp')
