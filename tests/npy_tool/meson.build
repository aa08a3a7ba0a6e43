if not is_variable('npy_tool')
  skipped_tests += {'npy_tool': 'the examples are turned off'}
elif not python.found()
  skipped_tests += {'npy_tool': 'no Python has NumPy and pytest'}
elif meson.is_cross_build()
  skipped_tests += {'npy_tool': 'its tests run natively only'}
else
  test('npy_tool', python,
    args: ['-B', '-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', meson.current_source_dir()],
    env: {'LANEWISE_NPY': npy_tool.full_path()},
    depends: npy_tool, suite: 'npy_tool', timeout: 600)
endif
