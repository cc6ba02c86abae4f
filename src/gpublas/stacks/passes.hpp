// The passes that Python makes over a stack before and after a batched routine. Each fuses what would be a
// dozen launches and several waits in an array library.
//
// A pass gives each member to a team, whose lanes also form a grid over the matrix. On the host a team has
// one lane. So the same code is the CUDA kernel's and the CPU's, and it takes no queue: it has no workspace,
// and runs on the program's own stream.
#pragma once

#include <cstdint>
#include <variant>

#include "device/cuda/launch.hpp"
#include "gpublas/math/arithmetic.hpp"
#include "tandem/view.hpp"

namespace tandem::gpu::stacks {

/// The matrices of a stack. Strides count elements, and may have any value.
struct Members {
  static constexpr Index longest_side = Index{1} << 30;

  void* data = nullptr;
  int rows = 0, cols = 0;
  Index row_stride = 0, col_stride = 0, stride = 0;

  template <class T>
  [[nodiscard]] TANDEM_SHARED T& at(Index member, int i = 0, int j = 0) const {
    return static_cast<T*>(data)[member * stride + i * row_stride + j * col_stride];
  }
};

/// What the passes find out about a member. tandem/linalg/_batch.py has the same numbers.
struct Finding {
  static constexpr unsigned not_finite = 1;
  static constexpr unsigned failed = 2;             ///< its `info` is not 0
  static constexpr unsigned doubtful = 4;           ///< it may be ill-conditioned
  static constexpr unsigned uneven = 8;             ///< its column norms, or its pivots, are far apart
  static constexpr unsigned lower = 16;             ///< lower triangular, and not diagonal
  static constexpr unsigned hermitian = 32;         ///< and not diagonal
  static constexpr unsigned uneven_symmetric = 64;  ///< symmetric or Hermitian, not diagonal, and uneven
};

/// Three rows of `count + 1` words. The last word is the union of all members' findings, so that the host has
/// one number to read.
struct Report {
  Index* words = nullptr;
  Index count = 0;

  [[nodiscard]] TANDEM_SHARED Index& info(Index member) const { return words[member]; }
  /// The 1-norm, which a Verdict turns into the condition number.
  [[nodiscard]] TANDEM_SHARED double& norm(Index member) const {
    return reinterpret_cast<double*>(words)[count + 1 + member];
  }
  [[nodiscard]] TANDEM_SHARED Index& findings(Index member) const { return words[2 * (count + 1) + member]; }
  [[nodiscard]] TANDEM_SHARED Index& summary() const { return findings(count); }
};

/// Keeps NaN.
template <class R>
TANDEM_SHARED R larger(R a, R b) {
  return a > b || std::isnan(a) ? a : b;
}

template <class R>
TANDEM_SHARED R smaller(R a, R b) {
  return a < b ? a : b;
}

/// |x|, which seldom needs the cost of hypot.
template <class T>
TANDEM_SHARED math::RealOf<T> absolute(T x) {
  if constexpr (!math::is_real<T>) {
    const auto size = math::magnitude(x);
    if (size > 0x1p-60F && size < 0x1p60F) return std::sqrt(x.real() * x.real() + x.imag() * x.imag());
  }
  return math::modulus(x);
}

template <class R>
struct Extremes {
  R least = INFINITY;
  R largest = 0;
};

/// Of the 1-norms of the columns from `first` on, whose entries are `entry(i, j)`.
template <class R, class Team, class Entry>
TANDEM_SHARED Extremes<R> column_norms(const Team& team, int rows, int first, int cols, Entry entry) {
  Extremes<R> norms;
  for (int left = first; left < cols; left += team.cols) {
    const int j = left + team.col;
    R sum = 0;
    if (j < cols) {
      for (int i = team.row; i < rows; i += team.rows) sum += absolute(entry(i, j));
    }
    sum = team.sum_down(sum);
    norms.largest = larger(norms.largest, sum);
    if (j < cols) norms.least = smaller(norms.least, sum);
  }
  return {team.least(norms.least), team.largest(norms.largest)};
}

/// Copies a part of each member, unless `to` is absent, and surveys it while it is in the cache.
struct Copy {
  /// Up to this ratio between a symmetric matrix's column norms, LU is about as accurate as sytrf.
  static constexpr int even_ratio = 32;

