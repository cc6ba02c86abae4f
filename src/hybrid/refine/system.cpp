#include "hybrid/refine/system.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "core/blocks.hpp"
#include "device/copy.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "gpublas/hermitian/hermitian.hpp"
#include "hybrid/refine/mirrored.hpp"

namespace tandem::hybrid {
namespace {

using gpu::largest_modulus;
using gpu::Lines;
using gpu::sum_of_moduli;

/// Beyond this many columns, GEMMs that read a triangle twice are quicker than a hemv for each.
constexpr Index hemv_columns = 3;

/// Columns are measured with their rows scaled this far up, so that a tiny one does not underflow. That
/// leaves 63 bits of the range for sums, or for a condition number.
constexpr int magnification = 960;

/// An overflowing sum must not make every residual look small.
double largest_of(Index count, auto value) {
  double largest = 0;
  for (Index k = 0; k < count; ++k) largest = std::max(largest, value(k));
  return std::min(largest, std::numeric_limits<double>::max());
}

bool all_finite(HostView<const double> norms) {
  const std::span largest(&norms(0, largest_modulus), static_cast<std::size_t>(norms.rows()));
  return std::ranges::all_of(largest, [](double each) { return std::isfinite(each); });
}

/// Exponents that hardly differ are made equal, which saves the pass over A for the scaled norm.
bool level(std::span<int> exponents) {
  const auto [least, most] = std::ranges::minmax(exponents);
  if (most - least > 2) return false;
  std::ranges::fill(exponents, least);
  return true;
}

}  // namespace

/// The passes over A that equilibrate it. Each method returns false if A is not finite.
template <Scalar T>
class System<T>::Survey {
 public:
  Survey(gpu::Context& ctx, System& system)
      : queue_(ctx.panel),
        system_(system),
        norms_(system.norms_),
        n_(system.layout_.cols),
        lines_(ctx, n_, gpu::line_norm_count),
        tall_lines_(ctx.device_memory, system.layout_.augmented() ? system.layout_.rows : 0,
                    gpu::line_norm_count),
        exponents_(ctx.pinned_memory, n_, 2) {}

  /// The rows, and then the columns.
  bool general() {
    const auto rows = measure(Lines::rows, {system_.a_.stored});
    if (!all_finite(rows)) return false;
    const std::span r = exponents(0);
    for (Index i = 0; i < n_; ++i) r[i] = normalizer(rows(i, largest_modulus));
    norms_.original = largest_sum(rows);
    norms_.scaled = largest_of(
        n_, [&](Index i) { return std::ldexp(std::min(rows(i, sum_of_moduli), norms_.original), r[i]); });
    publish(0, 0);

    const auto cols =
        measure(Lines::cols, {system_.a_.stored, {.rows = system_.equations(), .all = magnification}});
    const std::span c = exponents(1);
    for (Index j = 0; j < n_; ++j) c[j] = normalizer(cols(j, largest_modulus)) + magnification;
    const bool levelled = level(c);  // Then all are 0, as some column holds a row's largest element.
    publish(1, 1);
    if (!levelled) norms_.scaled = largest_sum(measure(Lines::rows, system_.scaled()));
    return true;
  }

  /// Both alike, by the diagonal.
  bool positive_definite() {
    const DeviceView<const T> a = system_.a_.stored;
    constexpr Index parts = is_complex<T> ? 2 : 1;
    const DeviceView<const double> real_parts(reinterpret_cast<const double*>(a.data()), 1, n_,
                                              parts * (a.ld() + 1));
    gpu::line_norms<double>(queue_, Lines::cols, {real_parts}, lines_.device());
    const std::vector<double> diagonal = sums(lines_.download({0, n_}));

    const std::span d = exponents(0);
    for (Index i = 0; i < n_; ++i) d[i] = normalizer(diagonal[i]) >> 1;
    const bool levelled = level(d);
    publish(0, 0);
    publish(0, 1);

    const auto original = hermitian_norm({a, {}, system_.layout_.uplo}, [&](Index i) { return diagonal[i]; });
    if (!original.has_value()) return false;
    norms_.original = *original;
    norms_.scaled = std::ldexp(*original, 2 * d[0]);
    if (!levelled) {
      const auto scaled_diagonal = [&](Index i) { return std::ldexp(diagonal[i], 2 * d[i]); };
      norms_.scaled = hermitian_norm(system_.scaled(), scaled_diagonal).value_or(0);
    }
    return true;
  }

  /// The columns alone, since the rows' sizes are part of the problem.
  bool least_squares() {
    const bool plain = system_.a_.plain();
    const auto cols = measure(plain ? Lines::cols : Lines::rows, {system_.a_.stored});
    if (!all_finite(cols)) return false;
    const std::span c = exponents(0);
    for (Index j = 0; j < n_; ++j) c[j] = normalizer(cols(j, largest_modulus));
    const double longest = norms_.original = largest_sum(cols);
    norms_.scaled_adjoint =
        largest_of(n_, [&](Index j) { return std::ldexp(std::min(cols(j, sum_of_moduli), longest), c[j]); });
    norms_.underflow = std::ldexp(std::numeric_limits<double>::denorm_min(), std::ranges::max(c)) *
                       static_cast<double>(system_.layout_.rows);
    if (!system_.layout_.shortest) norms_.headroom = std::max(0, std::ranges::max(c) - magnification);
    publish(0, 0);
    publish(0, 1);

    // There may be too many rows for pinned memory.
    const DeviceView<double> rows = tall_lines_.view();
    gpu::line_norms(queue_, plain ? Lines::rows : Lines::cols, system_.scaled(), rows);
    gpu::line_norms<double>(queue_, Lines::cols, {rows.col_block({sum_of_moduli, sum_of_moduli + 1})},
                            lines_.device().row_block({0, 1}));
    norms_.scaled = lines_.download({0, 1})(0, largest_modulus);
    return true;
  }

