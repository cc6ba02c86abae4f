// A program whose `select` calls LAPACK, throws (as Octave's may) and jumps (as SciPy's does after an error).
#include <csetjmp>
#include <cstdio>
#include <stdexcept>

namespace {
enum class Way { calls, throws, jumps } way;
std::jmp_buf landing;
}  // namespace

using Select = int(const double* wr, const double* wi);

extern "C" void dgetrf_(const int* m, const int* n, double* a, const int* lda, int* ipiv, int* info);
extern "C" void dgees_(const char* jobvs, const char* sort, Select* select, const int* n, double* a,
                       const int* lda, int* sdim, double* wr, double* wi, double* vs, const int* ldvs,
                       double* work, const int* lwork, int* bwork, int* info);

static void factor(int n) {
  double a[] = {1, 0, 0, 1};
  int ipiv[2];
  int info = 99;
  dgetrf_(&n, &n, a, &n, ipiv, &info);
}

static int is_negative(const double* wr, const double* /*wi*/) {
  if (way == Way::throws) throw std::domain_error("from select");
  if (way == Way::jumps) std::longjmp(landing, 1);
  factor(1);
  return *wr < 0 ? -1 : 0;  // true, for some Fortran compilers
}

static void sort() {
  const int n = 2;
  const int lwork = 6;
  double a[] = {3, 0, 1, -2};
  double wr[n], wi[n], vs[n * n], work[lwork];
  int bwork[n];
  int sdim = 99;
  int info = 99;
  dgees_("V", "S", is_negative, &n, a, &n, &sdim, wr, wi, vs, &n, work, &lwork, bwork, &info);
  std::printf("info %d, sdim %d: %g %g\n", info, sdim, wr[0], wr[1]);
}

int main() {
  way = Way::calls;
  sort();
  way = Way::throws;
  try {
    sort();
  } catch (const std::domain_error&) {
    std::puts("caught");
  }
  way = Way::jumps;
  if (setjmp(landing) == 0) sort();
  factor(2);
}