  Report report;
  Members from;
  Members
      to;  ///< column-major; those beyond the columns of `from` get probes: fixed numbers that look random
  char triangle = 'G';        ///< L or U takes only that triangle
  bool mirrored = false;      ///< the other triangle becomes its adjoint, and not zero
  bool opens_report = false;  ///< a later copy only adds `not_finite`
  bool checks = false;        ///< for NaN and Inf, in the other triangle too
  bool measures = false;      ///< the norm, and whether it is uneven
  bool finds_structure = false;
  bool finds_zero_pivot = false;  ///< and leaves its place in `info`

  /// Rows that are copied together. A transposing copy keeps so few in the cache.
  int strip = from.row_stride == 1 || from.rows <= 32 ? from.rows : 16;

  [[nodiscard]] Members walked() const {
    return checks || measures || to.data != nullptr ? from : Members{nullptr, from.rows, 1};
  }

  template <class T, class Team>
  TANDEM_SHARED void apply(const Team& team, Index member) const {
    using R = math::RealOf<T>;
    const bool finite = !(checks || to.data != nullptr) || copy<T>(team, member);
    for (int j = from.cols; j < to.cols; ++j) {
      for (int i = team.lane; i < to.rows; i += team.size)
        to.at<T>(member, i, j) = math::from_real<T>(probe(i, j - from.cols));
    }

    unsigned found = checks && team.any(finite ? 0 : 1) != 0 ? Finding::not_finite : 0;
    if (!opens_report) {
      if (team.leads && found != 0) report.findings(member) |= found;
      return;
    }
    if (measures) {
      const auto norms = column_norms<R>(team, from.rows, 0, from.cols, [&](int i, int j) {
        return taken(from.at<T>(member, i, j), member, i, j);
      });
      const bool even = norms.largest * (R{1} / even_ratio) <= norms.least;
      if (!even) found |= Finding::uneven;
      if (finds_structure) found |= structure<T>(team, member, even);
      if (team.leads) report.norm(member) = norms.largest;
    }
    const Index info = finds_zero_pivot ? first_zero_pivot<T>(team, member) : 0;
    if (!team.leads) return;
    report.info(member) = info;
    report.findings(member) = found;
    if (member == 0) report.summary() = 0;
  }

 private:
  /// Whether this lane's entries are finite. The lanes take turns down the columns of a strip, so that no
  /// order leaves any idle, and each has several loads in flight before its first store.
  template <class T, class Team>
  [[nodiscard]] TANDEM_SHARED bool copy(const Team& team, Index member) const {
    constexpr int depth = Team::loads_in_flight;
    struct Place {
      int i, j;
    };
    const Place first{team.lane % strip, team.lane / strip};
    const Place step{team.size % strip, team.size / strip};
    const T* const source = &from.at<T>(member);
    T* const target = to.data == nullptr ? nullptr : &to.at<T>(member);
    bool finite = true;
    for (int top = 0; top < from.rows; top += strip) {
      for (Place next = first; next.j < from.cols;) {
        Place places[depth];  // NOLINT(modernize-avoid-c-arrays): device code
        T values[depth]{};    // NOLINT(modernize-avoid-c-arrays)
        for (int k = 0; k < depth; ++k) {
          const auto [i, j] = places[k] = {top + next.i, next.j};
          if (i < from.rows && j < from.cols) values[k] = source[i * from.row_stride + j * from.col_stride];
          next = {next.i + step.i, next.j + step.j};
          if (next.i >= strip) next = {next.i - strip, next.j + 1};
        }
        for (int k = 0; k < depth; ++k) {
          const auto [i, j] = places[k];
          finite &= math::is_finite(values[k]);
          if (target != nullptr && i < from.rows && j < from.cols)
            target[i + j * to.col_stride] = taken(values[k], member, i, j);
        }
      }
    }
    return finite;
  }

  /// What the copy has where `from` has `stored`.
  template <class T>
  [[nodiscard]] TANDEM_SHARED T taken(T stored, Index member, int i, int j) const {
    if (triangle == 'G') return stored;
    if (i == j) return mirrored ? math::from_real<T>(math::real(stored)) : stored;
    if ((i > j) == (triangle == 'L')) return stored;
    return mirrored ? math::conj(from.at<T>(member, j, i)) : T{};
  }

