#include "support/host_lapack.hpp"

#include <complex>
#include <stdexcept>
#include <utility>
#include <vector>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <cblas.h>
#include <lapacke.h>

#include "support/scalar.hpp"

// The _work forms leave out LAPACKE's scan for NaN, which would count against the host in a timing.
#define LAPACKE(name) \
  pick<T>(LAPACKE_s##name##_work, LAPACKE_d##name##_work, LAPACKE_c##name##_work, LAPACKE_z##name##_work)

namespace tandem::testing::host {
namespace {

constexpr int layout = LAPACK_COL_MAJOR;

lapack_int narrow(Index value) {
  if (!std::in_range<lapack_int>(value)) throw std::out_of_range("too large for the host LAPACK's integers");
  return static_cast<lapack_int>(value);
}

std::vector<lapack_int> narrow(HostView<const Index> ipiv) {
  std::vector<lapack_int> pivots(ipiv.rows());
  for (Index i = 0; i < ipiv.rows(); ++i) pivots[i] = narrow(ipiv(i, 0));
  return pivots;
}

constexpr char letter(auto option) { return static_cast<char>(option); }

CBLAS_TRANSPOSE cblas_option(Op op) {
  if (op == Op::none) return CblasNoTrans;
  return op == Op::transpose ? CblasTrans : CblasConjTrans;
}

}  // namespace

std::string version() { return openblas_get_config(); }
int threads() { return openblas_get_num_threads(); }

template <Scalar T>
Index getrf(HostView<T> a, HostView<Index> ipiv) {
  std::vector<lapack_int> pivots(std::min(a.rows(), a.cols()));
  const Index info =
      LAPACKE(getrf)(layout, narrow(a.rows()), narrow(a.cols()), a.data(), narrow(a.ld()), pivots.data());
  std::copy(pivots.begin(), pivots.end(), ipiv.data());
  return info;
}

template <Scalar T>
Index getrs(Op trans, Input<T> a, HostView<const Index> ipiv, HostView<T> b) {
  return LAPACKE(getrs)(layout, letter(trans), narrow(a.rows()), narrow(b.cols()), a.data(), narrow(a.ld()),
                        narrow(ipiv).data(), b.data(), narrow(b.ld()));
}

template <Scalar T>
Index gesv(HostView<T> a, HostView<Index> ipiv, HostView<T> b) {
  std::vector<lapack_int> pivots(a.rows());
  const Index info = LAPACKE(gesv)(layout, narrow(a.rows()), narrow(b.cols()), a.data(), narrow(a.ld()),
                                   pivots.data(), b.data(), narrow(b.ld()));
  std::copy(pivots.begin(), pivots.end(), ipiv.data());
  return info;
}

template <Scalar T>
Index potrf(Uplo uplo, HostView<T> a) {
  return LAPACKE(potrf)(layout, letter(uplo), narrow(a.rows()), a.data(), narrow(a.ld()));
}

template <Scalar T>
Index potrs(Uplo uplo, Input<T> a, HostView<T> b) {
  return LAPACKE(potrs)(layout, letter(uplo), narrow(a.rows()), narrow(b.cols()), a.data(), narrow(a.ld()),
                        b.data(), narrow(b.ld()));
}

template <Scalar T>
Index posv(Uplo uplo, HostView<T> a, HostView<T> b) {
  return LAPACKE(posv)(layout, letter(uplo), narrow(a.rows()), narrow(b.cols()), a.data(), narrow(a.ld()),
                       b.data(), narrow(b.ld()));
}

template <Scalar T>
Index trtrs(Uplo uplo, Op trans, Diag diag, Input<T> a, HostView<T> b) {
  return LAPACKE(trtrs)(layout, letter(uplo), letter(trans), letter(diag), narrow(a.rows()), narrow(b.cols()),
                        a.data(), narrow(a.ld()), b.data(), narrow(b.ld()));
}

template <Scalar T>
Index geqrf(HostView<T> a, HostView<T> tau) {
  const auto routine = pick<T>(LAPACKE_sgeqrf, LAPACKE_dgeqrf, LAPACKE_cgeqrf, LAPACKE_zgeqrf);
  return routine(layout, narrow(a.rows()), narrow(a.cols()), a.data(), narrow(a.ld()), tau.data());
}

template <Scalar T>
Index ungqr(HostView<T> a, Input<T> tau) {
  const auto routine = pick<T>(LAPACKE_sorgqr, LAPACKE_dorgqr, LAPACKE_cungqr, LAPACKE_zungqr);
  return routine(layout, narrow(a.rows()), narrow(a.cols()), narrow(tau.rows()), a.data(), narrow(a.ld()),
                 tau.data());
}

template <Scalar T>
void gemm(Op op_a, Op op_b, std::type_identity_t<T> alpha, Input<T> a, Input<T> b,
          std::type_identity_t<T> beta, HostView<T> c) {
  const auto pass = [](const T& factor) { return pick<T>(factor, factor, &factor, &factor); };
  const Index depth = op_a == Op::none ? a.cols() : a.rows();
  pick<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
      CblasColMajor, cblas_option(op_a), cblas_option(op_b), narrow(c.rows()), narrow(c.cols()),
      narrow(depth), pass(alpha), a.data(), narrow(a.ld()), b.data(), narrow(b.ld()), pass(beta), c.data(),
      narrow(c.ld()));
}

#define INSTANTIATE(T)                                                    \
  template Index getrf(HostView<T>, HostView<Index>);                     \
  template Index getrs(Op, Input<T>, HostView<const Index>, HostView<T>); \
  template Index gesv(HostView<T>, HostView<Index>, HostView<T>);         \
  template Index potrf(Uplo, HostView<T>);                                \
  template Index potrs(Uplo, Input<T>, HostView<T>);                      \
  template Index posv(Uplo, HostView<T>, HostView<T>);                    \
  template Index trtrs(Uplo, Op, Diag, Input<T>, HostView<T>);            \
  template Index geqrf(HostView<T>, HostView<T>);                         \
  template Index ungqr(HostView<T>, Input<T>);                            \
  template void gemm(Op, Op, T, Input<T>, Input<T>, T, HostView<T>);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing::host
