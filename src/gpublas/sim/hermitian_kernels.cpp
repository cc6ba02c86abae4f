#include "gpublas/sim/hermitian_kernels.hpp"

#include <utility>
#include <vector>

#include "cpu/host_library.hpp"
#include "gpublas/host/tridiagonal_panel.hpp"
#include "gpublas/math/arithmetic.hpp"

namespace tandem::gpu::sim {
namespace {

template <class T>
T element(Uplo uplo, HostView<const T> a, Index i, Index j) {
  if (i == j) return std::real(a(i, i));
  return (i > j) == (uplo == Uplo::lower) ? a(i, j) : math::conj(a(j, i));
}

/// The sums are kept in double precision, since the kernel's are trees, and far better than one long sum.
template <class T>
void multiply(Uplo uplo, T alpha, HostView<const T> a, HostView<const T> x, T beta, HostView<T> y) {
  using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;
  for (Index i = 0; i < y.rows(); ++i) {
    Wide sum{};
    for (Index j = 0; j < x.rows() && alpha != T{}; ++j) sum += Wide{element(uplo, a, i, j) * x(j, 0)};
    y(i, 0) = alpha * static_cast<T>(sum) + (beta == T{} ? T{} : beta * y(i, 0));
  }
}

template <class T>
void reduce(const TridiagonalPanel<T, Space::host>& panel) {
  const cpu::ThreadCap cap(1);
  const HostPanel<T> steps(panel);
  std::vector<T> room(static_cast<std::size_t>(panel.a.rows()));
  for (Index j = 0; j < steps.reflectors(); ++j) {
    const Range rows = steps.rows(j);
    const HostView<T> product(room.data(), rows.size(), 1);
    steps.reflect(j);
    multiply<T>(Uplo::lower, 1, panel.a(rows, rows), steps.v(j), 0, product);
    steps.prepare(j);
    steps.finish(j, product);
  }
}

}  // namespace

template <class T>
void SimHermitianKernels<T>::hemv(Uplo uplo, T alpha, DeviceView<const T> a, DeviceView<const T> x, T beta,
                                  DeviceView<T> y) {
  stream_.defer([=] { multiply(uplo, alpha, open(a), open(x), beta, open(y)); });
}

template <class T>
void SimHermitianKernels<T>::reduce_panel(const TridiagonalPanel<T>& panel) {
  stream_.defer(
      [panel] { reduce<T>({open(panel.a), open(panel.d), open(panel.e), open(panel.tau), open(panel.vw)}); });
}

template <class T>
void SimHermitianKernels<T>::tridiagonalize(const Tridiagonalization<T>& whole) {
  stream_.defer([whole] {
    const Index n = whole.a.rows();
    std::vector<T> vw(static_cast<std::size_t>(2 * n * (n - 1)));
    reduce<T>({open(whole.a), open(whole.d), open(whole.e), open(whole.tau), {vw.data(), n, 2 * (n - 1)}});
  });
}

template <class T>
void SimHermitianKernels<T>::expand(std::optional<Uplo> uplo, DeviceView<const T> from, DeviceView<T> to) {
  stream_.defer([=] {
    for (Index j = 0; j < to.cols(); ++j) {
      for (Index i = j; i < to.rows(); ++i) {
        const auto in = [&](Uplo triangle) { return element(triangle, open(from), i, j); };
        open(to)(i, j) = uplo ? in(*uplo) : in(Uplo::lower)*Real<T>{0.5} + in(Uplo::upper)*Real<T>{0.5};
        if (i > j) open(to)(j, i) = math::conj(open(to)(i, j));
      }
    }
  });
}

template <class T>
void SimHermitianKernels<T>::swap_pairs(DeviceView<const T> from, DeviceView<T> to) {
  stream_.defer([=] {
    for (Index j = 0; j < to.cols(); ++j) std::copy_n(&open(from)(0, j ^ 1), to.rows(), &open(to)(0, j));
  });
}

template <class T>
void SimHermitianKernels<T>::reverse_rows(Oriented<T> a) {
  stream_.defer([a] {
    const auto at = [&](Index i, Index j) -> T& { return *a({i, i + 1}, {j, j + 1}).stored.data(); };
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows() / 2; ++i) std::swap(at(i, j), at(a.rows() - 1 - i, j));
    }
  });
}

#define TANDEM_INSTANTIATE(T) template class SimHermitianKernels<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::sim
