/* Uses the C interface with nothing but the installed headers. */
#include <tandem/tandem.h>

int main(void) {
  double a[] = {0, 1, 2, 0};
  double b[] = {4, 3};
  int64_t ipiv[2];
  return tandem_dgesv(2, 1, a, 2, ipiv, b, 2) != 0 || b[0] != 3 || b[1] != 2;
}