 private:
  [[nodiscard]] HostView<const double> measure(Lines lines, const gpu::Scaled<T>& a) const {
    gpu::line_norms(queue_, lines, a, lines_.device());
    return lines_.download({0, n_});
  }

  static std::vector<double> sums(HostView<const double> norms) {
    const double* const first = &norms(0, sum_of_moduli);
    return {first, first + norms.rows()};
  }

  static double largest_sum(HostView<const double> norms) {
    return largest_of(norms.rows(), [&](Index k) { return norms(k, sum_of_moduli); });
  }

  /// A row of A is a row and a column of the triangle, which share their diagonal element.
  [[nodiscard]] std::optional<double> hermitian_norm(const gpu::Scaled<T>& a, auto diagonal) const {
    const std::vector<double> rows = sums(measure(Lines::rows, a));
    const auto cols = measure(Lines::cols, a);
    if (!all_finite(cols)) return {};
    return largest_of(n_, [&](Index i) { return rows[i] - diagonal(i) + cols(i, sum_of_moduli); });
  }

  [[nodiscard]] std::span<int> exponents(Index which) const {
    return {&exponents_.view()(0, which), static_cast<std::size_t>(n_)};
  }

  /// Makes the host's column `from` the last rows of R or C.
  void publish(Index from, Index to) const {
    const Index order = system_.layout_.order();
    const auto [least, most] = std::ranges::minmax(exponents(from));
    if (to == 0) norms_.most_raised = most;
    if (most - least > 4) norms_.even = false;
    gpu::copy(queue_, exponents_.view().col_block({from, from + 1}),
              system_.exponents_({order - n_, order}, {to, to + 1}));
  }

  gpu::Queue& queue_;
  System& system_;
  MatrixNorms& norms_;
  Index n_;
  Mirrored<double> lines_;
  gpu::DeviceBuffer<double> tall_lines_;
  gpu::PinnedBuffer<int> exponents_;
};

template <Scalar T>
bool System<T>::equilibrate(gpu::Context& ctx) {
  Survey survey(ctx, *this);
  gpu::clear(ctx.panel, exponents_);
  const bool finite = layout_.augmented()                       ? survey.least_squares()
                      : layout_.structure == Structure::general ? survey.general()
                                                                : survey.positive_definite();
  ctx.panel.synchronize();
  return finite;
}

template <Scalar T>
gpu::Scaled<T> System<T>::scaled() const {
  if (!layout_.augmented()) return {a_.stored, {equations(), unknowns()}, layout_.triangle()};
  const gpu::Exponents c = unknowns()(layout_.bottom());
  return {a_.stored, a_.plain() ? gpu::Scaling{.cols = c} : gpu::Scaling{.rows = c}};
}

template <Scalar T>
Index System<T>::workspace_order(const gpu::Tuning& tuning, Index sides) const {
  if (layout_.structure != Structure::positive_definite || sides <= hemv_columns) return 0;
  return std::min(layout_.rows, tuning.cholesky.blocks.at(0));
}

template <Scalar T>
void System<T>::add_product(gpu::Queue& queue, double alpha, gpu::In<T> z, DeviceView<T> y,
                            DeviceView<T> workspace) const {
  const auto add = [&](gpu::Oriented<const T> block, Range rows, Range cols) {
    gpu::gemm<T>(queue, alpha, block, {z.row_block(cols)}, 1, {y.row_block(rows)});
  };
  const Range top = layout_.top();
  if (layout_.structure == Structure::general) return add(a_, top, top);

  if (layout_.augmented()) {
    add(a_, top, layout_.bottom());
    gpu::convert<T>(queue, alpha, {z.row_block(top)}, 1, y.row_block(top));
    // These sums are the long ones, and the test of orthogonality leaves them little room for error.
    const DeviceView<T> g = y.row_block(layout_.bottom());
    gpu::inner_products<T>(queue, a_, {z.row_block(top)}, 1 / alpha, g);
    if (alpha != 1) gpu::scale(queue, alpha, g);
  } else if (z.cols() <= hemv_columns) {
    for (const Range col : core::Blocks(z.cols(), 1))
      gpu::hemv<T>(queue, layout_.uplo, alpha, a_.stored, z.col_block(col), 1, y.col_block(col));
  } else {
    for (const Range now : core::Blocks(top.end, workspace.rows())) {
      const DeviceView<T> square = workspace({0, now.size()}, {0, now.size()});
      gpu::expand_hermitian<T>(queue, layout_.uplo, a_.stored(now, now), square);
      add({square}, now, now);
      const Range beside = layout_.uplo == Uplo::lower ? Range{now.end, top.end} : Range{0, now.begin};
      add(a_(beside, now), beside, now);
      add(a_(beside, now).adjoint(), now, beside);
    }
  }
}

#define TANDEM_INSTANTIATE(T) template class System<T>;
TANDEM_FOR_EACH_DOUBLE(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
