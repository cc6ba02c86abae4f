#include "api/batch/chunks.hpp"

#include <fmt/core.h>

#include <cstdint>

#include "core/blocks.hpp"
#include "device/callers/queue.hpp"
#include "device/copy.hpp"
#include "gpublas/elementwise/gather.hpp"

namespace tandem::api {
namespace {

constexpr Index most_scratch_bytes = Index{896} << 20;

/// What an algorithm may take, for each byte of its operands.
constexpr double workspace_per_byte = 3.5;

/// For the rounding of each allocation.
constexpr Index slack_bytes = Index{256} << 10;

gpu::Scattered scattered(const BatchArray& array, Index count) {
  return {{array.pointers, count, 1}, array.ld * array.element, array.element};
}

gpu::BatchView<std::byte> as_bytes(const BatchArray& array, Index count) {
  return {{array.first, array.rows * array.element, array.cols, array.ld * array.element},
          array.stride * array.element,
          count};
}

}  // namespace

Index chunk_limit(const Batch& batch, Index staging_bytes, std::optional<Index> room) {
  auto each = static_cast<double>(staging_bytes);
  for (const BatchArray& array : batch.arrays) {
    const bool is_gathered = array.pointers != nullptr && !array.on_host;
    each += static_cast<double>(array.member_bytes()) * (workspace_per_byte + (is_gathered ? 1 : 0));
  }
  const Index bytes = room ? std::min(*room - slack_bytes, most_scratch_bytes) : most_scratch_bytes;
  return std::max<Index>(1, static_cast<Index>(static_cast<double>(bytes) / each));
}

Index even_chunk(Index count, Index limit) { return core::ceil_div(count, core::ceil_div(count, limit)); }

void admit_device_arrays(const Batch& batch, const gpu::Device& device) {
  for (const BatchArray& array : batch.arrays) {
    if (array.empty() || array.on_host) continue;
    const bool is_table = array.pointers != nullptr && !array.pointers_on_host;
    const void* const start = is_table ? static_cast<const void*>(array.pointers) : array.member(0);
    const Index alignment = is_table ? Index{sizeof(void*)} : array.element;
    device.admit(start);
    if (reinterpret_cast<std::uintptr_t>(start) % alignment == 0) continue;
    throw core::Error(
        core::Failure::unsupported,
        fmt::format("a device array must start at a multiple of its element's {} bytes", alignment));
  }
}

std::byte* Chunks::allocate(Index bytes) {
  if (bytes == 0) return nullptr;
  const auto unused = blocks_.begin() + static_cast<std::ptrdiff_t>(blocks_in_use_++);
  if (unused != blocks_.end() && unused->bytes >= bytes) return unused->address;
  return blocks_.insert(unused, {take_(bytes), bytes})->address;
}

void Chunks::queue_next(const BatchArrays& arrays, Index count) {
  if (batch_.has_empty_members)
    return gpu::clear(queue, arrays.at(batch_.infos.value()).column<Index>(count));

  // Outputs are gathered too, since a member that fails must leave them as they came.
  blocks_in_use_ = 0;
  BatchArrays strided = arrays;
  for (BatchArray& array : strided) {
    if (array.pointers == nullptr) continue;
    const gpu::Scattered from = scattered(array, count);
    array = array.packed_at(allocate(count * array.member_bytes()));
    gpu::gather(queue, from, as_bytes(array, count));
  }
  batch_.queue_algorithm(*this, batch_.call, strided, count);
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].pointers != nullptr && arrays[i].written)
      gpu::scatter(queue, as_bytes(strided[i], count), scattered(arrays[i], count), arrays[i].triangle);
  }
}

bool queue_on_stream(const Batch& batch, gpu::CardId card, void* stream, const core::Settings& settings) {
  const auto needs_host = [](const BatchArray& array) { return array.on_host || array.pointers_on_host; };
  if (std::ranges::any_of(batch.arrays, needs_host)) return false;

  gpu::CallersQueue callers(card, stream);
  if (!callers.is_usable()) return false;
  if (!batch.has_empty_members && !batch.algorithm_fits(callers.queue(), batch.call)) {
    if (!callers.device().meets_capture(stream)) return false;
    throw core::Error(core::Failure::unsupported,
                      "these matrices are too large for the batched kernels, and one by one they cannot be "
                      "captured in a CUDA graph; up to 128 rows and columns always can");
  }
  admit_device_arrays(batch, callers.device());

  Index taken = 0;
  Chunks chunks(batch, callers.queue(), [&](Index bytes) {
    taken += bytes;
    if (!settings.memory_limit || taken <= *settings.memory_limit) return callers.allocate(bytes);
    throw core::Error(core::Failure::memory,
                      fmt::format("a workspace of {} bytes exceeds TANDEM_MEMORY_LIMIT", taken));
  });
  const Index size = even_chunk(batch.count, chunk_limit(batch, 0, settings.memory_limit));
  for (const Range chunk : core::Blocks(batch.count, size)) {
    BatchArrays arrays = batch.arrays;
    for (BatchArray& array : arrays) array = array.from(chunk.begin);
    try {
      chunks.queue_next(arrays, chunk.size());
    } catch (const core::Error& error) {
      // Nothing has been written. With a lease, the chunks are made to fit.
      if (chunk.begin > 0 || error.failure() != core::Failure::memory ||
          callers.device().meets_capture(stream))
        throw;
      return false;
    }
  }
  callers.leave();
  return true;
}

}  // namespace tandem::api
