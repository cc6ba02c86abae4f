gpublas_sources = files(
  'context.cpp', 'copy_anywhere.cpp', 'operations.cpp', 'pool.cpp', 'runtime.cpp', 'staged.cpp',
  'timeline.cpp', 'transfers.cpp', 'tuning.cpp',
  'sim/checker.cpp', 'sim/device.cpp', 'sim/kernels.cpp', 'sim/machine.cpp',
  'hermitian_operations.cpp', 'host_panel.cpp', 'sim/hermitian_kernels.cpp',
  'host_reductions.cpp', 'reduction_operations.cpp', 'sim/reduction_kernels.cpp',
  'rounded_products.cpp', 'update_policy.cpp', 'sim/rounding_kernels.cpp',
  'reflector_operations.cpp', 'sim/reflector_kernels.cpp',
)

subdir('cuda')

layers += static_library('gpublas', gpublas_sources,
  dependencies: layer_deps + [cuda_headers_dep],
  kwargs: layer_options,
)
