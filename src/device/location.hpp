// The cards of a process, and what kind of memory a pointer is.
#pragma once

#include <compare>
#include <cstdint>

#include "core/settings.hpp"

namespace tandem::gpu {

struct CardId {
  core::Backend backend = core::Backend::cuda;  ///< cuda or sim
  int ordinal = 0;

  friend constexpr auto operator<=>(CardId, CardId) = default;
};

/// Managed memory counts as device memory.
enum class Memory : std::uint8_t { pageable, pinned, device };

struct Location {
  Memory memory = Memory::pageable;
  CardId card;  ///< the owner, unless the memory is pageable
};

/// Quick, and never starts CUDA: until the process has initialized the driver, all memory is pageable.
Location locate(const void* pointer);

/// The card for a call whose arrays are all on the host. Starts the driver; throws Failure::unavailable with
/// the reason if there is no such card, and remembers it, so that asking again is quick.
CardId card_for_host_arrays(const core::Settings& settings);

/// Whether the cost of starting CUDA and cuBLAS has been paid.
bool cuda_started();
void note_cuda_started();

/// Whether anything in the process has initialized the CUDA driver, after which no forked child can use a
/// GPU.
bool driver_started();

}  // namespace tandem::gpu
