catch_dep = dependency('catch2', required: get_option('tests'), include_type: 'system')
if not catch_dep.found()
  subdir_done()
endif

suite_sources = files(
  'addressing_test.cpp',
  'arguments_test.cpp',
  'band_kernels_test.cpp',
  'bidiagonal_test.cpp',
  'checker_test.cpp',
  'compatibility_test.cpp',
  'cpp_interface_test.cpp',
  'diagnostics_test.cpp',
  'eigen_test.cpp',
  'elementwise_test.cpp',
  'faults_test.cpp',
  'gees_test.cpp',
  'general_arguments_test.cpp',
  'general_eigen_test.cpp',
  'guest_test.cpp',
  'hard_inputs_test.cpp',
  'hermitian_kernels_test.cpp',
  'inverse_test.cpp',
  'memory_test.cpp',
  'mixed_test.cpp',
  'operations_test.cpp',
  'ordering_test.cpp',
  'problem_test.cpp',
  'process.cpp',
  'qr_test.cpp',
  'reductions_test.cpp',
  'reduction_kernels_test.cpp',
  'refine_test.cpp',
  'results_test.cpp',
  'schur_test.cpp',
  'settings_test.cpp',
  'stress_test.cpp',
  'svd_test.cpp',
  'update_policy_test.cpp',
  'tridiagonal_test.cpp',
)
if have_cuda
  suite_sources += files('cuda_program_test.cpp')
endif

# These files loop over whole matrices. The cases do not, and optimizing their assertions is slow.
problems = static_library('problems',
  'call.cpp', 'general_call.cpp', 'general_problem.cpp', 'judge.cpp', 'problem.cpp', 'qr_matrices.cpp',
  cpp_pch: '../precompiled_standard.hpp',
  dependencies: support_dep,
  override_options: ['optimization=2'],
)

# It must configure Catch2 before it includes it, and so cannot share the precompiled header.
runner = static_library('runner', 'main.cpp',
  dependencies: [catch_dep, tandem_dep],
  override_options: ['optimization=0'],
)

suite = executable('tandem-suite', suite_sources,
  cpp_pch: '../precompiled_suite.hpp',
  link_whole: runner,
  link_with: problems,
  dependencies: [catch_dep, tandem_internal_dep, support_dep, cuda_headers_dep,
                 dependency('nlohmann_json', include_type: 'system')],
  override_options: ['optimization=0'],
)

# In parts that can run side by side. Each leaves out the tags of those before it, so every case runs once.
in_parts = {'suite': 'sim', 'timeout': 900, 'priority': 1}
not_yet_run = []
foreach tag : ['faults', 'results', 'ordering', 'addressing', 'memory', 'hard']
  test('suite on sim, ' + tag, suite, args: ['[@0@]'.format(tag)] + not_yet_run, kwargs: in_parts,
    env: {'TANDEM_BACKEND': 'sim'} + one_blas_thread,
  )
  not_yet_run += '~[@0@]'.format(tag)
endforeach
test('suite on sim, the rest', suite, args: not_yet_run, env: {'TANDEM_BACKEND': 'sim'}, kwargs: in_parts)
test('suite on the GPU', suite, env: {'TANDEM_BACKEND': 'cuda'}, suite: 'gpu', timeout: 900, kwargs: alone)

# At its full order this takes half a minute and 40 GB on a GPU, and so runs only by hand.
largest_workspace = executable('largest-workspace', 'largest_workspace.c',
  link_with: libtandem_lapack,
  dependencies: cpp.find_library('m', required: false),
)
test('largest workspace, at a small order', largest_workspace,
  args: '200',
  depends: libtandem,
  env: {'TANDEM_BACKEND': 'sim', 'TANDEM_MIN_SIZE': '0'},
  suite: 'sim',
)
