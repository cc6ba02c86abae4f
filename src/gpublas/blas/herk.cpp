#include "gpublas/blas/herk.hpp"

#include <vector>

#include "gpublas/blas/cut_triangle.hpp"
#include "gpublas/mixed/rounded_products.hpp"

namespace tandem::gpu {
namespace {

template <Scalar T>
void herk_by_levels(Queue& queue, Uplo uplo, Op op, T alpha, DeviceView<const T> a, DeviceView<const T> b,
                    DeviceView<T> c) {
  const Index n = c.rows();
  const Range inner{0, cols_of(op, a)};
  const auto product = [&](Range rows, Range cols) -> Product<T> {
    if (uplo == Uplo::upper) std::swap(rows, cols);
    return {op,
            op == Op::none ? Op::adjoint : Op::none,
            alpha,
            block_of(op, a, rows, inner),
            block_of(op, b, cols, inner),
            1,
            c(rows, cols)};
  };
  const auto down_the_diagonal = [&](Index step) -> Batch {
    const auto within = [&](DeviceView<const T> x) { return op == Op::none ? step : step * x.ld(); };
    return {n / step, within(a), within(b), step * c.diagonal().ld()};
  };

  // A small triangle is one tile: twice the flops take less time than the launches for its levels.
  const Index tile = n <= 4 * herk_tile(queue) ? n : herk_tile(queue);
  cut_triangle(n, tile, [&](Range rows, Range cols, Index step) {
    const Batch batch = step > 0 ? down_the_diagonal(step) : Batch{};
    if (rows == cols) {
      run(queue.stream(), HerkDiagonal<T>{uplo, product(rows, cols), batch});
    } else {
      run(queue.stream(), Gemm<T>{product(rows, cols), batch});
    }
  });
}

}  // namespace

template <Scalar T>
void HerkDiagonal<T>::reference() const {
  std::vector<T> room(static_cast<std::size_t>(first.c.rows() * first.c.cols()));
  through(room.data(), 1, [](const auto& kernel) { kernel.reference(); });
}

template <Scalar T>
void herk(Queue& queue, Uplo uplo, Op op, Real<T> alpha, In<T> a, In<T> b, DeviceView<T> c, Site site) {
  require(op != Op::transpose && c.rows() == c.cols() && rows_of(op, a) == c.rows() && a.rows() == b.rows() &&
              a.cols() == b.cols(),
          "herk: the shapes do not agree", site);
  if (a.empty()) return;
  queue.submit({"herk", site, {reads(a), reads(b), writes(c)}}, [&](Stream&) {
    if (multiply_rounded<T>(queue, {op, op == Op::none ? Op::adjoint : Op::none, alpha, a, b, 1, c}, uplo))
      return;
    herk_by_levels(queue, uplo, op, T{alpha}, a, b, c);
  });
}

TANDEM_INSTANTIATE_REFERENCE(HerkDiagonal)

#define TANDEM_INSTANTIATE(T) \
  template void herk<T>(Queue&, Uplo, Op, Real<T>, In<T>, In<T>, DeviceView<T>, Site);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
