// Keeps a Cholesky factor on the GPU and solves with it at every step of an implicit method:
//
//     c++ -std=c++20 factor_once.cpp $(pkg-config --cflags --libs tandem)
//
// The equation is u' = -K u, where K is the second difference. Without a GPU, set TANDEM_BACKEND=sim.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <tandem/tandem.hpp>
#include <vector>

using tandem::Index;

int main() try {
  constexpr Index n = 600;
  constexpr int steps = 10;
  constexpr double dt = 1000, angle = std::numbers::pi / (n + 1);

  // The lower triangle of I + dt K, and K's first eigenvector.
  std::vector<double> entries(n * n), state(n);
  const tandem::HostView<double> a(entries.data(), n, n), u(state.data(), n, 1);
  for (Index i = 0; i < n; ++i) {
    a(i, i) = 1 + 2 * dt;
    if (i > 0) a(i, i - 1) = -dt;
    u(i, 0) = std::sin(angle * static_cast<double>(i + 1));
  }
  const double at_start = u(n / 2, 0);

  tandem::DeviceMatrix<double> factor = tandem::upload(a);
  if (!tandem::potrf(tandem::Uplo::lower, factor.view()).ok()) return EXIT_FAILURE;
  // One call can mix device and host arrays.
  for (int step = 0; step < steps; ++step) {
    if (!tandem::potrs(tandem::Uplo::lower, factor.view(), u).ok()) return EXIT_FAILURE;
  }

  const double decay = u(n / 2, 0) / at_start;
  const double exact = std::pow(1 + dt * (2 - 2 * std::cos(angle)), -steps);
  std::printf("decay %.9f (exactly %.9f)\n", decay, exact);
  return std::abs(decay - exact) < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const tandem::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
