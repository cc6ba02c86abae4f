suite_sources += files(
  'cards_test.cpp',
  'checker_test.cpp',
  'dependencies_test.cpp',
  'diagnostics_test.cpp',
  'faults_test.cpp',
  'guest_test.cpp',
  'memory_test.cpp',
  'neighbours_test.cpp',
  'ordering_test.cpp',
  'stress_test.cpp',
  'tuning_test.cpp',
)
cuda_suite_sources += files('cuda_batched_test.cpp', 'cuda_capture_test.cpp', 'cuda_program_test.cpp')
