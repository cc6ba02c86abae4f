modules = [
  '__init__.py',
  '_arguments.py',
  '_batch.py',
  '_batched_solve.py',
  '_cholesky.py',
  '_determinant.py',
  '_factors.py',
  '_general.py',
  '_hermitian.py',
  '_host.py',
  '_limits.py',
  '_lu.py',
  '_mixed.py',
  '_product.py',
  '_qr.py',
  '_solve.py',
  '_stacks.py',
  '_structure.py',
  '_svd.py',
]
py.install_sources(modules, subdir: 'tandem/linalg')
foreach module : modules
  python_package += fs.copyfile(module)
endforeach
