// LAPACK's drivers for the standard Hermitian eigenproblem, as objects that have all their memory from the
// start, so that they can follow steps which write to the caller's arrays.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <variant>

#include "cpu/library/lapacke_call.hpp"
#include "tandem/eigen.hpp"

namespace tandem::cpu {

/// The least that LAPACK accepts of `work`, `rwork` and `iwork`.
struct Lengths {
  static constexpr Index longest = std::numeric_limits<Int>::max();

  [[nodiscard]] bool fit() const { return std::max({work, rwork, iwork}) <= longest; }

  Index work = 1;
  Index rwork = 1;
  Index iwork = 1;
};

/// The lengths come from formulas, because a query costs as much as a twentieth of a small call, and may
/// wrap.
template <Scalar T>
struct Workspaces {
  /// `work` also has room to apply blocks of reflectors to a matrix of order `n`.
  Workspaces(Lengths least, Index n)
      : work(std::min(narrow(least.work) + block * (n + 2 * block + 2), Lengths::longest)),
        rwork(narrow(least.rwork)),
        iwork(narrow(least.iwork)) {}

  /// Calls a routine that ends with each of these that it has, and their lengths.
  template <class Name, class... Args>
  core::Info lend_to(Name name, Args... args) const {
    if constexpr (is_complex<T>) {
      return lapacke<T>(name, args..., work.data(), work.length(), rwork.data(), rwork.length(), iwork.data(),
                        iwork.length());
    } else {
      return lapacke<T>(name, args..., work.data(), work.length(), iwork.data(), iwork.length());
    }
  }

  /// Calls one that takes only the length of `work`, and ends with `last`.
  template <class Name, class... Args>
  auto lend_work_to(Name name, Args... args) const {
    return [=, this](auto... last) {
      if constexpr (is_complex<T>) {
        return lapacke<T>(name, args..., work.data(), work.length(), rwork.data(), last...);
      } else {
        return lapacke<T>(name, args..., work.data(), work.length(), last...);
      }
    };
  }

  static constexpr Index block = 64;
  Scratch<T> work;
  Scratch<Real<T>> rwork;
  Scratch<Int> iwork;
};

/// heevr or heevx. LAPACK uses all n places of `w` whatever it finds, so it gets an array of ours.
template <Scalar T>
class SubsetSolver {
 public:
  enum class Driver : std::uint8_t { heevr, heevx };

  /// The vectors go to `z` where LAPACK can be trusted with it, and else wait here. For n = 1 it writes one
  /// even if it finds none.
  SubsetSolver(Driver driver, Job jobz, const Subset& subset, Index n, Real<T> abstol, HostView<T> z)
      : driver_(driver),
        jobz_(jobz),
        subset_(subset),
        abstol_(abstol),
        spaces_(driver == Driver::heevr ? Lengths{(is_complex<T> ? 2 : 26) * n, 24 * n, 10 * n}
                                        : Lengths{(is_complex<T> ? 2 : 8) * n, 7 * n, 5 * n},
                n),
        w_(n),
        remarks_(2 * n),
        z_(jobz == Job::vectors ? z : HostView<T>()) {
    if (jobz == Job::vectors && (z.data() == nullptr || n == 1 || z.ld() > Lengths::longest))
      z_ = {own_z_.emplace(n * z.cols()).data(), n, z.cols()};
  }

