gpublas_sources = files(
  'kernel.cpp',
  'band/band.cpp',
  'blas/batched.cpp', 'blas/gemm.cpp', 'blas/gemv.cpp', 'blas/herk.cpp', 'blas/trmm.cpp', 'blas/trsm.cpp',
  'elementwise/rearrange.cpp',
  'hermitian/hermitian.cpp', 'hermitian/host_panel.cpp',
  'mixed/rounded_products.cpp', 'mixed/rounding.cpp', 'mixed/update_policy.cpp',
  'qr/batched.cpp', 'qr/householder.cpp', 'qr/reconstruct.cpp',
  'reductions/host_panels.cpp', 'reductions/reductions.cpp',
  'schur/windows.cpp',
)
kernels = files(
  'band/apply_sweeps.cu', 'band/chase.cu',
  'blas/batched_gemm.cu', 'blas/batched_trsm.cu',
  'blas/gemm.cu', 'blas/gemv.cu', 'blas/herk.cu', 'blas/triangle_product.cu', 'blas/trmm.cu',
  'blas/trsm_leaf.cu', 'blas/trsv.cu',
  'cholesky/batched_cholesky.cu', 'cholesky/cholesky_leaf.cu', 'cholesky/cholesky_panel.cu',
  'elementwise/batched_elementwise.cu',
  'elementwise/elementwise.cu', 'elementwise/norms.cu', 'elementwise/rearrange.cu', 'elementwise/triangle.cu',
  'elementwise/gather.cu',
  'graded/graded.cu',
  'hermitian/hemv.cu', 'hermitian/tridiagonal_panel.cu', 'hermitian/tridiagonalize.cu',
  'lu/batched_lu.cu', 'lu/batched_pivots.cu', 'lu/batched_solve.cu',
  'lu/lu_strip.cu', 'lu/lu_tall.cu', 'lu/swap_rows.cu',
  'merge/merge.cu',
  'mixed/convert.cu', 'mixed/rounding.cu',
  'qr/batched_gels.cu', 'qr/batched_qr_panel.cu', 'qr/batched_reflectors.cu',
  'qr/block_reflector.cu', 'qr/householder_panel.cu', 'qr/householder_strip.cu', 'qr/reconstruct.cu',
  'reductions/bidiagonal_panel.cu', 'reductions/bidiagonal_whole.cu',
  'reductions/hessenberg_panel.cu', 'reductions/hessenberg_whole.cu',
  'schur/schur.cu', 'schur/windows.cu',
  'spectra/batched_back_transform.cu', 'spectra/batched_eigen.cu', 'spectra/batched_svd.cu',
  'stacks/passes.cu',
)
layer_parts += {'gpublas': {'sources': gpublas_sources, 'dependencies': layer_deps}}

configure_file(output: 'config.hpp', configuration: {'TANDEM_WITH_CUDA': have_cuda.to_int()})
foreach kernel : have_cuda ? kernels : []
  gpublas_sources += custom_target(input: kernel, kwargs: compile_cu)
endforeach

layers += static_library('gpublas', gpublas_sources, dependencies: layer_deps, kwargs: layer_options)

# For a program that compiles the layers again without nvcc: the linker takes only what that lacks.
kernels_dep = declare_dependency(link_with: have_cuda ? layers : [], dependencies: device_deps)
