#include "hybrid/hermitian/grading.hpp"

#include "hybrid/graded/line_sizes.hpp"

namespace tandem::hybrid {
namespace {

/// `to` is a row.
template <Scalar T>
void copy_diagonal(gpu::Queue& queue, DeviceView<const T> a, HostView<T> to) {
  gpu::copy(queue, a.diagonal(), to.col_block({0, a.cols()}));
}

}  // namespace

// In D C D with a dense C, row i has the size d(i) max(d), and the eigenvalue that belongs to it d(i)^2. This
// works with the estimates of d(i), whose squares might leave the range.
template <Scalar T>
bool is_graded(gpu::Context& ctx, Uplo uplo, gpu::In<T> a, gpu::In<T> factor, Pencil pencil) {
  const Index n = a.rows();
  LineMeter meter(ctx, 2 * n);
  const gpu::PinnedBuffer<T> diagonals(ctx.pinned_memory, 1, 2 * n);
  const HostView<T> of_a = diagonals.view().col_block({0, n});
  const HostView<T> of_factor = diagonals.view().col_block({n, 2 * n});
  const LineSizes across = meter.measure<T>(gpu::Lines::rows, {a, {}, uplo}, n);
  const LineSizes down = meter.measure<T>(gpu::Lines::cols, {a, {}, uplo}, n);
  copy_diagonal(ctx.panel, a, of_a);
  copy_diagonal(ctx.panel, factor, of_factor);
  meter.wait();

  const double largest_unit = std::sqrt(across.largest());
  double least = HUGE_VAL;
  double greatest = 0;
  for (Index i = 0; i < n; ++i) {
    const double diagonal = std::abs(std::real(of_a(0, i)));
    LineSize row = across[i];
    row.add({down[i].largest, down[i].sum - diagonal});
    if (row.largest == 0) continue;
    const double pivot = factor.empty() ? 1 : std::real(of_factor(0, i));
    const double weight = pencil == Pencil::ax_lbx ? 1 / pivot : pivot;
    const double by_diagonal = std::sqrt(diagonal);
    const double unit = std::max(by_diagonal, row.largest / largest_unit);
    least = std::min(least, weight * (row.is_thin<T>() ? by_diagonal : unit));
    greatest = std::max(greatest, weight * unit);
  }
  return greatest > least * std::sqrt(graded_spread);
}

#define TANDEM_INSTANTIATE(T) template bool is_graded<T>(gpu::Context&, Uplo, gpu::In<T>, gpu::In<T>, Pencil);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
