// The singular vectors are products of Walsh-Hadamard transforms and rotations of random pairs. Their entries
// look like independent normal numbers, as those of a uniformly random unitary matrix do, so that no sparsity
// or grading makes the matrix easy to factor.
#include "support/spectral_matrices.hpp"

#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "checks/columns.hpp"
#include "support/host_lapack.hpp"

namespace tandem::testing {
namespace {

/// An entry of one complex column, or of two real ones. With std::complex the transforms take twice as long.
using Pair [[gnu::vector_size(2 * sizeof(double))]] = double;
using Column = std::vector<Pair>;

Pair times(double factor, Pair x) { return factor * x; }
Pair times(std::complex<double> factor, Pair x) {
  return factor.real() * x + factor.imag() * Pair{-x[1], x[0]};
}

template <Scalar T>
T first_entry(Pair x) {
  if constexpr (is_complex<T>) {
    return static_cast<T>(Wide<T>(x[0], x[1]));
  } else {
    return static_cast<T>(x[0]);
  }
}

/// Two levels of butterflies, on each group of four entries that lie `stride` apart.
void butterflies(Pair* x, Index n, Index stride) {
  for (Pair* group = x; group < x + n; group += 4 * stride) {
    for (Pair* p = group; p < group + stride; ++p) {
      const Pair a = p[0] + p[stride];
      const Pair b = p[0] - p[stride];
      const Pair c = p[2 * stride] + p[3 * stride];
      const Pair d = p[2 * stride] - p[3 * stride];
      p[0] = a + c;
      p[stride] = b + d;
      p[2 * stride] = a - c;
      p[3 * stride] = b - d;
    }
  }
}

/// The transform of a power of two, times `scale`. Depth first, so that most passes stay in the first cache.
void hadamard(Pair* x, Index n, double scale) {
  constexpr Index cached = 1024;
  if (n > cached) {
    for (Index start = 0; start < n; start += n / 4) hadamard(x + start, n / 4, scale);
    return butterflies(x, n, n / 4);
  }
  const bool odd_levels = std::countr_zero(static_cast<std::size_t>(n)) % 2 == 1;
  for (Index i = 0; i + 1 < n; i += 2) {
    const Pair first = scale * x[i];
    const Pair second = scale * x[i + 1];
    x[i] = odd_levels ? first + second : first;
    x[i + 1] = odd_levels ? first - second : second;
  }
  for (Index stride = odd_levels ? 2 : 1; stride < n; stride *= 4) butterflies(x, n, stride);
}

/// Orthogonal, and its own inverse.
void hadamard(Pair* x, Index n) { hadamard(x, n, 1 / std::sqrt(static_cast<double>(n))); }

/// A permutation, a rotation of each two neighbours, and Hadamard transforms of the first and the last
/// `block` entries, which between them reach all.
template <Scalar W>
class Round {
 public:
  Round(Index n, RandomEntries<W> random, Index number)
      : source_(n), rotations_(n / 2), block_(static_cast<Index>(std::bit_floor(source_.size()))) {
    std::iota(source_.begin(), source_.end(), 0);
    for (Index i = 1; i < n; ++i) {
      const double share = std::abs(std::real(random(i, 3 * number)));
      std::swap(source_[i], source_[std::min(i, static_cast<Index>(share * static_cast<double>(i + 1)))]);
    }
    for (Index i = 0; i < n / 2; ++i) {
      const W c = random(2 * i, 3 * number + 1);
      const W s = random(2 * i + 1, 3 * number + 1);
      const double size = std::sqrt(squared(c) + squared(s));
      rotations_[i] = {c / size, s / size};
    }
    for (Index i = n - block_; i < block_; ++i) {
      if (std::real(random(i, 3 * number + 2)) < 0) flipped_.push_back(i);
    }
  }

  void apply(Column& x, Column& spare) const {
    const Index n = std::ssize(source_);
    spare[n - 1] = x[source_[n - 1]];
    for (Index i = 0; i + 1 < n; i += 2) {
      const auto [c, s] = rotations_[i / 2];
      const Pair first = x[source_[i]];
      const Pair second = x[source_[i + 1]];
      spare[i] = times(c, first) + times(s, second);
      spare[i + 1] = times(conjugate(c), second) - times(conjugate(s), first);
    }
    x.swap(spare);
    hadamard(x.data(), block_);
    if (block_ == n) return;
    flip(x);
    hadamard(&x[n - block_], block_);
  }

  void undo(Column& x, Column& spare) const {
    const Index n = std::ssize(source_);
    if (block_ < n) {
      hadamard(&x[n - block_], block_);
      flip(x);
    }
    hadamard(x.data(), block_);
    spare[source_[n - 1]] = x[n - 1];
    for (Index i = 0; i + 1 < n; i += 2) {
      const auto [c, s] = rotations_[i / 2];
      const Pair first = x[i];
      const Pair second = x[i + 1];
      spare[source_[i]] = times(conjugate(c), first) - times(s, second);
      spare[source_[i + 1]] = times(conjugate(s), first) + times(c, second);
    }
    x.swap(spare);
  }

