include_flags = run_command('pkg-config', '--cflags', 'fmt', 'lapacke', check: false).stdout().strip()
generator_environment = {
  'CC': ' '.join(meson.get_compiler('c').cmd_array()),
  'CXX': ' '.join(cpp.cmd_array(), include_flags),
  'FC': have_fortran ? ' '.join(fortran.cmd_array()) : '',
  'CXX_FOR_PYTHON': have_python ? ' '.join(cpp.cmd_array(), nanobind_includes, '-isystem' + py.get_path('include')) : '',
  'LIBTANDEM': libtandem.full_path(),
}
test('generator', python,
  args: ['-B', files('generator_test.py'), '--verbose'],
  env: generator_environment,
  depends: libtandem,
  suite: 'tools',
  timeout: 300,
)

refresh = ['-B', files('../../tools/refresh.py')]
run_target('refresh', command: [python, refresh])
test('generated files are current', python, args: [refresh, '--check'], suite: ['tools', 'docs'])
