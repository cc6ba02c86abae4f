#include "gpublas/blas/trmm.hpp"

#include "core/blocks.hpp"
#include "device/queue.hpp"
#include "gpublas/blas/cut_triangle.hpp"
#include "gpublas/blas/herk.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {
namespace {

/// The diagonal tiles come first, and set all of C.
template <Scalar T>
void trmm_by_levels(Stream& stream, Side side, Triangular form, Index tile, DeviceView<const T> a,
                    DeviceView<const T> b, DeviceView<T> c) {
  const Index n = a.rows();
  const bool left = side == Side::left;
  const auto product = [&](Range rows, Range cols) -> Product<T> {
    if (!form.acts_as_lower()) std::swap(rows, cols);
    const T beta = rows == cols ? 0 : 1;
    const auto block = block_of(form.op, a, rows, cols);
    if (left) return {form.op, Op::none, 1, block, b.row_block(cols), beta, c.row_block(rows)};
    return {Op::none, form.op, 1, b.col_block(rows), block, beta, c.col_block(cols)};
  };
  const auto down_the_diagonal = [&](Index step) -> Batch {
    const Index in_a = step * a.diagonal().ld();
    return left ? Batch{n / step, in_a, step, step} : Batch{n / step, step * b.ld(), in_a, step * c.ld()};
  };

  const auto multiply_blocks = [&](bool diagonal) {
    cut_triangle(n, tile, [&](Range rows, Range cols, Index step) {
      if ((rows == cols) == diagonal)
        run(stream, Gemm<T>{product(rows, cols), step > 0 ? down_the_diagonal(step) : Batch{}});
    });
  };
  multiply_blocks(true);
  run(stream, MendTrmm<T>{side, form, tile, a, b, c});
  multiply_blocks(false);
}

template <Scalar T>
void submit_trmm(Queue& queue, Side side, Triangular form, Index tile, In<T> a, In<T> b, DeviceView<T> c,
                 Site site) {
  require(a.rows() == a.cols() && a.rows() == (side == Side::left ? b.rows() : b.cols()) &&
              b.rows() == c.rows() && b.cols() == c.cols(),
          "trmm: the shapes do not agree", site);
  if (c.empty()) return;
  queue.submit({"trmm", site, {reads(a), reads(b), writes(c)}},
               [&](Stream& stream) { trmm_by_levels(stream, side, form, tile, a, b, c); });
}

}  // namespace

// From the right, the transposed product is taken.
template <Scalar T>
void MendTrmm<T>::reference() const {
  const bool left = side == Side::left;
  const auto m = [&](Index i, Index k) { return sim::element_of(form.op, a, left ? i : k, left ? k : i); };
  const auto at = [&](auto x, Index i, Index j) -> auto& {
    return left ? sim::at(x, i, j) : sim::at(x, j, i);
  };
  const bool lower = form.acts_as_lower() == left;
  for (const Range rows : core::Blocks(a.rows(), tile)) {
    for (Index j = 0; j < (left ? c.cols() : c.rows()); ++j) {
      if (math::is_finite(at(c, rows.begin, j))) continue;
      for (Index i = rows.begin; i < rows.end; ++i) {
        T sum{};
        for (Index k = lower ? rows.begin : i; k < (lower ? i + 1 : rows.end); ++k)
          sum += m(i, k) * at(b, k, j);
        at(c, i, j) = sum;
      }
    }
  }
}

template <Scalar T>
void trmm(Queue& queue, Side side, Uplo uplo, Op op, In<T> a, In<T> b, DeviceView<T> c, Site site) {
  submit_trmm(queue, side, {uplo, op}, herk_tile(queue), a, b, c, site);
}

template <Scalar T>
void trmm_leaf(Queue& queue, Side side, Uplo uplo, Op op, In<T> a, In<T> b, DeviceView<T> c, Site site) {
  submit_trmm(queue, side, {uplo, op}, a.rows(), a, b, c, site);
}

TANDEM_INSTANTIATE_REFERENCE(MendTrmm)

#define TANDEM_INSTANTIATE(T)                                                       \
  template void trmm<T>(Queue&, Side, Uplo, Op, In<T>, In<T>, DeviceView<T>, Site); \
  template void trmm_leaf<T>(Queue&, Side, Uplo, Op, In<T>, In<T>, DeviceView<T>, Site);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
