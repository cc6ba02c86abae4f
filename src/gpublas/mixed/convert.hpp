// Scaled matrices: their conversion between precisions, their moduli, and the norms of their rows or columns.
// All scale in double precision.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "gpublas/elementwise/elementwise.hpp"

namespace tandem::gpu {

using core::Single;

/// Powers of two for the rows or the columns of a matrix. Without values, all are 1.
struct Exponents {
  DeviceView<const int> values;
  int sign = 1;

  Exponents operator-() const { return {values, -sign}; }
  Exponents operator()(Range lines) const {
    return {values.empty() ? values : values.row_block(lines), sign};
  }
};

/// Element (i, j) counts 2^(rows[i] + cols[j] + all) times. The exponents are added first, so nothing on the
/// way can leave the range.
struct Scaling {
  Exponents rows{};
  Exponents cols{};
  int all = 0;
};

/// A matrix under a scaling. With a `triangle` it is Hermitian, and neither the other triangle nor the
/// imaginary part of the diagonal counts.
template <Scalar T>
struct Scaled {
  DeviceView<const T> stored;
  Scaling by{};
  std::optional<Uplo> triangle{};

  /// For the references: calls visit(i, j, scaled element in double precision).
  template <class Visit>
  void for_each(Visit visit) const {
    using Double = std::conditional_t<is_complex<T>, std::complex<double>, double>;
    const auto power = [](Exponents each, Index k) {
      return each.values.empty() ? 0 : each.sign * each.values.data()[k];
    };
    for (Index j = 0; j < stored.cols(); ++j) {
      const Index end = triangle == Uplo::upper ? j + 1 : stored.rows();
      for (Index i = triangle == Uplo::lower ? j : 0; i < end; ++i) {
        const int exponent = power(by.rows, i) + power(by.cols, j) + by.all;
        Double value = std::ldexp(double{std::real(sim::at(stored, i, j))}, exponent);
        if constexpr (is_complex<T>) {
          if (!triangle.has_value() || i != j)
            value.imag(std::ldexp(double{sim::at(stored, i, j).imag()}, exponent));
        }
        visit(i, j, value);
      }
    }
  }
};

template <Scalar T>
bool is_well_formed(const Scaled<T>& a) {
  const auto fits = [](Exponents each, Index lines) {
    return each.values.empty() || each.values.rows() == lines;
  };
  return fits(a.by.rows, a.stored.rows()) && fits(a.by.cols, a.stored.cols()) &&
         (!a.triangle.has_value() || a.stored.rows() == a.stored.cols());
}

/// to = alpha from + beta to, within the triangle if there is one. With beta = 0, `to` is not read.
template <Scalar From, Scalar To>
struct Conversion {
  Real<To> alpha;
  Scaled<From> from;
  Real<To> beta;
  DeviceView<To> to;

  void launch(const Launch& on) const;
  void reference() const {
    from.for_each([&](Index i, Index j, auto value) {
      const To term = static_cast<To>(value) * alpha;
      sim::at(to, i, j) = beta == 0 ? term : term + sim::at(to, i, j) * beta;
    });
  }
};

/// Both may be the same matrix.
template <Scalar From, Scalar To>
void convert(Queue& queue, Real<To> alpha, const Scaled<From>& from, Real<To> beta, DeviceView<To> to,
             Site site = {}) {
  require(is_well_formed(from) && from.stored.rows() == to.rows() && from.stored.cols() == to.cols(),
          "convert: the shapes do not agree", site);
  if (to.empty()) return;
  run(queue,
      {"convert",
       site,
       {reads(from.stored), reads(from.by.rows.values), reads(from.by.cols.values), writes(to)}},
      Conversion<From, To>{alpha, from, beta, to});
}

enum class Divided : std::uint8_t { no, yes };

template <Scalar T>
struct Moduli {
  Scaled<T> from;
  DeviceView<double> to;
  Divided divided;

  void launch(const Launch& on) const;
  void reference() const {
    from.for_each([&](Index i, Index j, auto value) {
      const double size = math::modulus(value);
      sim::at(to, i, j) = divided == Divided::yes && size != 0 ? size / sim::at(to, i, j) : size;
    });
  }
};

/// to = |from|, or element by element |from| / to, which is 0 where `from` is. Within the triangle if there
/// is one.
template <Scalar T>
void moduli(Queue& queue, const Scaled<T>& from, DeviceView<double> to, Divided divided = Divided::no,
            Site site = {}) {
  require(is_well_formed(from) && has_shape(to, from.stored.rows(), from.stored.cols()),
          "moduli: the shapes do not agree", site);
  if (to.empty()) return;
  run(queue,
      {"moduli",
       site,
       {reads(from.stored), reads(from.by.rows.values), reads(from.by.cols.values), writes(to)}},
      Moduli<T>{from, to, divided});
}

enum class Lines : std::uint8_t { rows, cols };

/// The columns of the result of `line_norms`, which has a row for each line.
enum LineNorm : std::uint8_t { largest_modulus, sum_of_moduli, line_norm_count };

template <Scalar T>
struct LineNorms {
  Lines lines;
  Scaled<T> a;
  DeviceView<double> norms;

  void launch(const Launch& on) const;
  void reference() const {
    Fill<double>{{}, 0, 0, norms}.reference();
    a.for_each([&](Index i, Index j, auto value) {
      const Index line = lines == Lines::rows ? i : j;
      const double size = math::modulus(value);
      sim::raise_to(sim::at(norms, line, largest_modulus), size);
      sim::at(norms, line, sum_of_moduli) += size;
    });
  }
};

/// Both norms of a line are NaN if an element is. Of a Hermitian matrix, only the triangle is added up.
template <Scalar T>
void line_norms(Queue& queue, Lines lines, const Scaled<T>& a, DeviceView<double> norms, Site site = {}) {
  require(is_well_formed(a) && norms.cols() == line_norm_count &&
              norms.rows() == (lines == Lines::rows ? a.stored.rows() : a.stored.cols()),
          "line_norms: the shapes do not agree", site);
  if (a.stored.empty()) return fill(queue, 0, 0, norms, site);
  run(queue,
      {"line norms",
       site,
       {reads(a.stored), reads(a.by.rows.values), reads(a.by.cols.values), writes(norms)}},
      LineNorms<T>{lines, a, norms});
}

}  // namespace tandem::gpu
