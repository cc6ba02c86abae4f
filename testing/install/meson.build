install_environment = dropin_environment + {'PYTHONPATH': meson.current_source_dir() / '../dropin'}
install_environment += {'GENERATOR_PYTHON': python.full_path()}
if have_fortran
  install_environment += {'FC': ' '.join(meson.get_compiler('fortran').cmd_array())}
endif
if have_python
  install_environment += {'PACKAGE_PYTHON': py.full_path()}
endif

foreach name : ['prefix', 'subproject', 'wheel']
  test(name, python,
    args: [run_unittest, files(name + '_test.py'), '--verbose'],
    env: install_environment,
    depends: [libtandem, libtandem_lapack, tandem_command],
    workdir: meson.current_build_dir(),  # `meson setup` deletes module files if it starts in a build's root
    suite: 'install',
    timeout: 300,
    priority: 1,  # long ones start early, so that none is left to finish alone
  )
endforeach

# Not among the tests, as it compiles the library four times.
run_target('from-source-test',
  command: [python, '-B', files('from_source_test.py'), '--verbose'],
  env: install_environment,
)
