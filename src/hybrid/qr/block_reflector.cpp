#include "hybrid/qr/block_reflector.hpp"

#include "core/blocks.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/elementwise/elementwise.hpp"
#include "gpublas/qr/block_reflector.hpp"

namespace tandem::hybrid {
namespace {

/// How many rows or columns of `width` elements fit into `bytes`: all that are `wanted`, or else a round
/// number.
template <Scalar T>
Index affordable(Index wanted, Index width, Index bytes) {
  const Index fit = bytes / (width * static_cast<Index>(sizeof(T)));
  return std::max(width, wanted <= fit ? wanted : fit - fit % width);
}

}  // namespace

template <Scalar T>
ReflectorQueue<T>::ReflectorQueue(gpu::Context& ctx, gpu::Queue& queue, const Demand& demand)
    : queue(queue),
      head_(ctx.device_memory, affordable<T>(demand.rows, demand.width, demand.bytes / 7 * 4), demand.width) {
  const Index left = demand.bytes - head_.view().rows() * demand.width * static_cast<Index>(sizeof(T));
  for (auto& product : products_)
    product = {ctx.device_memory, demand.width, affordable<T>(demand.cols, demand.width, left / 2)};
}

template <Scalar T>
BlockReflector<T>::BlockReflector(ReflectorQueue<T>& on, Oriented<const T> v, DeviceView<T> t)
    : on_(on), v_(v), t_(t) {
  const DeviceView<T> room = on.head_.view();
  // If V does not fit, copying more than its triangle would gain nothing.
  head_ = {room({0, v.rows() <= room.rows() ? v.rows() : v.cols()}, {0, v.cols()})};
  gpu::unpack_reflectors<T>(on.queue, v, 0, head_.stored);
}

template <Scalar T>
DeviceView<T> BlockReflector<T>::product(int which, Index cols) const {
  return on_.products_.at(which).view()({0, v_.cols()}, {0, cols});
}

template <Scalar T>
void BlockReflector<T>::form(DeviceView<const T> tau) const {
  const DeviceView<T> gram = product(0, v_.cols());
  const auto tail = v_.row_block(tail_rows());
  gpu::inner_products<T>(on_.queue, head_, head_, 0, gram);
  gpu::inner_products<T>(on_.queue, tail, tail, 1, gram);
  gpu::block_factor<T>(on_.queue, tau, gram, t_);
}

template <Scalar T>
void BlockReflector<T>::project(Oriented<const T> c, DeviceView<T> w, Index depth) const {
  Real<T> beta = 0;
  const auto add = [&](Oriented<const T> v, Oriented<const T> part) {
    for (const Range rows : core::Blocks(v.rows(), depth))
      gpu::inner_products<T>(on_.queue, v.row_block(rows), part.row_block(rows), std::exchange(beta, 1), w);
  };
  add(head_, c.row_block(head_rows()));
  add(v_.row_block(tail_rows()), c.row_block(tail_rows()));
}

template <Scalar T>
void BlockReflector<T>::apply(Op op, Oriented<T> c, Index depth) const {
  if (c.empty()) return;
  // Passes of about the same width, since a narrow last one would be slow.
  const Index room = on_.products_[0].view().cols();
  const Index even = core::ceil_div(c.cols(), core::ceil_div(c.cols(), room));
  for (const Range cols : core::Blocks(c.cols(), std::min(room, core::round_up(even, v_.cols())))) {
    const Oriented<T> w{product(0, cols.size())};
    const Oriented<T> tw{product(1, cols.size())};
    project(c.col_block(cols), w.stored, depth);
    gpu::gemm<T>(on_.queue, 1, {t_, op}, w, 0, tw);
    gpu::gemm<T>(on_.queue, -1, head_, tw, 1, c(head_rows(), cols));
    gpu::gemm<T>(on_.queue, -1, v_.row_block(tail_rows()), tw, 1, c(tail_rows(), cols));
  }
}

// H [I; 0] = [I; 0] - V (T V_top^H), in which each row needs only its own row of V.
template <Scalar T>
void BlockReflector<T>::expand(Oriented<T> to) const {
  const Oriented<T> weights{product(0, v_.cols())};
  gpu::gemm<T>(on_.queue, 1, {t_}, head_.row_block({0, v_.cols()}).adjoint(), 0, weights);

  const Oriented<T> room{on_.head_.view().col_block({0, v_.cols()})};
  for (const Range rows : core::Blocks(v_.rows(), room.rows())) {
    const auto copy = room.row_block({0, rows.size()});
    if (rows != head_rows()) gpu::unpack_reflectors<T>(on_.queue, v_, rows.begin, copy.stored);
    gpu::fill<T>(on_.queue, 0, rows.begin == 0 ? 1 : 0, to.row_block(rows).stored);
    gpu::gemm<T>(on_.queue, -1, copy, weights, 1, to.row_block(rows));
  }
}

#define TANDEM_INSTANTIATE(T)       \
  template class ReflectorQueue<T>; \
  template class BlockReflector<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
