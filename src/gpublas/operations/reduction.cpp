#include "gpublas/operations/reduction.hpp"

#include <cstdint>

namespace tandem::gpu {
namespace {

using core::require;

template <Scalar T>
bool is_aligned(Queue& queue, DeviceView<T> a) {
  const Index alignment = reduction_kernels<T>(queue).alignment();
  const auto first = static_cast<Index>(reinterpret_cast<std::uintptr_t>(a.data()) / sizeof(T));
  return first % alignment == 0 && a.ld() % alignment == 0;
}

}  // namespace

template <Scalar T>
void reduce_panel(Queue& queue, const HessenbergPanel<T>& panel, Site site) {
  const Index n = panel.a.rows();
  const Index width = panel.tau.rows();
  require(0 < width && width <= std::min(n - 1, reduction_kernels<T>(queue).hessenberg_width(n)) &&
              panel.a.cols() == n && is_aligned(queue, panel.a) && has_shape(panel.v, n, width) &&
              has_shape(panel.z, n, width) && has_shape(panel.y, n, width),
          "reduce_panel: the panel does not fit", site);
  queue.submit({"reduce panel",
                site,
                {writes(panel.a), writes(panel.tau), writes(panel.v), writes(panel.z), writes(panel.y)}},
               [&](Stream&) { reduction_kernels<T>(queue).reduce_panel(panel); });
}

template <Scalar T>
void reduce_panel(Queue& queue, const BidiagonalPanel<T>& panel, Site site) {
  const Index m = panel.a.rows();
  const Index n = panel.a.cols();
  const Index width = panel.d.rows();
  require(0 < width && width <= std::min(n, reduction_kernels<T>(queue).bidiagonal_width(m)) && n <= m &&
              is_aligned(queue, panel.a) && m % reduction_kernels<T>(queue).alignment() == 0 &&
              panel.e.rows() == std::min(width, n - 1) && panel.tauq.rows() == width &&
              panel.taup.rows() == width && has_shape(panel.vx, m, 2 * width) &&
              has_shape(panel.yu, n, 2 * width),
          "reduce_panel: the panel does not fit", site);
  queue.submit({"reduce panel",
                site,
                {writes(panel.a), writes(panel.d), writes(panel.e), writes(panel.tauq), writes(panel.taup),
                 writes(panel.vx), writes(panel.yu)}},
               [&](Stream&) { reduction_kernels<T>(queue).reduce_panel(panel); });
}

template <Scalar T>
void reduce_whole(Queue& queue, const WholeHessenberg<T>& whole, Site site) {
  const Index n = whole.a.rows();
  require(1 < n && n <= reduction_kernels<T>(queue).resident_order() && whole.a.cols() == n &&
              whole.tau.rows() == n - 1,
          "reduce_whole: the matrix does not fit", site);
  queue.submit({"reduce whole", site, {writes(whole.a), writes(whole.tau)}},
               [&](Stream&) { reduction_kernels<T>(queue).reduce_whole(whole); });
}

template <Scalar T>
void reduce_whole(Queue& queue, const WholeBidiagonal<T>& whole, Site site) {
  const Index m = whole.a.rows();
  const Index n = whole.a.cols();
  require(0 < n && n <= m && m <= reduction_kernels<T>(queue).resident_order() && whole.d.rows() == n &&
              whole.e.rows() == n - 1 && whole.tauq.rows() == n && whole.taup.rows() == n,
          "reduce_whole: the matrix does not fit", site);
  queue.submit({"reduce whole",
                site,
                {writes(whole.a), writes(whole.d), writes(whole.e), writes(whole.tauq), writes(whole.taup)}},
               [&](Stream&) { reduction_kernels<T>(queue).reduce_whole(whole); });
}

template <Scalar T>
void gemv(Queue& queue, Op op, In<T> a, In<T> x, DeviceView<T> y, Site site) {
  const Oriented<const T> applied{a, op};
  require(op != Op::transpose && has_shape(x, applied.cols(), 1) && has_shape(y, applied.rows(), 1),
          "gemv: the shapes do not agree", site);
  if (a.empty()) return clear(queue, y, site);
  queue.submit({"gemv", site, {reads(a), reads(x), writes(y)}},
               [&](Stream&) { reduction_kernels<T>(queue).gemv(op, a, x, y); });
}

template <Scalar T>
void copy_oriented(Queue& queue, OrientedIn<T> from, Oriented<T> to, Site site) {
  if (from.op == to.op) return copy(queue, from.stored, to.stored, site);
  require(has_shape(from, to.rows(), to.cols()), "copy: the shapes differ", site);
  if (to.empty()) return;
  queue.submit({"copy adjoint", site, {reads(from.stored), writes(to.stored)}},
               [&](Stream&) { reduction_kernels<T>(queue).copy_adjoint(from.stored, to.stored); });
}

#define TANDEM_INSTANTIATE(T)                                             \
  template void reduce_panel<T>(Queue&, const HessenbergPanel<T>&, Site); \
  template void reduce_panel<T>(Queue&, const BidiagonalPanel<T>&, Site); \
  template void reduce_whole<T>(Queue&, const WholeHessenberg<T>&, Site); \
  template void reduce_whole<T>(Queue&, const WholeBidiagonal<T>&, Site); \
  template void gemv<T>(Queue&, Op, In<T>, In<T>, DeviceView<T>, Site);   \
  template void copy_oriented<T>(Queue&, OrientedIn<T>, Oriented<T>, Site);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
