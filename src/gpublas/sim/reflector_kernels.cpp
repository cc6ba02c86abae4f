#include "gpublas/sim/reflector_kernels.hpp"

#include <utility>
#include <vector>

#include "core/blocks.hpp"
#include "core/scalar.hpp"
#include "gpublas/math/householder.hpp"

namespace tandem::gpu::sim {
namespace {

template <class T>
T load(Oriented<T> a, Index i, Index j) {
  return a.plain() ? open(a.stored)(i, j) : math::conj(open(a.stored)(j, i));
}

template <class T>
void store(Oriented<T> a, Index i, Index j, core::Given<T> value) {
  if (a.plain()) {
    open(a.stored)(i, j) = value;
  } else {
    open(a.stored)(j, i) = math::conj(value);
  }
}

/// Pairwise, since the kernel's sums are trees too. One long sum would be far less accurate.
template <class Term>
auto sum_over(Range range, Term term) -> decltype(term(0)) {
  if (range.size() <= 1) return range.empty() ? 0 : term(range.begin);
  const Index middle = range.begin + range.size() / 2;
  return sum_over({range.begin, middle}, term) + sum_over({middle, range.end}, term);
}

template <class T>
T reflect_column(Oriented<T> a, Index j) {
  int e = math::least_exponent<Real<T>>;
  for (Index i = j + 1; i < a.rows(); ++i) e = std::max(e, math::exponent(load(a, i, j)));
  const auto y = [&](Index i) { return load(a, i, j) * math::power_of_two<Real<T>>(-e); };
  const Range below{j + 1, a.rows()};
  const Real<T> squares = sum_over(below, [&](Index i) { return math::squared_modulus(y(i)); });
  const math::Reflection<T> h(load(a, j, j), squares, e);
  const auto v = [&](Index i) { return h.element(load(a, i, j), i, j); };

  for (Index k = j + 1; k < a.cols(); ++k) {
    const auto dot = [&](int shift) {
      const auto down = math::power_of_two<Real<T>>(-shift);
      return sum_over(below, [&](Index i) { return math::conj(y(i) * down) * load(a, i, k); });
    };
    const T plain = dot(0);
    const int shift = math::near_overflow(plain) ? math::headroom(a.rows()) : 0;
    const T weight = h.weight(load(a, j, k), shift == 0 ? plain : dot(shift), e + shift);
    store(a, j, k, load(a, j, k) - weight);
    for (Index i = j + 1; i < a.rows(); ++i) store(a, i, k, load(a, i, k) - weight * v(i));
  }
  store(a, j, j, h.beta());
  for (Index i = j + 1; i < a.rows(); ++i) store(a, i, j, v(i));
  return h.tau();
}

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
  const auto r = open(panel.r);
  const Index n = r.rows();
  std::vector<T> storage(n * n);
  const HostView<T> x(storage.data(), n, n);
  for (Index k = 0; k < n * n; ++k) x(k % n, k / n) = load(panel.top, k % n, k / n);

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
    for (Index i = 0; i < n; ++i) store(panel.top, i, j, i > j ? x(i, j) : -signs[i] * r(i, j));
    for (Index i = 0; i <= j; ++i) open(panel.u)(i, j) = x(i, j);
    open(panel.tau)(j, 0) = x(j, j) * (signs[j] / std::real(r(j, j)));
  }
  return Verdict::reconstructed;
}

template <class T>
Verdict judge(const Reconstruction<T>& panel) {
  using Bounds = math::CholeskyQrBounds<Real<T>>;
  if (std::exchange(*panel.info.data(), 0) != 0) return Verdict::unfit;
  const auto r = open(panel.r);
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

// In slices of about the square root, as on a GPU, and with the least one scaled down like the leaves.
template <class T>
void SimReflectorKernels<T>::long_gemm(const Product<T>& product) {
  const Oriented<const T> a{product.a, product.op_a};
  const Oriented<const T> b{product.b, product.op_b};
  const Index depth = std::max<Index>(32, static_cast<Index>(std::sqrt(a.cols())));
  if (a.cols() <= depth) return basic_.gemm(product, {});
  for (const Range inner : core::Blocks(a.cols(), depth)) {
    basic_.gemm({a.op, b.op, product.alpha, a.col_block(inner).stored, b.row_block(inner).stored,
                 inner.begin == 0 ? product.beta : 1, product.c},
                {});
  }
}

template <class T>
void SimReflectorKernels<T>::unpack(Oriented<const T> v, Index first_row, DeviceView<T> to) {
  stream_.defer([v, first_row, to = open(to)] {
    for (Index j = 0; j < to.cols(); ++j) {
      for (Index i = first_row; i < first_row + to.rows(); ++i)
        to(i - first_row, j) = i > j ? load(v, i, j) : T(i == j ? 1 : 0);
    }
  });
}

template <class T>
void SimReflectorKernels<T>::weigh_gram(DeviceView<const T> tau, DeviceView<T> gram, DeviceView<T> t) {
  stream_.defer([tau = open(tau), gram = open(gram), t = open(t)] {
    for (Index j = 0; j < t.cols(); ++j) {
      for (Index i = 0; i < t.rows(); ++i) {
        gram(i, j) *= tau(j, 0);
        t(i, j) = i == j ? tau(j, 0) : T{};
      }
    }
  });
}

template <class T>
void SimReflectorKernels<T>::householder_strip(Oriented<T> a, DeviceView<T> tau) {
  stream_.defer([a, tau = open(tau)] {
    for (Index j = 0; j < a.cols(); ++j) tau(j, 0) = reflect_column(a, j);
  });
}

template <class T>
void SimReflectorKernels<T>::reconstruct(const Reconstruction<T>& panel) {
  stream_.defer([panel] { panel.verdict(0, 0) = judge(panel); });
}

template <class T>
void SimReflectorKernels<T>::multiply_upper(Oriented<T> a, DeviceView<const T> r) {
  stream_.defer([a, r = open(r)] {
    for (Index k = r.cols() - 1; k >= 0; --k) {
      for (Index i = 0; i <= k; ++i) {
        T sum{};
        for (Index j = i; j <= k; ++j) sum += load(a, i, j) * r(j, k);
        store(a, i, k, sum);
      }
    }
  });
}

#define TANDEM_INSTANTIATE(T) template class SimReflectorKernels<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::sim
