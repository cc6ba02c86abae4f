if not have_cuda
  subdir_done()
endif

kernels = [
  'apply_sweeps',
  'bidiagonal_panel',
  'bidiagonal_whole',
  'block_reflector',
  'chase',
  'cholesky_leaf',
  'cholesky_panel',
  'convert',
  'elementwise',
  'gemv',
  'graded',
  'hemv',
  'hessenberg_panel',
  'hessenberg_whole',
  'householder_panel',
  'householder_strip',
  'lu_strip',
  'lu_tall',
  'mend_trmm',
  'merge',
  'norms',
  'rearrange',
  'reconstruct',
  'round',
  'schur',
  'schur_windows',
  'swap_rows',
  'triangle',
  'triangle_product',
  'tridiagonal_panel',
  'tridiagonalize',
  'trsm_leaf',
  'trsv',
]
foreach kernel : kernels
  gpublas_sources += custom_target(
    input: 'kernels' / kernel + '.cu',
    output: kernel + '.o',
    depfile: kernel + '.d',
    command: [nvcc, nvcc_args, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach
