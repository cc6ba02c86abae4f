#include "gpublas/qr/householder.hpp"

#include "gpublas/math/householder.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {
namespace {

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
  for (Index i = j + 1; i < a.rows(); ++i) e = std::max(e, math::exponent(sim::load(a, i, j)));
  const auto y = [&](Index i) { return sim::load(a, i, j) * math::power_of_two<Real<T>>(-e); };
  const Range below{j + 1, a.rows()};
  const Real<T> squares = sum_over(below, [&](Index i) { return math::squared_modulus(y(i)); });
  const math::Reflection<T> h(sim::load(a, j, j), squares, e);
  const auto v = [&](Index i) { return h.element(sim::load(a, i, j), i, j); };

  for (Index k = j + 1; k < a.cols(); ++k) {
    const auto dot = [&](int shift) {
      const auto down = math::power_of_two<Real<T>>(-shift);
      return sum_over(below, [&](Index i) { return math::conj(y(i) * down) * sim::load(a, i, k); });
    };
    const T plain = dot(0);
    const int shift = math::near_overflow(plain) ? math::headroom(a.rows()) : 0;
    const T weight = h.weight(sim::load(a, j, k), shift == 0 ? plain : dot(shift), e + shift);
    sim::store(a, j, k, sim::load(a, j, k) - weight);
    for (Index i = j + 1; i < a.rows(); ++i) sim::store(a, i, k, sim::load(a, i, k) - weight * v(i));
  }
  sim::store(a, j, j, h.beta());
  for (Index i = j + 1; i < a.rows(); ++i) sim::store(a, i, j, v(i));
  return h.tau();
}

}  // namespace

template <Scalar T>
void HouseholderStrip<T>::reference() const {
  for (Index j = 0; j < a.cols(); ++j) sim::at(tau, j) = reflect_column(a, j);
}

TANDEM_INSTANTIATE_REFERENCE(HouseholderStrip)

}  // namespace tandem::gpu
