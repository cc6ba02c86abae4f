testing_includes = include_directories('.')

# Before a script of unittest's, this makes a test that it skips a skip in Meson's summary.
run_unittest = ['-B', files('run_unittest.py')]

subdir('support')
subdir('checks')
subdir('problems')
subdir('testers')

if not get_option('tests').disabled()
  # For each test that cannot even be set up, what it needs.
  absent = {}

  subdir('checks/tests')
  # The cases of each layer, which `suite` links into one program.
  suite_sources = []
  cuda_suite_sources = []
  foreach layer : ['core', 'cpu', 'device', 'gpublas', 'hybrid', 'api']
    subdir(layer)
  endforeach
  subdir('suite')
  subdir('accuracy')
  subdir('dropin')
  subdir('lapack')
  subdir('scripts')
  subdir('docs')
  subdir('tools')
  subdir('install')
  subdir('fortran')
  subdir('python')

  foreach name, need : absent
    test(name, find_program('sh'), args: ['-c', 'echo "needs $0"; exit 77', need])
  endforeach
endif
