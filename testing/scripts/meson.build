suites_python = have_python ? py : python
suites_run = ['-B', files('linalg_suites.py'), '--tandem', tandem_command]

# The modules that call the most routines. The whole of all modules takes minutes, and is run by hand.
suites_part = ['scipy.decomp', 'scipy.basic', 'scipy.lapack', 'numpy.linalg']

# NumPy's stacked cases come in hundreds of layouts each, which all make the same calls of LAPACK.
test('NumPy and SciPy', suites_python,
  args: suites_run + suites_part + ['--backend', 'sim', '--one-in', '8', '--plain-stacks', '--jobs', '1'],
  depends: [libtandem, libtandem_lapack],
  suite: 'scripts',
  timeout: 600,
)

test('NumPy and SciPy on cuda', suites_python,
  args: suites_run + suites_part + ['--backend', 'cuda', '--skip-without-device', '--plain-stacks', '--jobs', '4'],
  depends: [libtandem, libtandem_lapack],
  suite: ['scripts', 'gpu'],
  kwargs: alone,
  timeout: 600,
)
