#include "gpublas/blas/batched.hpp"

#include <utility>

#include "gpublas/blas/trsm.hpp"
#include "gpublas/elementwise/batched.hpp"

namespace tandem::gpu::batched {
namespace {

template <Scalar T>
void run_product(Queue& queue, const Gemm<T>& product, Site site) {
  if (product.c.empty() || (product.depth == 0 && product.beta == T{1})) return;
  run(queue,
      {"batched gemm",
       site,
       {reads(product.a), reads(product.b), reads(product.unless.info), writes(product.c)}},
      product);
}

}  // namespace

template <Scalar T>
void Gemm<T>::reference() const {
  unless.for_each(c.count, [&](Index member) {
    for (Index j = 0; j < c.cols(); ++j) {
      for (Index i = 0; i < c.rows(); ++i) {
        if ((part == Uplo::lower && i < j) || (part == Uplo::upper && i > j)) continue;
        T sum{};
        for (Index k = 0; k < depth; ++k)
          sum += sim::element_of(op_a, a[member], i, k) * sim::element_of(op_b, b[member], k, j);
        T& result = sim::at(c[member], i, j);
        result = beta == T{} ? alpha * sum : alpha * sum + beta * result;
      }
    }
  });
}

template <Scalar T>
void Substitution<T>::reference() const {
  unless.for_each(b.count, [&](Index member) {
    for (Index j = 0; j < b.cols() && alpha != T{1}; ++j) {
      for (Index i = 0; i < b.rows(); ++i) sim::at(b[member], i, j) *= alpha;
    }
    TrsmLeaf<T>{side, form, a[member], b[member]}.reference();
  });
}

template <Scalar T>
void gemm(Queue& queue, Op op_a, Op op_b, Given<T> alpha, In<T> a, In<T> b, Given<T> beta, BatchView<T> c,
          Unless unless, Site site) {
  const Index depth = op_a == Op::none ? a.cols() : a.rows();
  const auto acts_as = [](Op op, In<T> x, Index m, Index n) {
    return op == Op::none ? has_shape(x, m, n) : has_shape(x, n, m);
  };
  require(acts_as(op_a, a, c.rows(), depth) && acts_as(op_b, b, depth, c.cols()),
          "batched gemm: the shapes do not agree", site);
  if (depth == 0 || alpha == T{}) {
    run_product<T>(queue, {op_a, op_b, 0, T{}, {}, {}, beta, c, {}, unless}, site);
  } else {
    run_product<T>(queue, {op_a, op_b, depth, alpha, a, b, beta, c, {}, unless}, site);
  }
}

template <Scalar T>
void subtract_square(Queue& queue, Uplo uplo, In<T> a, BatchView<T> c, Unless unless, Site site) {
  require(uplo == Uplo::lower ? a.rows() == c.rows() : a.cols() == c.cols(),
          "batched subtract_square: the shapes do not agree", site);
  if (uplo == Uplo::lower) {
    const auto top = a({0, c.cols()}, {0, a.cols()});
    run_product<T>(queue, {Op::none, Op::adjoint, a.cols(), -1, a, top, 1, c, uplo, unless}, site);
  } else {
    const auto left = a({0, a.rows()}, {0, c.rows()});
    run_product<T>(queue, {Op::adjoint, Op::none, a.rows(), -1, left, a, 1, c, uplo, unless}, site);
  }
}

template <Scalar T>
void trsm(Queue& queue, Side side, Triangular form, Given<T> alpha, In<T> a, BatchView<T> b, Unless unless,
          Site site) {
  const bool left = side == Side::left;
  const Index n = left ? b.rows() : b.cols();
  require(has_shape(a, n, n), "batched trsm: the shapes do not agree", site);
  if (b.empty()) return;
  if (alpha == T{}) return fill<T>(queue, 0, 0, b, unless, site);
  const bool narrow = (left ? b.cols() : b.rows()) <= narrow_trsm_sides<T> && hardware_of(queue) != nullptr;
  if (n <= (narrow ? narrow_trsm_order : tile_order<T>(queue))) {
    return run(queue, {"batched trsm", site, {reads(a), reads(unless.info), writes(b)}},
               Substitution<T>{side, form, alpha, a, b, unless});
  }

  Range first{0, split_point(n, tile_order<T>(queue))};
  Range second{first.end, n};
  const auto coupling = form.uplo == Uplo::lower ? a(second, first) : a(first, second);
  if (form.acts_as_lower() != left) std::swap(first, second);
  const auto part = [&](Range range) { return left ? b(range, {0, b.cols()}) : b({0, b.rows()}, range); };

  trsm<T>(queue, side, form, alpha, a(first, first), part(first), unless, site);
  if (left) {
    gemm<T>(queue, form.op, Op::none, -1, coupling, part(first), alpha, part(second), unless, site);
  } else {
    gemm<T>(queue, Op::none, form.op, -1, part(first), coupling, alpha, part(second), unless, site);
  }
  trsm<T>(queue, side, form, 1, a(second, second), part(second), unless, site);
}

TANDEM_INSTANTIATE_REFERENCE(Gemm)
TANDEM_INSTANTIATE_REFERENCE(Substitution)

#define TANDEM_INSTANTIATE_BATCHED_BLAS(T)                  \
  template decltype(gemm<T>) gemm<T>;                       \
  template decltype(subtract_square<T>) subtract_square<T>; \
  template decltype(trsm<T>) trsm<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE_BATCHED_BLAS)

}  // namespace tandem::gpu::batched