 private:
  /// Without random signs between them, two transforms that nearly coincide would nearly cancel.
  void flip(Column& x) const {
    for (const Index i : flipped_) x[i] = -x[i];
  }

  std::vector<Index> source_;
  std::vector<std::array<W, 2>> rotations_;
  Index block_;
  std::vector<Index> flipped_;
};

/// After one round the entries of a column take a few values; the second makes each a long random sum.
template <Scalar W>
std::array<Round<W>, 2> random_unitary(Index n, std::uint64_t seed) {
  return {Round<W>(n, RandomEntries<W>(seed), 0), Round<W>(n, RandomEntries<W>(seed), 1)};
}

/// Column j is U S V^H e_j.
template <Scalar T>
void fill_tall(HostView<T> a, const Recipe& recipe) {
  constexpr Index together = is_complex<T> ? 1 : 2;
  constexpr Index passes = 16;
  const Index m = a.rows();
  const Index n = a.cols();
  const auto u = random_unitary<Wide<T>>(m, recipe.seed);
  const auto v = recipe.form == Form::positive_definite ? u : random_unitary<Wide<T>>(n, ~recipe.seed);
  const std::vector<double> values = prescribed_singular_values(recipe, n);

  parallel_for((n + together - 1) / together, passes * m, [&](Range groups) {
    Column x(m);
    Column spare(m);
    for (Index j = groups.begin * together; j < groups.end * together; j += together) {
      const bool two = together == 2 && j + 1 < n;
      std::fill_n(x.begin(), n, Pair{});
      x[j] = Pair{1, 0};
      if (two) x[j + 1] = Pair{0, 1};
      v[1].undo(x, spare);
      v[0].undo(x, spare);
      for (Index k = 0; k < n; ++k) x[k] *= values[k];
      std::fill(x.begin() + n, x.end(), Pair{});
      u[0].apply(x, spare);
      u[1].apply(x, spare);
      for (Index i = 0; i < m; ++i) {
        a(i, j) = first_entry<T>(x[i]);
        if (two) a(i, j + 1) = static_cast<Real<T>>(x[i][1]);
      }
    }
  });
}

/// Makes `a` Hermitian from its upper triangle, a strip of columns at a time for the caches' sake.
template <Scalar T>
void mirror_upper(HostView<T> a) {
  constexpr Index strip = 8;
  const Index n = a.rows();
  parallel_for((n + strip - 1) / strip, strip * n, [&](Range strips) {
    for (Index left = strips.begin * strip; left < strips.end * strip; left += strip) {
      for (Index i = left; i < n; ++i) {
        for (Index j = left; j < std::min(left + strip, i); ++j) a(i, j) = conjugate(a(j, i));
        if (i < left + strip) a(i, i) = std::real(a(i, i));
      }
    }
  });
}

}  // namespace

template <Scalar T>
void fill_with_singular_values(HostView<T> a, const Recipe& recipe) {
  if (a.rows() < a.cols()) {
    Matrix<T> tall(a.cols(), a.rows());
    fill_tall(tall.view(), recipe);
    return copy(adjoint_of<T>(tall), a);
  }
  if (recipe.form == Form::triangular) {
    Matrix<Wide<T>> full(a.rows(), a.cols());
    Matrix<Wide<T>> tau(a.cols(), 1);
    fill_tall(full.view(), recipe);
    host::geqrf(full.view(), tau.view());  // R has the same singular values
    fill_with(a, [&](Index i, Index j) { return static_cast<T>(full(i, j)); });
  } else {
    fill_tall(a, recipe);
  }
  if (recipe.form != Form::general) mirror_upper(a);
}

template <Scalar T>
void change_basis(HostView<T> a, std::uint64_t seed) {
  const auto u = random_unitary<Wide<T>>(a.rows(), seed);
  for (int side = 0; side < 2; ++side) {
    parallel_for(a.cols(), 8 * a.rows(), [&](Range cols) {
      Column x(a.rows());
      Column spare(a.rows());
      for (Index j = cols.begin; j < cols.end; ++j) {
        for (Index i = 0; i < a.rows(); ++i) x[i] = Pair{std::real(a(i, j)), std::imag(a(i, j))};
        for (const auto& round : u) round.apply(x, spare);
        for (Index i = 0; i < a.rows(); ++i) a(i, j) = first_entry<T>(x[i]);
      }
    });
    copy(adjoint_of<T>(a), a);
  }
}

#define INSTANTIATE(T)                                                 \
  template void fill_with_singular_values(HostView<T>, const Recipe&); \
  template void change_basis(HostView<T>, std::uint64_t);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
