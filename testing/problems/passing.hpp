// What the generated calls need to pass a Call and its operands.
#pragma once

#include <cctype>
#include <span>

#include "problems/arrays.hpp"
#include "tandem/selection.hpp"

namespace tandem::testing {

template <class T, class... Types>
inline constexpr bool is_one_of = (std::same_as<T, Types> || ...);

constexpr Takes taking(std::initializer_list<bool Takes::*> members) {
  Takes takes{};
  for (const auto member : members) takes.*member = true;
  return takes;
}

inline Argument vector(const char* name, Index length, bool written) {
  return {.name = name, .rows = length, .cols = 1, .written = written, .used = true, .is_vector = true};
}

inline char spelled(char capital, Letters letters) {
  return letters == Letters::lower_case ? static_cast<char>(std::tolower(capital)) : capital;
}

/// Taken from the view, so that a test can move a vector's entries apart.
Index increment(Index sign, auto vector) {
  return (sign < 0 ? -1 : 1) * (vector.cols() > 1 ? vector.ld() : 1);
}

template <class Element>
std::span<Element> entries(MatrixView<Element> column) {
  return {column.data(), static_cast<std::size_t>(column.rows())};
}

template <Scalar T>
Selection<T> selection(const Call& call) {
  if (!call.sorts) return {};
  return [](std::complex<Real<T>> value) { return value.real() < 0; };
}

template <Scalar T>
auto c_selection(const Call& call) {
  if constexpr (is_complex<T>) {
    return call.sorts ? +[](const T* w) { return static_cast<int>(w->real() < 0); } : nullptr;
  } else {
    return call.sorts ? +[](const T* wr, const T*) { return static_cast<int>(*wr < 0); } : nullptr;
  }
}

/// Takes geevx's Range, and leaves it as ilo and ihi.
template <Scalar T>
class Balanced {
 public:
  explicit Balanced(const Operands<T>& x) : numbers_(x.numbers) {}
  Balanced(const Balanced&) = delete;
  Balanced& operator=(const Balanced&) = delete;
  ~Balanced() {
    numbers_.ilo = range_.begin + 1;
    numbers_.ihi = range_.end;
  }

  Range& range() { return range_; }

 private:
  Numbers<T>& numbers_;
  Range range_;
};

}  // namespace tandem::testing
