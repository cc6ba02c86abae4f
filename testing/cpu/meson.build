suite_sources += files(
  'by_steps_test.cpp',
)
