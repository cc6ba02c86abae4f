// Uses the C++ interface with nothing but the installed headers.
#include <array>
#include <cmath>
#include <tandem/tandem.hpp>

namespace {

// Its destructor runs at exit, after the library has stopped taking calls from other threads.
tandem::Solver<double> kept;

}  // namespace

int main() {
  std::array<double, 4> a{0, 1, 2, 0};
  std::array<double, 2> b{4, 3};
  std::array<tandem::Index, 2> pivots{};
  const tandem::HostView<double> x(b.data(), 2, 1);
  const tandem::Options on_sim{.backend = tandem::Backend::sim};

  auto on_device = tandem::upload(tandem::HostView<const double>(a.data(), 2, 2), on_sim);
  kept =
      tandem::Solver<double>::least_squares(on_device.view(), {.mixed_precision = tandem::Precision::fp32});
  const tandem::Info info = tandem::gesv(on_device.view(), pivots, x, on_sim);
  if (!info.ok() || x(0, 0) != 3 || x(1, 0) != 2) return 1;

  const auto report = kept.solve(x, x);
  const bool solved = report.info.ok() && std::hypot(x(0, 0) - 2, x(1, 0) - 1.5) < 1e-15;
  return solved && report.precision == tandem::Precision::fp32 ? 0 : 1;
}
