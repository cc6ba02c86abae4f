suites_python = have_python ? py : python
suites_run = ['-B', files('linalg_suites.py'), '--tandem', tandem_command]

# The modules that call the most routines. The whole of all modules takes minutes, and is run by hand.
suites_part = ['scipy.decomp', 'scipy.basic', 'scipy.lapack', 'numpy.linalg']

# NumPy's "generalized" tests repeat the others on stacks in many layouts, and take most of its time.
test('NumPy and SciPy', suites_python,
  args: suites_run + suites_part + ['--backend', 'sim', '--one-in', '8', '-k', 'not generalized', '--jobs', '1'],
  depends: [libtandem, libtandem_lapack],
  suite: 'scripts',
  timeout: 600,
)

test('NumPy and SciPy on cuda', suites_python,
  args: suites_run + suites_part + ['--backend', 'cuda', '--skip-without-device', '-k', 'not generalized', '--jobs', '4'],
  depends: [libtandem, libtandem_lapack],
  suite: ['scripts', 'gpu'],
  kwargs: alone,
  timeout: 600,
)
