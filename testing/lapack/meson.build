test('shared failures', python, args: [run_unittest, files('output_test.py')], suite: 'lapack')

# Debian's and Ubuntu's libblas-test, or a copy of its folder that BLAS_TEST_PROGRAMS names.
blas_run = ['-B', files('blas.py'), '--library', libtandem_lapack, '--skip-if-absent']
test('xblat3 and xcblat3', python,
  args: blas_run + ['--backend', 'sim', '--jobs', '1'],
  depends: libtandem,
  suite: 'lapack',
  timeout: 600,
)

test('xblat3 and xcblat3 on cuda', python,
  args: blas_run + ['--backend', 'cuda', '--jobs', '2', '--block', '16', '--sizes', '0', '2', '35'],
  depends: libtandem,
  suite: ['lapack', 'gpu'],
  kwargs: alone,
  timeout: 600,
)

# Debian's and Ubuntu's liblapack-test.
lapack_tester = find_program('xlintstd',
  dirs: '/usr/lib/@0@-linux-gnu/lapack'.format(host_machine.cpu_family()),
  required: false,
)
if not lapack_tester.found()
  absent += {'xlintst and xeigtst': 'liblapack-test'}
  subdir_done()
endif

lapack_run = ['-B', files('run.py'), '--library', libtandem_lapack, '--programs', fs.parent(lapack_tester.full_path())]
host_drivers = shared_module('host_drivers', 'host_drivers.c', dependencies: dl_dep)
lin_run = lapack_run + ['--paths', 'GE', 'PO', 'TR', 'QR', 'LQ', 'QT', 'LS', 'PF']
eig_run = lapack_run + ['--paths', 'SEP', 'SE2', 'STEPS', 'SG', '--host-drivers', host_drivers, '--rounds', '1']
svd_run = lapack_run + ['--rounds', '1', '--paths', 'SVD']
# With this block, the QR iteration takes windows from n = 11.
schur_run = lapack_run + ['--rounds', '1', '--block', '3', '--paths', 'NEP', 'EV', 'VX', 'ES']
mixed_run = lapack_run + ['--paths', 'MIXED']

# Each precision takes one stage under one panel policy and two under the other.
foreach precision, stages : {'s': ['2', '1'], 'd': ['1', '2'], 'c': ['2', '1'], 'z': ['1', '2']}
  test('xlintst' + precision, python,
    args: lin_run + ['--backend', 'sim', '--precisions', precision, '--jobs', '1'],
    depends: libtandem,
    suite: 'lapack',
    timeout: 600,
  )
  test('xeigtst' + precision, python,
    args: eig_run + ['--backend', 'sim', '--precisions', precision, '--stages', stages, '--jobs', '1'],
    depends: libtandem,
    suite: 'lapack',
    timeout: 600,
  )
endforeach

# Each policy meets a real and a complex precision. The shapes take each of the SVD's paths, with several blocks.
foreach precision, panel : {'s': 'cpu', 'd': 'gpu', 'c': 'gpu', 'z': 'cpu'}
  where = ['--backend', 'sim', '--precisions', precision, '--panel', panel, '--jobs', '1']
  test('xeigtst' + precision + ' on general eigenproblems', python,
    args: schur_run + ['SX', where, '--orders', '0', '1', '2', '16'],
    depends: libtandem,
    suite: 'lapack',
    timeout: 600,
  )
  test('xeigtst' + precision + ' on the SVD', python,
    args: svd_run + [where, '--shapes', '0x0', '0x3', '3x0', '1x1', '1x2', '2x1', '3x3', '16x16', '17x15', '15x17',
                     '30x10', '10x16'],
    depends: libtandem,
    suite: 'lapack',
    timeout: 600,
  )
endforeach

foreach precision, program : {'d': 'xlintstds', 'z': 'xlintstzc'}
  test(program, python,
    args: mixed_run + ['--backend', 'sim', '--precisions', precision, '--jobs', '1',
                       '--orders', '0', '1', '2', '13', '17', '45', '78'],
    depends: libtandem,
    suite: 'lapack',
    timeout: 600,
  )
endforeach

# Fewer sizes: a call on a GPU costs a fraction of a millisecond however small it is.
test('xlintst on cuda', python,
  args: lin_run + ['--backend', 'cuda', '--skip-without-device', '--sizes', '0', '1', '3', '30', '--nrhs', '2'],
  depends: libtandem,
  suite: ['lapack', 'gpu'],
  kwargs: alone,
  timeout: 600,
)

test('xeigtst on cuda', python,
  args: eig_run + ['--backend', 'cuda', '--skip-without-device', '--orders', '0', '20'],
  depends: libtandem,
  suite: ['lapack', 'gpu'],
  kwargs: alone,
  timeout: 600,
)

foreach name, args : {
  'the SVD': svd_run + ['--shapes', '0x3', '17x15', '10x16'],
  'general eigenproblems': schur_run + ['--orders', '0', '16'],
}
  test('xeigtst on @0@ on cuda'.format(name), python,
    args: args + ['--backend', 'cuda', '--skip-without-device', '--precisions', 'd', 'c', '--panel', 'gpu'],
    depends: libtandem,
    suite: ['lapack', 'gpu'],
    kwargs: alone,
    timeout: 600,
  )
endforeach

test('xlintstds and xlintstzc on cuda', python,
  args: mixed_run + ['--backend', 'cuda', '--skip-without-device', '--mixed-precisions', 'split_fp16',
                     '--orders', '0', '2', '91', '--rounds', '2', '--block', '16'],
  depends: libtandem,
  suite: ['lapack', 'gpu'],
  kwargs: alone,
  timeout: 600,
)
