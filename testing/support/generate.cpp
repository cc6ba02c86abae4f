#include "support/generate.hpp"

#include <cmath>
#include <stdexcept>
#include <vector>

#include "support/hermitian_matrices.hpp"
#include "support/random.hpp"
#include "support/scalar.hpp"
#include "support/spectral_matrices.hpp"

namespace tandem::testing {
namespace {

template <Scalar T>
T scalar(double value) {
  return T(static_cast<Real<T>>(value));
}

/// Random entries, with `shift` added to the diagonal.
template <Scalar T>
void fill_shifted(HostView<T> a, const Recipe& recipe, double shift) {
  const RandomEntries<T> random(recipe.seed);
  if (recipe.form == Form::positive_definite || recipe.form == Form::hermitian) {
    fill_with(a, [=](Index i, Index j) {
      if (i == j) return scalar<T>(std::real(random(i, i)) + shift);
      return i > j ? random(i, j) : conjugate(random(j, i));
    });
  } else {
    fill_with(a, [=](Index i, Index j) { return i == j ? random(i, i) + scalar<T>(shift) : random(i, j); });
  }
}

/// Off-diagonal entries times `scale`, around a diagonal whose moduli are at least 1.
template <Scalar T>
void fill_triangular(HostView<T> a, const Recipe& recipe, double scale) {
  const RandomEntries<T> random(recipe.seed);
  fill_with(a, [=](Index i, Index j) {
    return i == j ? random(i, i) + scalar<T>(2) : random(i, j) * static_cast<Real<T>>(scale);
  });
}

// A random matrix has a 2-norm close to 2 sigma sqrt(n). A diagonal of that order, not of order n, keeps
// the updates as large as the entries they change, so that a lost one shows in single precision too.
template <Scalar T>
void fill_random(HostView<T> a, const Recipe& recipe) {
  const double sigma = std::sqrt(is_complex<T> ? 2.0 / 3 : 1.0 / 3);
  const double norm = 2 * sigma * std::sqrt(static_cast<double>(a.rows()));
  if (recipe.form == Form::triangular) {
    fill_triangular(a, recipe, 0.5 / norm);
  } else {
    fill_shifted(a, recipe, recipe.form == Form::positive_definite ? 1.5 * norm + 4 : 0);
  }
}

template <Scalar T>
void fill_dominant(HostView<T> a, const Recipe& recipe) {
  const double bound = 2 * static_cast<double>(std::max(a.rows(), a.cols()));
  if (recipe.form == Form::triangular) {
    fill_triangular(a, recipe, 1 / bound);
  } else {
    fill_shifted(a, recipe, bound);
  }
}

template <Scalar T>
T each_part(T x, auto change) {
  if constexpr (is_complex<T>) {
    return {change(x.real()), change(x.imag())};
  } else {
    return change(x);
  }
}

/// Random powers of two, with exponents between -`reach` and `reach`.
std::vector<double> random_scales(Index count, double reach, std::uint64_t seed) {
  const RandomEntries<double> random(seed);
  std::vector<double> scales(count);
  for (Index i = 0; i < count; ++i) scales[i] = std::ldexp(1.0, static_cast<int>(reach * random(i, 0)));
  return scales;
}

template <Scalar T>
void fill_scaled(HostView<T> a, const Recipe& recipe) {
  const Scales scales = scales_of<T>(a.rows(), a.cols(), recipe);
  fill_random(a, recipe);
  fill_with(
      a, [&](Index i, Index j) { return a(i, j) * static_cast<Real<T>>(scales.rows[i] * scales.cols[j]); });
}

/// Entries have so few bits that their sums are exact in single precision.
template <Scalar T>
void fill_half_rank(HostView<T> a, RandomEntries<T> random) {
  using R = Real<T>;
  const Index rank = std::min(a.rows(), a.cols()) / 2;
  if (rank == 0) return fill(a, 0);
  const auto shorten = [](R x) { return static_cast<R>(static_cast<int>(x * R{0x1p20})) * R{0x1p-20}; };
  fill_with(a.col_block({0, rank}), [&](Index i, Index j) { return each_part(random(i, j), shorten); });
  parallel_for(a.cols() - rank, a.rows(), [&](Range later) {
    for (Index j = later.begin; j < later.end; ++j) {
      const Index first = j % rank;
      const Index second = (7 * j + 1) % rank;
      const Index third = (13 * j + j / rank + 2) % rank;
      for (Index i = 0; i < a.rows(); ++i) a(i, rank + j) = a(i, first) - a(i, second) + a(i, third) / R{2};
    }
  });
}

/// No scaling of the columns improves this condition.
template <Scalar T>
void fill_graded(HostView<T> a, RandomEntries<T> random, double cond) {
  constexpr Index group = 8;
  std::vector<Real<T>> departure(group);
  for (Index j = 1; j < group; ++j) {
    departure[j] = static_cast<Real<T>>(std::pow(cond, -static_cast<double>(j) / (group - 1)));
  }
  fill_with(a,
            [&](Index i, Index j) { return random(i, j - j % group) + departure[j % group] * random(i, j); });
}

template <Scalar T>
void fill_graded_hermitian(HostView<T> a, RandomEntries<T> random, double cond) {
  const Recipe falling{.kind = Kind::geometric, .cond = std::sqrt(cond)};
  std::vector<Real<T>> scales(a.rows());
  for (Index i = 0; i < a.rows(); ++i) scales[i] = static_cast<Real<T>>(singular_value(falling, i, a.rows()));
  fill_hermitian(a, [&](Index i, Index j) { return random(i, j) * (scales[i] * scales[j]); });
}

template <Scalar T>
void fill_for_schur_step(HostView<T> a, const Recipe& recipe) {
  const RandomEntries<T> random(recipe.seed);
  const Index n = a.rows();
  const auto order = static_cast<Index>(std::ceil(std::sqrt(static_cast<double>(n))));
  const auto noise = static_cast<Real<T>>(recipe.kind == Kind::nearly_cyclic ? 1 / recipe.cond : 0);
  fill_with(a, [&](Index i, Index j) {
    if (recipe.kind == Kind::non_normal) return i <= j ? random(i, j) : T(0);
    if (recipe.kind != Kind::defective) return scalar<T>(i == (j + 1) % n ? 1 : 0) + noise * random(i, j);
    return i == j ? random(i / order, 0) : scalar<T>(i + 1 == j && j % order != 0 ? 1 : 0);
  });
  if (recipe.kind == Kind::non_normal || recipe.kind == Kind::defective) change_basis(a, ~recipe.seed);
}

}  // namespace

double singular_value(const Recipe& recipe, Index index, Index count) {
  if (index == 0) return 1;
  if (recipe.kind == Kind::low_rank) return index < 5 ? 1 / static_cast<double>(index + 1) : 0;
  if (recipe.kind == Kind::staircase) {
    const double steps = std::ceil(std::sqrt(static_cast<double>(count)));
    double step = 0;
    const double within = std::modf(static_cast<double>(index) / steps, &step);
    return 1 - (step + within / recipe.cond) / steps;
  }
  const double position = static_cast<double>(index) / static_cast<double>(count - 1);
  if (recipe.kind == Kind::arithmetic) return (1 - position) + position / recipe.cond;
  return recipe.kind == Kind::geometric ? std::pow(recipe.cond, -position) : 1 / recipe.cond;
}

std::vector<double> prescribed_singular_values(const Recipe& recipe, Index count) {
  if (!has_prescribed_singular_values(recipe.kind)) {
    throw std::invalid_argument("this kind has no chosen singular values");
  }
  std::vector<double> values(count);
  for (Index k = 0; k < count; ++k) values[k] = singular_value(recipe, k, count);
  return values;
}

// The rows' scales keep the form: D A D is positive definite, and D^-1 A D keeps a triangle's diagonal.
template <Scalar T>
Scales scales_of(Index rows, Index cols, const Recipe& recipe) {
  constexpr bool single = std::same_as<Real<T>, float>;
  constexpr double scaled_reach = single ? 20 : 100;
  constexpr double unbalanced_reach = single ? 11 : 51;
  const bool alike = recipe.kind == Kind::unbalanced;
  if (!alike && recipe.kind != Kind::scaled) return {};
  const double reach = alike ? unbalanced_reach : scaled_reach;
  Scales scales;
  scales.cols = random_scales(cols, reach, ~recipe.seed);
  scales.rows = recipe.form == Form::general
                    ? random_scales(rows, alike ? reach : reach / 4, ~recipe.seed - 1)
                    : scales.cols;
  if (recipe.form == Form::triangular) {
    for (double& scale : scales.rows) scale = 1 / scale;
  }
  return scales;
}

template <Scalar T>
void generate(HostView<T> a, const Recipe& recipe) {
  if (recipe.form != Form::general && a.rows() != a.cols()) {
    throw std::invalid_argument("only a general matrix can be rectangular");
  }
  const bool hermitian = recipe.form == Form::hermitian;
  if (!hermitian && is_hermitian_only(recipe.kind)) {
    throw std::invalid_argument("this kind of matrix is only for the Hermitian eigensolvers");
  }
  if (!hermitian && recipe.form != Form::general && is_never_definite_or_triangular(recipe.kind)) {
    throw std::invalid_argument("this kind of matrix is neither positive definite nor triangular");
  }
  if (is_for_schur_step(recipe.kind) && (recipe.form != Form::general || a.rows() != a.cols())) {
    throw std::invalid_argument("this kind of matrix is general and square");
  }
  if (has_prescribed_condition(recipe.kind) && !(recipe.cond >= 1)) {
    throw std::invalid_argument("a condition number is at least 1");
  }
  if (a.empty()) return;
  if (hermitian && has_prescribed_spectrum(recipe.kind)) return fill_with_spectrum(a, recipe);
  const RandomEntries<T> random(recipe.seed);
  const auto n = static_cast<double>(a.cols());
  const auto positive = [=](Index i, Index j) {
    return each_part(random(i, j), [](auto x) { return std::abs(x); });
  };
  switch (recipe.kind) {
    case Kind::random:
      return fill_random(a, recipe);
    case Kind::dominant:
      return fill_dominant(a, recipe);
    case Kind::min_ij:
      return fill_with(a, [](Index i, Index j) { return T(static_cast<Real<T>>(std::min(i, j) + 1)); });
    case Kind::ones:
      return fill(a, 1);
    case Kind::shifted_ones:
      return fill_with(a, [n](Index i, Index j) { return scalar<T>(i == j ? n + 1 : 1); });
    case Kind::scaled:
    case Kind::unbalanced:
      return fill_scaled(a, recipe);
    case Kind::positive:
      return hermitian ? fill_hermitian(a, positive) : fill_with(a, positive);
    case Kind::half_rank:
      return fill_half_rank(a, random);
    case Kind::repeated:
      return fill_with(a, [=](Index i, Index j) { return random(i, j / 2); });
    case Kind::graded:
      return hermitian ? fill_graded_hermitian(a, random, recipe.cond) : fill_graded(a, random, recipe.cond);
    case Kind::arithmetic:
    case Kind::geometric:
    case Kind::clustered:
    case Kind::staircase:
    case Kind::low_rank:
      return fill_with_singular_values(a, recipe);
    case Kind::non_normal:
    case Kind::defective:
    case Kind::cyclic:
    case Kind::nearly_cyclic:
      return fill_for_schur_step(a, recipe);
    case Kind::diagonal:
    case Kind::tridiagonal:
    case Kind::laplacian:
    case Kind::wilkinson:
    case Kind::glued_wilkinson:
      return fill_tridiagonal(a, recipe);
  }
}

#define INSTANTIATE(T)                                       \
  template Scales scales_of<T>(Index, Index, const Recipe&); \
  template void generate(HostView<T>, const Recipe&);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
