// The diagonal tiles of a Hermitian update have no kernel of their own.
#include "gpublas/blas/herk.hpp"

namespace tandem::gpu {

template <Scalar T>
void HerkDiagonal<T>::launch(const Launch& on) const {
  const Index at_once =
      Launch::scratch_bytes / (first.c.rows() * first.c.cols() * static_cast<Index>(sizeof(T)));
  through(reinterpret_cast<T*>(on.scratch), at_once, [&](const auto& kernel) { kernel.launch(on); });
}

TANDEM_INSTANTIATE_LAUNCH(HerkDiagonal)

}  // namespace tandem::gpu
