// Counter-based random numbers: any entry of a random matrix can be had at once, from any thread.
#pragma once

#include <cstdint>

#include "tandem/view.hpp"

namespace tandem::testing {

template <Scalar T>
class RandomEntries {
 public:
  explicit constexpr RandomEntries(std::uint64_t seed) : key_(mix(seed)) {}

  /// Real and imaginary parts are uniform in (-1, 1).
  constexpr T operator()(Index row, Index col) const {
    const std::uint64_t bits =
        mix(mix(key_ + static_cast<std::uint64_t>(col)) + static_cast<std::uint64_t>(row));
    if constexpr (is_complex<T>) {
      return {uniform(bits), uniform(mix(bits))};
    } else {
      return uniform(bits);
    }
  }

 private:
  /// The value at `counter` of Steele, Lea and Flood's SplitMix64 sequence.
  static constexpr std::uint64_t mix(std::uint64_t counter) {
    std::uint64_t x = (counter + 1) * 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31U);
  }

  static constexpr Real<T> uniform(std::uint64_t bits) {
    return static_cast<Real<T>>(static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63);
  }

  std::uint64_t key_;
};

}  // namespace tandem::testing
