suite_sources += files(
  'band_kernels_test.cpp',
  'elementwise_test.cpp',
  'even_products_test.cpp',
  'every_kernel_test.cpp',
  'graded_kernels_test.cpp',
  'hermitian_kernels_test.cpp',
  'operations_test.cpp',
  'reduction_kernels_test.cpp',
  'update_policy_test.cpp',
)
