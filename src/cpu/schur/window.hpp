// A window of a Hessenberg matrix, and the unitary similarities that the QR iteration takes in it. They
// neither allocate nor call a library, so any thread may take them.
#pragma once

#include <array>

#include "core/scalar.hpp"
#include "cpu/magnitude.hpp"
#include "cpu/schur/simd.hpp"

namespace tandem::cpu {

/// Each similarity H = Q^H H Q is also taken into U = U Q.
///
/// Loops run in whole vectors, into zeros below the matrices. So both have the stride `window_stride`, or
/// more.
template <Scalar T>
struct Window {
  HostView<T> h;
  HostView<T> u;

  [[nodiscard]] Index order() const { return h.rows(); }
};

/// An odd number of cache lines, which spreads a row over all sets of the cache.
template <Scalar T>
constexpr Index window_stride(Index order) {
  constexpr Index line = widest_pack / sizeof(T);
  return (core::ceil_div(order + 8, line) / 2 * 2 + 1) * line;
}

/// Sets U to the identity, and writes the zeros below both matrices and below that many subdiagonals of H.
template <Scalar T>
void open_window(Window<T> window, Index subdiagonals);

/// For a real T they are both real, or conjugates.
template <Scalar T>
using ShiftPair = std::array<std::complex<Real<T>>, 2>;

/// Takes the `steps` of a double-shift sweep over a diagonal block. Step k reflects the rows from k on, so
/// step block.begin makes the bulge, and step block.end - 2 is the last. A block of two rows takes only the
/// first shift. Another bulge may wait three rows after this one's next step. The block may exceed the
/// window.
template <Scalar T>
void chase_bulge(Window<T> window, Range block, Range steps, const ShiftPair<T>& shifts);

/// The ratio from which one entry is far larger than another.
inline constexpr float cliff = 1024;

/// A sweep that meets a far larger diagonal entry mixes its rounding into the small ones above. This is the
/// last such row at which the bulge can be made instead, with negligible fill to its left, or else the
/// block's first.
template <Scalar T>
Index start_of_sweep(HostView<const T> h, Range block, const ShiftPair<T>& shifts);

inline constexpr Index largest_rotation = 4;

/// A similarity with a small Q, of order 2 if it is complex, for the rows from `first` on. H has zeros to the
/// left of that block and below it.
template <Scalar T>
void rotate(Window<T> window, Index first, core::Given<HostView<const T>> q);

/// Brings the leading block of that order, which has zeros below it, to Hessenberg form. `work` is a column
/// of the window's stride.
template <Scalar T>
void restore_hessenberg(Window<T> window, Index order, T* work);

using core::conjugate;

}  // namespace tandem::cpu
