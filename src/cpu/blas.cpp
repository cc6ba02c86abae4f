#include "cpu/blas.hpp"

#include <tuple>

#include "cpu/library/blas_call.hpp"

namespace tandem::cpu {

template <Scalar T>
void gemm(Op op_a, Op op_b, core::Given<T> alpha, core::Given<HostView<const T>> a,
          core::Given<HostView<const T>> b, core::Given<T> beta, HostView<T> c) {
  const Index k = op_a == Op::none ? a.cols() : a.rows();
  blas<T>([] { return "gemm"; }, std::tuple(op_a, op_b), narrow(c.rows()), narrow(c.cols()), narrow(k), alpha,
          a.data(), narrow(a.ld()), b.data(), narrow(b.ld()), beta, c.data(), narrow(c.ld()));
}

template <Scalar T>
void gemv(Op op, core::Given<T> alpha, core::Given<HostView<const T>> a, core::Given<HostView<const T>> x,
          core::Given<T> beta, HostView<T> y) {
  blas<T>([] { return "gemv"; }, std::tuple(op), narrow(a.rows()), narrow(a.cols()), alpha, a.data(),
          narrow(a.ld()), x.data(), Int{1}, beta, y.data(), Int{1});
}

template <Scalar T>
void contiguous_hemv(Uplo uplo, core::Given<T> alpha, core::Given<HostView<const T>> a,
                     core::Given<HostView<const T>> x, core::Given<T> beta, HostView<T> y) {
  blas<T>([] { return is_complex<T> ? "hemv" : "symv"; }, std::tuple(uplo), narrow(a.rows()), alpha, a.data(),
          narrow(a.ld()), x.data(), Int{1}, beta, y.data(), Int{1});
}

#define TANDEM_INSTANTIATE(T)         \
  template decltype(gemm<T>) gemm<T>; \
  template decltype(gemv<T>) gemv<T>; \
  template decltype(contiguous_hemv<T>) contiguous_hemv<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::cpu
