// How gees is told which eigenvalues to put first.
#pragma once

#include <complex>
#include <functional>
#include <utility>

#include "tandem/view.hpp"

namespace tandem {

/// True for an eigenvalue that is to come first. An empty one asks for no sorting.
template <Scalar T>
using Selection = std::function<bool(std::complex<Real<T>>)>;

namespace detail {

/// Lends a Selection to the C interface, whose function takes nothing but the eigenvalue. Loans nest.
template <Scalar T>
class LentSelection {
 public:
  explicit LentSelection(const Selection<T>& select) : outer_(std::exchange(current, &select)) {}
  LentSelection(const LentSelection&) = delete;
  LentSelection& operator=(const LentSelection&) = delete;
  ~LentSelection() { current = outer_; }

  [[nodiscard]] auto function() const {
    if constexpr (is_complex<T>) {
      return +[](const T* w) { return static_cast<int>((*current)(*w)); };
    } else {
      return +[](const T* wr, const T* wi) { return static_cast<int>((*current)({*wr, *wi})); };
    }
  }

 private:
  static inline thread_local const Selection<T>* current = nullptr;

  const Selection<T>* outer_;
};

}  // namespace detail
}  // namespace tandem
