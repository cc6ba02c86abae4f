routine_list = []
foreach family : ['linear_systems', 'qr', 'inverses', 'hermitian', 'general', 'svd', 'mixed', 'blas']
  routine_list += files('../../src/routines' / family + '.toml')
endforeach
generator_script = files('../../tools/generate.py')
generator_modules = files(
  '../../tools/arguments/__init__.py',
  '../../tools/arguments/arrays.py',
  '../../tools/arguments/base.py',
  '../../tools/arguments/options.py',
  '../../tools/arguments/sorting.py',
  '../../tools/arguments/values.py',
  '../../tools/formula.py',
  '../../tools/fortran/__init__.py',
  '../../tools/fortran/arguments.py',
  '../../tools/fortran/formula.py',
  '../../tools/fortran/module.py',
  '../../tools/fortran/procedures.py',
  '../../tools/lapack_symbols.py',
  '../../tools/library_sources.py',
  '../../tools/public_headers.py',
  '../../tools/routine_list.py',
)
generate = {
  'input': routine_list,
  'command': [python, '-B', generator_script, '@INPUT@', '--outputs', '@OUTPUT@'],
  'depend_files': generator_modules,
}

# sgetrf, dgetrf, ..., dorgqr, cungqr, ...
lapack_names = run_command(python, '-B', generator_script, routine_list, check: true).stdout().split()

routine_headers = custom_target('routine_headers',
  output: ['routines.h', 'routines.hpp'],
  install: true,
  install_dir: get_option('includedir') / 'tandem',
  kwargs: generate,
)

install_headers('device_matrix.hpp', 'eigen.hpp', 'options.hpp', 'result.hpp', 'selection.hpp', 'solver.hpp',
  'tandem.h', 'tandem.hpp', 'view.hpp',
  subdir: 'tandem',
)
