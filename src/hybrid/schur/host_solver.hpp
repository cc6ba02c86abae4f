// The safe method behind the hybrid QR iteration: the host LAPACK's hseqr, on copies of the matrices.
#pragma once

#include "cpu/schur/schur.hpp"
#include "hybrid/general/host_matrix.hpp"
#include "tandem/eigen.hpp"

namespace tandem::hybrid {

/// T and the eigenvalues have the same bits with and without Z. So T is always formed: without it hseqr's
/// products have other shapes, and round differently.
template <Scalar T>
class HostSchurSolver {
 public:
  /// Reserves all memory, which is pageable and stays untouched until `solve`.
  HostSchurSolver(gpu::Context& ctx, Index n, Job job)
      : ctx_(ctx),
        h_(ctx, n, n),
        z_(ctx, n, job == Job::vectors ? n : 0),
        work_(ctx, cpu::hseqr_workspace<T>(n), 1) {}

  /// As SchurSolver::solve.
  core::Info solve(Range active, DeviceView<T> h, DeviceView<T> z, HostView<T> w,
                   HostView<Real<T>> wi) const {
    h_.download(h);
    z_.download(z);
    core::Info info;
    ctx_.host.run(
        {"hseqr", {}, {gpu::writes(h_.view()), gpu::writes(z_.view()), gpu::writes(w), gpu::writes(wi)}},
        [&] { info = cpu::hseqr(active, h_.view(), w, wi, z_.view(), work_.view()); });
    h_.upload(h);
    z_.upload(z);
    return info;
  }

 private:
  gpu::Context& ctx_;
  HostMatrix<T> h_;
  HostMatrix<T> z_;
  HostMatrix<T> work_;
};

}  // namespace tandem::hybrid
