#include "gpublas/blas/gemv.hpp"

#include "cpu/blas.hpp"
#include "cpu/library/host_library.hpp"
#include "device/copy.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {

template <Scalar T>
void Gemv<T>::reference() const {
  const cpu::ThreadCap cap(1);
  std::fill_n(y.data(), y.rows(), T{});
  cpu::gemv<T>(op, 1, sim::open(a), sim::open(x), 1, sim::open(y));
}

template <Scalar T>
void gemv(Queue& queue, Op op, In<T> a, In<T> x, DeviceView<T> y, Site site) {
  const Oriented<const T> applied{a, op};
  require(op != Op::transpose && has_shape(x, applied.cols(), 1) && has_shape(y, applied.rows(), 1),
          "gemv: the shapes do not agree", site);
  if (a.empty()) return clear(queue, y, site);
  run(queue, {"gemv", site, {reads(a), reads(x), writes(y)}}, Gemv<T>{op, a, x, y});
}

TANDEM_INSTANTIATE_REFERENCE(Gemv)

#define TANDEM_INSTANTIATE(T) template void gemv<T>(Queue&, Op, In<T>, In<T>, DeviceView<T>, Site);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
