// A caller's array as an algorithm sees it: always a device matrix, with its trips from and to the host.
#pragma once

#include <optional>
#include <vector>

#include "device/context.hpp"
#include "device/copy.hpp"
#include "device/oriented.hpp"

namespace tandem::gpu {

/// Where a caller's array lives. An empty one needs no copy, and so counts as being on the device.
Memory memory_of(MatrixView<const std::byte> array);

/// `Staged` without the element type.
///
/// A host array is cut into strips, which arrive in order: block columns, or block rows for an upper triangle
/// and for an array that is used as its adjoint. For an array that lives on the device already, nothing is
/// copied and nothing waits.
class Staging {
 public:
  [[nodiscard]] bool on_host() const { return memory_ != Memory::device; }

  /// The columns or rows that the strips divide.
  [[nodiscard]] Index extent() const { return op_ == Op::none ? cols_ : rows_; }

  /// Starts to upload the array, after those that were started earlier. An operation waits for the strips
  /// that it touches.
  void fetch(Site site = {});

  /// Sends a block to the caller, as the work that has been queued so far leaves it.
  void deliver(Range rows, Range cols, Site site = {});
  void deliver(Site site = {}) { deliver({0, rows_}, {0, cols_}, site); }

  /// Likewise some whole strips, within the triangle if there is one.
  void deliver_strip(Range strip, Site site = {});

  /// While this is set, nothing is delivered.
  bool withheld = false;

  /// From now on the array is that leading block, with both triangles.
  void reuse(Index rows, Index cols);

 protected:
  Staging(Context& ctx, MatrixView<const std::byte> array, Index element, std::optional<Uplo> triangle, Op op,
          const Staging* spent = nullptr);

  [[nodiscard]] DeviceView<std::byte> bytes() const { return device_; }
  [[nodiscard]] Op op() const { return op_; }

 private:
  [[nodiscard]] Transfer transfer(Range rows, Range cols, std::optional<Uplo> triangle = {}) const;
  [[nodiscard]] std::vector<Transfer> transfers_of(Range strip) const;

  Context& ctx_;
  Index element_;
  Index rows_;
  Index cols_;
  std::optional<Uplo> triangle_;
  Op op_;
  Memory memory_;
  HostView<std::byte> host_;
  DeviceBuffer<std::byte> buffer_;
  DeviceView<std::byte> device_;
};

/// In that order.
template <class... Arrays>
void fetch(Arrays&... arrays) {
  (arrays.fetch(), ...);
}

template <class T>
class Staged : public Staging {
 public:
  /// Reserves all that the array needs. With `triangle`, only that part of a square array is used.
  Staged(Context& ctx, MatrixView<T> array, std::optional<Uplo> triangle = {})
      : Staging(ctx, as_bytes(array), element, triangle, Op::none) {}

  /// For an algorithm that works on op(array), the array itself or its adjoint.
  Staged(Context& ctx, MatrixView<T> array, Op op) : Staging(ctx, as_bytes(array), element, {}, op) {}

  /// For an output that is first written once `spent`, which is no smaller, has been read for the last time.
  /// If both are on the host, they share their device memory.
  Staged(Context& ctx, MatrixView<T> array, const Staged& spent)
      : Staging(ctx, as_bytes(array), element, {}, Op::none, &spent) {}

  /// Makes the array a copy of a device or pinned matrix of ours, and delivers it.
  template <class U, Space S>
  void deliver_copy(Queue& queue, View<U, S> ours, Site site = {}) {
    copy(queue, ours, view(), site);
    deliver(site);
  }

  [[nodiscard]] Oriented<T> oriented() const { return {view(), op()}; }

  [[nodiscard]] DeviceView<T> view() const {
    const auto all = bytes();
    return {reinterpret_cast<T*>(all.data()), all.rows() / element, all.cols(),
            std::max<Index>(all.ld() / element, 1)};
  }

 private:
  static constexpr auto element = static_cast<Index>(sizeof(T));
};

}  // namespace tandem::gpu
