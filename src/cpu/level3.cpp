// Level-3 BLAS for a caller's arrays. What a factor of 0 multiplies is not read, whatever the host would do.
#include <optional>
#include <tuple>

#include "cpu/blas.hpp"
#include "cpu/lapack.hpp"
#include "cpu/library/blas_call.hpp"
#include "cpu/library/lapacke_call.hpp"

namespace tandem::cpu::level3 {
namespace {

/// gemmt takes a triangle of this order as a whole square.
constexpr Index gemmt_leaf = 48;

template <class T>
Index depth_of(Op op, HostView<const T> a) {
  return op == Op::none ? a.cols() : a.rows();
}

Range rows_in(std::optional<Uplo> triangle, Index rows, Index col) {
  return {triangle == Uplo::lower ? col : 0, triangle == Uplo::upper ? col + 1 : rows};
}

/// All that is left of a call without a product. A real `beta` for a complex C makes it Hermitian.
template <Scalar T, Scalar Beta>
Info scale(Beta beta, HostView<T> c, std::optional<Uplo> triangle = {}) {
  for (Index j = 0; j < c.cols(); ++j) {
    if constexpr (!std::same_as<T, Beta>) c(j, j).imag(0);
    const Range rows = rows_in(triangle, c.rows(), j);
    for (Index i = rows.begin; i < rows.end; ++i) c(i, j) = beta == Beta{} ? T{} : beta * c(i, j);
  }
  return {};
}

/// Not every host BLAS has gemmt. `square` has room for a leaf.
template <Scalar T>
void gemmt_by_halves(Uplo uplo, Op op_a, Op op_b, T alpha, HostView<const T> a, HostView<const T> b, T beta,
                     HostView<T> c, Range part, T* square) {
  const auto multiply = [&](Range rows, Range cols, T factor, HostView<T> to) {
    cpu::gemm<T>(op_a, op_b, alpha, op_a == Op::none ? a.row_block(rows) : a.col_block(rows),
                 op_b == Op::none ? b.col_block(cols) : b.row_block(cols), factor, to);
  };
  if (const Index n = part.size(); n <= gemmt_leaf) {
    const HostView<T> product(square, n, n);
    const HostView<T> leaf = c(part, part);
    multiply(part, part, 0, product);
    if (beta != T{1}) std::ignore = scale(beta, leaf, uplo);
    for (Index j = 0; j < n; ++j) {
      const Range rows = rows_in(uplo, n, j);
      for (Index i = rows.begin; i < rows.end; ++i) leaf(i, j) += product(i, j);
    }
    return;
  }
  Range rows{part.begin + part.size() / 2, part.end};
  Range cols{part.begin, rows.begin};
  if (uplo == Uplo::upper) std::swap(rows, cols);
  multiply(rows, cols, beta, c(rows, cols));
  for (const Range half : {rows, cols}) gemmt_by_halves(uplo, op_a, op_b, alpha, a, b, beta, c, half, square);
}

template <Scalar T, class Name>
Info apply_square(Name name, Side side, Uplo uplo, T alpha, HostView<const T> a, HostView<const T> b, T beta,
                  HostView<T> c) {
  if (alpha == T{}) return scale(beta, c);
  const Operand square(a, uplo);
  const Operand factor(b);
  const Operand result(c);
  blas<T>(name, std::tuple(side, uplo), result.rows(), result.cols(), alpha, square.data(), square.ld(),
          factor.data(), factor.ld(), beta, result.data(), result.ld());
  return {};
}

template <Scalar T, class Name, Scalar Factor>
Info rank_k(Name name, Uplo uplo, Op op, Factor alpha, HostView<const T> a, Factor beta, HostView<T> c) {
  if (alpha == Factor{} || a.empty()) return scale(beta, c, uplo);
  const Operand factor(a);
  const Operand result(c, uplo);
  blas<T>(name, std::tuple(uplo, op), result.rows(), narrow(depth_of(op, a)), alpha, factor.data(),
          factor.ld(), beta, result.data(), result.ld());
  return {};
}

template <Scalar T, class Name, Scalar Beta>
Info rank_2k(Name name, Uplo uplo, Op op, T alpha, HostView<const T> a, HostView<const T> b, Beta beta,
             HostView<T> c) {
  if (alpha == T{} || a.empty()) return scale(beta, c, uplo);
  const Operand left(a);
  const Operand right(b);
  const Operand result(c, uplo);
  blas<T>(name, std::tuple(uplo, op), result.rows(), narrow(depth_of(op, a)), alpha, left.data(), left.ld(),
          right.data(), right.ld(), beta, result.data(), result.ld());
  return {};
}

template <Scalar T, class Name>
Info apply_triangle(Name name, Side side, Uplo uplo, Op op, Diag diag, T alpha, HostView<const T> a,
                    HostView<T> b) {
  if (alpha == T{}) return scale(alpha, b);
  const Operand triangle(a, uplo);
  const Operand result(b);
  blas<T>(name, std::tuple(side, uplo, op, diag), result.rows(), result.cols(), alpha, triangle.data(),
          triangle.ld(), result.data(), result.ld());
  return {};
}

}  // namespace

template <Scalar T>
Info gemm(Op op_a, Op op_b, Given<T> alpha, Given<HostView<const T>> a, Given<HostView<const T>> b,
          Given<T> beta, HostView<T> c) {
  if (alpha == T{} || a.empty()) return scale(beta, c);
  cpu::gemm<T>(op_a, op_b, alpha, Operand(a).view(), Operand(b).view(), beta, Operand(c).view());
  return {};
}

template <Scalar T>
Info gemmt(Uplo uplo, Op op_a, Op op_b, Given<T> alpha, Given<HostView<const T>> a,
           Given<HostView<const T>> b, Given<T> beta, HostView<T> c) {
  if (alpha == T{} || a.empty()) return scale(beta, c, uplo);
  const Scratch<T> square(gemmt_leaf * gemmt_leaf + padding_after<T>(gemmt_leaf));
  gemmt_by_halves<T>(uplo, op_a, op_b, alpha, Operand(a).view(), Operand(b).view(), beta,
                     Operand(c, uplo).view(), {0, c.rows()}, square.data());
  return {};
}

template <Scalar T>
Info symm(Side side, Uplo uplo, Given<T> alpha, Given<HostView<const T>> a, Given<HostView<const T>> b,
          Given<T> beta, HostView<T> c) {
  return apply_square<T>([] { return "symm"; }, side, uplo, alpha, a, b, beta, c);
}

template <Scalar T>
Info hemm(Side side, Uplo uplo, Given<T> alpha, Given<HostView<const T>> a, Given<HostView<const T>> b,
          Given<T> beta, HostView<T> c) {
  return apply_square<T>([] { return "hemm"; }, side, uplo, alpha, a, b, beta, c);
}

template <Scalar T>
Info syrk(Uplo uplo, Op op, Given<T> alpha, Given<HostView<const T>> a, Given<T> beta, HostView<T> c) {
  return rank_k<T>([] { return "syrk"; }, uplo, op, alpha, a, beta, c);
}

template <Scalar T>
Info herk(Uplo uplo, Op op, Real<T> alpha, Given<HostView<const T>> a, Real<T> beta, HostView<T> c) {
  return rank_k<T>([] { return "herk"; }, uplo, op, alpha, a, beta, c);
}

template <Scalar T>
Info syr2k(Uplo uplo, Op op, Given<T> alpha, Given<HostView<const T>> a, Given<HostView<const T>> b,
           Given<T> beta, HostView<T> c) {
  return rank_2k<T>([] { return "syr2k"; }, uplo, op, alpha, a, b, beta, c);
}

template <Scalar T>
Info her2k(Uplo uplo, Op op, Given<T> alpha, Given<HostView<const T>> a, Given<HostView<const T>> b,
           Real<T> beta, HostView<T> c) {
  return rank_2k<T>([] { return "her2k"; }, uplo, op, alpha, a, b, beta, c);
}

template <Scalar T>
Info trmm(Side side, Uplo uplo, Op op, Diag diag, Given<T> alpha, Given<HostView<const T>> a, HostView<T> b) {
  return apply_triangle<T>([] { return "trmm"; }, side, uplo, op, diag, alpha, a, b);
}

template <Scalar T>
Info trsm(Side side, Uplo uplo, Op op, Diag diag, Given<T> alpha, Given<HostView<const T>> a, HostView<T> b) {
  return apply_triangle<T>([] { return "trsm"; }, side, uplo, op, diag, alpha, a, b);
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

}  // namespace tandem::cpu::level3
