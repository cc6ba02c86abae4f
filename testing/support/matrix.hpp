// A host matrix that owns its elements.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <memory>
#include <stdexcept>
#include <type_traits>

#include "support/parallel.hpp"
#include "tandem/view.hpp"

namespace tandem::testing {

/// A parameter of this type takes a Matrix or any host view, and no part in deducing T.
template <class T>
using Input = std::type_identity_t<HostView<const T>>;

/// A value that no routine should read or produce: NaN, or -1 among pivots.
template <class T>
constexpr T poison() {
  if constexpr (Scalar<T>) {
    return T(std::numeric_limits<Real<T>>::quiet_NaN());
  } else {
    return T(-1);
  }
}

/// Sets a(i, j) = entry(i, j), on all cores.
template <class T, class Entry>
void fill_with(HostView<T> a, Entry entry) {
  parallel_for(a.cols(), a.rows(), [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      for (Index i = 0; i < a.rows(); ++i) a(i, j) = entry(i, j);
    }
  });
}

template <class T>
void fill(HostView<T> a, std::type_identity_t<T> value) {
  fill_with(a, [value](Index, Index) { return value; });
}

template <class T>
void copy(Input<T> from, HostView<T> to) {
  if (from.rows() != to.rows() || from.cols() != to.cols())
    throw std::invalid_argument("copy: shapes differ");
  if (from.empty()) return;
  parallel_for(from.cols(), from.rows(), [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) std::copy_n(&from(0, j), from.rows(), &to(0, j));
  });
}

/// Equality under which NaN equals itself and -0 differs from 0.
template <class T, class U>
  requires std::same_as<const T, const U>
bool same_bits(HostView<T> a, HostView<U> b) {
  if (a.rows() != b.rows() || a.cols() != b.cols()) return false;
  std::atomic<bool> same = true;
  parallel_for(a.cols(), a.rows(), [&](Range cols) {
    for (Index j = cols.begin; j < cols.end && a.rows() > 0; ++j) {
      if (std::memcmp(&a(0, j), &b(0, j), a.rows() * sizeof(T)) != 0) same = false;
    }
  });
  return same;
}

/// The bytes that must be mapped after a matrix, since OpenBLAS reads up to a column past a complex one.
template <class T>
constexpr Index margin_bytes(Index ld) {
  if constexpr (Scalar<T>) {
    if (is_complex<T>) return ld * Index{sizeof(T)};
  }
  return 0;
}

/// Uninitialized memory from malloc. AddressSanitizer still reports a use of the `guard_bytes` that follows
/// it.
std::shared_ptr<void> allocate_on_heap(Index bytes, Index guard_bytes);

/// The same, but large blocks ask for huge pages, whose first touch is several times quicker.
std::shared_ptr<void> allocate_on_host(Index bytes, Index guard_bytes);

template <class T>
class Matrix {
 public:
  Matrix() = default;

  /// The elements start uninitialized. Under each column lie `padding` more, which hold poison.
  Matrix(Index rows, Index cols, Index padding = 0) {
    const Index ld = std::max<Index>(1, rows + padding);
    storage_ = allocate_on_host(ld * cols * Index{sizeof(T)}, margin_bytes<T>(ld));
    view_ = {static_cast<T*>(storage_.get()), rows, cols, ld};
    fill(padded().row_block({rows, ld}), poison<T>());
  }

  explicit Matrix(HostView<const T> from, Index padding = 0) : Matrix(from.rows(), from.cols(), padding) {
    copy(from, view_);
  }

  Matrix(const Matrix& other) : Matrix(other.rows(), other.cols(), other.ld() - other.rows()) {
    copy(other.padded(), padded());
  }
  Matrix(Matrix&& other) noexcept { swap(other); }
  Matrix& operator=(Matrix other) noexcept {
    swap(other);
    return *this;
  }
  ~Matrix() = default;

  [[nodiscard]] Index rows() const { return view_.rows(); }
  [[nodiscard]] Index cols() const { return view_.cols(); }
  [[nodiscard]] Index ld() const { return view_.ld(); }
  [[nodiscard]] T* data() { return view_.data(); }
  [[nodiscard]] const T* data() const { return view_.data(); }

  T& operator()(Index row, Index col = 0) { return view_(row, col); }
  const T& operator()(Index row, Index col = 0) const { return view_(row, col); }

  [[nodiscard]] HostView<T> view() { return view_; }
  [[nodiscard]] HostView<const T> view() const { return view_; }
  operator HostView<const T>() const { return view_; }  // NOLINT(google-explicit-constructor)

  /// All ld x cols elements.
  [[nodiscard]] HostView<T> padded() { return {data(), ld(), cols()}; }
  [[nodiscard]] HostView<const T> padded() const { return {data(), ld(), cols()}; }

  [[nodiscard]] bool padding_intact() const {
    return same_bits(padded().row_block({rows(), ld()}),
                     Matrix(0, cols(), ld()).padded().row_block({rows(), ld()}));
  }

 private:
  void swap(Matrix& other) noexcept {
    std::swap(storage_, other.storage_);
    std::swap(view_, other.view_);
  }

  std::shared_ptr<void> storage_;
  HostView<T> view_;
};

}  // namespace tandem::testing
