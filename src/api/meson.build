abi_version = '0'
release_macros = [
  '-DTANDEM_VERSION="@0@"'.format(meson.project_version()),
  '-DTANDEM_SONAME="libtandem.so.@0@"'.format(abi_version),
  '-DTANDEM_LAPACK_SONAME="libtandem_lapack.so.@0@"'.format(abi_version),
]

calls_header = custom_target('calls_header', output: 'calls.hpp', kwargs: generate)

layers += static_library('api',
  'array_checks.cpp',
  'boundary.cpp',
  'call.cpp',
  'describe.cpp',
  'dispatch.cpp',
  'memory.cpp',
  'operands.cpp',
  'options.cpp',
  'placement.cpp',
  'run.cpp',
  'solver.cpp',
  'tally.cpp',
  custom_target('routines_source', output: 'routines.cpp', kwargs: generate),
  calls_header,
  routine_headers,
  cpp_args: release_macros,
  dependencies: layer_deps,
  kwargs: layer_options,
)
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
  install: true,
)

# Linked as C: a preloaded libstdc++ would take the place of the one that a program brings with it.
# The unwind tables let an exception from the program's xerbla pass through.
libtandem_lapack = shared_library('tandem_lapack',
  'dropin/intercept.cpp',
  'dropin/symbol.cpp',
  'dropin/workspace.cpp',
  'tally.cpp',
  custom_target('lapack_symbols', output: 'lapack_symbols.cpp', kwargs: generate),
  calls_header,
  cpp_args: release_macros + ['-U_GLIBCXX_ASSERTIONS', '-fno-exceptions', '-funwind-tables'],
  include_directories: private_includes,
  implicit_include_directories: false,
  gnu_symbol_visibility: 'inlineshidden',
  dependencies: [dl_dep, threads_dep],
  override_options: ['optimization=1'],  # more would save each call a nanosecond or two, and is slow to compile
  link_language: 'c',
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'dropin/exports.map', '-Wl,-z,nodelete'],
  link_depends: 'dropin/exports.map',
  version: meson.project_version(),
  soversion: abi_version,
  install: true,
)

tandem_dep = declare_dependency(link_with: libtandem, sources: routine_headers, include_directories: public_includes)
meson.override_dependency('tandem', tandem_dep)

# The same code with nothing hidden, for tests that reach below the interfaces.
tandem_internal_dep = declare_dependency(
  link_whole: layers,
  sources: [routine_headers, calls_header],
  include_directories: private_includes,
  dependencies: library_deps,
)

relative_path = [python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")']
installed_libdir = get_option('prefix') / get_option('libdir')

# For installed programs, so that they find the libraries wherever the prefix is, or is moved to.
tandem_install_rpath = '$ORIGIN' / run_command(
  relative_path, installed_libdir, get_option('prefix') / get_option('bindir'), check: true,
).stdout()

# Not through Meson's cmake module, which needs CMake on the machine that builds.
cmake_values = {
  'version': meson.project_version(),
  'major_version': meson.project_version().split('.')[0],
  'abi_version': abi_version,
  'includedir_from_libdir': run_command(
    relative_path, get_option('prefix') / get_option('includedir'), installed_libdir, check: true,
  ).stdout(),
}
foreach name : ['TandemConfig.cmake', 'TandemConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: cmake_values,
    install_dir: get_option('libdir') / 'cmake/Tandem',
  )
endforeach

pkgconfig = import('pkgconfig')
search_flags = ['-L${libdir}'] + (get_option('prefix') == '/usr' ? [] : ['-Wl,-rpath,${libdir}'])
pkgconfig.generate(
  name: 'tandem',
  description: 'LAPACK for a CPU and an NVIDIA GPU: the C and C++ interfaces',
  libraries: search_flags + ['-ltandem'],
)
# --as-needed drops the drop-in when only LAPACKE calls it, and drops a LAPACK that comes after it. The flag
# stays off for the rest of the line, because which LAPACK follows is the program's choice.
pkgconfig.generate(
  name: 'tandem-lapack',
  description: 'LAPACK for a CPU and an NVIDIA GPU: the drop-in, to link before LAPACK',
  libraries: search_flags + ['-Wl,--no-as-needed', '-ltandem_lapack'],
)
