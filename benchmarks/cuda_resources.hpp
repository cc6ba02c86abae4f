// Checked calls into NVIDIA's libraries, their arguments, and owners for what they allocate.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "tandem/view.hpp"

namespace tandem::testing::cuda {

inline void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a later call would report it again
  throw std::runtime_error(std::string(what) + ": " + cudaGetErrorString(status));
}

inline void check(cublasStatus_t status, const char* what) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string(what) + ": " + cublasGetStatusString(status));
}

inline void check(cusolverStatus_t status, const char* what) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string(what) + ": cuSOLVER status " + std::to_string(status));
}

/// For the routines that have no 64-bit form.
inline int narrow(Index value) {
  if (!std::in_range<int>(value)) throw std::out_of_range("too large for cuSOLVER's integers");
  return static_cast<int>(value);
}

/// An address that takes whichever element type a routine asks for.
struct Elements {
  void* address;

  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }  // NOLINT(google-explicit-constructor)
};

inline cublasFillMode_t fill_mode(Uplo uplo) {
  return uplo == Uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Handle, class Status>
Owned<Handle> create(Status (*make)(Handle*), Status (*destroy)(Handle), const char* what) {
  Handle handle = nullptr;
  check(make(&handle), what);
  return {handle, destroy};
}

/// Never null, as cuSOLVER may refuse that even for an empty workspace.
inline Owned<void*> allocate(std::size_t bytes) {
  void* block = nullptr;
  check(cudaMalloc(&block, std::max<std::size_t>(bytes, 1)), "cudaMalloc");
  return {block, cudaFree};
}

inline Owned<void*> allocate_pinned(std::size_t bytes) {
  void* block = nullptr;
  check(cudaMallocHost(&block, bytes), "cudaMallocHost");
  return {block, cudaFreeHost};
}

}  // namespace tandem::testing::cuda
