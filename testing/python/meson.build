has_packages = 'import importlib.util as u; exit(not all(map(u.find_spec, ["pytest", "scipy"])))'
if not have_python or run_command(py, '-c', has_packages, check: false).returncode() != 0
  absent += {'python': 'the Python package, pytest and SciPy'}
  subdir_done()
endif

python_environment = {'PYTHONPATH': python_path, 'PYTHONDONTWRITEBYTECODE': '1', 'OPENBLAS_NUM_THREADS': '1'}
pytest = ['-m', 'pytest', '-q', '-p', 'no:cacheprovider', '-p', 'no:hypothesispytest', meson.current_source_dir()]

# What may be absent has a test of its own, which is then skipped.
foreach name, choice : {
  'python': 'not (cuda or cupy or torch or BesideBoth)',
  'python on the GPU': 'cuda and not (cupy or torch or BesideBoth)',
  'python with CuPy': 'cupy and not torch',
  'python with PyTorch': 'torch or BesideBoth',
}
  test(name, py,
    args: [pytest, '--skip-status', '77', '-k', choice],
    env: python_environment,
    depends: python_package,
    suite: 'python',
    timeout: 300,
  )
endforeach
