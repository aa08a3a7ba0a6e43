# The files that CMake's find_package(lanewise) reads. Writing them needs no CMake.
cmake_package = {
  'version': meson.project_version(),
  'xsimd_version': xsimd_version,
  'scalar_only': get_option('scalar_only').to_string('TRUE', 'FALSE'),
  'package_dir': get_option('prefix') / get_option('datadir') / 'cmake/lanewise',
  'include_dir': get_option('prefix') / get_option('includedir'),
}
foreach name : ['lanewiseConfig.cmake', 'lanewiseConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: cmake_package,
    install_dir: get_option('datadir') / 'cmake/lanewise',
  )
endforeach
install_data('lanewiseFindXsimd.cmake', install_dir: get_option('datadir') / 'cmake/lanewise')
