// The vocabulary of the generated api/calls.hpp, which has a struct per routine with the arguments of one
// call. The drop-in shares both files, so nothing here needs the C++ runtime library.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <type_traits>

#include "tandem/view.hpp"

struct tandem_solver;

namespace tandem::api {

/// What a routine's thresholds are in terms of: a call's size, its flops, and up to two further formulas.
using Measures = std::array<double, 4>;

/// Whether a call has at least the values of one of the alternatives.
constexpr bool reaches(const Measures& call, std::span<const Measures> thresholds) {
  for (const Measures& least : thresholds) {
    if (std::equal(call.begin(), call.end(), least.begin(),
                   [](double has, double needs) { return has >= needs; }))
      return true;
  }
  return false;
}

/// One routine in one precision. Those of a routine are neighbours in `entries`.
struct Entry {
  int routine;  ///< its place in the list
  const char* name;
  const char* threshold;  ///< as a condition, for people to read; null if `tandem info` leaves it out
  bool factors_panels;
  bool is_blas;                                                   ///< of level 3
  std::array<const char*, std::tuple_size_v<Measures>> measures;  ///< such as "size"; null after the last
  std::span<const Measures> thresholds;  ///< what `over_threshold()` has compiled in; 0 is no condition
};

template <Scalar T>
constexpr int for_precision(int s, int d, int c, int z) {
  constexpr bool single = std::is_same_v<Real<T>, float>;
  if (is_complex<T>) return single ? c : z;
  return single ? s : d;
}

constexpr char upper_case(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

constexpr bool is_one_of(char option, std::string_view letters) {
  return letters.find(upper_case(option)) != std::string_view::npos;
}

/// The value of a letter that has been checked.
template <class Option>
constexpr Option to_option(char letter) {
  return Option{std::is_same_v<Option, Norm> && letter == '1' ? 'O' : upper_case(letter)};
}

template <class R>
constexpr bool is_finite(R value) {
  return value >= std::numeric_limits<R>::lowest() && value <= std::numeric_limits<R>::max();
}

constexpr double ceil_log2(double value) {
  return value <= 1 ? 0 : std::bit_width(static_cast<std::uint64_t>(value) - 1);
}

/// The first argument that LAPACK would refuse.
struct BadArgument {
  int position = 0;  ///< from 1; 0 if there is none
  const char* why = "";

  constexpr explicit operator bool() const { return position != 0; }
};

/// A size or an option, for the log.
struct Named {
  constexpr Named(const char* name, Index size) : name(name), value(size) {}
  constexpr Named(const char* name, char option) : name(name), value(upper_case(option)), is_option(true) {}

  const char* name;
  Index value;
  bool is_option = false;
};

/// The caller's integers, such as pivots. `Wide` is Index or const Index; LAPACK's 32-bit symbols pass narrow
/// ones.
template <class Wide>
struct Integers {
  using Narrow = std::conditional_t<std::is_const_v<Wide>, const std::int32_t, std::int32_t>;

  constexpr Integers(Wide* data) : wide(data) {}      // NOLINT(google-explicit-constructor)
  constexpr Integers(Narrow* data) : narrow(data) {}  // NOLINT(google-explicit-constructor)

  [[nodiscard]] constexpr const void* address() const {
    return narrow != nullptr ? static_cast<const void*>(narrow) : wide;
  }

  // These two are for host memory only.
  [[nodiscard]] constexpr Index get(Index place) const {
    return narrow != nullptr ? narrow[place] : wide[place];
  }

  constexpr void set(Index place, Index value) const {
    if (narrow != nullptr) {
      narrow[place] = static_cast<std::int32_t>(value);
    } else {
      wide[place] = value;
    }
  }

  Wide* wide = nullptr;
  Narrow* narrow = nullptr;
};

/// gees's `select`. A LOGICAL of either width and from any compiler has its truth in the low 32 bits.
template <Scalar T>
using Selector = std::conditional_t<is_complex<T>, int(const T*), int(const T*, const T*)>;

/// What the dispatcher needs to know about an array argument.
struct Array {
  enum class Holds : std::uint8_t { anything, wide_pivots, narrow_pivots, host_result };

  static constexpr Array matrix(const char* name, int position, const void* data, Index rows, Index cols) {
    return {name, position, data, rows, cols, Holds::anything};
  }

  /// One number, which the host writes.
  static constexpr Array result(const char* name, int position, const void* data) {
    return {name, position, data, 1, 1, Holds::host_result};
  }

  template <class Wide>
  static constexpr Array pivots(const char* name, int position, Integers<Wide> pivots, Index length) {
    const Holds on_entry = pivots.narrow != nullptr ? Holds::narrow_pivots : Holds::wide_pivots;
    return {name, position, pivots.address(), length, 1, std::is_const_v<Wide> ? on_entry : Holds::anything};
  }

  [[nodiscard]] constexpr bool empty() const { return rows == 0 || cols == 0; }

  const char* name;
  int position;
  const void* data;
  Index rows;
  Index cols;
  Holds holds;  ///< on entry
};

}  // namespace tandem::api
