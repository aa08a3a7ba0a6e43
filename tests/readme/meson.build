# Each C++ block of the README is built, and must print what the README says.
if meson.is_cross_build() or not get_option('examples')
  subdir_done()
endif

readme = files('../../README.md')
readme_check = [find_program('python3'), files('check.py')]
foreach i : range(fs.read('../../README.md').split('```cpp').length() - 1)
  name = 'readme-@0@'.format(i)
  source = custom_target(input: readme, output: name + '.cpp',
    command: [readme_check, 'extract', '@INPUT@', i.to_string(), '@OUTPUT@'])
  program = executable(name, source, dependencies: lanewise_dep,
    override_options: ['optimization=0', 'unity=off'])
  test(name, readme_check[0], args: [readme_check[1], 'run', readme, i.to_string(), program],
    suite: 'readme')
endforeach
