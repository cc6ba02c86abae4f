#include "gpublas/hermitian/host_panel.hpp"

#include <array>
#include <utility>

#include "gpublas/qr/host_reflector.hpp"

namespace tandem::gpu {
namespace {

/// One number for each column of `vw`.
template <Scalar T>
class Coefficients {
 public:
  [[nodiscard]] HostView<T> of(Range pairs) { return {values_.data(), 2 * pairs.size(), 1}; }

 private:
  std::array<T, 2 * HostPanel<T>::most_columns> values_;
};

}  // namespace

template <Scalar T>
void HostPanel<T>::take_diagonal(Index j) const {
  panel_.a(j, j) = panel_.d(j, 0) = std::real(panel_.a(j, j));
}

template <Scalar T>
void HostPanel<T>::reflect(Index j) const {
  const math::Reflection<T> h = make_reflector(j, panel_.a(rows(j), {j, j + 1}), v(j));
  panel_.e(j, 0) = h.beta();
  panel_.tau(j, 0) = h.tau();
}

template <Scalar T>
void HostPanel<T>::subtract_pairs(Index j, Range pairs, HostView<T> c, HostView<T> y) const {
  for (Index k = 0; k < c.rows(); k += 2) std::swap(c(k, 0), c(k + 1, 0));
  cpu::gemv<T>(Op::none, -1, panel_.vw(rows(j), {2 * pairs.begin, 2 * pairs.end}), c, 1, y);
}

template <Scalar T>
void HostPanel<T>::update_next_column(Index j, Range pairs) const {
  if (!has_column(j + 1)) return;
  Coefficients<T> room;
  const HostView<T> c = room.of(pairs);
  for (Index k = 0; k < c.rows(); ++k) c(k, 0) = math::conj(panel_.vw(j + 1, 2 * pairs.begin + k));
  subtract_pairs(j, pairs, c, panel_.a(rows(j), {j + 1, j + 2}));
}

template <Scalar T>
void HostPanel<T>::prepare(Index j) const {
  Coefficients<T> room;
  const Range earlier{0, j};
  std::fill_n(w(j).data(), w(j).rows(), T{});
  cpu::gemv<T>(Op::adjoint, 1, panel_.vw(rows(j), {0, 2 * j}), v(j), 0, room.of(earlier));
  subtract_pairs(j, earlier, room.of(earlier), w(j));
  update_next_column(j, earlier);
}

template <Scalar T>
void HostPanel<T>::finish(Index j, HostView<const T> product) const {
  const HostView<T> y = w(j);
  const HostView<const T> u = v(j);
  const T tau = panel_.tau(j, 0);
  for (Index i = 0; i < y.rows(); ++i) y(i, 0) += product(i, 0);
  const Real<T> shift = -math::squared_modulus(tau) * std::real(inner_product<T>(u, y)) / 2;
  for (Index i = 0; i < y.rows(); ++i) y(i, 0) = tau * y(i, 0) + shift * u(i, 0);

  update_next_column(j, {j, j + 1});
  if (has_column(j + 1)) take_diagonal(j + 1);
}

#define TANDEM_INSTANTIATE(T) template class HostPanel<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
