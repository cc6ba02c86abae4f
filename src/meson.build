# Each layer is a static library. Includes point only at layers that come earlier here.
layer_deps = [dl_dep, threads_dep, fmt_dep]
layer_options = {
  'include_directories': private_includes,
  'implicit_include_directories': false,
  'gnu_symbol_visibility': 'inlineshidden',
  'pic': true,
  'cpp_pch': '../precompiled.hpp',
}
layers = []

# What each is made of, without CUDA. The tests compile them again with sanitizers.
layer_parts = {}

subdir('core')
subdir('cpu')
subdir('device')
subdir('gpublas')
subdir('hybrid')
subdir('dropin')
subdir('api')
subdir('command')
subdir('fortran')
subdir('packaging')
