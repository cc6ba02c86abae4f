#include "hybrid/inverse/product.hpp"

#include <utility>

#include "core/blocks.hpp"
#include "gpublas/blas/herk.hpp"
#include "gpublas/blas/triangle_product.hpp"
#include "gpublas/blas/trmm.hpp"
#include "hybrid/lower_triangle.hpp"

namespace tandem::hybrid {
namespace {

using core::Site;
using gpu::Queue;

/// The steps of C = L^H L.
template <Scalar T>
struct AdjointProduct {
  gpu::Oriented<const T> l;
  gpu::Oriented<T> c;
  Index leaf;

  /// C(cols, cols) += L(rows, cols)^H L(rows, cols)
  void add_to_diagonal(Queue& queue, Range cols, Range rows, Site site = {}) const {
    add_gram<T>(queue, 1, l(rows, cols).adjoint(), c(cols, cols), site);
  }

  /// C(rows, cols) = L(rows, rows)^H L(rows, cols)
  void set_below(Queue& queue, Range cols, Range rows, Site site = {}) const {
    adjoint_times<T>(queue, l(rows, rows), l(rows, cols), c(rows, cols), site);
  }

  /// C(block, block) = L(block, block)^H L(block, block), by halves.
  void set_diagonal(Queue& queue, Range block) const {
    if (block.size() <= leaf)
      return gpu::triangle_product(queue, uplo_of(l), l(block, block).stored, c(block, block).stored);
    const Range first{block.begin, block.begin + gpu::split_point(block.size(), leaf)};
    const Range second{first.end, block.end};
    set_diagonal(queue, first);
    add_to_diagonal(queue, first, second);
    set_below(queue, first, second);
    set_diagonal(queue, second);
  }
};

}  // namespace

// No block of C depends on another, so a strip's diagonal block and the rest of it go to different queues,
// and each fills the other's gaps. Two strips give the queues equal work; a host matrix takes more of them,
// to leave early.
template <Scalar T>
void multiply_by_adjoint(gpu::Context& ctx, Uplo uplo, DeviceView<const T> x, gpu::Staged<T>& c) {
  const gpu::InverseTuning& tuning = ctx.tuning.inverse;
  const AdjointProduct<T> product{as_lower(uplo, x), as_lower(uplo, c.view()), tuning.product_leaf};
  const Index n = x.rows();
  if (n <= product.leaf) {
    product.set_diagonal(ctx.panel, {0, n});
    return c.deliver_strip({0, n});
  }
  const Index strips = c.on_host() ? tuning.host_strips : 2;

  Queue* diagonal = &ctx.panel;
  Queue* beside = &ctx.background;

  for (const Range strip : core::Blocks(n, core::round_up(core::ceil_div(n, strips), product.leaf))) {
    const Range below{strip.end, n};
    product.set_below(*beside, strip, below);
    product.set_diagonal(*diagonal, strip);
    product.add_to_diagonal(*diagonal, strip, below);
    c.deliver_strip(strip);
    std::swap(diagonal, beside);
  }
}

#define TANDEM_INSTANTIATE(T) \
  template void multiply_by_adjoint<T>(gpu::Context&, Uplo, DeviceView<const T>, gpu::Staged<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
