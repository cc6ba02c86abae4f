module checks
  implicit none
  integer :: passed = 0, failed = 0
  character(32) :: context = ''
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) then
      passed = passed + 1
    else
      failed = failed + 1
      print '(4a)', 'FAILED: ', trim(context), ': ', what
    end if
  end subroutine
end module
