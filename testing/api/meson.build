suite_sources += files(
  'arguments_test.cpp',
  'batched_test.cpp',
  'compatibility_test.cpp',
  'cpp_interface_test.cpp',
  'general_arguments_test.cpp',
)
