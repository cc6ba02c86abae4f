// Finds how many independent sources lie behind many noisy sensors, by principal component analysis:
//
//     c++ -std=c++20 principal_components.cpp $(pkg-config --cflags --libs tandem)
//     ./a.out 20000 4000
//
// A string vibrates in its three lowest modes, and sensors along it record its displacement. The right
// singular vectors of the centred recordings are the shapes of those modes, found without any physics.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <random>
#include <stdexcept>
#include <tandem/tandem.hpp>
#include <vector>

namespace {

using tandem::Index;

constexpr Index modes = 3;
constexpr double noise = 0.1;

/// Entry i of n, in a sine with k half waves.
double wave(Index k, Index i, Index n) {
  return std::sin(std::numbers::pi * static_cast<double>(k * (i + 1)) / static_cast<double>(n + 1));
}

/// A row for each moment and a column for each sensor, less that sensor's mean.
void record(tandem::HostView<double> x) {
  std::mt19937 random(1);
  std::normal_distribution<double> error(0, noise);
  for (Index j = 0; j < x.cols(); ++j) {
    double sum = 0;
    for (Index i = 0; i < x.rows(); ++i) {
      x(i, j) = error(random);
      for (Index k = 1; k <= modes; ++k)
        x(i, j) += wave(k, j, x.cols()) * wave(10 * k, i, x.rows()) / static_cast<double>(k);
      sum += x(i, j);
    }
    for (Index i = 0; i < x.rows(); ++i) x(i, j) -= sum / static_cast<double>(x.rows());
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const Index m = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1000;
  const Index n = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 100;
  if (n < 50 || m < n)
    throw std::invalid_argument(
        "usage: principal_components [MOMENTS [SENSORS]], with 50 <= SENSORS <= MOMENTS");
  std::vector<double> recordings(m * n), components(n * n), s(n);
  const tandem::HostView<double> x(recordings.data(), m, n), vt(components.data(), n, n);
  record(x);

  // U, the course of each component in time, takes the place of the recordings.
  if (!tandem::gesdd(tandem::SingularVectors::overwrite, x, s, {}, vt).ok()) return EXIT_FAILURE;

  // Noise alone gives singular values up to about noise (sqrt(m) + sqrt(n)).
  const double noise_level = 1.2 * noise * (std::sqrt(m) + std::sqrt(n));
  double total = 0;
  for (const double value : s) total += value * value;
  Index found = 0, matches = 0;
  std::printf("component  variance  cosine with the mode\n");
  for (; found < n && s[found] > noise_level; ++found) {
    double product = 0;
    for (Index j = 0; j < n; ++j) product += vt(found, j) * wave(found + 1, j, n);
    const double cosine = std::abs(product) / std::sqrt(static_cast<double>(n + 1) / 2);
    if (cosine > 0.98) ++matches;
    std::printf("%9d  %7.1f%%  %20.5f\n", static_cast<int>(found + 1), 100 * s[found] * s[found] / total,
                cosine);
  }
  std::printf("the other %d are noise\n", static_cast<int>(n - found));
  return found == modes && matches == modes ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
