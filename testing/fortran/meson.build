if not have_fortran
  absent += {'Fortran': 'a Fortran compiler'}
  subdir_done()
endif

fortran_tests = executable('fortran-tests', 'checks.f90', 'interface_test.f90', 'routines_test.F90', 'main.f90',
  dependencies: [tandem_fortran_dep, dependency('openmp', language: 'fortran', required: false)],
  fortran_args: strict_fortran + fortran.get_supported_arguments('-fcheck=bounds,pointer', '-Wno-compare-reals'),
  override_options: ['optimization=0'],
)

test('Fortran on the CPU', fortran_tests, env: {'TANDEM_BACKEND': 'cpu'}, suite: 'fortran')
test('Fortran on sim', fortran_tests,
  args: 'device',
  env: {'TANDEM_BACKEND': 'sim', 'TANDEM_MIN_SIZE': '0'},
  suite: ['fortran', 'sim'],
)
# Without a GPU the tester's exit status makes this a skip.
test('Fortran on the GPU', find_program('sh'),
  args: ['-c', '"$0" dpotrf -n 1 --backend cuda && "$1" device', tester, fortran_tests],
  env: {'TANDEM_BACKEND': 'cuda', 'TANDEM_MIN_SIZE': '0'},
  suite: 'gpu',
  kwargs: alone,
)
test('Fortran, from outside', python,
  args: ['-B', files('outside_test.py'), fortran_tests, fortran_source],
  env: {'TANDEM_BACKEND': 'cpu'},
  suite: 'fortran',
)
