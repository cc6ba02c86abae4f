support_deps = [tandem_dep, threads_dep, openblas_dep, lapacke_dep]

# Optimized in every build type: these loops run over matrices of gigabytes.
support = static_library('support',
  'array.cpp', 'generate.cpp', 'hermitian_matrices.cpp', 'host_hermitian.cpp', 'host_lapack.cpp', 'host_two_sided.cpp',
  'matrix.cpp', 'parallel.cpp', 'spectral_matrices.cpp',
  cpp_pch: '../precompiled_standard.hpp',
  dependencies: support_deps,
  include_directories: testing_includes,
  implicit_include_directories: false,
  override_options: ['optimization=2'],
)

support_dep = declare_dependency(
  link_with: support,
  include_directories: testing_includes,
  dependencies: support_deps,
)
