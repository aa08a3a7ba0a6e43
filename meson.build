project('lanewise', 'cpp',
  version: run_command('scripts/version.py', 'include/lanewise/version.hpp', check: true)
    .stdout().strip(),
  license: 'MIT',
  meson_version: '>=1.0.1',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'optimization=2', 'debug=false'],
)

xsimd_version = '14.2'
if get_option('scalar_only')
  lanewise_args = ['-DLANEWISE_SCALAR_ONLY']
  xsimd_dep = declare_dependency()
else
  lanewise_args = []
  xsimd_dep = dependency('xsimd', version: '>=' + xsimd_version, include_type: 'system')
endif

# GCC for Arm notes each vector argument whose ABI changed years ago. No pragma silences that.
if host_machine.cpu_family() in ['arm', 'aarch64'] and meson.get_compiler('cpp').get_id() == 'gcc'
  lanewise_args += '-Wno-psabi'
endif

lanewise_dep = declare_dependency(
  include_directories: 'include',
  compile_args: lanewise_args,
  dependencies: xsimd_dep,
)
meson.override_dependency('lanewise', lanewise_dep)

if meson.is_subproject()
  subdir_done()
endif

# Installing

install_subdir('include/lanewise', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  name: 'lanewise',
  description: 'Elementwise tensor ops, reductions and slice, header-only',
  requires: get_option('scalar_only') ? [] : ['xsimd >= ' + xsimd_version],
  extra_cflags: lanewise_args,
  install_dir: get_option('datadir') / 'pkgconfig',
)
subdir('scripts/cmake')

# What the tests, examples and benchmarks share

cpp = meson.get_compiler('cpp')
add_project_arguments('-Wconversion', '-Wshadow', language: 'cpp')

# The flags that select each back end of this CPU family, narrowest first.
backend_args = {'scalar': ['-DLANEWISE_SCALAR_ONLY']}
if not get_option('scalar_only')
  backend_args += {
    'x86_64': {
      'sse2': ['-march=x86-64'],
      'avx2': ['-march=x86-64-v3'],
      'avx512': ['-march=x86-64-v4'],
      'avx512vbmi': ['-march=x86-64-v4', '-mavx512ifma', '-mavx512vbmi'],
    },
    'aarch64': {'neon64': []},
    'arm': {'neon': ['-mfpu=neon-vfpv4']},
  }.get(host_machine.cpu_family(), {})
endif

# The flags for a program that should use all the SIMD of the machine that it runs on.
host_simd_args = backend_args.get('neon', [])
if not meson.is_cross_build()
  host_simd_args += cpp.first_supported_argument('-march=native', '-mcpu=native')
endif

threads_dep = dependency('threads')
opencl_dep = dependency('OpenCL', required: get_option('opencl'), include_type: 'system')

fs = import('fs')
foreach dir : ['examples', 'tests', 'bench']
  if get_option(dir) and fs.exists(dir / 'meson.build')
    subdir(dir)
  endif
endforeach
