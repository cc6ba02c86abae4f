testing_includes = include_directories('.')

subdir('support')
subdir('testers')

if not get_option('tests').disabled()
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
  subdir('install')
  subdir('fortran')
  if have_python
    subdir('python')
  endif
endif
