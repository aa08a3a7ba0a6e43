backend_test_sources += files('arithmetic.cpp', 'backend.cpp', 'narrow.cpp')
common_test_sources += files('scalar_fma.cpp')
