/* Solves a linear system through the C interface:
 *
 *     cc solve.c $(pkg-config --cflags --libs tandem)
 *
 * The arrays are plain memory. Tandem decides where to run; TANDEM_LOG=1 makes it say where. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tandem/tandem.h>

enum { n = 600 };

static double a[n * n], b[n];
static int64_t pivots[n];

int main(void) {
  /* A has the entries min(i, j), and b is its row sums, so every unknown is 1. */
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) {
      a[i + j * n] = 1 + (i < j ? i : j);
      b[i] += a[i + j * n];
    }
  }

  const int64_t info = tandem_dgesv(n, 1, a, n, pivots, b, n);
  if (info != 0) {
    fprintf(stderr, "info = %" PRId64 ": %s\n", info, info < 0 ? tandem_last_error() : "A is singular");
    return EXIT_FAILURE;
  }

  double squared_error = 0;
  for (int i = 0; i < n; ++i) squared_error += (b[i] - 1) * (b[i] - 1);
  printf("squared error %g\n", squared_error);
  return squared_error < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
