/* Names no LAPACK symbol itself, so a linker with --as-needed sees no use for the drop-in. */
#include <lapacke.h>

int main(void) {
  double a[] = {0, 1, 2, 0};
  double b[] = {4, 3};
  lapack_int ipiv[2];
  return LAPACKE_dgesv(LAPACK_COL_MAJOR, 2, 1, a, 2, ipiv, b, 2) != 0 || b[0] != 3 || b[1] != 2;
}
