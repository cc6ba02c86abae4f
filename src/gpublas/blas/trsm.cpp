#include "gpublas/blas/trsm.hpp"

#include <utility>

#include "device/queue.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {
namespace {

/// Halves the triangle until it fits the kernel; nearly all the flops go to GEMM on the way.
template <Scalar T>
void solve_by_halves(Queue& queue, Side side, Triangular form, DeviceView<const T> a, DeviceView<T> b) {
  const Index n = a.rows();
  const Index leaf = leaf_order<T>(queue);
  if (n <= leaf) return run(queue.stream(), TrsmLeaf<T>{side, form, a, b});

  Range first{0, split_point(n, leaf)};
  Range second{first.end, n};
  if (form.acts_as_lower() != (side == Side::left)) std::swap(first, second);
  const auto part = [&](Range range) { return side == Side::left ? b.row_block(range) : b.col_block(range); };

  solve_by_halves(queue, side, form, a(first, first), part(first));
  if (side == Side::left) {
    multiply<T>(queue,
                {form.op, Op::none, -1, block_of(form.op, a, second, first), part(first), 1, part(second)});
  } else {
    multiply<T>(queue,
                {Op::none, form.op, -1, part(first), block_of(form.op, a, first, second), 1, part(second)});
  }
  solve_by_halves(queue, side, form, a(second, second), part(second));
}

}  // namespace

// From the right, the transposed system is solved.
template <Scalar T>
void TrsmLeaf<T>::reference() const {
  const bool left = side == Side::left;
  const auto m = [&](Index i, Index j) { return sim::element_of(form.op, a, left ? i : j, left ? j : i); };
  const auto x = [&](Index i, Index r) -> T& { return left ? sim::at(b, i, r) : sim::at(b, r, i); };
  const Index n = a.rows();
  const bool forward = form.acts_as_lower() == left;
  for (Index step = 0; step < n; ++step) {
    const Index j = forward ? step : n - 1 - step;
    const Range unsolved = forward ? Range{j + 1, n} : Range{0, j};
    const math::Divisor<T> pivot(form.diag == Diag::unit ? T{1} : m(j, j));
    const Index sides = left ? b.cols() : b.rows();
    for (Index r = 0; r < sides && form.diag == Diag::non_unit; ++r) x(j, r) = pivot.divide(x(j, r));
    for (Index i = unsolved.begin; i < unsolved.end; ++i) {
      const T factor = m(i, j);
      for (Index r = 0; r < sides; ++r) x(i, r) -= factor * x(j, r);
    }
  }
}

template <Scalar T>
void trsm(Queue& queue, Side side, Triangular form, In<T> a, DeviceView<T> b, Site site) {
  require(a.rows() == a.cols() && a.rows() == (side == Side::left ? b.rows() : b.cols()),
          "trsm: the shapes do not agree", site);
  if (b.empty()) return;
  queue.submit({"trsm", site, {reads(a), writes(b)}}, [&](Stream& stream) {
    const Index trsv_columns = hardware_of(queue) != nullptr ? 16 : 2;
    if (side == Side::left && b.cols() <= trsv_columns && a.rows() > leaf_order<T>(queue)) {
      run(stream, Trsv<T>{form, a, b});
    } else {
      solve_by_halves(queue, side, form, a, b);
    }
  });
}

TANDEM_INSTANTIATE_REFERENCE(TrsmLeaf)

#define TANDEM_INSTANTIATE(T) template void trsm<T>(Queue&, Side, Triangular, In<T>, DeviceView<T>, Site);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
