#include "gpublas/operations/reflector.hpp"

#include "gpublas/operations/rounded_products.hpp"

namespace tandem::gpu {
namespace {

using core::require;

template <Scalar T>
ReflectorKernels<T>& reflector_kernels(Queue& queue) {
  return queue.stream().kernels<T>().reflectors();
}

template <Scalar T>
bool fits_leaf(Queue& queue, Index order) {
  return 0 < order && order <= queue.stream().kernels<T>().limits().cholesky_leaf;
}

}  // namespace

template <Scalar T>
void gemm(Queue& queue, Real<T> alpha, OrientedIn<T> a, OrientedIn<T> b, Real<T> beta, Oriented<T> c,
          Site site) {
  const auto [left, right] = c.plain() ? std::pair{a, b} : std::pair{b.adjoint(), a.adjoint()};
  gemm(queue, left.op, right.op, T{alpha}, left.stored, right.stored, T{beta}, c.stored, site);
}

template <Scalar T>
void inner_products(Queue& queue, OrientedIn<T> a, OrientedIn<T> b, Real<T> beta, DeviceView<T> c,
                    Site site) {
  require(a.cols() == c.rows() && b.cols() == c.cols() && a.rows() == b.rows(),
          "inner_products: the shapes do not agree", site);
  if (c.empty() || (a.empty() && beta == 1)) return;
  queue.submit({"gemm", site, {reads(a.stored), reads(b.stored), writes(c)}}, [&](Stream&) {
    const Product<T> product{a.adjoint().op, b.op, 1, a.stored, b.stored, beta, c};
    if (!multiply_rounded(queue, product)) reflector_kernels<T>(queue).long_gemm(product);
  });
}

template <Scalar T>
void divide_by_upper(Queue& queue, Oriented<T> b, In<T> u, Site site) {
  trsm(queue, b.plain() ? Side::right : Side::left, {Uplo::upper, b.op, Diag::non_unit}, u, b.stored, site);
}

template <Scalar T>
void multiply_upper(Queue& queue, Oriented<T> a, In<T> r, Site site) {
  require(
      has_shape(a, r.rows(), r.rows()) && has_shape(r, r.rows(), r.rows()) && fits_leaf<T>(queue, r.rows()),
      "multiply_upper: the triangles do not fit", site);
  queue.submit({"multiply upper", site, {reads(r), writes(a.stored)}},
               [&](Stream&) { reflector_kernels<T>(queue).multiply_upper(a, r); });
}

template <Scalar T>
void unpack_reflectors(Queue& queue, OrientedIn<T> v, Index first_row, DeviceView<T> to, Site site) {
  require(v.cols() == to.cols(), "unpack_reflectors: the shapes do not agree", site);
  const auto used = v.row_block({first_row, first_row + to.rows()});
  if (to.empty()) return;
  queue.submit({"unpack reflectors", site, {reads(used.stored), writes(to)}},
               [&](Stream&) { reflector_kernels<T>(queue).unpack(v, first_row, to); });
}

// T^-1 = diag(tau)^-1 + N with N the strict upper triangle of V^H V. As T (I + N diag(tau)) = diag(tau), a
// tau may be 0.
template <Scalar T>
void block_factor(Queue& queue, In<T> tau, DeviceView<T> gram, DeviceView<T> t, Site site) {
  require(has_shape(gram, tau.rows(), tau.rows()) && has_shape(t, tau.rows(), tau.rows()),
          "block_factor: the shapes do not agree", site);
  if (t.empty()) return;
  queue.submit({"weigh gram", site, {reads(tau), writes(gram), writes(t)}},
               [&](Stream&) { reflector_kernels<T>(queue).weigh_gram(tau, gram, t); });
  trsm(queue, Side::right, {Uplo::upper, Op::none, Diag::unit}, gram, t, site);
}

template <Scalar T>
void householder_strip(Queue& queue, Oriented<T> a, DeviceView<T> tau, Site site) {
  require(tau.rows() == a.cols() &&
              a.cols() <= std::min(a.rows(), reflector_kernels<T>(queue).limits().strip_cols),
          "householder_strip: the strip does not fit", site);
  if (a.empty()) return;
  queue.submit({"householder strip", site, {writes(a.stored), writes(tau)}},
               [&](Stream&) { reflector_kernels<T>(queue).householder_strip(a, tau); });
}

template <Scalar T>
void householder_panel(Queue& queue, Oriented<T> a, DeviceView<T> tau, Site site) {
  const ReflectorLimits limits = reflector_kernels<T>(queue).limits();
  require(tau.rows() == a.cols() && a.cols() <= std::min(a.rows(), limits.panel_cols) &&
              a.rows() <= limits.panel_rows,
          "householder_panel: the panel does not fit", site);
  if (a.empty()) return;
  queue.submit({"householder panel", site, {writes(a.stored), writes(tau)}},
               [&](Stream&) { reflector_kernels<T>(queue).householder_panel(a, tau); });
}

template <Scalar T>
void reconstruct(Queue& queue, const Reconstruction<T>& panel, Site site) {
  const Index n = panel.tau.rows();
  require(has_shape(panel.r, n, n) && has_shape(panel.top, n, n) && has_shape(panel.u, n, n) &&
              fits_leaf<T>(queue, n),
          "reconstruct: the panel does not fit", site);
  queue.submit({"reconstruct",
                site,
                {reads(panel.r), writes(panel.info), writes(panel.top.stored), writes(panel.tau),
                 writes(panel.u), writes(panel.verdict)}},
               [&](Stream&) { reflector_kernels<T>(queue).reconstruct(panel); });
}

#define TANDEM_INSTANTIATE(T)                                                                          \
  template void gemm<T>(Queue&, Real<T>, OrientedIn<T>, OrientedIn<T>, Real<T>, Oriented<T>, Site);    \
  template void inner_products<T>(Queue&, OrientedIn<T>, OrientedIn<T>, Real<T>, DeviceView<T>, Site); \
  template void divide_by_upper<T>(Queue&, Oriented<T>, In<T>, Site);                                  \
  template void multiply_upper<T>(Queue&, Oriented<T>, In<T>, Site);                                   \
  template void unpack_reflectors<T>(Queue&, OrientedIn<T>, Index, DeviceView<T>, Site);               \
  template void block_factor<T>(Queue&, In<T>, DeviceView<T>, DeviceView<T>, Site);                    \
  template void householder_strip<T>(Queue&, Oriented<T>, DeviceView<T>, Site);                        \
  template void householder_panel<T>(Queue&, Oriented<T>, DeviceView<T>, Site);                        \
  template void reconstruct<T>(Queue&, const Reconstruction<T>&, Site);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
