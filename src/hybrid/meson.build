layers += static_library('hybrid',
  'cholesky/factor.cpp', 'cholesky/leaf.cpp', 'cholesky/routines.cpp',
  'condition/routines.cpp', 'condition/solver.cpp',
  'inverse/product.cpp', 'inverse/routines.cpp', 'inverse/triangle.cpp',
  'lu/factor.cpp', 'lu/leaf.cpp', 'lu/routines.cpp',
  'triangular/routines.cpp',
  dependencies: layer_deps,
  kwargs: layer_options,
)
