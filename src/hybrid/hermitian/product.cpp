// hemv.
#include "hybrid/routines.hpp"

#include "device/copy.hpp"
#include "device/transfer/staged.hpp"
#include "gpublas/elementwise/rearrange.hpp"
#include "gpublas/hermitian/hermitian.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;

/// A BLAS vector as a column on the device. Unless its increment is 1, that is a copy.
template <class Element>
class Column {
  using T = std::remove_const_t<Element>;

 public:
  Column(Context& ctx, MatrixView<Element> vector, Index increment)
      : ctx_(ctx),
        given_(ctx, vector),
        increment_(increment),
        copy_(ctx.device_memory, increment == 1 ? 0 : vector.rows() * vector.cols(), 1) {}

  [[nodiscard]] DeviceView<Element> view() const {
    return increment_ == 1 ? given_.view() : DeviceView<Element>(copy_.view());
  }

  void load() {
    given_.fetch();
    if (increment_ != 1) gpu::copy(ctx_.panel, given_.view(), shaped_as_given());
    if (increment_ < 0) gpu::reverse_rows<T>(ctx_.panel, {copy_.view()});
  }

  void store() {
    if (increment_ < 0) gpu::reverse_rows<T>(ctx_.panel, {copy_.view()});
    if (increment_ != 1) gpu::copy(ctx_.panel, shaped_as_given(), given_.view());
    given_.deliver();
  }

 private:
  [[nodiscard]] DeviceView<T> shaped_as_given() const {
    return {copy_.view().data(), given_.view().rows(), given_.view().cols()};
  }

  Context& ctx_;
  Staged<Element> given_;
  Index increment_;
  gpu::DeviceBuffer<T> copy_;
};

}  // namespace

template <Scalar T>
Info hemv(Context& ctx, Uplo uplo, Given<T> alpha, Given<MatrixView<const T>> a, Given<MatrixView<const T>> x,
          Index incx, Given<T> beta, MatrixView<T> y, Index incy) {
  Staged matrix(ctx, a, uplo);
  Column factor(ctx, x, incx);
  Column result(ctx, y, incy);

  if (beta != T{}) result.load();
  if (alpha != T{}) {
    factor.load();
    matrix.fetch();
  }
  gpu::hemv<T>(ctx.panel, uplo, alpha, matrix.view(), factor.view(), beta, result.view());
  result.store();
  ctx.finish();
  return {};
}

TANDEM_INSTANTIATE_ROUTINE(hemv)

}  // namespace tandem::hybrid
