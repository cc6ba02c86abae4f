layers += static_library('hybrid',
  'cholesky/factor.cpp', 'cholesky/leaf.cpp', 'cholesky/routines.cpp',
  'lu/factor.cpp', 'lu/leaf.cpp', 'lu/routines.cpp',
  'triangular/routines.cpp',
  dependencies: layer_deps,
  kwargs: layer_options,
)
