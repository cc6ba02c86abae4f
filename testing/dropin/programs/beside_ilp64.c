/* Calls Tandem's C interface from a program whose own LAPACK has 64-bit integers under the plain names, and
 * compares the two. */
#include <stdio.h>
#include <tandem/tandem.h>

void dgetrf_(const int64_t* m, const int64_t* n, double* a, const int64_t* lda, int64_t* ipiv, int64_t* info);

enum { size = 40 };

int main(void) {
  const int64_t n = size;
  double ours[size * size], theirs[size * size];
  int64_t our_pivots[size], their_pivots[size], info = -1;
  for (int i = 0; i < size * size; ++i) ours[i] = theirs[i] = i % size + i / size == size - 1 ? 100 : 1;

  dgetrf_(&n, &n, theirs, &n, their_pivots, &info);
  if (info != 0 || tandem_dgetrf(n, n, ours, n, our_pivots) != 0) return 1;
  for (int i = 0; i < size; ++i) {
    if (our_pivots[i] != their_pivots[i]) return 2;
  }
  for (int i = 0; i < size * size; ++i) {
    if (!(ours[i] - theirs[i] < 1e-12 && theirs[i] - ours[i] < 1e-12)) return 3;
  }
  puts("solved");
  return 0;
}
