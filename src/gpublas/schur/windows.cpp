#include "gpublas/schur/windows.hpp"

#include <vector>

#include "core/blocks.hpp"
#include "cpu/blas.hpp"
#include "cpu/library/host_library.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {
namespace {

template <class T>
void copy_with_bulges(HostView<const T> from, HostView<T> to) {
  const Index n = to.cols();
  for (Index j = 0; j < n; ++j) std::copy_n(&from(0, j), std::min(n, j + bulge_depth + 1), &to(0, j));
}

/// A = U^H A or A U. Through copies, since a BLAS may round differently at another stride.
template <class T>
void transform_strip(Side side, HostView<const T> transpose, HostView<T> a) {
  if (a.empty()) return;
  const bool left = side == Side::left;
  const auto copy = [left](HostView<const T> from, HostView<T> to) {
    for (Index j = 0; j < to.cols(); ++j) {
      T* const column = &to(0, j);
      std::copy_n(&from(0, j), to.rows(), column);
      if (left && is_complex<T>) std::transform(column, column + to.rows(), column, math::conj<T>);
    }
  };
  constexpr Index lines = 128;
  const Index order = transpose.rows();
  const Index all = left ? a.cols() : a.rows();
  std::vector<T> storage(2 * order * std::min(lines, all));
  const cpu::ThreadCap cap(1);
  for (const Range some : core::Blocks(all, lines)) {
    const HostView<T> part = left ? a.col_block(some) : a.row_block(some);
    const HostView<T> old(storage.data(), part.rows(), part.cols());
    const HostView<T> product(storage.data() + storage.size() / 2, part.rows(), part.cols());
    copy(part, old);
    cpu::gemm<T>(Op::none, left ? Op::none : Op::transpose, 1, left ? transpose : old, left ? old : transpose,
                 0, product);
    copy(product, part);
  }
}

}  // namespace

template <Scalar T>
void FetchWindows<T>::reference() const {
  for (Index k = 0; k < windows.count(); ++k)
    copy_with_bulges<T>(sim::open(h)(windows[k], windows[k]), packed.col_block(windows.packed(k)));
}

template <Scalar T>
void ReturnWindows<T>::reference() const {
  for (Index k = 0; k < windows.count(); ++k) {
    const Range cols = windows.packed(k);
    copy_with_bulges<T>(packed.col_block(cols), sim::open(h)(windows[k], windows[k]));
    for (Index j = 0; j < cols.size(); ++j) {
      for (Index i = 0; i < cols.size(); ++i) sim::at(transposes, j, cols.begin + i) = u(i, cols.begin + j);
    }
  }
}

template <Scalar T>
void TransformStrips<T>::reference() const {
  const HostView<T> h = sim::open(strips.h);
  for (Index k = 0; k < windows.count(); ++k) {
    const Range window = windows[k];
    const HostView<const T> transpose = sim::open(transposes)({0, window.size()}, windows.packed(k));
    transform_strip(Side::left, transpose, h(window, after(window, strips.cols)));
    transform_strip(Side::right, transpose, h(before(window, strips.rows), window));
    if (!strips.z.empty()) transform_strip(Side::right, transpose, sim::open(strips.z).col_block(window));
  }
}

TANDEM_INSTANTIATE_REFERENCE(FetchWindows)
TANDEM_INSTANTIATE_REFERENCE(ReturnWindows)
TANDEM_INSTANTIATE_REFERENCE(TransformStrips)

}  // namespace tandem::gpu
