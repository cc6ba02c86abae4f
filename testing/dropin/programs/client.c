/* usage: client N
 * Solves with dgesv, dgetrs and dtrtrs, and checks the pivots and the solutions. Like most C callers, it
 * passes no string lengths. It is built both as a program and as a module for loader.c. */
#include <stdio.h>
#include <stdlib.h>

#include "names.h"

void LAPACK(dgesv)(const Int* n, const Int* nrhs, double* a, const Int* lda, Int* ipiv, double* b,
                   const Int* ldb, Int* info);
void LAPACK(dgetrs)(const char* trans, const Int* n, const Int* nrhs, const double* a, const Int* lda,
                    const Int* ipiv, double* b, const Int* ldb, Int* info);
void LAPACK(dtrtrs)(const char* uplo, const char* trans, const char* diag, const Int* n, const Int* nrhs,
                    const double* a, const Int* lda, double* b, const Int* ldb, Int* info);

static void expect(int holds, const char* what) {
  if (holds) return;
  printf("wrong: %s\n", what);
  exit(1);
}

/* The large entries lie on the antidiagonal, so that pivoting reverses the rows. */
static double entry(Int n, Int i, Int j) { return i + j == n - 1 ? 4.0 * n : 1.0; }

/* The solution is 1, ..., n. */
static void fill_right_hand_side(Int n, double* b) {
  for (Int i = 0; i < n; ++i) {
    b[i] = 0;
    for (Int j = 0; j < n; ++j) b[i] += entry(n, i, j) * (j + 1);
  }
}

static void check_solution(Int n, const double* x, Int* info, const char* routine) {
  expect(*info == 0, routine);
  for (Int i = 0; i < n; ++i) expect(x[i] > i + 1 - 1e-9 && x[i] < i + 1 + 1e-9, routine);
  *info = -99;
}

int main(int argc, char** argv) {
  expect(argc > 1, "usage");
  const Int n = atoi(argv[1]);
  const Int one = 1;
  double* a = malloc(sizeof(double) * n * n);
  double* b = malloc(sizeof(double) * n);
  Int* ipiv = malloc(sizeof(Int) * (n + 1));
  Int info = -99;
  for (Int i = 0; i < n * n; ++i) a[i] = entry(n, i % n, i / n);
  for (Int i = 0; i <= n; ++i) ipiv[i] = -1;

  fill_right_hand_side(n, b);
  LAPACK(dgesv)(&n, &one, a, &n, ipiv, b, &n, &info);
  check_solution(n, b, &info, "dgesv");
  for (Int i = 0; i < n; ++i) expect(ipiv[i] == (i < n / 2 ? n - i : i + 1), "pivots");
  expect(ipiv[n] == -1, "the integer after the pivots");

  fill_right_hand_side(n, b);
  LAPACK(dgetrs)("N", &n, &one, a, &n, ipiv, b, &n, &info);
  check_solution(n, b, &info, "dgetrs");

  for (Int i = 0; i < n; ++i) {
    b[i] = 0;
    for (Int j = i; j < n; ++j) b[i] += a[i + j * n] * (j + 1);
  }
  LAPACK(dtrtrs)("U", "N", "N", &n, &one, a, &n, b, &n, &info);
  check_solution(n, b, &info, "dtrtrs");

  free(ipiv);
  free(b);
  free(a);
  puts("solved");
  return 0;
}
