// The kernels for Householder reflectors that each back end provides. operations/reflector.hpp checks their
// arguments. Reflectors are stored as LAPACK stores them: below a diagonal that counts as ones.
#pragma once

#include <cstdint>

#include "device/oriented.hpp"
#include "gpublas/kernels/dense.hpp"

namespace tandem::gpu {

/// What `reconstruct` made of a panel A.
enum class Verdict : std::uint8_t {
  reconstructed,
  precondition,  ///< A R^-1 is not orthonormal, but its QR times R is that of A
  unfit,         ///< A needs true Householder steps
};

struct ReflectorLimits {
  Index strip_cols;  ///< the most columns for `householder_strip`
  Index strip_rows;  ///< up to this height it is quicker than Cholesky-QR; it takes any
  Index panel_cols;  ///< the most for `householder_panel`
  Index panel_rows;  ///< likewise
};

/// The arguments of `reconstruct`. The matrices are square, and at most Limits::cholesky_leaf wide.
template <Scalar T>
struct Reconstruction {
  DeviceView<const T> r;  ///< in its upper triangle, the Cholesky factor of A^H A
  InfoView info;          ///< that factorization's, which is cleared for the next
  Oriented<T> top;        ///< the first rows of A
  DeviceView<T> tau;
  DeviceView<T> u;            ///< gets the upper triangle that the other rows of A must be divided by
  HostView<Verdict> verdict;  ///< in pinned memory
};

template <Scalar T>
class ReflectorKernels {
 public:
  virtual ~ReflectorKernels() = default;

  [[nodiscard]] virtual ReflectorLimits limits() const = 0;

  /// A product whose inner dimension may be far the largest.
  virtual void long_gemm(const Product<T>& product) = 0;

  /// Copies the rows of the reflectors `v` from `first_row` on, with their ones and zeros.
  virtual void unpack(Oriented<const T> v, Index first_row, DeviceView<T> to) = 0;

  /// Multiplies each column of `gram` by its tau, and sets t = diag(tau).
  virtual void weigh_gram(DeviceView<const T> tau, DeviceView<T> gram, DeviceView<T> t) = 0;

  /// LAPACK's geqr2, for a matrix that is no wider than it is tall.
  virtual void householder_strip(Oriented<T> a, DeviceView<T> tau) = 0;

  /// The same for a wider matrix, if it is short.
  virtual void householder_panel(Oriented<T> a, DeviceView<T> tau) = 0;

  /// If A R^-1 is orthonormal, leaves in `top` and `tau` what geqr2 would. With any other verdict it writes
  /// neither.
  virtual void reconstruct(const Reconstruction<T>& panel) = 0;

  /// Multiplies the upper triangle of the small square `a` by that of `r`, from the right.
  virtual void multiply_upper(Oriented<T> a, DeviceView<const T> r) = 0;
};

}  // namespace tandem::gpu
