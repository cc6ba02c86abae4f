#include "gpublas/qr/reconstruct.hpp"

#include <utility>
#include <vector>

#include "gpublas/math/householder.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {
namespace {

/// The sum of the squares of diag(lengths) R^-1.
template <class T>
Real<T> inverse_squares(HostView<const T> r, const std::vector<Real<T>>& lengths) {
  Real<T> sum = 0;
  for (Index i = 0; i < r.rows(); ++i) {
    std::vector<T> row(lengths.size());
    row[i] = lengths[i];
    for (Index j = i; j < r.rows(); ++j) {
      row[j] /= std::real(r(j, j));
      for (Index k = j + 1; k < r.rows(); ++k) row[k] -= row[j] * r(j, k);
      sum += math::squared_modulus(row[j]);
    }
  }
  return sum;
}

/// A_top + S R = V_top U without pivoting, where each sign in S makes its pivot large.
template <class T>
Verdict eliminate(const Reconstruction<T>& panel) {
  const auto r = sim::open(panel.r);
  const Index n = r.rows();
  std::vector<T> storage(n * n);
  const HostView<T> x(storage.data(), n, n);
  for (Index k = 0; k < n * n; ++k) x(k % n, k / n) = sim::load(panel.top, k % n, k / n);

  std::vector<Real<T>> signs(n);
  for (Index j = 0; j < n; ++j) {
    if (math::CholeskyQrBounds<Real<T>>::reduced_already(x(j, j), std::real(r(j, j)))) return Verdict::unfit;
    signs[j] = std::copysign(Real<T>{1}, std::real(x(j, j)));
    for (Index k = j; k < n; ++k) x(j, k) += signs[j] * r(j, k);
    for (Index i = j + 1; i < n; ++i) {
      x(i, j) *= math::reciprocal(x(j, j));
      for (Index k = j + 1; k < n; ++k) x(i, k) -= x(i, j) * x(j, k);
    }
  }
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) sim::store(panel.top, i, j, i > j ? x(i, j) : -signs[i] * r(i, j));
    for (Index i = 0; i <= j; ++i) sim::open(panel.u)(i, j) = x(i, j);
    sim::open(panel.tau)(j, 0) = x(j, j) * (signs[j] / std::real(r(j, j)));
  }
  return Verdict::reconstructed;
}

template <class T>
Verdict judge(const Reconstruction<T>& panel) {
  using Bounds = math::CholeskyQrBounds<Real<T>>;
  if (std::exchange(*panel.info.data(), 0) != 0) return Verdict::unfit;
  const auto r = sim::open(panel.r);
  std::vector<Real<T>> lengths;
  Real<T> log_defect = 0;
  for (Index j = 0; j < r.cols(); ++j) {
    Real<T> squares = 0;
    for (Index i = 0; i <= j; ++i) squares += math::squared_modulus(r(i, j));
    if (!Bounds::in_range(squares)) return Verdict::unfit;
    lengths.push_back(std::sqrt(squares));
    log_defect += std::log(squares / math::squared_modulus(r(j, j)));
  }
  if (Bounds::orthonormal(log_defect, static_cast<int>(r.cols()))) return eliminate(panel);
  return Bounds::preconditions(inverse_squares(r, lengths)) ? Verdict::precondition : Verdict::unfit;
}

}  // namespace

template <Scalar T>
void Reconstruction<T>::reference() const {
  verdict(0, 0) = judge(*this);
}

TANDEM_INSTANTIATE_REFERENCE(Reconstruction)

}  // namespace tandem::gpu
