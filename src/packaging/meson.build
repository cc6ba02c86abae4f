# A wheel cannot hold symbolic links, so each library goes into the package once, under its soname.
if wheel
  foreach name, library : {'libtandem': libtandem, 'libtandem_lapack': libtandem_lapack}
    custom_target(
      input: library,
      output: '@0@.so.@1@'.format(name, abi_version),
      command: [find_program('cp'), '@INPUT@', '@OUTPUT@'],
      install: true,
      install_dir: package_dir,
      install_tag: 'runtime',
    )
  endforeach
  subdir_done()
endif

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
if have_fortran
  pkgconfig.generate(
    name: 'tandem-fortran',
    description: 'LAPACK for a CPU and an NVIDIA GPU: the Fortran module',
    libraries: ['-L${libdir}', '-ltandem_fortran'],
    requires: 'tandem',
    extra_cflags: '-I${libdir}/tandem/fortran',
  )
endif

# The drop-in for a project that has Tandem as a subproject. Meson puts link_args after the libraries of
# link_with, so the library is named again behind the flag.
meson.override_dependency('tandem-lapack', declare_dependency(
  link_with: libtandem_lapack,
  link_args: ['-Wl,--no-as-needed', libtandem_lapack.full_path()],
))
