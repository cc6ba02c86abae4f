// The QR iteration within one window: its Schur form, and aggressive early deflation (Braman, Byers and
// Mathias).
#pragma once

#include <optional>
#include <vector>

#include "cpu/schur/window.hpp"

namespace tandem::cpu {

/// Whether H(k, k - 1) may be set to zero. The test is Ahues and Tisseur's, which spares the small
/// eigenvalues of a graded matrix.
template <Scalar T>
bool is_negligible(HostView<const T> h, Index k);

/// Of a standardized real block with a conjugate pair, from the elements beside its diagonal.
template <class R>
R imaginary_part(R above, R below) {
  return std::sqrt(std::abs(above)) * std::sqrt(std::abs(below));
}

/// Shifts near H(k, k) that have nothing to do with the eigenvalues, and so break a cycle.
template <Scalar T>
ShiftPair<T> exceptional_shifts(HostView<const T> h, Index k);

/// Brings the rows from `first` on to Schur form, as if H(first, first - 1) were zero. False if the iteration
/// does not converge.
template <Scalar T>
[[nodiscard]] bool triangularize(Window<T> window, Index first);

template <Scalar T>
class EarlyDeflation {
 public:
  /// Reserves all memory. The search of a window ends when `misses` blocks in a row do not deflate.
  EarlyDeflation(Index largest_order, Index misses);

  /// The window is the end of an unreduced block, and its first column holds only the element that couples
  /// the other rows to those above. Returns how many rows have split off in Schur form, or nothing if the
  /// iteration fails. Unless some have, the window is left unfit for use.
  [[nodiscard]] std::optional<Index> deflate(Window<T> window);

  /// The eigenvalues that did not deflate, those nearest to it first.
  [[nodiscard]] const std::vector<ShiftPair<T>>& shifts() const { return shifts_; }

 private:
  void keep_as_shifts(HostView<const T> block);

  Index misses_;
  std::vector<ShiftPair<T>> shifts_;
  std::optional<T> unpaired_;
  std::vector<T> work_;
};

}  // namespace tandem::cpu
