// A batch goes to its algorithm in chunks, so that its length does not add to the workspace.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "api/batch/batch.hpp"

namespace tandem::api {

/// The most members for a chunk, if each takes `staging_bytes` besides the workspace, and all must fit in
/// `room`.
Index chunk_limit(const Batch& batch, Index staging_bytes, std::optional<Index> room);

/// The size, at most `limit`, of chunks that are as equal as can be.
Index even_chunk(Index count, Index limit);

/// Throws Failure::unsupported unless kernels can work on the arrays that are on the device.
void admit_device_arrays(const Batch& batch, const gpu::Device& device);

/// Later chunks are no larger than the first, and have its workspace again. So all memory has been reserved
/// before the first write.
class Chunks final : public gpu::BatchContext {
 public:
  Chunks(const Batch& batch, gpu::Queue& queue, std::function<std::byte*(Index bytes)> take)
      : BatchContext(queue), batch_(batch), take_(std::move(take)) {}

  /// All arrays are on the device, and so are any arrays of pointers.
  void queue_next(const BatchArrays& arrays, Index count);

 private:
  struct Block {
    std::byte* address;
    Index bytes;
  };

  std::byte* allocate(Index bytes) override;

  const Batch& batch_;
  std::function<std::byte*(Index bytes)> take_;
  std::vector<Block> blocks_;
  std::size_t blocks_in_use_ = 0;
};

}  // namespace tandem::api
