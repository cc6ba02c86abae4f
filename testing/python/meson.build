python_environment = {'PYTHONPATH': python_path, 'PYTHONDONTWRITEBYTECODE': '1', 'OPENBLAS_NUM_THREADS': '1'}

if run_command(py, '-c', 'import importlib.util as u; exit(not all(map(u.find_spec, ["pytest", "scipy"])))', check: false).returncode() == 0
  test('python', py,
    args: ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', '-p', 'no:hypothesispytest', meson.current_source_dir()],
    env: python_environment,
    depends: python_package,
    suite: 'python',
    timeout: 300,
  )
else
  warning('the Python package is not tested, as that needs pytest and SciPy')
endif
