// Vectors of real or complex numbers, in the widest registers that the processor has.
#pragma once

#include <cstring>
#include <utility>

#include "core/scalar.hpp"

namespace tandem::cpu {

/// No register is wider, and a cache line is as wide.
inline constexpr int widest_pack = 64;

/// A complex one is interleaved, as in memory.
template <Scalar T, int Bytes>
struct Pack {
  using R = Real<T>;
  using Register [[gnu::vector_size(Bytes)]] = R;
  static constexpr Index size = Bytes / sizeof(T);

  static Pack load(const T* from) {
    Pack x;
    std::memcpy(&x.parts, from, Bytes);
    return x;
  }

  void store(T* to) const { std::memcpy(static_cast<void*>(to), &parts, Bytes); }

  /// Adds x a.
  void add(const Pack& x, T a) {
    parts += x.parts * std::real(a);
    if constexpr (is_complex<T>) parts += x.swapped().parts * (signs().parts * a.imag());
  }

  /// The sum of conj(x) y over that many elements, which fill whole packs.
  static T dot(const T* x, const T* y, Index count) {
    Pack straight{};
    Pack crossed{};
    for (Index i = 0; i < count; i += size) {
      straight.parts += load(x + i).parts * load(y + i).parts;
      if constexpr (is_complex<T>) crossed.parts += load(x + i).swapped().parts * load(y + i).parts;
    }
    if constexpr (is_complex<T>) {
      crossed.parts *= signs().parts;
      return {straight.sum_of_parts(), crossed.sum_of_parts()};
    } else {
      return straight.sum_of_parts();
    }
  }

  [[nodiscard]] R sum_of_parts() const {
    if constexpr (Bytes == 2 * sizeof(R)) {
      return parts[0] + parts[1];
    } else {
      Pack<R, Bytes / 2> halves[2];
      std::memcpy(halves, &parts, Bytes);
      halves[0].parts += halves[1].parts;
      return halves[0].sum_of_parts();
    }
  }

  Register parts;

 private:
  using Lanes = std::make_index_sequence<Bytes / sizeof(R)>;

  /// A product with i is swapped() times signs().
  [[nodiscard]] Pack swapped() const {
    return [this]<std::size_t... I>(std::index_sequence<I...>) {
      return Pack{Register{parts[I ^ 1U]...}};
    }(Lanes{});
  }
  static Pack signs() {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return Pack{Register{R(I % 2 == 0 ? -1 : 1)...}};
    }(Lanes{});
  }
};

#ifdef __x86_64__
template <class Work>
[[gnu::target("avx512f,avx512vl,avx512dq,fma"), gnu::flatten]] void with_avx512(const Work& work) {
  work.template operator()<64>();
}

template <class Work>
[[gnu::target("avx2,fma"), gnu::flatten]] void with_avx2(const Work& work) {
  work.template operator()<32>();
}
#endif

/// Calls `work<Bytes>()`, compiled with all that it calls for registers of that width. The choice is the same
/// on every thread.
template <class Work>
void vectorized(const Work& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) return with_avx512(work);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2(work);
#endif
  work.template operator()<16>();
}

}  // namespace tandem::cpu
