# A user's project, for the tests of an installed Tandem and of Tandem as a subproject.
project('user', 'c', 'cpp', default_options: ['cpp_std=c++20', 'buildtype=release'])

tandem = dependency('tandem', fallback: 'tandem')
executable('installed_c', 'installed_interface.c', dependencies: tandem)
executable('installed_interface', 'installed_interface.cpp', dependencies: tandem)
executable('through_lapacke', 'through_lapacke.c', dependencies: [dependency('tandem-lapack'), dependency('lapacke')])

tandem_fortran = dependency('tandem-fortran', required: false)
if tandem_fortran.found()
  add_languages('fortran', native: false)
  executable('installed_fortran', 'installed_interface.f90', dependencies: tandem_fortran)
endif
