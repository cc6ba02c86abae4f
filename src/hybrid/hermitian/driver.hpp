// What all Hermitian drivers share: a solve in norm, and behind it the careful methods for small eigenvalues.
#pragma once

#include <optional>

#include "device/transfer/staged.hpp"
#include "tandem/eigen.hpp"

namespace tandem::hybrid {

/// A driver's arguments. Z may be A.
template <Scalar T>
struct EigenRequest {
  Job job;
  Subset subset;
  Uplo uplo;
  gpu::Staged<T>& a;
  MatrixView<Real<T>> w;
  gpu::Staged<T>& z;
};

struct EigenOutcome {
  core::Info info;
  Index found = 0;
};

template <Scalar T>
EigenOutcome solve_standard(gpu::Context& ctx, const EigenRequest<T>& request);

template <Scalar T>
EigenOutcome solve_generalized(gpu::Context& ctx, Pencil pencil, MatrixView<T> b,
                               const EigenRequest<T>& request);

}  // namespace tandem::hybrid
