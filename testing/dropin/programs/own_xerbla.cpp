// A program whose xerbla returns (as NumPy's does), throws (Octave's) and jumps (R's).
#include <csetjmp>
#include <cstdio>
#include <stdexcept>

namespace {
enum class Way { returns, throws, jumps } way;
std::jmp_buf landing;
}  // namespace

extern "C" void dgetrf_(const int* m, const int* n, double* a, const int* lda, int* ipiv, int* info);
extern "C" void dgelqf_(const int* m, const int* n, double* a, const int* lda, double* tau, double* work,
                        const int* lwork, int* info);

extern "C" void xerbla_(const char* routine, const int* position) {
  std::printf("xerbla %.6s %d\n", routine, *position);
  if (way == Way::throws) throw std::invalid_argument(routine);
  if (way == Way::jumps) std::longjmp(landing, 1);
}

static void factor(int lda) {
  const int n = 2;
  double a[] = {0, 1, 1, 0};
  int ipiv[2];
  int info = 99;
  dgetrf_(&n, &n, a, &lda, ipiv, &info);
  std::printf("info %d\n", info);
}

static void factor_with_workspace(int lwork) {
  const int n = 2;
  double a[] = {0, 1, 1, 0};
  double tau[2];
  double work[2];
  int info = 99;
  dgelqf_(&n, &n, a, &n, tau, work, &lwork, &info);
  std::printf("info %d\n", info);
}

int main() {
  way = Way::returns;
  factor(1);
  way = Way::throws;
  try {
    factor(1);
  } catch (const std::invalid_argument&) {
    std::puts("caught");
  }
  way = Way::jumps;
  if (setjmp(landing) == 0) factor(1);
  factor(2);
  if (setjmp(landing) == 0) factor_with_workspace(1);
  factor_with_workspace(2);
}
