! The tests of routines_test.inc, once for each precision.

module s_routines
  use, intrinsic :: iso_c_binding, only: c_int64_t, wp => c_float
  use checks
  use tandem
#define SCALAR real(wp)
#define IS_COMPLEX 0
#define IS_DOUBLE 0
#include "routines_test.inc"
end module

module d_routines
  use, intrinsic :: iso_c_binding, only: c_int64_t, wp => c_double
  use checks
  use tandem
#define SCALAR real(wp)
#define IS_COMPLEX 0
#define IS_DOUBLE 1
#include "routines_test.inc"
end module

module c_routines
  use, intrinsic :: iso_c_binding, only: c_int64_t, wp => c_float
  use checks
  use tandem
#define SCALAR complex(wp)
#define IS_COMPLEX 1
#define IS_DOUBLE 0
#include "routines_test.inc"
end module

module z_routines
  use, intrinsic :: iso_c_binding, only: c_int64_t, wp => c_double
  use checks
  use tandem
#define SCALAR complex(wp)
#define IS_COMPLEX 1
#define IS_DOUBLE 1
#include "routines_test.inc"
end module
