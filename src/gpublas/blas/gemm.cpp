#include "gpublas/blas/gemm.hpp"

#include <cmath>
#include <utility>

#include "core/blocks.hpp"
#include "cpu/blas.hpp"
#include "cpu/library/host_library.hpp"
#include "gpublas/mixed/rounded_products.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {

// On one thread. OpenBLAS's rounding depends on its thread count, which a CPU panel changes while a transfer
// thread may be running queued work.
template <Scalar T>
void Gemm<T>::reference() const {
  const cpu::ThreadCap cap(1);
  for (Index k = 0; k < batch.count; ++k) {
    cpu::gemm<T>(first.op_a, first.op_b, first.alpha, sim::open(advanced(first.a, k * batch.a)),
                 sim::open(advanced(first.b, k * batch.b)), first.beta,
                 sim::open(advanced(first.c, k * batch.c)));
  }
}

// In slices of about the square root, as on a GPU, and with the least one scaled down like the leaves.
template <Scalar T>
void LongGemm<T>::reference() const {
  const Oriented<const T> a{product.a, product.op_a};
  const Oriented<const T> b{product.b, product.op_b};
  const Index depth = std::max<Index>(32, static_cast<Index>(std::sqrt(a.cols())));
  if (a.cols() <= depth) return Gemm<T>{product}.reference();
  for (const Range inner : core::Blocks(a.cols(), depth)) {
    const T beta = inner.begin == 0 ? product.beta : 1;
    Gemm<T>{
        {a.op, b.op, product.alpha, a.col_block(inner).stored, b.row_block(inner).stored, beta, product.c}}
        .reference();
  }
}

template <Scalar T>
void multiply(Queue& queue, const Product<T>& product) {
  if (!multiply_rounded(queue, product)) run(queue.stream(), Gemm<T>{product});
}

template <Scalar T>
void gemm(Queue& queue, Op op_a, Op op_b, Given<T> alpha, In<T> a, In<T> b, Given<T> beta, DeviceView<T> c,
          Site site) {
  require(
      rows_of(op_a, a) == c.rows() && cols_of(op_b, b) == c.cols() && cols_of(op_a, a) == rows_of(op_b, b),
      "gemm: the shapes do not agree", site);
  if (c.empty() || (a.empty() && beta == T{1})) return;
  queue.submit({"gemm", site, {reads(a), reads(b), writes(c)}},
               [&](Stream&) { multiply<T>(queue, {op_a, op_b, alpha, a, b, beta, c}); });
}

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
  queue.submit({"gemm", site, {reads(a.stored), reads(b.stored), writes(c)}}, [&](Stream& stream) {
    const Product<T> product{a.adjoint().op, b.op, 1, a.stored, b.stored, beta, c};
    if (!multiply_rounded(queue, product)) run(stream, LongGemm<T>{product});
  });
}

TANDEM_INSTANTIATE_REFERENCE(Gemm)
TANDEM_INSTANTIATE_REFERENCE(LongGemm)

#define TANDEM_INSTANTIATE(T)                                                                       \
  template void multiply<T>(Queue&, const Product<T>&);                                             \
  template void gemm<T>(Queue&, Op, Op, T, In<T>, In<T>, T, DeviceView<T>, Site);                   \
  template void gemm<T>(Queue&, Real<T>, OrientedIn<T>, OrientedIn<T>, Real<T>, Oriented<T>, Site); \
  template void inner_products<T>(Queue&, OrientedIn<T>, OrientedIn<T>, Real<T>, DeviceView<T>, Site);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
