catch_dep = dependency('catch2', required: get_option('tests'), include_type: 'system')
if not catch_dep.found() or not is_variable('tandem_internal_dep') or not is_variable('support_dep')
  subdir_done()
endif

suite_sources = files(
  'main.cpp',
  'process.cpp',
)

# The work is done in the library, and optimizing assertions would triple the time to compile them.
suite = executable('tandem-suite', suite_sources,
  dependencies: [catch_dep, tandem_internal_dep, support_dep, dependency('nlohmann_json', include_type: 'system')],
  override_options: ['optimization=0'],
)

test('suite on sim', suite, env: {'TANDEM_BACKEND': 'sim'}, suite: 'sim', timeout: 900, priority: 1)
test('suite on the GPU', suite, env: {'TANDEM_BACKEND': 'cuda'}, suite: 'gpu', timeout: 900, is_parallel: false)
