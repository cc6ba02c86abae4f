#include "gpublas/band/band.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "cpu/library/host_library.hpp"
#include "gpublas/qr/host_reflector.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {
namespace {

/// H = I - tau v v^H
template <class T>
struct Reflector {
  Reflector() = default;
  Reflector(const T* stored, Index length) : tau(*stored), length(length) {
    std::copy_n(stored + 1, length - 1, v.begin() + 1);
  }

  template <class Vector>
  void apply(Vector x) const {
    T dot{};
    for (Index k = 0; k < length; ++k) dot += math::conj(v[k]) * x(k);
    for (Index k = 0; k < length; ++k) x(k) -= v[k] * (tau * dot);
  }

  [[nodiscard]] Reflector adjoint() const {
    Reflector result = *this;
    result.tau = math::conj(tau);
    return result;
  }

  /// Applying it to a row multiplies that by H from the right.
  [[nodiscard]] Reflector transposed() const {
    Reflector result = *this;
    for (Index k = 0; k < length; ++k) result.v[k] = math::conj(v[k]);
    return result;
  }

  T tau{};
  Index length = 0;
  std::array<T, widest_band> v{1};
};

template <class T>
struct Chase {
  explicit Chase(const Band<T>& band)
      : sweeps{band.a.rows(), band.width}, a(sim::open(band.a)), work(sim::open(band.work)) {
    for (Index i = 0; i < sweeps.n; ++i) {
      for (Index j = i - work.rows() + 1; j < i; ++j)
        at(i, j) = j >= 0 && i - j <= band.width ? a(i, j) : T{};
      at(i, i) = std::real(a(i, i));
    }
  }

  [[nodiscard]] T& at(Index i, Index j) const { return work(i - j, i); }

  void sweep(Index sweep) const {
    Reflector<T> before;
    for (Index step = 0; step < sweeps.steps(sweep); ++step) {
      const Index top = sweeps.first_row(sweep, step);
      const Index left = step == 0 ? sweep : top - sweeps.width;
      const Index length = sweeps.length(sweep, step);
      for (Index i = top; i < top + length; ++i) before.apply([&](Index k) -> T& { return at(i, left + k); });

      T* const stored = sweeps.reflector(a, sweep, step);
      std::array<T, widest_band> x;
      for (Index k = 0; k < length; ++k) x[k] = std::exchange(at(top + k, left), {});
      *stored = make_reflector<T>(sweep, {x.data(), length, 1}, {stored, length, 1}).tau();
      at(top, left) = x[0];

      const Reflector<T> h(stored, length);
      const Reflector<T> from_left = h.adjoint();
      before = h.transposed();
      for (Index j = left + 1; j < top; ++j) from_left.apply([&](Index k) -> T& { return at(top + k, j); });
      transform_diagonal_block(top, h);
    }
  }

  /// D = H^H D H
  void transform_diagonal_block(Index top, const Reflector<T>& h) const {
    const auto d = [&](Index i, Index j) {
      return i >= j ? at(top + i, top + j) : math::conj(at(top + j, top + i));
    };
    std::array<T, widest_band> w{};
    Real<T> form = 0;
    for (Index i = 0; i < h.length; ++i) {
      for (Index j = 0; j < h.length; ++j) w[i] += d(i, j) * h.v[j];
      form += std::real(math::conj(h.v[i]) * w[i]);
    }
    for (Index i = 0; i < h.length; ++i) {
      w[i] = h.tau * w[i] - h.v[i] * (math::squared_modulus(h.tau) * form / 2);
      for (Index j = 0; j <= i; ++j)
        at(top + i, top + j) -= h.v[i] * math::conj(w[j]) + w[i] * math::conj(h.v[j]);
      at(top + i, top + i) = std::real(at(top + i, top + i));
    }
  }

  Sweeps sweeps;
  HostView<T> a;
  HostView<T> work;
};

}  // namespace

template <Scalar T>
void Band<T>::reference() const {
  const cpu::ThreadCap cap(1);
  const Chase<T> steps(*this);
  for (Index sweep = 0; sweep < steps.sweeps.count(); ++sweep) steps.sweep(sweep);
  for (Index i = 0; i < d.rows(); ++i) sim::at(d, i) = std::real(steps.at(i, i));
  for (Index i = 0; i < e.rows(); ++i) sim::at(e, i) = std::real(steps.at(i + 1, i));
}

template <Scalar T>
void ApplySweeps<T>::reference() const {
  const Sweeps sweeps{a.rows(), width};
  for (Index sweep = sweeps.count(); sweep-- > 0;) {
    for (Index step = 0; step < sweeps.steps(sweep); ++step) {
      const Reflector<T> h(sweeps.reflector(sim::open(a), sweep, step), sweeps.length(sweep, step));
      for (Index j = 0; j < z.cols(); ++j)
        h.apply([&](Index k) -> T& { return sim::at(z, sweeps.first_row(sweep, step) + k, j); });
    }
  }
}

TANDEM_INSTANTIATE_REFERENCE(Band)
TANDEM_INSTANTIATE_REFERENCE(ApplySweeps)

}  // namespace tandem::gpu
