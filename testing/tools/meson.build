include_flags = run_command('pkg-config', '--cflags', 'fmt', 'lapacke', check: false).stdout().strip()
generator_environment = {
  'CXX': ' '.join(cpp.cmd_array(), include_flags),
  'CXX_FOR_PYTHON': have_python ? ' '.join(cpp.cmd_array(), nanobind_includes, '-isystem' + py.get_path('include')) : '',
}
test('generator', python,
  args: ['-B', files('generator_test.py'), '--verbose'],
  env: generator_environment,
  suite: 'tools',
  timeout: 300,
)

refresh = ['-B', files('../../tools/refresh.py')]
run_target('refresh', command: [python, refresh])
test('generated files are current', python, args: [refresh, '--check'], suite: ['tools', 'docs'])
