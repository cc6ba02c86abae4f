examples_environment = {
  'BUILD_ROOT': meson.project_build_root(),
  'CC': ' '.join(meson.get_compiler('c').cmd_array()),
  'CXX': ' '.join(cpp.cmd_array()),
  'FC': '',  # empty for a language that this build lacks
  'PYTHON': '',
}
examples_need = [libtandem]
if have_fortran
  examples_environment += {
    'FC': ' '.join(meson.get_compiler('fortran').cmd_array()),
    'FORTRAN_ARCHIVE': libtandem_fortran.full_path(),
  }
  examples_need += libtandem_fortran
endif
if have_python
  examples_environment += {'PYTHON': py.full_path(), 'PYTHONPATH': python_path}
  examples_need += python_package
endif

test('examples', python,
  args: ['-B', files('examples_test.py'), '--verbose'],
  env: examples_environment,
  depends: examples_need,
  suite: 'docs',
  timeout: 300,
)
test('tables', python, args: ['-B', files('../../benchmarks/tables.py'), '--check'], suite: 'docs')
test('links', python, args: ['-B', files('links_test.py'), '--verbose'], suite: 'docs')
