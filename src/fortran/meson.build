# A .mod file belongs to one compiler, so the module's source is installed whether or not it is compiled here.
fortran_source = custom_target('fortran_source',
  output: 'tandem.f90',
  install: true,
  install_dir: get_option('includedir') / 'tandem',
  depfile: 'tandem.f90.d',
  kwargs: generate,
)

tandem_fortran_dep = dependency('', required: false)
have_fortran = add_languages('fortran', required: get_option('fortran'), native: false)
if not have_fortran
  subdir_done()
endif
fortran = meson.get_compiler('fortran')
strict_fortran = fortran.get_id() == 'gcc' ? ['-std=f2008', '-pedantic'] : []

# Static, so that the compiler's conventions become no part of Tandem's binary interface.
libtandem_fortran = static_library('tandem_fortran', fortran_source,
  # OpenMP gives each thread its own last error and local variables, and needs no library for that.
  fortran_args: strict_fortran + fortran.first_supported_argument('-fopenmp', '-qopenmp', '-mp'),
  override_options: ['optimization=0'],  # it only hands addresses on, and is slow to optimize
  pic: true,
  install: true,
)

# Meson has no target for a .mod file, and so cannot install one from where the compiler leaves it.
custom_target('fortran_module',
  input: libtandem_fortran,
  output: 'tandem.mod',
  command: ['cp', libtandem_fortran.full_path() + '.p/tandem.mod', '@OUTPUT@'],
  install: true,
  install_dir: get_option('libdir') / 'tandem/fortran',
)

tandem_fortran_dep = declare_dependency(link_with: [libtandem_fortran, libtandem])
meson.override_dependency('tandem-fortran', tandem_fortran_dep)
