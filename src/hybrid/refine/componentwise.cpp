#include "hybrid/refine/componentwise.hpp"

#include "core/blocks.hpp"
#include "core/refinement.hpp"
#include "gpublas/blas/gemm.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Divided;
using gpu::line_norm_count;

constexpr Index slab_columns = 256;

/// Both blocks of the residual, and the r of least squares.
constexpr Index vectors_per_side = 3;

}  // namespace

template <Scalar T>
Componentwise<T>::Componentwise(gpu::Context& ctx, const System<T>& system, Index sides, Index tile)
    : queue_(ctx.panel),
      system_(system),
      tile_order_(std::min(tile, system.layout().cols)),
      tile_(ctx.device_memory, std::min(tile * tile, system.layout().rows * system.layout().cols),
            sides > 0 ? 1 : 0),
      sizes_(ctx.device_memory, system.layout().order(), std::min(sides, slab_columns)),
      terms_(ctx.device_memory, system.layout().order(), std::min(sides, slab_columns)),
      norms_(ctx, std::min(sides, slab_columns), vectors_per_side * line_norm_count) {}

template <Scalar T>
std::vector<ComponentwiseError> Componentwise<T>::errors(const Iterates<T>& of, Index share, double enough,
                                                         Equations equations) const {
  const auto small = [&](const ComponentwiseError& error) { return error.value() <= enough; };
  std::vector<ComponentwiseError> all;
  for (const Range slab : core::Blocks(of.rhs.cols(), slab_columns)) {
    auto found = estimate(of.col_block(slab), share, equations);
    if (share > 1 && !std::ranges::all_of(found, small)) found = estimate(of.col_block(slab), 1, equations);
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

template <Scalar T>
std::vector<ComponentwiseError> Componentwise<T>::estimate(const Iterates<T>& of, Index share,
                                                           Equations equations) const {
  const Layout& layout = system_.layout();
  const Range cols{0, of.rhs.cols()};
  const DeviceView<double> sizes = sizes_.view().col_block(cols);
  DeviceView<double> terms = terms_.view().col_block(cols);

  constexpr double least = core::ComponentwiseLimits::least_term;
  gpu::fill<double>(queue_, least, least, terms);
  gpu::moduli<T>(queue_, {of.rhs}, sizes);
  gpu::convert<double>(queue_, 1, {sizes}, 1, terms);
  gpu::moduli<T>(queue_, {of.solution}, sizes);
  add_terms(share, sizes, terms);
  if (equations == Equations::inhomogeneous) {
    // The others get infinite terms, from a division by |w| / |w| = 0.
    gpu::moduli<T>(queue_, {of.rhs}, sizes);
    gpu::moduli<T>(queue_, {of.rhs}, sizes, Divided::yes);
    gpu::moduli<double>(queue_, {terms}, sizes, Divided::yes);
    terms = sizes;
  }

  const auto measure = [&](Index k, Range rows, gpu::In<T> vector, DeviceView<double> divisors) {
    gpu::moduli<T>(queue_, {vector.row_block(rows)}, divisors.row_block(rows), Divided::yes);
    gpu::line_norms<double>(queue_, gpu::Lines::cols, {divisors.row_block(rows)},
                            norms_.device()(cols, {k * line_norm_count, (k + 1) * line_norm_count}));
  };
  const bool fitted = layout.augmented() && !layout.shortest;
  if (fitted) gpu::copy(queue_, terms, sizes);
  measure(0, layout.top(), of.residual, terms);
  measure(1, layout.bottom(), of.residual, terms);
  measure(2, fitted ? layout.top() : Range{}, of.solution, sizes);

  const HostView<double> norms = norms_.download(cols);
  std::vector<ComponentwiseError> found(cols.size());
  for (Index j = 0; j < cols.end; ++j) {
    const auto ratio = [&](Index k) {
      return norms(j, k * line_norm_count + gpu::largest_modulus) / static_cast<double>(share);
    };
    found[j].blocks = {ratio(0), ratio(1)};
    if (fitted) found[j].fit = ratio(0) + ratio(2);
  }
  return found;
}

template <Scalar T>
bool Componentwise<T>::is_within(gpu::In<T> d, gpu::In<T> z, double limit) const {
  for (const Range slab : core::Blocks(d.cols(), slab_columns)) {
    const Range cols{0, slab.size()};
    const DeviceView<double> ratios = sizes_.view().col_block(cols);
    gpu::moduli<T>(queue_, {z.col_block(slab)}, ratios);
    gpu::moduli<T>(queue_, {d.col_block(slab)}, ratios, Divided::yes);
    gpu::line_norms<double>(queue_, gpu::Lines::cols, {ratios}, norms_.device()(cols, {0, line_norm_count}));
    const HostView<double> norms = norms_.download(cols);
    for (Index j = 0; j < cols.end; ++j) {
      if (norms(j, gpu::largest_modulus) > limit) return false;
    }
  }
  return true;
}

/// Y += |K| Z, with only the first of the columns of A and of its adjoint.
template <Scalar T>
void Componentwise<T>::add_terms(Index share, gpu::In<double> z, DeviceView<double> y) const {
  const Layout& layout = system_.layout();
  const gpu::Oriented<const T> a = system_.matrix();
  const Range top = layout.top();
  const Range sample{0, core::ceil_div(layout.cols, share)};

  if (layout.structure == Structure::general) {
    add_product(a(top, sample), z.row_block(sample), y);
  } else if (layout.augmented()) {
    const Range rows{0, core::ceil_div(layout.rows, share)};
    gpu::convert<double>(queue_, 1, {z.row_block(top)}, 1, y.row_block(top));
    add_product(a(top, sample), z.row_block(layout.bottom()).row_block(sample), y.row_block(top));
    add_product(a.row_block(rows).adjoint(), z.row_block(rows), y.row_block(layout.bottom()));
  } else {
    const gpu::Oriented<const T> lower = layout.uplo == Uplo::lower ? a : a.adjoint();
    for (const Range now : core::Blocks(sample.end, tile_order_)) {
      const Range below{now.end, top.end};
      const Range beside{now.end, sample.end};
      const DeviceView<double> square = tile(now.size(), now.size());
      gpu::clear(queue_, square);
      gpu::moduli<T>(queue_, {a.stored(now, now), {}, layout.uplo}, square);
      for (const Op op : {Op::none, Op::adjoint})  // The diagonal counts twice, which does no harm.
        gpu::gemm<double>(queue_, op, Op::none, 1, square, z.row_block(now), 1, y.row_block(now));
      add_product(lower(below, now), z.row_block(now), y.row_block(below));
      add_product(lower(beside, now).adjoint(), z.row_block(beside), y.row_block(now));
    }
  }
}

/// Y += |A| Z
template <Scalar T>
void Componentwise<T>::add_product(gpu::Oriented<const T> a, gpu::In<double> z, DeviceView<double> y) const {
  if (a.empty()) return;
  const Index area = tile_.view().rows();
  const Index width = std::min(a.cols(), area / std::min(a.rows(), tile_order_));
  for (const Range cols : core::Blocks(a.cols(), width)) {
    for (const Range rows : core::Blocks(a.rows(), area / width)) {
      const DeviceView<const T> stored = a(rows, cols).stored;
      const DeviceView<double> part = tile(stored.rows(), stored.cols());
      gpu::moduli<T>(queue_, {stored}, part);
      gpu::gemm<double>(queue_, a.op, Op::none, 1, part, z.row_block(cols), 1, y.row_block(rows));
    }
  }
}

template <Scalar T>
DeviceView<double> Componentwise<T>::tile(Index rows, Index cols) const {
  return {tile_.view().data(), rows, cols};
}

#define TANDEM_INSTANTIATE(T) template class Componentwise<T>;
TANDEM_FOR_EACH_DOUBLE(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
