backend_test_sources += files('layouts.cpp')
