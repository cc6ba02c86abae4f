hybrid_header = custom_target('hybrid_header', output: 'routines.hpp', depfile: 'routines.hpp.d', kwargs: generate)
layer_deps += declare_dependency(sources: hybrid_header)

hybrid_sources = files(
  'bidiagonal/spectrum.cpp',
  'blas/batched.cpp', 'blas/engine.cpp', 'blas/routines.cpp',
  'cholesky/batched.cpp', 'cholesky/factor.cpp', 'cholesky/leaf.cpp', 'cholesky/routines.cpp',
  'condition/routines.cpp', 'condition/solver.cpp',
  'general/routines.cpp',
  'graded/progress.cpp', 'graded/survey.cpp', 'graded/vector_refinement.cpp',
  'hermitian/driver.cpp', 'hermitian/grading.cpp', 'hermitian/pencil_factor.cpp',
  'hermitian/eigensolver.cpp', 'hermitian/panel.cpp', 'hermitian/product.cpp', 'hermitian/one_stage.cpp',
  'hermitian/reduction_routines.cpp', 'hermitian/routines.cpp', 'hermitian/standard_form.cpp',
  'hermitian/two_stages.cpp', 'hermitian/batched.cpp',
  'hessenberg/panel.cpp', 'hessenberg/reduction.cpp', 'hessenberg/routines.cpp',
  'inverse/product.cpp', 'inverse/routines.cpp', 'inverse/triangle.cpp',
  'lu/batched.cpp', 'lu/factor.cpp', 'lu/leaf.cpp', 'lu/routines.cpp',
  'merge/deflation.cpp', 'merge/spectrum.cpp', 'merge/tree.cpp',
  'qr/block_reflector.cpp', 'qr/factor.cpp', 'qr/least_squares.cpp', 'qr/panel.cpp', 'qr/reflectors.cpp',
  'qr/routines.cpp', 'qr/generate_subdiagonal.cpp', 'qr/compact.cpp', 'qr/batched.cpp',
  'refine/componentwise.cpp', 'refine/factors.cpp', 'refine/kept_solver.cpp', 'refine/refinement.cpp',
  'refine/routines.cpp', 'refine/system.cpp',
  'schur/solver.cpp',
  'svd/panel.cpp', 'svd/reduction.cpp', 'svd/reduction_routines.cpp',
  'svd/bidiagonal_svd.cpp', 'svd/engine.cpp', 'svd/routines.cpp', 'svd/batched.cpp',
  'triangular/routines.cpp',
  'tridiagonal/routines.cpp', 'tridiagonal/spectrum.cpp',
)
layer_parts += {'hybrid': {'sources': hybrid_sources, 'dependencies': layer_deps}}
layers += static_library('hybrid', kwargs: layer_options + layer_parts['hybrid'])
