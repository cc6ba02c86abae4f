# Optimized in every build type: these loops run over matrices of gigabytes.
checks = static_library('checks',
  'eigen_error.cpp', 'general_eigen_error.cpp', 'inverse_error.cpp', 'level3.cpp', 'qr_error.cpp',
  'reduction_error.cpp', 'refinement_error.cpp', 'residual.cpp', 'svd_error.cpp',
  cpp_pch: '../precompiled_standard.hpp',
  dependencies: support_dep,
  implicit_include_directories: false,
  override_options: ['optimization=2'],
)
checks_dep = declare_dependency(link_with: checks, dependencies: support_dep)
