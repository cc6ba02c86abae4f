#include "gpublas/hermitian/hermitian.hpp"

#include <vector>

#include "cpu/library/host_library.hpp"
#include "gpublas/hermitian/host_panel.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {
namespace {

/// The sums are kept in double precision, since the kernel's are trees, and far better than one long sum.
template <class T>
void hermitian_product(Uplo uplo, T alpha, HostView<const T> a, HostView<const T> x, T beta, HostView<T> y) {
  using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;
  for (Index i = 0; i < y.rows(); ++i) {
    Wide sum{};
    for (Index j = 0; j < x.rows() && alpha != T{}; ++j)
      sum += Wide{sim::element_of(uplo, a, i, j) * x(j, 0)};
    y(i, 0) = alpha * static_cast<T>(sum) + (beta == T{} ? T{} : beta * y(i, 0));
  }
}

template <class T>
void reduce_to_tridiagonal(const TridiagonalPanel<T, Space::host>& panel) {
  const cpu::ThreadCap cap(1);
  const HostPanel<T> steps(panel);
  std::vector<T> room(static_cast<std::size_t>(panel.a.rows()));
  for (Index j = 0; j < steps.reflectors(); ++j) {
    const Range rows = steps.rows(j);
    const HostView<T> product(room.data(), rows.size(), 1);
    steps.reflect(j);
    hermitian_product<T>(Uplo::lower, 1, panel.a(rows, rows), steps.v(j), 0, product);
    steps.prepare(j);
    steps.finish(j, product);
  }
}

}  // namespace

template <Scalar T>
void Hemv<T>::reference() const {
  hermitian_product(uplo, alpha, sim::open(a), sim::open(x), beta, sim::open(y));
}

template <Scalar T, Space S>
void TridiagonalPanel<T, S>::reference() const {
  reduce_to_tridiagonal<T>({sim::open(a), sim::open(d), sim::open(e), sim::open(tau), sim::open(vw)});
}

template <Scalar T>
void Tridiagonalization<T>::reference() const {
  const Index n = a.rows();
  std::vector<T> vw(static_cast<std::size_t>(2 * n * (n - 1)));
  reduce_to_tridiagonal<T>(
      {sim::open(a), sim::open(d), sim::open(e), sim::open(tau), {vw.data(), n, 2 * (n - 1)}});
}

TANDEM_INSTANTIATE_REFERENCE(Hemv)
TANDEM_INSTANTIATE_REFERENCE(TridiagonalPanel)
TANDEM_INSTANTIATE_REFERENCE(Tridiagonalization)

}  // namespace tandem::gpu
