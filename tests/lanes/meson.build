backend_test_sources += files('arithmetic.cpp')
common_test_sources += files('scalar_fma.cpp')
