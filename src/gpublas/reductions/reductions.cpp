#include "gpublas/reductions/reductions.hpp"

#include <vector>

#include "cpu/blas.hpp"
#include "cpu/library/host_library.hpp"
#include "gpublas/reductions/host_panels.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {
namespace {

/// It multiplies at once, before the steps write to A.
template <class T>
class ImmediateProducts final : public TrailingMatrix<T> {
 public:
  explicit ImmediateProducts(HostView<const T> a) : a_(a) {}

  void multiply(Op op, Range rows, Range cols, HostView<const T> x) override {
    product_.assign(static_cast<std::size_t>((op == Op::none ? rows : cols).size()), T{});
    cpu::gemv<T>(op, 1, a_(rows, cols), x, 0, {product_.data(), std::ssize(product_), 1});
  }

  [[nodiscard]] HostView<const T> product() override { return {product_.data(), std::ssize(product_), 1}; }

 private:
  cpu::ThreadCap cap_{1};
  HostView<const T> a_;
  std::vector<T> product_;
};

}  // namespace

template <Scalar T, Space S>
void HessenbergPanel<T, S>::reference() const {
  ImmediateProducts<T> trailing(sim::open(a));
  reduce_on_host<T>({sim::open(a), sim::open(tau), sim::open(v), sim::open(z), sim::open(y)}, trailing);
}

template <Scalar T, Space S>
void BidiagonalPanel<T, S>::reference() const {
  ImmediateProducts<T> trailing(sim::open(a));
  reduce_on_host<T>({sim::open(a), sim::open(d), sim::open(e), sim::open(tauq), sim::open(taup),
                     sim::open(vx), sim::open(yu)},
                    sim::open(a), trailing);
}

// One panel, and then its update of the last column.
template <Scalar T>
void WholeHessenberg<T>::reference() const {
  const Index n = a.rows();
  std::vector<T> storage(static_cast<std::size_t>(3 * n * n));
  const auto part = [&](Index k) { return HostView<T>(storage.data() + k * n * n, n, n - 1); };
  const HessenbergPanel<T, Space::host> panel{sim::open(a), sim::open(tau), part(0), part(1), part(2)};
  ImmediateProducts<T> trailing(panel.a);
  reduce_on_host<T>(panel, trailing);
  finish_column_on_host(panel);
}

template <Scalar T>
void WholeBidiagonal<T>::reference() const {
  std::vector<T> vx(static_cast<std::size_t>(2 * a.rows() * (a.cols() + 1)));
  std::vector<T> yu(vx.size());
  BidiagonalPanel<T>{
      a, d, e, tauq, taup, {vx.data(), a.rows(), 2 * a.cols()}, {yu.data(), a.cols(), 2 * a.cols()}}
      .reference();
}

TANDEM_INSTANTIATE_REFERENCE(HessenbergPanel)
TANDEM_INSTANTIATE_REFERENCE(BidiagonalPanel)
TANDEM_INSTANTIATE_REFERENCE(WholeHessenberg)
TANDEM_INSTANTIATE_REFERENCE(WholeBidiagonal)

}  // namespace tandem::gpu
