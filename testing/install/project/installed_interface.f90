! Uses the Fortran module with nothing but what is installed.
program installed_interface
  use tandem
  implicit none
  double precision :: a(2, 2), b(2)
  integer :: ipiv(2), info

  a = reshape([0, 1, 2, 0], [2, 2])
  b = [4, 3]
  call tandem_gesv(a, ipiv, b, info)
  if (info /= 0 .or. any(b /= [3, 2])) error stop 1
end program
