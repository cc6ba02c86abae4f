// Judges a Cholesky-QR, and recovers LAPACK's reflectors from a good one.
#pragma once

#include <cstdint>

#include "gpublas/blas/trsm.hpp"

namespace tandem::gpu {

/// What `reconstruct` made of a panel A.
enum class Verdict : std::uint8_t {
  reconstructed,
  precondition,  ///< A R^-1 is not orthonormal, but its QR times R is that of A
  unfit,         ///< A needs true Householder steps
};

/// The matrices are square, and at most `leaf_order` wide.
template <Scalar T>
struct Reconstruction {
  DeviceView<const T> r;  ///< in its upper triangle, the Cholesky factor of A^H A
  InfoView info;          ///< that factorization's, which is cleared for the next
  Oriented<T> top;        ///< the first rows of A
  DeviceView<T> tau;
  DeviceView<T> u;            ///< gets the upper triangle that the other rows of A must be divided by
  HostView<Verdict> verdict;  ///< in pinned memory

  void launch(const Launch& on) const;
  void reference() const;
};

/// If A R^-1 is orthonormal, leaves in `top` and `tau` what geqr2 would. With any other verdict it writes
/// neither.
template <Scalar T>
void reconstruct(Queue& queue, const Reconstruction<T>& panel, Site site = {}) {
  const Index n = panel.tau.rows();
  require(has_shape(panel.r, n, n) && has_shape(panel.top, n, n) && has_shape(panel.u, n, n) && 0 < n &&
              n <= leaf_order<T>(queue),
          "reconstruct: the panel does not fit", site);
  run(queue,
      {"reconstruct",
       site,
       {reads(panel.r), writes(panel.info), writes(panel.top.stored), writes(panel.tau), writes(panel.u),
        writes(panel.verdict)}},
      panel);
}

}  // namespace tandem::gpu
