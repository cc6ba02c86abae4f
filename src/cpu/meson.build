# LAPACKE and OpenBLAS are opened at run time, so only their headers are used here.
layers += static_library('cpu',
  'blas.cpp', 'hermitian.cpp', 'host_library.cpp', 'inverse.cpp', 'lapack.cpp', 'mixed.cpp', 'qr.cpp',
  'general.cpp', 'reordering.cpp', 'svd.cpp',
  'schur.cpp',
  'team.cpp', 'window_qr.cpp', 'window_similarities.cpp',
  cpp_args: '-DTANDEM_LAPACKE_DIR="@0@"'.format(lapacke_dep.get_variable('libdir', default_value: '')),
  dependencies: layer_deps + [
    lapacke_dep.partial_dependency(compile_args: true),
    openblas_dep.partial_dependency(compile_args: true),
  ],
  kwargs: layer_options,
)
