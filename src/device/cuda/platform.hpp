// The way into the CUDA back end. A build without a CUDA toolkit has these functions too.
#pragma once

#include <memory>
#include <optional>

#include "device/backend.hpp"
#include "device/callers/streams.hpp"

namespace tandem::gpu::cuda {

/// Why this build cannot use any card, or null.
const char* reason_for_no_back_end();

/// Checks `wanted`, or else finds the thread's current device or the card of this rank. Throws
/// Failure::unavailable with the reason.
int choose_card(std::optional<int> wanted);

/// Throws Failure::unavailable if Tandem cannot run on that card.
std::unique_ptr<Device> open_device(int ordinal);

/// That card is current. Null if it has no stream-ordered allocator.
std::unique_ptr<CallersStreams> open_callers_streams(int ordinal, Index most_kept_bytes);

}  // namespace tandem::gpu::cuda
