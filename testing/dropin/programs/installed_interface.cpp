// Uses the C++ interface with nothing but the installed headers.
#include <array>
#include <tandem/tandem.hpp>

int main() {
  std::array<double, 4> a{0, 1, 2, 0};
  std::array<double, 2> b{4, 3};
  std::array<tandem::Index, 2> pivots{};
  const tandem::HostView<double> x(b.data(), 2, 1);
  const tandem::Options on_sim{.backend = tandem::Backend::sim};

  auto on_device = tandem::upload(tandem::HostView<const double>(a.data(), 2, 2), on_sim);
  const tandem::Info info = tandem::gesv(on_device.view(), pivots, x, on_sim);
  return info.ok() && x(0, 0) == 3 && x(1, 0) == 2 ? 0 : 1;
}
