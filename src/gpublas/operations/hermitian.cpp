#include "gpublas/operations/hermitian.hpp"

namespace tandem::gpu {
namespace {

using core::require;

template <Scalar T>
HermitianKernels<T>& hermitian_kernels(Queue& queue) {
  return queue.stream().kernels<T>().hermitian();
}

}  // namespace

template <Scalar T>
void hemv(Queue& queue, Uplo uplo, Given<T> alpha, In<T> a, In<T> x, Given<T> beta, DeviceView<T> y,
          Site site) {
  const Index n = a.rows();
  require(a.cols() == n && has_shape(x, n, 1) && has_shape(y, n, 1), "hemv: the shapes do not agree", site);
  if (y.empty()) return;
  queue.submit({"hemv", site, {reads(a), reads(x), writes(y)}},
               [&](Stream&) { hermitian_kernels<T>(queue).hemv(uplo, alpha, a, x, beta, y); });
}

template <Scalar T>
void reduce_panel(Queue& queue, const TridiagonalPanel<T>& panel, Site site) {
  const Index n = panel.a.rows();
  const Index width = panel.d.rows();
  const Index reflectors = std::min(width, n - 1);
  require(0 < width && width <= std::min(n, hermitian_kernels<T>(queue).panel_width()) &&
              panel.a.cols() == n && panel.e.rows() == reflectors && panel.tau.rows() == reflectors &&
              has_shape(panel.vw, n, 2 * reflectors),
          "reduce_panel: the panel does not fit", site);
  queue.submit({"reduce panel",
                site,
                {writes(panel.a), writes(panel.d), writes(panel.e), writes(panel.tau), writes(panel.vw)}},
               [&](Stream&) { hermitian_kernels<T>(queue).reduce_panel(panel); });
}

template <Scalar T>
void tridiagonalize(Queue& queue, const Tridiagonalization<T>& whole, Site site) {
  const Index n = whole.a.rows();
  if (n == 0) return;
  require(n <= hermitian_kernels<T>(queue).resident_order() && whole.a.cols() == n && whole.d.rows() == n &&
              whole.e.rows() == n - 1 && whole.tau.rows() == n - 1,
          "tridiagonalize: the matrix does not fit", site);
  queue.submit(
      {"tridiagonalize", site, {writes(whole.a), writes(whole.d), writes(whole.e), writes(whole.tau)}},
      [&](Stream&) { hermitian_kernels<T>(queue).tridiagonalize(whole); });
}

template <Scalar T>
void expand_hermitian(Queue& queue, std::optional<Uplo> uplo, In<T> from, DeviceView<T> to, Site site) {
  require(to.rows() == to.cols() && has_shape(from, to.rows(), to.cols()),
          "expand_hermitian: the shapes do not agree", site);
  if (to.empty()) return;
  queue.submit({"expand", site, {reads(from), writes(to)}},
               [&](Stream&) { hermitian_kernels<T>(queue).expand(uplo, from, to); });
}

template <Scalar T>
void swap_pairs(Queue& queue, In<T> from, DeviceView<T> to, Site site) {
  require(to.cols() % 2 == 0 && has_shape(from, to.rows(), to.cols()), "swap_pairs: the shapes do not agree",
          site);
  if (to.empty()) return;
  queue.submit({"swap pairs", site, {reads(from), writes(to)}},
               [&](Stream&) { hermitian_kernels<T>(queue).swap_pairs(from, to); });
}

template <Scalar T>
void reverse_rows(Queue& queue, Oriented<T> a, Site site) {
  if (a.empty() || a.rows() == 1) return;
  queue.submit({"reverse", site, {writes(a.stored)}},
               [&](Stream&) { hermitian_kernels<T>(queue).reverse_rows(a); });
}

#define TANDEM_INSTANTIATE(T)                                                                 \
  template void hemv<T>(Queue&, Uplo, T, In<T>, In<T>, T, DeviceView<T>, Site);               \
  template void reduce_panel<T>(Queue&, const TridiagonalPanel<T>&, Site);                    \
  template void tridiagonalize<T>(Queue&, const Tridiagonalization<T>&, Site);                \
  template void expand_hermitian<T>(Queue&, std::optional<Uplo>, In<T>, DeviceView<T>, Site); \
  template void swap_pairs<T>(Queue&, In<T>, DeviceView<T>, Site);                            \
  template void reverse_rows<T>(Queue&, Oriented<T>, Site);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
