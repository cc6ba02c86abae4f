suite_sources += files(
  'band_test.cpp',
  'blas_test.cpp',
  'cholesky_test.cpp',
  'elementwise_test.cpp',
  'even_products_test.cpp',
  'every_kernel_test.cpp',
  'graded_test.cpp',
  'hermitian_test.cpp',
  'lu_test.cpp',
  'mixed_test.cpp',
  'reductions_test.cpp',
)
