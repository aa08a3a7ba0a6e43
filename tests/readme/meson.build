# The C++ blocks of the README and of the recipes are built, and must print what the page says.
if meson.is_cross_build() or not get_option('examples')
  subdir_done()
endif

page_programs = {'recipes': [files('../../docs/recipes.md'), 'all']}
foreach i : range(fs.read('../../README.md').split('```cpp').length() - 1)
  page_programs += {'readme-@0@'.format(i): [files('../../README.md'), i.to_string()]}
endforeach

page_check = [find_program('python3'), files('check.py')]
foreach name, blocks : page_programs
  source = custom_target(input: blocks[0], output: name + '.cpp',
    command: [page_check, 'extract', '@INPUT@', blocks[1], '@OUTPUT@'])
  program = executable(name, source, dependencies: lanewise_dep,
    override_options: ['optimization=0', 'unity=off'])
  test(name, page_check[0], args: [page_check[1], 'run', blocks, program], suite: 'readme')
endforeach