  /// Of magnitude 1/2 to 1, so that no row is all but left out.
  TANDEM_SHARED static float probe(int i, int j) {
    auto bits = static_cast<std::uint32_t>(i) * 16 + static_cast<std::uint32_t>(j) + 1;
    for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 15)) * 0x2c1b3c6dU;
    const float size = 0.5F + 0x1p-24F * static_cast<float>((bits >> 8) & 0x7fffffU);
    return (bits >> 31) == 0 ? size : -size;
  }

  /// Of a square member. One look at its corner spares most the pass over it.
  template <class T, class Team>
  [[nodiscard]] TANDEM_SHARED unsigned structure(const Team& team, Index member, bool even) const {
    enum : std::uint8_t { has_above = 1, has_below = 2, not_symmetric = 4, not_hermitian = 8, general = 15 };
    const auto compare = [&](int i, int j) -> unsigned {
      const T below = from.at<T>(member, i, j);
      const T above = from.at<T>(member, j, i);
      const unsigned unlike =
          (above == below ? 0 : not_symmetric) | (above == math::conj(below) ? 0 : not_hermitian);
      return i == j ? unlike : unlike | (above == T{} ? 0 : has_above) | (below == T{} ? 0 : has_below);
    };
    unsigned seen = from.rows > 1 ? compare(1, 0) : 0;
    if ((seen | has_below) != general) {
      for (int j = team.col; j < from.cols; j += team.cols) {
        for (int i = j + team.row; i < from.rows; i += team.rows) seen |= compare(i, j);
      }
    }
    seen = team.any(seen);
    if ((seen & has_above) == 0) return (seen & has_below) == 0 ? 0 : Finding::lower;
    if ((seen & not_symmetric) != 0 && (seen & not_hermitian) != 0) return 0;
    return ((seen & not_hermitian) == 0 ? Finding::hermitian : 0) | (even ? 0 : Finding::uneven_symmetric);
  }

  /// Counted from 1, or 0.
  template <class T, class Team>
  [[nodiscard]] TANDEM_SHARED Index first_zero_pivot(const Team& team, Index member) const {
    int first = INT32_MAX;
    for (int i = team.lane; i < from.rows; i += team.size) {
      if (from.at<T>(member, i, i) == T{}) first = smaller(first, i + 1);
    }
    first = team.least(first);
    return first == INT32_MAX ? 0 : first;
  }
};

/// Follows a routine: notes which members failed or are doubtful, and sums up the report.
struct Verdict {
  Report report;
  Members result;       ///< may be absent
  int first_probe = 0;  ///< from this column on, the result is the inverse times probes, or the inverse
  double limit = 0;     ///< of the condition number; 0 measures none
  bool spoils = false;  ///< a failed member's result becomes NaN

  [[nodiscard]] Members walked() const {
    Members part = result;
    if (!spoils) part.cols = limit > 0 ? result.cols - first_probe : 0;
    return part;
  }

  template <class T, class Team>
  TANDEM_SHARED void apply(const Team& team, Index member) const {
    const bool failed = report.info(member) != 0;
    const double growth = limit > 0 ? inverse_norm<T>(team, member) : 0;
    if (failed && spoils) spoil<T>(team, member);
    if (!team.leads) return;
    Index found = report.findings(member) | (failed ? Finding::failed : 0);
    if (limit > 0) {
      double& norm = report.norm(member);
      norm = failed ? INFINITY : norm * growth;
      if (!(norm <= limit)) found |= Finding::doubtful;
    }
    if (found == 0) return;
    report.findings(member) = found;
    team.add_bits(report.summary(), found);
  }

 private:
  template <class T, class Team>
  [[nodiscard]] TANDEM_SHARED double inverse_norm(const Team& team, Index member) const {
    const auto entry = [&](int i, int j) { return result.at<T>(member, i, j); };
    return column_norms<math::RealOf<T>>(team, result.rows, first_probe, result.cols, entry).largest;
  }

