backend_test_sources += files('arithmetic.cpp', 'backend.cpp')
common_test_sources += files('scalar_fma.cpp')
