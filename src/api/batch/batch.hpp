// A call of any batched routine in any precision, and the ways to run it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "api/arguments.hpp"
#include "core/settings.hpp"
#include "device/batch_context.hpp"
#include "device/lease.hpp"

namespace tandem::api {

/// One argument's members. The extents count elements.
struct BatchArray {
  template <class T>
  static BatchArray matrices(T* first, Index rows, Index cols, Index ld, Index stride,
                             std::optional<Uplo> triangle) {
    auto* const bytes = reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(first));
    return {bytes, nullptr, sizeof(T), rows, cols, ld, stride, !std::is_const_v<T>, triangle};
  }

  template <class T>
  static BatchArray vectors(T* first, Index length, Index stride) {
    return matrices(first, length, 1, std::max<Index>(length, 1), stride, std::nullopt);
  }

  [[nodiscard]] bool empty() const { return rows == 0 || cols == 0; }
  [[nodiscard]] Index member_bytes() const { return rows * cols * element; }

  /// Whether it is one input that all members share.
  [[nodiscard]] bool repeats() const { return pointers == nullptr && stride == 0 && !written; }

  /// Any `pointers` are on the host.
  [[nodiscard]] std::byte* member(Index k) const {
    if (empty()) return nullptr;
    return pointers != nullptr ? pointers[k] : first + k * stride * element;
  }

  /// The members from that one on.
  [[nodiscard]] BatchArray from(Index k) const {
    BatchArray rest = *this;
    if (pointers != nullptr) {
      rest.pointers += k;
    } else {
      rest.first = member(k);
    }
    return rest;
  }

  /// Members like these in device memory of ours, without gaps.
  [[nodiscard]] BatchArray packed_at(std::byte* place) const {
    return {place,   nullptr, element, rows, cols, std::max<Index>(rows, 1), repeats() ? 0 : rows * cols,
            written, triangle};
  }

  template <class T>
  [[nodiscard]] gpu::BatchView<T> view(Index count) const {
    return {{reinterpret_cast<T*>(first), rows, cols, ld}, empty() ? 0 : stride, count};
  }

  /// For members that are one number each.
  template <class T>
  [[nodiscard]] DeviceView<T> column(Index count) const {
    return {reinterpret_cast<T*>(first), count, 1};
  }

  std::byte* first = nullptr;
  std::byte* const* pointers = nullptr;  ///< or else the members lie `stride` apart, from `first` on
  Index element = 1;                     ///< its bytes
  Index rows = 0;
  Index cols = 0;
  Index ld = 1;
  Index stride = 0;
  bool written = false;
  std::optional<Uplo> triangle = {};  ///< the only one that may be written
  bool on_host = false;               ///< the members are
  bool pointers_on_host = false;
};

inline constexpr std::size_t most_batch_arrays = 5;

/// In the order of the arguments, `infos` too. The rest are empty.
using BatchArrays = std::array<BatchArray, most_batch_arrays>;

/// Of one member in each of those.
using Addresses = std::array<void*, most_batch_arrays>;

struct Batch {
  /// Any arrays of pointers are on the host.
  [[nodiscard]] Addresses member(Index k) const {
    Addresses at;
    std::ranges::transform(arrays, at.begin(), [k](const BatchArray& array) { return array.member(k); });
    return at;
  }

  BatchArrays arrays;
  std::optional<std::size_t> infos;  ///< its place among them; the BLAS has none
  Index count;
  bool has_empty_members;  ///< the single routine would return at once
  double member_flops;
  bool needs_host_blas;  ///< on the CPU

  // These are plain functions of the routine's struct, as those of `Actions` are.
  const void* call;
  /// Both return the member's `info`.
  Index (*member_on_cpu)(const void* call, const Addresses& at);
  Index (*member_on_device)(const gpu::Lease& lease, const void* call, const Addresses& at);
  /// For arrays on the device, with strides.
  void (*queue_algorithm)(gpu::BatchContext& ctx, const void* call, const BatchArrays& arrays, Index count);
  bool (*algorithm_fits)(const gpu::Queue& queue, const void* call);
};

/// Deals the members to the host's threads. Sets `wrote` once one of them is done.
void run_on_cpu(const Batch& batch, bool& wrote);

/// If all arrays are on the card, queues the work on the program's stream. Returns false if the call needs a
/// lease instead.
bool queue_on_stream(const Batch& batch, gpu::CardId card, void* stream, const core::Settings& settings);

/// With the batched algorithm, for arrays in any memory. Sets `wrote` before it first writes to the host.
void stream_through_card(const Batch& batch, const gpu::Lease& lease, bool& wrote);

/// With the single routine. Sets `wrote` once a member is done.
void run_one_by_one(const Batch& batch, const gpu::Lease& lease, bool& wrote);

}  // namespace tandem::api