  template <class T, class Team>
  TANDEM_SHARED void spoil(const Team& team, Index member) const {
    const T not_a_number = math::from_real<T>(1) * static_cast<math::RealOf<T>>(NAN);
    for (int j = team.col; j < result.cols; j += team.cols) {
      for (int i = team.row; i < result.rows; i += team.rows) result.at<T>(member, i, j) = not_a_number;
    }
  }
};

/// A complex number in double precision times a power of two, so that a product never leaves the range.
struct WideNumber {
  double re = 1;
  double im = 0;
  int exponent = 0;

  [[nodiscard]] TANDEM_SHARED WideNumber normalized() const {
    const double size = larger(std::fabs(re), std::fabs(im));
    if ((size > 0x1p-400 && size < 0x1p400) || !std::isfinite(size)) return *this;
    int shift = 0;
    std::frexp(size, &shift);
    return {std::ldexp(re, -shift), std::ldexp(im, -shift), exponent + shift};
  }

  template <class T>
  [[nodiscard]] TANDEM_SHARED WideNumber times(T x) const {
    if constexpr (math::is_real<T>) {
      const WideNumber y = WideNumber{x}.normalized();
      return WideNumber{re * y.re, 0, exponent + y.exponent}.normalized();
    } else {
      const WideNumber y = WideNumber{x.real(), x.imag()}.normalized();
      return WideNumber{re * y.re - im * y.im, re * y.im + im * y.re, exponent + y.exponent}.normalized();
    }
  }
};

/// The determinant from LU's factors. It takes a Verdict's place, and `uneven` now speaks of the pivots.
struct Determinant {
  Report report;
  Members lu, pivots;
  Members value;      ///< in double precision; or with `logarithm` the sign, in that of the factors
  Members logarithm;  ///< of the magnitude; may be absent

  [[nodiscard]] static Members walked() { return {}; }

  template <class T, class Team>
  TANDEM_SHARED void apply(const Team& team, Index member) const {
    using R = math::RealOf<T>;
    if (!team.leads) return;
    WideNumber product;
    R largest = 0;
    R least = INFINITY;
    for (int i = 0; i < lu.rows; ++i) {
      const T pivot = lu.at<T>(member, i, i);
      product = product.times(pivots.at<Index>(member, i) == i + 1 ? pivot : -pivot);
      largest = larger(largest, absolute(pivot));
      least = smaller(least, absolute(pivot));
    }
    if (report.info(member) > 0) product = {0, 0, 0};
    if (logarithm.data == nullptr) {
      store<T, double>(member, std::ldexp(product.re, product.exponent),
                       std::ldexp(product.im, product.exponent));
    } else {
      store_polar<T>(member, product);
    }

    // A smaller ratio costs LU no more than its usual rounding.
    const bool even = lu.rows < 2 || largest / static_cast<R>(100 + 10 * lu.rows) < least;
    const Index found = (report.findings(member) & Finding::not_finite) | (even ? 0 : Finding::uneven);
    report.findings(member) = found;
    if (found != 0) team.add_bits(report.summary(), found);
  }

 private:
  template <class T, class Part>
  TANDEM_SHARED void store(Index member, double re, double im) const {
    constexpr Index parts = math::is_real<T> ? 1 : 2;
    Part* const place = static_cast<Part*>(value.data) + member * value.stride * parts;
    place[0] = static_cast<Part>(re);
    if constexpr (parts == 2) place[1] = static_cast<Part>(im);
  }

  template <class T>
  TANDEM_SHARED void store_polar(Index member, WideNumber z) const {
    using R = math::RealOf<T>;
    constexpr double log_of_two = 0.6931471805599453094;
    const double size = math::is_real<T> ? std::fabs(z.re) : std::hypot(z.re, z.im);
    if (size == 0 || (math::is_real<T> && size > 0)) {
      store<T, R>(member, z.re > 0 ? 1 : z.re < 0 ? -1 : 0, 0);
    } else {
      store<T, R>(member, z.re / size, z.im / size);
    }
    logarithm.at<R>(member) = static_cast<R>(std::log(size) + z.exponent * log_of_two);
  }
};

using Pass = std::variant<Copy, Verdict, Determinant>;

/// Queues a pass over members of type s, d, c or z. Only in a build with nvcc.
void launch(const cuda::Launch& on, char type, const Pass& pass);

}  // namespace tandem::gpu::stacks
