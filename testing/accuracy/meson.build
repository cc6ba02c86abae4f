if not catch_dep.found()
  subdir_done()
endif

# These files loop over whole matrices. The cases do not, and optimizing their assertions is slow.
accuracy_frame = static_library('accuracy-frame',
  'exact.cpp',
  'matrices.cpp',
  'rule.cpp',
  'spectra.cpp',
  cpp_pch: '../precompiled_standard.hpp',
  dependencies: checks_dep,
  override_options: ['optimization=2'],
)

accuracy = executable('tandem-accuracy',
  '../suite/process.cpp',
  'batched_spectra_test.cpp',
  'cholesky_test.cpp',
  'condition_test.cpp',
  'frame_test.cpp',
  'general_test.cpp',
  'hermitian_test.cpp',
  'lu_test.cpp',
  'mixed_test.cpp',
  'not_finite_test.cpp',
  'svd_test.cpp',
  'triangular_test.cpp',
  cpp_pch: '../precompiled_suite.hpp',
  link_whole: runner,
  link_with: accuracy_frame,
  dependencies: [catch_dep, checks_dep],
  override_options: ['optimization=0'],
)

test('accuracy on sim', accuracy, env: on_sim + one_blas_thread, kwargs: in_parts)
# The cases tagged [device] ask for more than the host's LAPACK gives.
test('accuracy on the CPU', accuracy, args: '~[device]', env: {'TANDEM_BACKEND': 'cpu'} + one_blas_thread, timeout: 900)
test('accuracy on the GPU', accuracy,
  env: {'TANDEM_BACKEND': 'cuda'} + one_blas_thread,
  suite: 'gpu',
  timeout: 900,
  kwargs: alone,
)
