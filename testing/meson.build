if not is_variable('tandem_dep')
  subdir_done()
endif

testing_includes = include_directories('.')

subdir('support')
subdir('testers')

if not get_option('tests').disabled()
  foreach directory : ['suite', 'dropin', 'lapack']
    if fs.exists(directory / 'meson.build')
      subdir(directory)
    endif
  endforeach
endif
