#include "support/hermitian_matrices.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "checks/columns.hpp"

namespace tandem::testing {
namespace {

double eigenvalue(const Recipe& recipe, Index k, Index n) {
  constexpr Index low_rank = 5;
  const RandomEntries<double> random(recipe.seed);
  const auto away_from_zero = [&](Index i) { return (random(i, 0) + std::copysign(1.0, random(i, 0))) / 2; };
  switch (recipe.kind) {
    case Kind::half_rank:
      return k < n / 2 ? away_from_zero(k) : 0;
    case Kind::low_rank:
      return k < low_rank ? away_from_zero(k) : 0;
    case Kind::repeated:
      return random(k / static_cast<Index>(std::ceil(std::sqrt(n))), 0);
    default:
      return std::copysign(singular_value(recipe, k, n), random(k, 0));
  }
}

std::vector<double> shuffled(const std::vector<double>& values, std::uint64_t seed) {
  const RandomEntries<double> random(seed);
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index i, Index j) { return random(i, 1) < random(j, 1); });
  std::vector<double> result(values.size());
  std::transform(order.begin(), order.end(), result.begin(), [&](Index i) { return values[i]; });
  return result;
}

/// c(m) = the sum over k = 1, ..., n of values(k) cos(pi k m / (n + 1)) / (n + 1), for m up to 2 n.
std::vector<double> cosine_transform(const std::vector<double>& values) {
  const auto n = std::ssize(values);
  const Index period = 2 * (n + 1);
  std::vector<double> cosines(period);
  for (Index m = 0; m < period; ++m) {
    cosines[m] = static_cast<double>(std::cos(std::numbers::pi_v<long double> * m / (n + 1)) / (n + 1));
  }
  std::vector<double> c(period + 1);
  parallel_for(n + 2, n, [&](Range range) {
    for (Index m = range.begin; m < range.end; ++m) {
      c[m] = c[period - m] =
          sum_over({0, n}, [&](Index k) { return values[k] * cosines[(k + 1) * m % period]; });
    }
  });
  return c;
}

}  // namespace

std::vector<double> prescribed_spectrum(const Recipe& recipe, Index n) {
  if (!has_prescribed_spectrum(recipe.kind)) throw std::invalid_argument("this kind has no chosen spectrum");
  std::vector<double> values(n);
  for (Index k = 0; k < n; ++k) values[k] = eigenvalue(recipe, k, n);
  std::sort(values.begin(), values.end());
  return values;
}

// The eigenvectors are the columns of the sine transform, with a random sign or phase for each row. Such a
// matrix is a Toeplitz minus a Hankel one. Eigenvalues in random order make all its entries alike in size.
template <Scalar T>
void fill_with_spectrum(HostView<T> a, const Recipe& recipe) {
  using W = Wide<T>;
  const Index n = a.rows();
  const std::vector<double> c = cosine_transform(shuffled(prescribed_spectrum(recipe, n), recipe.seed));
  const RandomEntries<W> random(~recipe.seed);
  std::vector<W> phases(n);
  for (Index i = 0; i < n; ++i) phases[i] = random(i, 0) / std::abs(random(i, 0));
  fill_hermitian(a, [&](Index i, Index j) {
    return static_cast<T>(phases[i] * conjugate(phases[j]) * (c[i - j] - c[i + j + 2]));
  });
}

template <Scalar T>
void fill_tridiagonal(HostView<T> a, const Recipe& recipe) {
  using R = Real<T>;
  constexpr Index glued_order = 21;
  const RandomEntries<T> random(recipe.seed);
  const Index order = recipe.kind == Kind::glued_wilkinson ? glued_order : a.rows();
  fill_hermitian(a, [&](Index i, Index j) -> T {
    if (i > j + 1) return 0;
    switch (recipe.kind) {
      case Kind::diagonal:
        return i == j ? random(i, j) : 0;
      case Kind::tridiagonal:
        return random(i, j);
      case Kind::laplacian:
        return i == j ? 2 : -1;
      default:
        if (i == j) return static_cast<R>(std::abs(2 * (i % order) - (order - 1))) / 2;
        return i % order == 0 ? static_cast<R>(1 / recipe.cond) : 1;
    }
  });
}

#define INSTANTIATE(T)                                          \
  template void fill_with_spectrum(HostView<T>, const Recipe&); \
  template void fill_tridiagonal(HostView<T>, const Recipe&);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
