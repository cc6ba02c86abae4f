// What a kernel knows of the card and the stream that it is launched on. This needs none of CUDA's headers.
#pragma once

#include <cstddef>

#include "tandem/view.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's name

namespace tandem::gpu::cuda {

class Cublas;

struct Hardware {
  int multiprocessors = 0;
  int cluster_blocks = 0;  ///< the most in one cluster, if each needs a multiprocessor; 0 without clusters
  bool cooperative = false;
  std::size_t shared_bytes = 0;  ///< the most for one block
  Index cache_bytes = 0;         ///< of the L2 cache
};

/// A kernel may use the scratch memory as it likes, and finds nothing in it.
struct Launch {
  static constexpr Index scratch_bytes = Index{16} << 20;

  CUstream_st* stream = nullptr;
  std::byte* scratch = nullptr;
  Hardware hardware;
  bool beside_bulk = false;  ///< the stream runs beside GEMMs, so kernels keep to few, small blocks
  Cublas* cublas = nullptr;
};

}  // namespace tandem::gpu::cuda
