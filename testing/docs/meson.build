examples_environment = {
  'BUILD_ROOT': meson.project_build_root(),
  'CC': ' '.join(meson.get_compiler('c').cmd_array()),
  'CXX': ' '.join(cpp.cmd_array()),
  'FC': '',
  'PYTHON': '',
}
examples_need = [libtandem]

test('examples', python,
  args: ['-B', files('examples_test.py'), '--verbose'],
  env: examples_environment,
  depends: examples_need,
  suite: 'docs',
  timeout: 300,
)
test('links', python, args: ['-B', files('links_test.py'), '--verbose'], suite: 'docs')

routine_table = ['-B', files('../../tools/routine_table.py', '../../docs/routines.md'), routine_list]
run_target('routine-table', command: [python, routine_table])
test('routine table', python, args: [routine_table, '--check'], suite: 'docs')
