// The kernels for the eigenvectors of a Schur form that each back end provides.
#pragma once

#include "gpublas/kernels.hpp"

namespace tandem::gpu {

template <Scalar T>
class SchurKernels {
 public:
  virtual ~SchurKernels() = default;
};

}  // namespace tandem::gpu
