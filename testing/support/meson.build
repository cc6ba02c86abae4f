support_deps = [tandem_dep, threads_dep, openblas_dep]

host_lapack = custom_target('host_lapack',
  output: ['host_lapack.hpp', 'host_lapack.cpp'],
  depfile: 'host_lapack.d',
  kwargs: generate,
)

support_options = {
  'cpp_pch': '../precompiled_standard.hpp',
  'dependencies': support_deps,
  'include_directories': [testing_includes, private_includes],
  'implicit_include_directories': false,
}

# Optimized in every build type: these loops run over matrices of gigabytes.
support = static_library('support',
  'array.cpp', 'fortran_call.cpp', 'generate.cpp', 'hermitian_matrices.cpp', 'matrix.cpp', 'parallel.cpp',
  'spectral_matrices.cpp', host_lapack[0],
  override_options: ['optimization=2'],
  kwargs: support_options,
)
host_calls = static_library('host-calls', host_lapack, override_options: ['optimization=0'], kwargs: support_options)

support_dep = declare_dependency(
  sources: host_lapack[0],
  link_with: [support, host_calls],
  include_directories: testing_includes,
  dependencies: support_deps,
)
