abi_version = '0'
release_macros = [
  '-DTANDEM_VERSION="@0@"'.format(meson.project_version()),
  '-DTANDEM_SONAME="libtandem.so.@0@"'.format(abi_version),
  '-DTANDEM_LAPACK_SONAME="libtandem_lapack.so.@0@"'.format(abi_version),
]

calls_header = custom_target('calls_header', output: 'calls.hpp', depfile: 'calls.hpp.d', kwargs: generate)

api_sources = files(
  'array_checks.cpp',
  'batch/chunks.cpp',
  'batch/one_by_one.cpp',
  'batch/run.cpp',
  'batch/streaming.cpp',
  'boundary.cpp',
  'call.cpp',
  'support/describe.cpp',
  'dispatch.cpp',
  'support/for_python.cpp',
  'support/memory.cpp',
  'operands.cpp',
  'support/options.cpp',
  'placement/placement.cpp',
  'placement/prediction.cpp',
  'run.cpp',
  'solver/solver.cpp',
  'sorting.cpp',
  'statistics.cpp',
  'placement/thresholds.cpp',
)
routines_source = custom_target('routines_source', output: 'routines.cpp', depfile: 'routines.cpp.d', kwargs: generate)
layer_parts += {'api': {
  'sources': [api_sources, routines_source, calls_header, routine_headers],
  'cpp_args': release_macros,
  'dependencies': layer_deps,
}}
layers += static_library('api', kwargs: layer_options + layer_parts['api'])
library_deps = layer_deps + device_deps

# nodelete: the library owns threads, fork handlers and thread-exit handlers.
libtandem = shared_library('tandem',
  link_whole: layers,
  dependencies: library_deps,
  link_language: 'cpp',
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  version: meson.project_version(),
  soversion: abi_version,
  install: not wheel,
)

# Linked as C: a preloaded libstdc++ would take the place of the one that a program brings with it.
# The unwind tables let an exception from the program's xerbla pass through.
libtandem_lapack = shared_library('tandem_lapack',
  dropin_sources,
  'statistics.cpp',
  custom_target('lapack_symbols', output: 'lapack_symbols.cpp', depfile: 'lapack_symbols.cpp.d', kwargs: generate),
  calls_header,
  cpp_args: release_macros + ['-U_GLIBCXX_ASSERTIONS', '-fno-exceptions', '-funwind-tables', '-foptimize-sibling-calls'],
  include_directories: private_includes,
  implicit_include_directories: false,
  gnu_symbol_visibility: 'inlineshidden',
  dependencies: [dl_dep, threads_dep],
  override_options: ['optimization=1'],  # more would save each call a nanosecond or two, and is slow to compile
  link_language: 'c',
  link_args: ['-Wl,--version-script=' + dropin_exports, '-Wl,-z,nodelete'],
  link_depends: dropin_exports,
  version: meson.project_version(),
  soversion: abi_version,
  install: not wheel,
)

tandem_dep = declare_dependency(link_with: libtandem, sources: routine_headers, include_directories: public_includes)
meson.override_dependency('tandem', tandem_dep)

# The same code with nothing hidden, for tests that reach below the interfaces.
internal_headers_dep = declare_dependency(
  sources: [routine_headers, calls_header],
  include_directories: private_includes,
  dependencies: layer_deps,
)
tandem_internal_dep = declare_dependency(link_whole: layers, dependencies: [internal_headers_dep, library_deps])

relative_path = [python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")']
installed_libdir = get_option('prefix') / get_option('libdir')

# For installed programs, so that they find the libraries wherever the prefix is, or is moved to.
tandem_install_rpath = '$ORIGIN' / run_command(
  relative_path, installed_libdir, get_option('prefix') / get_option('bindir'), check: true,
).stdout()

# Likewise for the Python extension. In a wheel the libraries lie beside it.
if have_python
  package_dir = py.get_install_dir() / 'tandem'
  python_rpath = wheel ? '$ORIGIN' : '$ORIGIN' / run_command(
    relative_path, installed_libdir, get_option('prefix') / package_dir, check: true,
  ).stdout()
endif
