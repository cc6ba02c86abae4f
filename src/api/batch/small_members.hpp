// The members that a core does without the host LAPACK. For larger ones, these give no result.
#pragma once

#include <optional>

#include "api/calls.hpp"
#include "cpu/small.hpp"

namespace tandem::api {

using SmallResult = std::optional<core::Info>;

constexpr bool is_small(Index rows, Index cols) { return std::max(rows, cols) <= cpu::small::largest_order; }

template <Scalar T>
SmallResult if_small(const Getrf<T>& x) {
  if (!is_small(x.m, x.n)) return std::nullopt;
  return cpu::small::getrf<T>({x.a, x.m, x.n, x.lda}, x.ipiv.wide);
}

template <Scalar T>
SmallResult if_small(const Getrs<T>& x) {
  if (!is_small(x.n, x.nrhs)) return std::nullopt;
  cpu::small::getrs<T>(to_option<Op>(x.trans), {x.a, x.n, x.n, x.lda}, x.ipiv.wide,
                       {x.b, x.n, x.nrhs, x.ldb});
  return core::Info{};
}

template <Scalar T>
SmallResult if_small(const Gesv<T>& x) {
  const SmallResult info =
      is_small(x.n, x.nrhs) ? if_small(Getrf<T>{x.n, x.n, x.a, x.lda, x.ipiv}) : std::nullopt;
  if (!info || !info->ok()) return info;
  return if_small(Getrs<T>{'N', x.n, x.nrhs, x.a, x.lda, static_cast<const Index*>(x.ipiv.wide), x.b, x.ldb});
}

template <Scalar T>
SmallResult if_small(const Getri<T>& x) {
  if (!is_small(x.n, x.n)) return std::nullopt;
  return cpu::small::getri<T>({x.a, x.n, x.n, x.lda}, x.ipiv.wide);
}

template <Scalar T>
SmallResult if_small(const Potrf<T>& x) {
  if (!is_small(x.n, x.n)) return std::nullopt;
  return cpu::small::potrf<T>(to_option<Uplo>(x.uplo), {x.a, x.n, x.n, x.lda});
}

template <Scalar T>
SmallResult if_small(const Potrs<T>& x) {
  if (!is_small(x.n, x.nrhs)) return std::nullopt;
  cpu::small::potrs<T>(to_option<Uplo>(x.uplo), {x.a, x.n, x.n, x.lda}, {x.b, x.n, x.nrhs, x.ldb});
  return core::Info{};
}

template <Scalar T>
SmallResult if_small(const Posv<T>& x) {
  const SmallResult info = is_small(x.n, x.nrhs) ? if_small(Potrf<T>{x.uplo, x.n, x.a, x.lda}) : std::nullopt;
  if (!info || !info->ok()) return info;
  return if_small(Potrs<T>{x.uplo, x.n, x.nrhs, x.a, x.lda, x.b, x.ldb});
}

template <class Member>
concept has_small_form = requires(const Member& member) { if_small(member); };

}  // namespace tandem::api
