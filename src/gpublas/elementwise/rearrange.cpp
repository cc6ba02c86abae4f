#include "gpublas/elementwise/rearrange.hpp"

#include "device/copy.hpp"

namespace tandem::gpu {

template <Scalar T>
void copy_oriented(Queue& queue, OrientedIn<T> from, Oriented<T> to, Site site) {
  if (from.op == to.op) return copy(queue, from.stored, to.stored, site);
  require(has_shape(from, to.rows(), to.cols()), "copy: the shapes differ", site);
  if (to.empty()) return;
  run(queue, {"copy adjoint", site, {reads(from.stored), writes(to.stored)}},
      CopyAdjoint<T>{from.stored, to.stored});
}

#define TANDEM_INSTANTIATE(T) template void copy_oriented<T>(Queue&, OrientedIn<T>, Oriented<T>, Site);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
