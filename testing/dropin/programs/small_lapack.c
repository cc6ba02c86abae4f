/* As much of a LAPACK as client.c needs, under any spelling. Each routine prints the library's TAG, its own
 * name and the string lengths that it got. */
#include <stddef.h>
#include <stdio.h>

#include "names.h"

static void swap(double* x, double* y) {
  const double old = *x;
  *x = *y;
  *y = old;
}

static void solve_upper(Int n, const double* a, double* b) {
  for (Int j = n - 1; j >= 0; --j) {
    b[j] /= a[j + j * n];
    for (Int i = 0; i < j; ++i) b[i] -= a[i + j * n] * b[j];
  }
}

static void solve(Int n, const double* a, const Int* ipiv, double* b) {
  for (Int j = 0; j < n; ++j) swap(&b[j], &b[ipiv[j] - 1]);
  for (Int j = 0; j < n; ++j) {
    for (Int i = j + 1; i < n; ++i) b[i] -= a[i + j * n] * b[j];
  }
  solve_upper(n, a, b);
}

static void factor(Int n, double* a, Int* ipiv) {
  for (Int k = 0; k < n; ++k) {
    double* column = a + k * n;
    Int pivot = k;
    for (Int i = k; i < n; ++i) {
      if (column[i] * column[i] > column[pivot] * column[pivot]) pivot = i;
    }
    ipiv[k] = pivot + 1;
    for (Int j = 0; j < n; ++j) swap(&a[k + j * n], &a[pivot + j * n]);
    for (Int i = k + 1; i < n; ++i) column[i] /= column[k];
    for (Int j = k + 1; j < n; ++j) {
      for (Int i = k + 1; i < n; ++i) a[i + j * n] -= column[i] * a[k + j * n];
    }
  }
}

void LAPACK(dgesv)(const Int* n, const Int* nrhs, double* a, const Int* lda, Int* ipiv, double* b,
                   const Int* ldb, Int* info) {
  puts(TAG " dgesv");
  factor(*n, a, ipiv);
  solve(*n, a, ipiv, b);
  *info = *nrhs == 1 && *lda == *n && *ldb == *n ? 0 : -1;
}

void LAPACK(dgetrs)(const char* trans, const Int* n, const Int* nrhs, const double* a, const Int* lda,
                    const Int* ipiv, double* b, const Int* ldb, Int* info, size_t trans_length) {
  printf(TAG " dgetrs %zu\n", trans_length);
  solve(*n, a, ipiv, b);
  *info = *trans == 'N' && *nrhs == 1 && *lda == *n && *ldb == *n ? 0 : -1;
}

void LAPACK(dtrtrs)(const char* uplo, const char* trans, const char* diag, const Int* n, const Int* nrhs,
                    const double* a, const Int* lda, double* b, const Int* ldb, Int* info, size_t uplo_length,
                    size_t trans_length, size_t diag_length) {
  printf(TAG " dtrtrs %zu %zu %zu\n", uplo_length, trans_length, diag_length);
  solve_upper(*n, a, b);
  *info = *uplo == 'U' && *trans == 'N' && *diag == 'N' && *nrhs == 1 && *lda == *n && *ldb == *n ? 0 : -1;
}

#ifndef WITHOUT_ILAVER
void LAPACK(ilaver)(Int* major, Int* minor, Int* patch) {
  *major = 3;
  *minor = 12;
  *patch = 0;
}
#endif
