// What the files behind cpu/lapack.hpp share.
#pragma once

#include <lapacke.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "core/error.hpp"
#include "cpu/library/host_library.hpp"
#include "cpu/library/padding.hpp"

namespace tandem::cpu {

static_assert(std::same_as<Int, lapack_int>, "Tandem needs a LAPACKE with 32-bit integers");

/// The _work functions neither scan for NaN nor allocate.
template <Scalar T, class Name, class... Args>
core::Info lapacke(Name name, Args... args) {
  const Int info = call<Int, T>("LAPACKE_", name, LAPACK_COL_MAJOR, args...);
  core::require(info >= 0, "the host LAPACK refused an argument");
  return {info};
}

enum class Copy : std::uint8_t { if_needed, always };

/// A matrix as LAPACKE can take it: the caller's own, or a compact copy if its stride needs 64 bits.
template <class T>
class Operand {
 public:
  explicit Operand(HostView<T> a, std::optional<Uplo> triangle = {}, Copy when = Copy::if_needed)
      : caller_(a), view_(a), triangle_(triangle) {
    if (when == Copy::if_needed && a.ld() <= std::numeric_limits<Int>::max()) return;
    copy_.resize(
        static_cast<std::size_t>(a.rows() * a.cols() + padding_after<std::remove_const_t<T>>(a.rows())));
    const HostView<std::remove_const_t<T>> compact(copy_.data(), a.rows(), a.cols());
    copy(caller_, compact);
    view_ = compact;
  }
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;
  ~Operand() {
    if constexpr (!std::is_const_v<T>) {
      if (!copy_.empty()) copy(view_, caller_);
    }
  }

  [[nodiscard]] HostView<T> view() const { return view_; }
  [[nodiscard]] T* data() const { return view_.data(); }
  [[nodiscard]] Int rows() const { return narrow(view_.rows()); }
  [[nodiscard]] Int cols() const { return narrow(view_.cols()); }
  [[nodiscard]] Int ld() const { return narrow(view_.ld()); }

 private:
  void copy(HostView<const T> from, HostView<std::remove_const_t<T>> to) const {
    for (Index j = 0; j < from.cols(); ++j) {
      const Index end = triangle_ == Uplo::upper ? std::min(j + 1, from.rows()) : from.rows();
      for (Index i = triangle_ == Uplo::lower ? j : 0; i < end; ++i) to(i, j) = from(i, j);
    }
  }

  HostView<T> caller_;
  HostView<T> view_;
  std::optional<Uplo> triangle_;
  std::vector<std::remove_const_t<T>> copy_;
};

inline std::vector<Int> narrow_pivots(HostView<const Index> ipiv, Index count) {
  std::vector<Int> pivots(static_cast<std::size_t>(count));
  std::transform(ipiv.data(), ipiv.data() + count, pivots.begin(), narrow);
  return pivots;
}

/// Memory that is left unwritten.
template <class T>
class Scratch {
 public:
  explicit Scratch(Index length)
      : length_(length),
        bytes_(std::make_unique_for_overwrite<std::byte[]>(sizeof(T) * static_cast<std::size_t>(length))) {}

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(bytes_.get()); }
  [[nodiscard]] Int length() const { return narrow(length_); }

 private:
  Index length_;
  std::unique_ptr<std::byte[]> bytes_;
};

/// Likewise a matrix, with the padding that the host library may read.
template <Scalar T>
class ScratchMatrix {
 public:
  ScratchMatrix(Index rows, Index cols)
      : memory_(rows * cols + padding_after<T>(rows)), view_(memory_.data(), rows, cols) {}

  [[nodiscard]] HostView<T> view() const { return view_; }

 private:
  Scratch<T> memory_;
  HostView<T> view_;
};

/// With more than a block of reflectors, LAPACK works in `across` rows of a block's width, and does not
/// notice when their size overflows its integers.
inline void require_room_for_blocks(Index reflectors, Index across) {
  constexpr Index lapack_block = 32;
  if (reflectors > lapack_block) narrow(across * lapack_block);
}

/// LAPACK's `work`. It is left unwritten, since LAPACK often asks for more than it touches, and a short one,
/// such as a panel's, needs no allocation.
template <Scalar T>
class Workspace {
 public:
  /// `query(work, lwork)` makes the call. Its answer may have been rounded down or have wrapped, so the
  /// length is never less than `least`. No matrix that LAPACK puts at the end has longer columns than that.
  template <class Query>
  Workspace(Index least, Query query) {
    T answer{};
    (void)query(&answer, Int{-1});
    const double best = std::min<double>(std::real(answer), std::numeric_limits<Int>::max());
    length_ = narrow(std::max({Index{1}, least, static_cast<Index>(best)}));
    const std::size_t bytes = sizeof(T) * static_cast<std::size_t>(length_ + padding_after<T>(least));
    if (bytes > short_.size()) long_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
  }

  template <class Routine>
  core::Info lend_to(Routine routine) {
    return routine(reinterpret_cast<T*>(long_ ? long_.get() : short_.data()), length_);
  }

 private:
  Int length_;
  alignas(std::max_align_t) std::array<std::byte, 8192> short_;
  std::unique_ptr<std::byte[]> long_;
};

/// Calls a routine whose last arguments are `work` and `lwork`.
template <Scalar T, class Name, class... Args>
core::Info lapacke_with_workspace(Index least, Name name, Args... args) {
  const auto routine = [&](T* work, Int lwork) { return lapacke<T>(name, args..., work, lwork); };
  return Workspace<T>(least, routine).lend_to(routine);
}

/// Calls one that has `work` and `lwork` between `args` and the workspaces that have no length: `if_real` or
/// `if_complex`, which are tuples.
template <Scalar T, class Name, class IfReal, class IfComplex, class... Args>
core::Info lapacke_with_workspaces(Index least, IfReal if_real, IfComplex if_complex, Name name,
                                   Args... args) {
  const auto routine = [&](T* work, Int lwork) {
    const auto finish = [&](auto... last) { return lapacke<T>(name, args..., work, lwork, last...); };
    return std::apply(finish, std::get<is_complex<T> ? 1 : 0>(std::tie(if_real, if_complex)));
  };
  return Workspace<T>(least, routine).lend_to(routine);
}

/// Not left to the host: OpenBLAS looks for the smallest modulus, and a NaN can hide a zero from it.
template <Scalar T>
core::Info find_zero_diagonal(Diag diag, HostView<const T> a) {
  for (Index j = 0; diag == Diag::non_unit && j < a.rows(); ++j) {
    if (a(j, j) == T{}) return {j + 1};
  }
  return {};
}

}  // namespace tandem::cpu
