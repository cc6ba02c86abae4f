# These tests build their own small programs, because how a program is linked is what they are about.
dropin_environment = {
  'BUILD_ROOT': meson.project_build_root(),
  'ROUTINES': ' '.join(lapack_names),
  'BATCHED_ROUTINES': ' '.join(batched_names),
  'CC': ' '.join(meson.get_compiler('c').cmd_array()),
  'CXX': ' '.join(cpp.cmd_array()),
}

# What may be absent has a test of its own, which is then skipped.
runs = {
  'libraries': [files('libraries_test.py'), 'StandInForMkl', 'StandInForJulia'],
  'MKL': [files('libraries_test.py'), 'RealMkl'],
}
foreach name : ['pip', 'system', 'conda', 'Octave', 'R', 'Julia']
  runs += {'scripts, ' + name: [files('scripts_test.py'), 'Scripts.test_' + name.to_lower()]}
endforeach
foreach name : ['routing', 'blas', 'lapacke', 'workspace', 'eigen', 'two_sided', 'schur', 'mixed', 'copy', 'python',
                'command', 'packaging', 'host_library', 'frameworks', 'summary']
  runs += {name: files(name + '_test.py')}
endforeach

foreach name, run : runs
  test(name, python,
    args: [run_unittest, run, '--verbose'],
    env: dropin_environment,
    depends: [libtandem, libtandem_lapack, tandem_command],
    suite: 'dropin',
    timeout: 300,
  )
endforeach

test('beside PyTorch, CuPy and JAX', python,
  args: [run_unittest, files('gpu_frameworks_test.py'), '--verbose'],
  env: dropin_environment,
  depends: [libtandem, libtandem_lapack, tandem_command],
  suite: ['dropin', 'gpu'],
  timeout: 600,
  kwargs: alone,
)
