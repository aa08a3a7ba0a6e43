# The naive loops are built once, and optimised. tests/runtime builds workloads.cpp, and uses them too.
index_cases_dep = declare_dependency(
  link_with: static_library('index-cases', 'cases.cpp',
    cpp_args: ['-DLANEWISE_SCALAR_ONLY', '-ffp-contract=off'],
    dependencies: [catch2_dep, support_dep],
    override_options: ['optimization=1'],
  ),
)
test_deps += [index_cases_dep]
backend_test_sources += files('typed.cpp')
common_test_sources += files('bad_input.cpp', 'edges.cpp')
