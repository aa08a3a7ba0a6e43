if host_machine.cpu_family() != 'x86_64' or get_option('scalar_only')
  subdir_done()
endif

# The baseline comes first: of an inline function that several files share, the linker keeps the
# first copy.
layers = []
foreach name, args : {
  'sse2': [],
  'avx2': ['-mavx2', '-mfma', '-mf16c'],
  'avx512': ['-mfma', '-mf16c', '-mavx512cd', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
}
  layers += static_library('layer-' + name, 'layer.cpp',
    cpp_args: [args, '-DMAKE_LAYER=make_layer_' + name],
    dependencies: lanewise_dep, build_by_default: false)
endforeach

executable('lanewise-dispatch', 'main.cpp', link_with: layers, dependencies: lanewise_dep,
  build_by_default: false)
