! What does not depend on the precision: refusals, empty arrays, settings, threads and C's pointers.
module interface_test
  use, intrinsic :: iso_c_binding
  use checks
  use tandem
  implicit none
  private
  public :: test_interface

  integer, parameter :: dp = c_double

contains

  subroutine test_interface(on_device)
    logical, intent(in) :: on_device
    context = 'interface'
    call check(len(tandem_last_error()) == 0, 'no error yet')
    call refusals()
    call blocks_stay_in_place()
    call positive_results()
    call empty_arrays()
    call settings()
    call threads()
    if (on_device) call device_pointers()
  end subroutine

  subroutine failure(info, code, message)
    integer, intent(in) :: info, code
    character(*), intent(in) :: message
    call check(info == code .and. index(tandem_last_error(), message) > 0, message // ' / ' // tandem_last_error())
  end subroutine

  subroutine refusals()
    real(dp) :: a(3, 3), b(3, 2), w(3), z(3, 3), rcond
    integer :: ipiv(3), info, found
    a = 1; b = 2; w = 3; z = 4; ipiv = 5
    call tandem_gesv(a(:, :2), ipiv, b, info)
    call failure(info, -1, 'tandem_gesv: the number of columns of a is 2, but must be 3')
    call tandem_gesv(a, ipiv(:2), b, info)
    call failure(info, -2, 'the size of ipiv is 2, but must be 3 or more')
    call tandem_gesv(a(:2, :2), ipiv, b, info)
    call failure(info, -3, 'the number of rows of b is 3, but must be 2')
    call tandem_getrs('N', a, ipiv, b, info)
    call failure(info, -3, 'ipiv')
    call tandem_potrf('', a, info)
    call failure(info, -1, 'tandem_potrf: uplo is not U or L')
    call tandem_gecon('1', a, -1.0_dp, rcond, info)
    call failure(info, -3, 'anorm is negative')
    call tandem_ungqr(a(:, :2), w, info)
    call failure(info, -2, 'k is greater than n')
    call tandem_gehrd(1, 4, a, w, info)
    call failure(info, -2, 'ihi is greater than n')
    call tandem_gesdd('A', a, w, vt=z, info=info)
    call failure(info, -4, 'u is absent')
    call tandem_heevr('V', 'L', a, found, w, z(:, :2), info=info)
    call failure(info, -6, 'the number of columns of z is 2, but must be 3 or more')
    call tandem_heevr('N', 'L', a, found, w, il=1, info=info)
    call failure(info, -7, 'give vl and vu, or il and iu')
    call tandem_heevr('N', 'L', a, found, w, il=3, iu=1, info=info)
    call failure(info, -10, 'iu is less than')
    call tandem_copy(a, b, info)
    call failure(info, -2, 'tandem_copy: the number of columns of to is 2, but must be 3')
    call check(all(a == 1) .and. all(b == 2) .and. all(w == 3) .and. all(z == 4) .and. all(ipiv == 5), 'untouched')
  end subroutine

  ! The library can see that b and x start at one place only if neither is a copy.
  subroutine blocks_stay_in_place()
    real(dp), target :: big(5, 6)
    real(dp), pointer :: block(:, :)
    real(dp) :: a(2, 2)
    integer :: ipiv(2), iter, info
    a = reshape([2, 1, 1, 3], shape(a)); big = 1
    block => big(2:3, 2::2)
    call tandem_mixed_gesv(a, ipiv, big(2:3, 2::2), block, iter, info)
    call failure(info, -4, 'x is not apart from b')
  end subroutine

  subroutine positive_results()
    real(dp) :: a(4, 2)
    integer :: ipiv(2), info
    a = reshape([1, 0, 2, 0, 2, 0, 4, 0], shape(a))
    call tandem_getrf(a(::2, :), ipiv, info)
    call failure(info, 2, 'tandem_getrf: the result is info = 2')
    call check(all(ipiv == 2) .and. all(a(1, :) == [2, 4]), 'packed copies come back after a positive result')
  end subroutine

  subroutine empty_arrays()
    real(dp) :: none(0, 0), flat(0, 3), a(1, 1), b(3, 2), w(0), rcond
    real(dp), pointer :: device(:, :)
    integer :: ipiv(0), one(1), info(5), found
    call tandem_gesv(none, ipiv, flat, info(1))
    call tandem_getrf(flat, ipiv, info(2))
    call tandem_heevr('V', 'L', none, found, w, none, info=info(3))
    call tandem_gecon('1', none, 1.0_dp, rcond, info(4))
    b = 1
    call tandem_gels('N', flat, b, info(5))
    call check(all(info == 0) .and. found == 0 .and. rcond == 1 .and. all(b == 0), 'empty matrices')
    a = 0
    call tandem_gesv(a, one, b(:1, :0), info(1))
    call check(info(1) == 1 .and. one(1) == 1, 'gesv factors without a right-hand side')
    call tandem_upload(flat, device)
    call check(all(shape(device) == [0, 3]), 'an empty device array')
    call tandem_free(device)
    call tandem_free(device)
    call check(.not. associated(device), 'an empty device array is freed')
    call tandem_allocate(device, 1, -1, info(1))
    call failure(info(1), -3, 'an extent is negative')
    call tandem_allocate(device, huge(1), huge(1), info(1))
    call failure(info(1), tandem_error_memory, 'overflows')
  end subroutine

  subroutine settings()
    real(dp), pointer :: device(:)
    integer :: info
    call check(all([tandem_error_device, tandem_error_unsupported, tandem_error_internal] == [-1003, -1004, -1005]), &
               'the constants are those of C')
    call tandem_set_option('panel', 'sideways', info)
    call failure(info, tandem_error_setting, 'TANDEM_PANEL')
    call tandem_set_option('backend  ', 'cpu  ')
    call tandem_upload([1.0_dp], device, info)
    call failure(info, tandem_error_unavailable, 'tandem_upload: TANDEM_BACKEND is cpu')
    call check(.not. associated(device), 'no pointer after a failure')
    call tandem_set_option('backend')
    call tandem_release_memory(info)
    call check(info == 0, 'release_memory')
  end subroutine

  subroutine threads()
    logical :: own(2)
    integer :: i
    !$omp parallel do num_threads(2)
    do i = 1, 2
      own(i) = keeps_its_error(i)
    end do
    call check(all(own), 'each thread has its own last error')
  end subroutine

  logical function keeps_its_error(rows)
    integer, intent(in) :: rows
    real(dp) :: a(rows, 5)
    integer :: i, info
    keeps_its_error = .true.
    do i = 1, 20000
      call tandem_potrf('L', a, info)
      if (index(tandem_last_error(), 'must be ' // achar(iachar('0') + rows)) == 0) keeps_its_error = .false.
    end do
  end function

  ! Memory that something else allocated, and knows only as a type(c_ptr)
  subroutine device_pointers()
    interface
      integer(c_int64_t) function malloc_device(memory, bytes) bind(c, name='tandem_malloc_device')
        import
        type(c_ptr), intent(out) :: memory
        integer(c_int64_t), value :: bytes
      end function
      type(c_ptr) function get_stream() bind(c, name='tandem_get_stream')
        import
      end function
    end interface
    type(c_ptr) :: memory
    real(dp), pointer :: a(:, :)
    real(dp) :: factor(2, 2)
    call check(malloc_device(memory, 48_c_int64_t) == 0, 'C allocates')
    call tandem_set_stream(memory)
    call check(c_associated(get_stream(), memory), 'set_stream')
    call tandem_set_stream(c_null_ptr)
    call c_f_pointer(memory, a, [3, 2])
    call tandem_copy(reshape([4.0_dp, 2.0_dp, 7.0_dp, 10.0_dp], [2, 2]), a(:2, :))
    call tandem_potrf('L', a(:2, :))
    call tandem_download(a(:2, :), factor)
    call check(all(abs(factor - reshape([2, 1, 7, 3], [2, 2])) < 1e-14), 'a pointer from C')
    call tandem_free(a)
  end subroutine
end module
