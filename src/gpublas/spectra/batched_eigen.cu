// The steps of the batched eigensolvers on a GPU. Their headers say what a thread owns.
#include "gpublas/spectra/divide_and_conquer.hpp"
#include "gpublas/spectra/hermitian_jacobi.hpp"
#include "gpublas/spectra/member_step.cuh"
#include "gpublas/spectra/pencil.hpp"

namespace tandem::gpu::spectra {

#define TANDEM_INSTANTIATE_EIGEN(T)           \
  TANDEM_INSTANTIATE_STEP(Tridiagonalize<T>)  \
  TANDEM_INSTANTIATE_STEP(HermitianJacobi<T>) \
  TANDEM_INSTANTIATE_STEP(MovePencil<T>)
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE_EIGEN)
TANDEM_INSTANTIATE_STEP(DivideAndConquer<float>)
TANDEM_INSTANTIATE_STEP(DivideAndConquer<double>)

}  // namespace tandem::gpu::spectra
