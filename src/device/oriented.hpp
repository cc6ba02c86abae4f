// A matrix that may be stored as its adjoint. With it, LQ is QR and a product from the right is one from the
// left, in place.
#pragma once

#include "tandem/view.hpp"

namespace tandem::gpu {

/// op(stored), where `op` is Op::none or Op::adjoint.
template <class T>
struct Oriented {
  DeviceView<T> stored;
  Op op = Op::none;

  [[nodiscard]] bool plain() const { return op == Op::none; }
  [[nodiscard]] Index rows() const { return plain() ? stored.rows() : stored.cols(); }
  [[nodiscard]] Index cols() const { return plain() ? stored.cols() : stored.rows(); }
  [[nodiscard]] bool empty() const { return stored.empty(); }

  Oriented operator()(Range rows, Range cols) const {
    return {plain() ? stored(rows, cols) : stored(cols, rows), op};
  }
  [[nodiscard]] Oriented row_block(Range rows) const { return (*this)(rows, {0, cols()}); }
  [[nodiscard]] Oriented col_block(Range cols) const { return (*this)({0, rows()}, cols); }

  /// The columns `cols` from their diagonal down, where QR keeps their reflectors.
  [[nodiscard]] Oriented from_diagonal(Range cols) const { return (*this)({cols.begin, rows()}, cols); }

  [[nodiscard]] Oriented adjoint() const { return {stored, plain() ? Op::adjoint : Op::none}; }

  template <std::same_as<const T> Const>
  operator Oriented<Const>() const {  // NOLINT(google-explicit-constructor)
    return {stored, op};
  }
};

}  // namespace tandem::gpu
