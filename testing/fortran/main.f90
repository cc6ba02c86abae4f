! With the argument `device` it tests device memory too. `singular` and `misshapen` make a call that must stop it.
program main
  use checks
  use interface_test
  use s_routines, only: test_s => test_routines
  use d_routines, only: test_d => test_routines
  use c_routines, only: test_c => test_routines
  use z_routines, only: test_z => test_routines
  use tandem, only: tandem_gesv
  implicit none
  character(16) :: mode
  real :: a(2, 2) = 0, b(2) = 1
  integer :: ipiv(2)

  call get_command_argument(1, mode)
  if (mode == 'singular') call tandem_gesv(a, ipiv, b)
  if (mode == 'misshapen') call tandem_gesv(a, ipiv, b(:1))

  call test_interface(mode == 'device')
  call test_s(mode == 'device')
  call test_d(mode == 'device')
  call test_c(mode == 'device')
  call test_z(mode == 'device')
  print '(i0, a, i0, a)', passed, ' checks passed, ', failed, ' failed'
  if (failed > 0) error stop 1
end program
