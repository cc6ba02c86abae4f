suite_sources += files(
  'checker_test.cpp',
  'diagnostics_test.cpp',
  'faults_test.cpp',
  'guest_test.cpp',
  'memory_test.cpp',
  'neighbours_test.cpp',
  'ordering_test.cpp',
  'stress_test.cpp',
)
cuda_suite_sources += files('cuda_capture_test.cpp', 'cuda_program_test.cpp')
