// The steps of the batched SVD on a GPU. Their headers say what a thread owns.
#include "gpublas/spectra/member_step.cuh"
#include "gpublas/spectra/singular_jacobi.hpp"

namespace tandem::gpu::spectra {

#define TANDEM_INSTANTIATE_SVD(T)       \
  TANDEM_INSTANTIATE_STEP(PivotedQr<T>) \
  TANDEM_INSTANTIATE_STEP(SingularJacobi<T>)
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE_SVD)

}  // namespace tandem::gpu::spectra
