routine_headers = custom_target('routine_headers',
  output: ['routines.h', 'routines.hpp'],
  depfile: 'routines.d',
  install: true,
  install_dir: get_option('includedir') / 'tandem',
  kwargs: generate,
)

install_headers('device_matrix.hpp', 'eigen.hpp', 'options.hpp', 'result.hpp', 'selection.hpp', 'solver.hpp',
  'tandem.h', 'tandem.hpp', 'view.hpp',
  subdir: 'tandem',
)
