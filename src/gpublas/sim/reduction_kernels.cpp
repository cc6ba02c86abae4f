#include "gpublas/sim/reduction_kernels.hpp"

#include <vector>

#include "cpu/blas.hpp"
#include "cpu/host_library.hpp"
#include "gpublas/host/general_panels.hpp"
#include "gpublas/math/arithmetic.hpp"

namespace tandem::gpu::sim {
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

template <class T>
void SimReductionKernels<T>::reduce_panel(const HessenbergPanel<T>& panel) {
  stream_.defer([panel] {
    ImmediateProducts<T> trailing(open(panel.a));
    reduce_on_host<T>({open(panel.a), open(panel.tau), open(panel.v), open(panel.z), open(panel.y)},
                      trailing);
  });
}

template <class T>
void SimReductionKernels<T>::reduce_panel(const BidiagonalPanel<T>& panel) {
  stream_.defer([panel] {
    ImmediateProducts<T> trailing(open(panel.a));
    reduce_on_host<T>({open(panel.a), open(panel.d), open(panel.e), open(panel.tauq), open(panel.taup),
                       open(panel.vx), open(panel.yu)},
                      open(panel.a), trailing);
  });
}

// One panel, and then its update of the last column.
template <class T>
void SimReductionKernels<T>::reduce_whole(const WholeHessenberg<T>& whole) {
  stream_.defer([whole] {
    const HostView<T> a = open(whole.a);
    const Index n = a.rows();
    std::vector<T> storage(static_cast<std::size_t>(3 * n * n));
    const auto part = [&](Index k) { return HostView<T>(storage.data() + k * n * n, n, n - 1); };
    const HessenbergPanel<T, Space::host> panel{a, open(whole.tau), part(0), part(1), part(2)};
    ImmediateProducts<T> trailing(a);
    reduce_on_host<T>(panel, trailing);
    finish_column_on_host(panel);
  });
}

template <class T>
void SimReductionKernels<T>::reduce_whole(const WholeBidiagonal<T>& whole) {
  stream_.defer([whole] {
    const HostView<T> a = open(whole.a);
    std::vector<T> vx(static_cast<std::size_t>(2 * a.rows() * (a.cols() + 1)));
    std::vector<T> yu(vx.size());
    ImmediateProducts<T> trailing(a);
    reduce_on_host<T>({a,
                       open(whole.d),
                       open(whole.e),
                       open(whole.tauq),
                       open(whole.taup),
                       {vx.data(), a.rows(), 2 * a.cols()},
                       {yu.data(), a.cols(), 2 * a.cols()}},
                      a, trailing);
  });
}

template <class T>
void SimReductionKernels<T>::gemv(Op op, DeviceView<const T> a, DeviceView<const T> x, DeviceView<T> y) {
  stream_.defer([=] {
    const cpu::ThreadCap cap(1);
    std::fill_n(y.data(), y.rows(), T{});
    cpu::gemv<T>(op, 1, open(a), open(x), 1, open(y));
  });
}

template <class T>
void SimReductionKernels<T>::copy_adjoint(DeviceView<const T> from, DeviceView<T> to) {
  stream_.defer([=] {
    for (Index j = 0; j < to.cols(); ++j) {
      for (Index i = 0; i < to.rows(); ++i) open(to)(i, j) = math::conj(open(from)(j, i));
    }
  });
}

#define TANDEM_INSTANTIATE(T) template class SimReductionKernels<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::sim