  core::Info solve(Uplo uplo, HostView<T> a) {
    const auto* const places = std::get_if<Range>(&subset_);
    const auto* const values = std::get_if<Interval>(&subset_);
    const Range range = places != nullptr ? *places : Range{};
    const Interval interval = values != nullptr ? *values : Interval{};
    const auto with_arguments = [&](auto lend) {
      return lend(static_cast<char>(jobz_), "AIV"[subset_.index()], static_cast<char>(uplo), narrow(a.rows()),
                  a.data(), narrow(a.ld()), static_cast<Real<T>>(interval.lower),
                  static_cast<Real<T>>(interval.upper), narrow(range.begin + 1), narrow(range.end), abstol_,
                  &found_, w_.data(), z_.data(), narrow(z_.ld()));
    };
    if (driver_ == Driver::heevr) {
      const auto name = [] { return is_complex<T> ? "heevr_work" : "syevr_work"; };
      return with_arguments([&](auto... args) { return spaces_.lend_to(name, args..., remarks_.data()); });
    }
    const auto name = [] { return is_complex<T> ? "heevx_work" : "syevx_work"; };
    std::fill_n(remarks_.data(), a.rows(), 0);
    return with_arguments([&](auto... args) {
      return spaces_.lend_work_to(name, args...)(spaces_.iwork.data(), remarks_.data());
    });
  }

  /// Those found, where they are until `deliver`.
  [[nodiscard]] HostView<T> vectors() const { return z_.col_block({0, std::min<Index>(found_, z_.cols())}); }

  /// Returns how many were found. `ifail` is for heevx, and may be empty.
  Index deliver(HostView<Real<T>> w, HostView<T> z, HostView<Index> ifail = {}) const {
    const Index found = std::min<Index>(found_, w.rows());
    std::copy_n(w_.data(), found, w.data());
    std::copy_n(remarks_.data(), std::min(found, ifail.rows()), ifail.data());
    for (Index j = 0; own_z_ && j < found; ++j) std::copy_n(&z_(0, j), z_.rows(), &z(0, j));
    return found;
  }

 private:
  Driver driver_;
  Job jobz_;
  Subset subset_;
  Real<T> abstol_;
  Workspaces<T> spaces_;
  Scratch<Real<T>> w_;
  Scratch<Int> remarks_;  ///< isuppz or ifail
  std::optional<Scratch<T>> own_z_;
  HostView<T> z_;
  Int found_ = 0;
};

/// heev or heevd.
template <Scalar T>
class SpectrumSolver {
 public:
  enum class Driver : std::uint8_t { heev, heevd };

  SpectrumSolver(Driver driver, Job jobz, Index n) : driver_(driver), jobz_(jobz) {
    const Lengths to_iterate{3 * n, 3 * n};
    const Lengths to_divide{is_complex<T> ? n * n + 2 * n : 2 * n * n + 6 * n + 1,
                            is_complex<T> ? 2 * n * n + 5 * n + 1 : 1, 5 * n + 3};
    const Lengths least = driver == Driver::heevd && jobz == Job::vectors ? to_divide : to_iterate;
    if (least.fit()) {
      spaces_.emplace(least, n);
    } else {
      stand_in_.emplace(SubsetSolver<T>::Driver::heevr, jobz, All{}, n, 0, HostView<T>(nullptr, n, n));
    }
  }

  core::Info solve(Uplo uplo, HostView<T> a, HostView<Real<T>> w) {
    if (stand_in_) {
      const core::Info info = stand_in_->solve(uplo, a);
      if (info.ok()) stand_in_->deliver(w, a);
      return info;
    }
    const auto with_arguments = [&](auto lend) {
      return lend(static_cast<char>(jobz_), static_cast<char>(uplo), narrow(a.rows()), a.data(),
                  narrow(a.ld()), w.data());
    };
    if (driver_ == Driver::heevd) {
      const auto name = [] { return is_complex<T> ? "heevd_work" : "syevd_work"; };
      return with_arguments([&](auto... args) { return spaces_->lend_to(name, args...); });
    }
    const auto name = [] { return is_complex<T> ? "heev_work" : "syev_work"; };
    return with_arguments([&](auto... args) { return spaces_->lend_work_to(name, args...)(); });
  }

 private:
  Driver driver_;
  Job jobz_;
  std::optional<Workspaces<T>> spaces_;
  std::optional<SubsetSolver<T>> stand_in_;  ///< from n = 32767, where heevd's workspace has no 32-bit length
};

}  // namespace tandem::cpu
