cpu_headers = custom_target('cpu_headers', output: ['lapack.hpp', 'instantiate.hpp'], depfile: 'lapack.hpp.d', kwargs: generate)
layer_deps += declare_dependency(sources: cpu_headers)
plain_routines = custom_target('plain_routines', output: 'plain_routines.cpp', depfile: 'plain_routines.cpp.d', kwargs: generate)

# LAPACKE is opened at run time, so only its headers are used here.
layer_parts += {'cpu': {
  'sources': [plain_routines] + files(
    'blas.cpp', 'by_steps.cpp', 'condition.cpp', 'general.cpp', 'hermitian.cpp', 'library/host_library.cpp', 'inverse.cpp',
    'lapack.cpp', 'level3.cpp', 'mixed.cpp', 'qr.cpp', 'schur/reordering.cpp', 'residual.cpp', 'schur/schur.cpp', 'svd.cpp',
    'schur/window_qr.cpp', 'schur/window_similarities.cpp', 'compact_qr.cpp', 'small.cpp',
  ),
  'cpp_args': '-DTANDEM_LAPACKE_DIR="@0@"'.format(lapacke_dep.get_variable('libdir', default_value: '')),
  'dependencies': layer_deps + [lapacke_dep.partial_dependency(compile_args: true)],
}}
layers += static_library('cpu', kwargs: layer_options + layer_parts['cpu'])
