gpublas_sources = files(
  'host/general_panels.cpp', 'host/tridiagonal_panel.cpp',
  'operations/dense.cpp', 'operations/hermitian.cpp', 'operations/reduction.cpp', 'operations/reflector.cpp',
  'operations/rounded_products.cpp', 'operations/update_policy.cpp',
  'sim/hermitian_kernels.cpp', 'sim/kernels.cpp',
  'sim/reduction_kernels.cpp', 'sim/reflector_kernels.cpp', 'sim/rounding_kernels.cpp',
)
layer_parts += {'gpublas': {'sources': gpublas_sources, 'dependencies': layer_deps}}

subdir('cuda')

layers += static_library('gpublas', gpublas_sources,
  dependencies: layer_deps + [cuda_headers_dep],
  kwargs: layer_options,
)
