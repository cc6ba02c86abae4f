#include "gpublas/reductions/host_panels.hpp"

#include <vector>

#include "gpublas/qr/host_reflector.hpp"

namespace tandem::gpu {
namespace {

/// Room for a column of up to that length.
template <Scalar T>
class Room {
 public:
  explicit Room(Index length) : values_(static_cast<std::size_t>(length)) {}

  HostView<T> operator()(Range rows) { return {values_.data(), rows.size(), 1}; }

 private:
  std::vector<T> values_;
};

template <Scalar T>
HostView<T> column(HostView<T> a, Index j) {
  return a.col_block({j, j + 1});
}

template <Scalar T>
HostView<T> row(HostView<T> a, Index i) {
  return a.row_block({i, i + 1});
}

template <Scalar T>
HostView<T> write_adjoint(HostView<T> from, HostView<T> to) {
  for (Index j = 0; j < to.cols(); ++j) {
    for (Index i = 0; i < to.rows(); ++i) to(i, j) = math::conj(from(j, i));
  }
  return to;
}

/// y = alpha op(A) x, even for an empty A.
template <Scalar T>
HostView<T> multiply(Op op, Real<T> alpha, HostView<T> a, HostView<T> x, HostView<T> y) {
  std::fill_n(y.data(), y.rows(), T{});
  cpu::gemv<T>(op, alpha, a, x, 1, y);
  return y;
}

/// y = tau (y + x)
template <Scalar T>
void add_and_scale(T tau, core::Given<HostView<const T>> x, HostView<T> y) {
  for (Index i = 0; i < y.rows(); ++i) y(i, 0) = tau * (y(i, 0) + x(i, 0));
}

template <Scalar T>
void subtract(HostView<T> x, HostView<T> y) {
  for (Index i = 0; i < y.rows(); ++i) y(i, 0) -= x(i, 0);
}

}  // namespace

// z = tau (v - Z V^H v) and y = tau (A v - Y V^H v). The next column is (I - V Z^H) (a - Y V^H e).
template <Scalar T>
void reduce_on_host(const HessenbergPanel<T, Space::host>& panel, TrailingMatrix<T>& trailing,
                    const std::function<void(Index)>& pivot) {
  const Index width = panel.tau.rows();
  const Range all{0, panel.a.rows()};
  Room<T> weights(width);

  for (Index j = 0; j < width; ++j) {
    const Range earlier{0, j};
    const Range below{j + 1, all.end};
    const HostView<T> v = column(panel.v, j);
    const HostView<T> z = column(panel.z, j);
    const HostView<T> y = column(panel.y, j);

    if (pivot) pivot(j);
    std::fill_n(v.data(), below.begin, T{});
    const T tau = make_reflector(j, column(panel.a, j).row_block(below), v.row_block(below)).tau();
    panel.tau(j, 0) = tau;
    trailing.multiply(Op::none, all, below, v.row_block(below));

    const auto dots = multiply(Op::adjoint, 1, panel.v(below, earlier), v.row_block(below), weights(earlier));
    multiply(Op::none, -1, panel.y.col_block(earlier), dots, y);
    add_and_scale(tau, v, multiply(Op::none, -1, panel.z.col_block(earlier), dots, z));
    if (j + 1 == width) return add_and_scale(tau, trailing.product(), y);

    const HostView<T> next = column(panel.a, j + 1);
    const auto v_row = write_adjoint(row(panel.v, j + 1).col_block(earlier), weights(earlier));
    cpu::gemv<T>(Op::none, -1, panel.y.col_block(earlier), v_row, 1, next);
    add_and_scale(tau, trailing.product(), y);
    subtract(y, next);

    const Range done{0, j + 1};
    const auto z_dots = multiply(Op::adjoint, 1, panel.z.col_block(done), next, weights(done));
    cpu::gemv<T>(Op::none, -1, panel.v.col_block(done), z_dots, 1, next);
  }
}

template <Scalar T>
void finish_column_on_host(const HessenbergPanel<T, Space::host>& panel) {
  const Range done{0, panel.tau.rows()};
  const HostView<T> next = column(panel.a, done.end);
  Room<T> weights(done.size());
  cpu::gemv<T>(Op::none, -1, panel.y, write_adjoint(row(panel.v, done.end), weights(done)), 1, next);
  cpu::gemv<T>(Op::none, -1, panel.v, multiply(Op::adjoint, 1, panel.z, next, weights(done)), 1, next);
}

// With B = A - vx yu^H for the pairs found so far, y = tauq B^H v and then x = taup B u.
template <Scalar T>
void reduce_on_host(const BidiagonalPanel<T, Space::host>& panel, HostView<T> rows,
                    TrailingMatrix<T>& trailing) {
  const Index width = panel.d.rows();
  Room<T> weights(2 * width);
  Room<T> row_room(rows.cols());

  for (Index j = 0; j < width; ++j) {
    const Range down{j, panel.a.rows()};
    const Range below{j + 1, down.end};
    const Range right{j + 1, rows.cols()};
    const HostView<T> yu = panel.yu.row_block(right);

    const HostView<T> v = column(panel.vx, 2 * j).row_block(down);
    const math::Reflection<T> h = make_reflector(j, column(panel.a, j).row_block(down), v);
    panel.d(j, 0) = h.beta();
    panel.tauq(j, 0) = h.tau();
    panel.taup(j, 0) = 0;
    if (right.empty()) return;
    trailing.multiply(Op::adjoint, down, right, v);

    const Range earlier{0, 2 * j};
    const auto v_dots = multiply(Op::adjoint, 1, panel.vx(down, earlier), v, weights(earlier));
    const auto y = multiply(Op::none, -1, yu.col_block(earlier), v_dots, column(yu, 2 * j));
    const auto own_row = write_adjoint(row(rows, j).col_block(right), row_room(right));
    const auto vx_row = write_adjoint(row(panel.vx, j).col_block(earlier), weights(earlier));
    cpu::gemv<T>(Op::none, -1, yu.col_block(earlier), vx_row, 1, own_row);
    add_and_scale(h.tau(), trailing.product(), y);
    subtract(y, own_row);

    const HostView<T> u = column(yu, 2 * j + 1);
    const math::Reflection<T> g = make_reflector(j, own_row, u);
    panel.e(j, 0) = g.beta();
    panel.taup(j, 0) = g.tau();
    trailing.multiply(Op::none, below, right, u);

    write_adjoint(own_row, row(rows, j).col_block(right));
    write_adjoint(own_row, row(panel.a, j).col_block({j + 1, width}));
    const Range done{0, 2 * j + 1};
    const auto u_dots = multiply(Op::adjoint, 1, yu.col_block(done), u, weights(done));
    const auto x =
        multiply(Op::none, -1, panel.vx(below, done), u_dots, column(panel.vx, 2 * j + 1).row_block(below));
    if (j + 1 == width) return add_and_scale(g.tau(), trailing.product(), x);

    const HostView<T> next = column(panel.a, j + 1).row_block(below);
    cpu::gemv<T>(Op::none, -1, panel.vx(below, done), write_adjoint(yu({0, 1}, done), weights(done)), 1,
                 next);
    add_and_scale(g.tau(), trailing.product(), x);
    subtract(x, next);
  }
}

#define TANDEM_INSTANTIATE(T)                                                                 \
  template void reduce_on_host<T>(const HessenbergPanel<T, Space::host>&, TrailingMatrix<T>&, \
                                  const std::function<void(Index)>&);                         \
  template void finish_column_on_host<T>(const HessenbergPanel<T, Space::host>&);             \
  template void reduce_on_host<T>(const BidiagonalPanel<T, Space::host>&, HostView<T>, TrailingMatrix<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
