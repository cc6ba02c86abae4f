// What a back end does for work that goes straight to one of the program's own streams.
#pragma once

#include "device/stream.hpp"

namespace tandem::gpu {

/// Its card is current. Any of the program's streams may be part of a graph's capture.
class CallersStreams {
 public:
  virtual ~CallersStreams() = default;

  /// From `join` to `leave`, the work of `ours` goes to that stream.
  virtual void join(Stream& ours, void* stream) = 0;
  virtual void leave(Stream& ours) = 0;

  /// Device memory for the work that is queued on the stream between these two. Throws Failure::memory.
  virtual void* allocate(void* stream, Index bytes) = 0;
  virtual void free(void* stream, void* pointer) noexcept = 0;

  /// Frees what is kept between calls.
  virtual void release_memory() = 0;
};

}  // namespace tandem::gpu
