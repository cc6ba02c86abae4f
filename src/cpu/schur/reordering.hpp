// Moves chosen eigenvalues to the front of a Schur form, with the host LAPACK's trsen.
#pragma once

#include <algorithm>
#include <vector>

#include "cpu/library/host_library.hpp"

namespace tandem::cpu {

template <Scalar T>
class Reordering {
 public:
  /// Reserves all memory, and opens the host LAPACK.
  explicit Reordering(Index n);

  void mark(Range places, bool selected) {
    std::fill_n(marks_.begin() + places.begin, places.size(), selected);
  }

  /// T = U^H T U and Z = Z U, and the eigenvalues follow. `z` may be empty, and the strides fit LAPACK's
  /// integers. False if two blocks could not be exchanged, which leaves a Schur form that is partly in order.
  [[nodiscard]] bool move_to_front(HostView<T> t, HostView<T> w, HostView<Real<T>> wi, HostView<T> z);

 private:
  std::vector<Int> marks_;
  std::vector<T> work_;
};

}  // namespace tandem::cpu
