// From the Hessenberg form to the Schur form, by the multishift QR iteration of hybrid/schur.
#pragma once

#include <memory>

#include "device/context.hpp"
#include "tandem/eigen.hpp"

namespace tandem::hybrid {

/// T and the eigenvalues have the same bits with and without Z, and for any number of threads.
template <Scalar T>
class SchurSolver {
 public:
  /// Reserves all memory.
  SchurSolver(gpu::Context& ctx, Index n, Job job);
  ~SchurSolver();

  /// H = U T U^H and Z = Z U, after all work that is queued. H has zeros below its subdiagonal and is
  /// triangular outside `active`, and T takes its place. As in LAPACK, only the `active` rows of Z change.
  /// `z` is empty without vectors, and `wi` for a complex T.
  ///
  /// If the iteration fails, only the eigenvalues before `active` and from the place `info` on are right.
  core::Info solve(Range active, DeviceView<T> h, DeviceView<T> z, HostView<T> w, HostView<Real<T>> wi) const;

 private:
  class Iteration;
  std::unique_ptr<Iteration> iteration_;
};

}  // namespace tandem::hybrid
