programs = {'tester': 'checks_test', 'eigensolver': 'eigen_checks_test', 'two-sided': 'two_sided_checks_test'}
foreach name, source : programs
  test(name + ' checks',
    executable(source, source + '.cpp', dependencies: harness_dep, override_options: ['optimization=0']),
    suite: 'testers',
    timeout: 300,
  )
endforeach
