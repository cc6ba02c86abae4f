#include "cpu/residual.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/blocks.hpp"
#include "core/refinement.hpp"
#include "cpu/blas.hpp"
#include "cpu/lapack.hpp"
#include "cpu/magnitude.hpp"

namespace tandem::cpu {
namespace {

/// A tile of |A| with this order stays in the cache until the BLAS reads it.
constexpr Index tile_order = 256;

/// Y += |A| Z, for the columns of A that Z has rows for.
template <Scalar T>
void add_terms(HostView<const T> a, std::optional<Uplo> triangle, HostView<const double> z,
               HostView<double> y) {
  const Index side = std::min(a.rows(), tile_order);
  std::vector<double> storage(static_cast<std::size_t>(side * side));
  for (const Range cols : core::Blocks(z.rows(), side)) {
    for (const Range rows : core::Blocks(a.rows(), side)) {
      const bool on_diagonal = triangle.has_value() && rows.begin == cols.begin;
      const bool mirrored = !on_diagonal && triangle == (rows.begin < cols.begin ? Uplo::lower : Uplo::upper);
      const HostView<const T> block = mirrored ? a(cols, rows) : a(rows, on_diagonal ? rows : cols);
      const HostView<double> tile(storage.data(), block.rows(), block.cols());
      for (Index j = 0; j < block.cols(); ++j)
        std::transform(&block(0, j), &block(0, j) + block.rows(), &tile(0, j),
                       [](T x) { return magnitude(x); });
      for (Index j = 0; on_diagonal && j < block.cols(); ++j) {
        tile(j, j) = std::abs(std::real(block(j, j)));
        for (Index i = 0; i < j; ++i)
          tile(i, j) = tile(j, i) = triangle == Uplo::upper ? tile(i, j) : tile(j, i);
      }
      gemm<double>(mirrored ? Op::transpose : Op::none, Op::none, 1,
                   mirrored ? tile : tile.col_block({0, cols.size()}), z.row_block(cols), 1,
                   y.row_block(rows));
    }
  }
}

}  // namespace

template <Scalar T>
void Equations<T>::residual(HostView<const T> x, HostView<T> r) const {
  if (r.empty()) return;
  for (Index j = 0; j < r.cols(); ++j) std::copy_n(&b(0, j), r.rows(), &r(0, j));
  // Products with a vector pack nothing. The complex ones may read past the end of the caller's X.
  if (x.cols() == 1 && !is_complex<T>)
    return triangle.has_value() ? contiguous_hemv<T>(*triangle, -1, a, x, 1, r)
                                : gemv<T>(Op::none, -1, a, x, 1, r);
  if (triangle.has_value()) {
    if constexpr (is_complex<T>) return (void)level3::hemm<T>(Side::left, *triangle, -1, a, x, 1, r);
    return (void)level3::symm<T>(Side::left, *triangle, -1, a, x, 1, r);
  }
  gemm<T>(Op::none, Op::none, -1, a, x, 1, r);
}

template <Scalar T>
double Equations<T>::componentwise_error(HostView<const T> x, HostView<const T> r, Index share, double enough,
                                         bool inhomogeneous) const {
  if (x.empty()) return 0;
  const Index n = a.rows();
  const Index sample = core::ceil_div(n, share);
  std::vector<double> storage(static_cast<std::size_t>((n + sample) * x.cols()));
  const HostView<double> terms(storage.data(), n, x.cols());
  const HostView<double> sizes(storage.data() + n * x.cols(), sample, x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < n; ++i) terms(i, j) = magnitude(b(i, j)) + core::ComponentwiseLimits::least_term;
    for (Index i = 0; i < sample; ++i) sizes(i, j) = magnitude(x(i, j));
  }
  add_terms<T>(a, triangle, sizes, terms);

  double worst = 0;
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < n; ++i) {
      if (!inhomogeneous || b(i, j) != T{}) worst = std::max(worst, magnitude(r(i, j)) / terms(i, j));
    }
  }
  worst /= static_cast<double>(share);
  return share > 1 && worst > enough ? componentwise_error(x, r, 1, enough, inhomogeneous) : worst;
}

template struct Equations<double>;
template struct Equations<std::complex<double>>;

}  // namespace tandem::cpu
