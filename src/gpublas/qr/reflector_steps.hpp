// Householder QR of a matrix in memory by a `Group` of math/group.hpp, one column at a time. A thread keeps
// to the same rows throughout, so only the sums pass between threads.
#pragma once

#include <cstdint>

#include "gpublas/math/householder.hpp"
#include "tandem/view.hpp"

namespace tandem::gpu::math {

/// Which product of reflectors a matrix C becomes.
enum class QProduct : std::uint8_t {
  plain,    ///< Q C
  adjoint,  ///< Q^H C
  alone,    ///< the first columns of Q, whatever C was
};

template <class T, class Group>
class ReflectorSteps {
  using R = RealOf<T>;

 public:
  TANDEM_SHARED ReflectorSteps(Group group, Index rows) : group_(group), rows_(rows) {}

  /// LAPACK's geqr2.
  template <class Matrix>
  TANDEM_SHARED void factor(Matrix a, Index cols, T* taus) const {
    for (Index j = 0; j < cols && j < rows_; ++j) {
      const T tau = make_reflector(j, &a(0, j));
      if (group_.rank() == 0) taus[j] = tau;
      for (Index k = j + 1; k < cols; ++k) reflect(j, &a(0, j), conj(tau), &a(0, k));
    }
  }

  /// For column number `col` of C, which lies at `c`.
  template <class Matrix>
  TANDEM_SHARED void apply(QProduct product, Matrix v, const T* taus, Index reflectors, Index col,
                           T* c) const {
    if (product == QProduct::alone) {
      for (Index i = own_from(0); i < rows_; i += Group::size) c[i] = from_real<T>(i == col ? 1 : 0);
      if (reflectors > col) reflectors = col + 1;
    }
    if (product == QProduct::adjoint) {
      for (Index j = 0; j < reflectors; ++j) reflect(j, &v(0, j), conj(taus[j]), c);
    } else {
      for (Index j = reflectors - 1; j >= 0; --j) reflect(j, &v(0, j), taus[j], c);
    }
  }

 private:
  [[nodiscard]] TANDEM_SHARED Index own_from(Index row) const {
    return row + (group_.rank() - row % Group::size + Group::size) % Group::size;
  }

  [[nodiscard]] TANDEM_SHARED T sum(T x) const {
    if constexpr (is_real<T>) {
      return static_cast<R>(group_.sum(x));
    } else {
      return {static_cast<R>(group_.sum(x.real())), static_cast<R>(group_.sum(x.imag()))};
    }
  }

  /// Over the thread's rows from `first` on. Short partial sums keep the errors of equal terms from adding
  /// up.
  template <class Term>
  [[nodiscard]] TANDEM_SHARED auto own_sum(Index first, Term term) const {
    constexpr Index run = 32;
    decltype(term(first)) total{};
    for (Index i = own_from(first); i < rows_;) {
      const Index end = i + run * Group::size < rows_ ? i + run * Group::size : rows_;
      decltype(total) part{};
      for (; i < end; i += Group::size) part = part + term(i);
      total = total + part;
    }
    return total;
  }

  /// Returns tau.
  TANDEM_SHARED T make_reflector(Index j, T* x) const {
    int e = least_exponent<R>;
    for (Index i = own_from(j + 1); i < rows_; i += Group::size) e = exponent(x[i]) > e ? exponent(x[i]) : e;
    e = static_cast<int>(group_.max(e));
    const R down = power_of_two<R>(-e);
    const R squares = own_sum(j + 1, [&](Index i) { return squared_modulus(x[i] * down); });
    group_.sync();
    const T alpha = x[j];
    const Reflection<T> h(alpha, static_cast<R>(group_.sum(squares)), e);
    for (Index i = own_from(j); i < rows_; i += Group::size) {
      x[i] = i == j ? from_real<T>(h.beta())
                    : h.element(x[i], static_cast<std::uint32_t>(i), static_cast<std::uint32_t>(j));
    }
    return h.tau();
  }

  /// c -= tau v v^H c, where v has its 1 in row j.
  TANDEM_SHARED void reflect(Index j, const T* v, T tau, T* c) const {
    if (tau == T{}) return;
    const T weight = -(tau * sum(own_sum(j, [&](Index i) { return i == j ? c[i] : conj(v[i]) * c[i]; })));
    for (Index i = own_from(j); i < rows_; i += Group::size) c[i] = c[i] + (i == j ? weight : weight * v[i]);
  }

  Group group_;
  Index rows_;
};

}  // namespace tandem::gpu::math
