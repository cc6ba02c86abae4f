#include "hybrid/routines.hpp"

#include "hybrid/blas/engine.hpp"

namespace tandem::hybrid::level3 {
namespace {

/// The other factor's Op in op(A) op(B)^T or op(A) op(B)^H, where `mirror` is that T or H.
constexpr Op opposite(Op op, Op mirror) { return op == Op::none ? mirror : Op::none; }

}  // namespace

template <Scalar T>
Info gemm(Context& ctx, Op op_a, Op op_b, Given<T> alpha, Given<MatrixView<const T>> a,
          Given<MatrixView<const T>> b, Given<T> beta, MatrixView<T> c) {
  multiply<T>(ctx, {{alpha, {a, op_a}, {b, op_b}}}, beta, {c});
  return {};
}

template <Scalar T>
Info gemmt(Context& ctx, Uplo uplo, Op op_a, Op op_b, Given<T> alpha, Given<MatrixView<const T>> a,
           Given<MatrixView<const T>> b, Given<T> beta, MatrixView<T> c) {
  multiply<T>(ctx, {{alpha, {a, op_a}, {b, op_b}}}, beta, {c, uplo});
  return {};
}

template <Scalar T>
Info symm(Context& ctx, Side side, Uplo uplo, Given<T> alpha, Given<MatrixView<const T>> a,
          Given<MatrixView<const T>> b, Given<T> beta, MatrixView<T> c) {
  apply<T>(ctx, side, {a, Structure::symmetric, {uplo}}, alpha, b, beta, c);
  return {};
}

template <Scalar T>
Info hemm(Context& ctx, Side side, Uplo uplo, Given<T> alpha, Given<MatrixView<const T>> a,
          Given<MatrixView<const T>> b, Given<T> beta, MatrixView<T> c) {
  apply<T>(ctx, side, {a, Structure::hermitian, {uplo}}, alpha, b, beta, c);
  return {};
}

template <Scalar T>
Info syrk(Context& ctx, Uplo uplo, Op op, Given<T> alpha, Given<MatrixView<const T>> a, Given<T> beta,
          MatrixView<T> c) {
  multiply<T>(ctx, {{alpha, {a, op}, {a, opposite(op, Op::transpose)}}}, beta, {c, uplo});
  return {};
}

template <Scalar T>
Info herk(Context& ctx, Uplo uplo, Op op, Real<T> alpha, Given<MatrixView<const T>> a, Real<T> beta,
          MatrixView<T> c) {
  multiply<T>(ctx, {{alpha, {a, op}, {a, opposite(op, Op::adjoint)}}}, beta, {c, uplo, Diagonal::real});
  return {};
}

template <Scalar T>
Info syr2k(Context& ctx, Uplo uplo, Op op, Given<T> alpha, Given<MatrixView<const T>> a,
           Given<MatrixView<const T>> b, Given<T> beta, MatrixView<T> c) {
  const Op other = opposite(op, Op::transpose);
  multiply<T>(ctx, {{alpha, {a, op}, {b, other}}, {alpha, {b, op}, {a, other}}}, beta, {c, uplo});
  return {};
}

template <Scalar T>
Info her2k(Context& ctx, Uplo uplo, Op op, Given<T> alpha, Given<MatrixView<const T>> a,
           Given<MatrixView<const T>> b, Real<T> beta, MatrixView<T> c) {
  const Op other = opposite(op, Op::adjoint);
  multiply<T>(ctx, {{alpha, {a, op}, {b, other}}, {std::conj(alpha), {b, op}, {a, other}}}, beta,
              {c, uplo, Diagonal::real});
  return {};
}

template <Scalar T>
Info trmm(Context& ctx, Side side, Uplo uplo, Op op, Diag diag, Given<T> alpha, Given<MatrixView<const T>> a,
          MatrixView<T> b) {
  apply_in_place<T>(ctx, side, {a, Structure::triangular, {uplo, op, diag}}, alpha, b);
  return {};
}

template <Scalar T>
Info trsm(Context& ctx, Side side, Uplo uplo, Op op, Diag diag, Given<T> alpha, Given<MatrixView<const T>> a,
          MatrixView<T> b) {
  apply_in_place<T>(ctx, side, {a, Structure::inverse_of_triangular, {uplo, op, diag}}, alpha, b);
  return {};
}

TANDEM_INSTANTIATE_ROUTINE(gemm)
TANDEM_INSTANTIATE_ROUTINE(gemmt)
TANDEM_INSTANTIATE_ROUTINE(symm)
TANDEM_INSTANTIATE_ROUTINE(syrk)
TANDEM_INSTANTIATE_ROUTINE(syr2k)
TANDEM_INSTANTIATE_ROUTINE(trmm)
TANDEM_INSTANTIATE_ROUTINE(trsm)
TANDEM_INSTANTIATE_ROUTINE(hemm)
TANDEM_INSTANTIATE_ROUTINE(herk)
TANDEM_INSTANTIATE_ROUTINE(her2k)

}  // namespace tandem::hybrid::level3
