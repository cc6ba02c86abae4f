! The capacitance of a conducting spheroid, by the boundary-element method. It is an ordinary LAPACK
! program that knows nothing of Tandem:
!
!     capacitance 16000                 on the host's LAPACK
!     tandem run capacitance 16000      on the GPU
!
! The surface is cut into n patches, each with an unknown charge density. That the potential be 1 at the centre
! of every patch is a dense n x n system, and the total charge is the capacitance. The permittivity is 1.
program capacitance
  use, intrinsic :: iso_fortran_env, only: dp => real64, error_unit, int64
  implicit none
  external :: dgesv

  real(dp), parameter :: pi = acos(-1.0_dp)
  real(dp), parameter :: major = 2, minor = 1  ! semi-axes; the major one lies along z
  real(dp), parameter :: focus = sqrt(major**2 - minor**2)
  real(dp), parameter :: exact = 4 * pi * focus / log((major + focus) / minor)

  real(dp), allocatable :: x(:), y(:), z(:), area(:), a(:, :), density(:)
  integer, allocatable :: pivots(:)
  integer(int64) :: start, finish, ticks_per_second
  real(dp) :: residual, computed, error
  integer :: n, j, info

  n = requested_patches()
  allocate (x(n), y(n), z(n), area(n), a(n, n), density(n), pivots(n))
  call cut_surface()
  do j = 1, n
    a(:, j) = potential_of(j)
  end do
  density = 1

  call system_clock(start, ticks_per_second)
  call dgesv(n, 1, a, n, pivots, density, n, info)
  call system_clock(finish)
  if (info /= 0) error stop 'dgesv failed'

  residual = relative_residual()
  computed = sum(density * area)
  error = abs(computed - exact) / exact
  print '(a, i0)', 'unknowns     ', n
  print '(a, f9.6, a, f9.6, a)', 'capacitance  ', computed, ' (exactly ', exact, ')'
  print '(a, es8.2)', 'error        ', error
  print '(a, es8.2)', 'residual     ', residual
  print '(a, i0, a)', 'dgesv        ', nint(1000 * real(finish - start, dp) / ticks_per_second), ' ms'

  ! Both tests are negated so that NaN fails them. The discretization is of first order in a patch's width.
  if (.not. residual < 30 * n * epsilon(residual)) error stop 'the residual is too large'
  if (.not. error < 1 / sqrt(real(n, dp))) error stop 'the capacitance is wrong'

contains

  integer function requested_patches() result(count)
    character(32) :: argument
    integer :: status

    count = 2000
    if (command_argument_count() == 0) return
    call get_command_argument(1, argument)
    read (argument, *, iostat=status) count
    if (status /= 0 .or. count < 1 .or. command_argument_count() > 1) then
      write (error_unit, '(a)') 'usage: capacitance [NUMBER OF PATCHES]'
      stop 2, quiet=.true.
    end if
  end function

  ! A Fibonacci spiral cuts the unit sphere into patches of equal area, which are stretched onto the spheroid.
  subroutine cut_surface()
    real(dp), parameter :: golden_angle = pi * (3 - sqrt(5.0_dp))
    real(dp) :: height, radius
    integer :: i

    do i = 1, n
      height = 1 - (2 * i - 1) / real(n, dp)
      radius = sqrt(1 - height**2)
      x(i) = minor * radius * cos(i * golden_angle)
      y(i) = minor * radius * sin(i * golden_angle)
      z(i) = major * height
      area(i) = 4 * pi / n * minor * hypot(major * radius, minor * height)
    end do
  end subroutine

  ! The potential at every centre due to unit density on one patch, which acts as a point charge on the
  ! others and as a disc on itself.
  pure function potential_of(patch) result(potential)
    integer, intent(in) :: patch
    real(dp) :: potential(n), distance(n)

    distance = sqrt((x - x(patch))**2 + (y - y(patch))**2 + (z - z(patch))**2)
    distance(patch) = sqrt(area(patch) / pi) / 2
    potential = area(patch) / (4 * pi * distance)
  end function

  ! |A x - b| / (|A| |x|) in the infinity norm. A is computed again, since dgesv has overwritten it.
  real(dp) function relative_residual()
    real(dp) :: column(n), misfit(n), row_sums(n)
    integer :: patch

    misfit = -1
    row_sums = 0
    do patch = 1, n
      column = potential_of(patch)
      misfit = misfit + column * density(patch)
      row_sums = row_sums + column
    end do
    relative_residual = maxval(abs(misfit)) / (maxval(row_sums) * maxval(abs(density)))
  end function

end program
