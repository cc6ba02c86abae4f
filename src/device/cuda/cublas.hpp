// cuBLAS, which is opened at first use.
#pragma once

#include <cublas_v2.h>

#include <cstddef>

#include "device/product.hpp"

namespace tandem::gpu::cuda {

/// A handle that is bound to one stream.
class Cublas {
 public:
  /// Throws Failure::unavailable if cuBLAS is missing or does not start.
  explicit Cublas(cudaStream_t stream);
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;
  ~Cublas();

  /// With a workspace of its own for each stream, cuBLAS gives the same bits whatever else is running.
  void set_workspace(std::byte* workspace, Index bytes);

  template <Scalar T>
  void gemm(const Product<T>& first, Batch batch);

  template <class Low>
  void gemm(const RoundedProduct<Low>& first, Batch batch);

 private:
  void set_math(cublasMath_t mode);

  template <Scalar T>
  void gemm_whole(const Product<T>& first, Batch batch);

  cublasHandle_t handle_ = nullptr;
  cublasMath_t math_ = CUBLAS_DEFAULT_MATH;
};

}  // namespace tandem::gpu::cuda
