backend_test_sources += files('arithmetic.cpp', 'large.cpp', 'layouts.cpp', 'operands.cpp', 'resources.cpp',
  'short_rows.cpp')
common_test_sources += files('bad_input.cpp', 'broadcasting.cpp', 'overlap.cpp')
test_deps += [threads_dep]

test('misuse', find_program('python3'),
  args: [files('misuse.py'), cpp.cmd_array(), '-I' + meson.project_source_root() / 'include',
    cpp.get_supported_arguments('-ferror-limit=0')],
  env: {'LC_ALL': 'C'}, suite: 'map', timeout: 120)

test('layers', find_program('python3'),
  args: [files('layers.py'), meson.project_source_root() / 'include/lanewise'], suite: 'map')
