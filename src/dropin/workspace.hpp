// LAPACK's `work` and `lwork`, and their like. Tandem brings its own scratch space, so all that is left to do
// is to hold the caller to LAPACK's rules and to answer its queries.
#pragma once

#include <complex>
#include <cstdint>
#include <limits>

#include "api/arguments.hpp"
#include "dropin/received.hpp"

namespace tandem::api::dropin {

/// From here on, a float does not hold every integer.
inline constexpr float first_inexact_float = 0x1p24F;

class Workspace {
 public:
  /// The length that asks for the best one.
  static constexpr int query = -1;

  struct Lengths {
    double least;             ///< that LAPACK accepts
    double enough;            ///< for the steps that it then takes, if that is more
    double best;              ///< about what it would like
    bool as_queried = false;  ///< whether it accepts no less than it answers to a query
  };

  template <class Address>
  Workspace(Address work, IntegerAddress length, Lengths lengths, BadArgument if_short)
      : Workspace(work, *length, length.wide, lengths, if_short) {}

  /// One that has no length, and is taken to be long enough, but of which a query tells what LAPACK `needs`.
  template <class Address>
  Workspace(Address work, bool wide, double needs)
      : Workspace(work, std::numeric_limits<Index>::max(), wide, {needs, needs, needs}, {}) {}

  /// From 1, or 0 if there is none.
  [[nodiscard]] int position_of_length() const { return if_short_.position; }

  [[nodiscard]] bool is_query() const { return length_ == query; }

  /// Accepts the answer to a query even where LAPACK's integers cannot hold what it needs.
  [[nodiscard]] BadArgument check() const;

  [[nodiscard]] bool needs_query() const { return lengths_.as_queried; }

  /// For such a one, once it holds LAPACK's answer.
  [[nodiscard]] BadArgument check_against_answer() const {
    return static_cast<double>(length_) < load() ? if_short_ : BadArgument{};
  }

  /// Whether it is shorter than LAPACK needs, by more than its integers may be able to tell. LAPACK would
  /// then compare the length with a sum that has wrapped, and write past the end.
  [[nodiscard]] bool deceives_lapack() const {
    return lengths_.least > longest() && static_cast<double>(length_) < lengths_.least;
  }

  /// Puts a length that is safe to use in the first element. With `after_lapack`, it holds LAPACK's answer,
  /// which may have been rounded down or have wrapped.
  void answer(bool after_lapack) const;

 private:
  enum class Element : std::uint8_t { float32, float64, int32, int64 };

  static constexpr Element element_of(const float* /*work*/) { return Element::float32; }
  static constexpr Element element_of(const double* /*work*/) { return Element::float64; }
  static constexpr Element element_of(const std::complex<float>* /*work*/) { return Element::float32; }
  static constexpr Element element_of(const std::complex<double>* /*work*/) { return Element::float64; }
  static constexpr Element element_of(IntegerAddress work) {
    return work.wide ? Element::int64 : Element::int32;
  }

  static void* start_of(void* work) { return work; }
  static void* start_of(IntegerAddress work) { return work.address; }

  template <class Address>
  Workspace(Address work, Index length, bool wide, Lengths lengths, BadArgument if_short)
      : work_(start_of(work)), element_(element_of(work)), complex_(requires {
          work->imag();
        }), wide_(wide), length_(length), lengths_(lengths), if_short_(if_short) {}

  [[nodiscard]] double longest() const;
  [[nodiscard]] double load() const;
  void store(double length) const;

  void* work_;
  Element element_;  ///< for a complex one, its real part
  bool complex_;
  bool wide_;  ///< whether lengths have 64 bits
  Index length_;
  Lengths lengths_;
  BadArgument if_short_;
};

}  // namespace tandem::api::dropin
