# What does not depend on the back end is built once. It runs the tests' longest loops, so it is
# optimised in every build, and its reference arithmetic must not be contracted.
support_dep = declare_dependency(
  link_with: static_library('test-support',
    'allocations.cpp', 'check_error.cpp', 'job.cpp', 'layout.cpp', 'model.cpp', 'operand.cpp',
    cpp_args: '-ffp-contract=off',
    dependencies: catch2_dep,
    override_options: unity + ['optimization=1'],
  ),
)
test_deps += [support_dep]
