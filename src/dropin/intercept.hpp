// The body of each of the drop-in's symbols.
#pragma once

#include <atomic>
#include <span>

#include "api/arguments.hpp"
#include "dropin/destroyed.hpp"
#include "dropin/lapacke_arrays.hpp"
#include "dropin/received.hpp"
#include "dropin/workspace.hpp"

namespace tandem::api::dropin {

/// Set once it is known that no variable asks to see, or to move, the calls below their thresholds.
[[gnu::visibility("hidden")]] extern std::atomic<bool> forward_small_calls;

/// Whether the environment has neither TANDEM_BACKEND=cpu nor TANDEM_BLAS=off.
bool may_share_copies();

/// What a routine's struct from api/calls.hpp says about a call that may be worth more than forwarding.
struct Assessment {
  int entry;
  const void* arguments;  ///< that struct
  bool empty;
  bool over_threshold;
  BadArgument bad_argument;           ///< leaving the workspaces aside
  const char* reason_lapacks_differ;  ///< or null
  std::span<const Workspace> workspaces;
  void (*destroy_input)(const void* arguments);  ///< or null
};

/// Runs the call in libtandem.so or in the program's LAPACK, and sets `info`.
void settle(const Received& received, const Assessment& assessment, const LapackeArrays& arrays);

/// Whether a call below its threshold may go straight to the target.
[[gnu::always_inline]] inline bool may_skip(const Target& target) {
  return target.function != nullptr && forward_small_calls.load(std::memory_order_relaxed);
}

/// Whether to forward it without more ado. A query is small only if LAPACK's answer needs no correction.
template <class Call>
[[gnu::always_inline]] inline bool is_small(const Target& target, const Call& call) {
  return !call.over_threshold() && call.best_workspace() < first_inexact_float && may_skip(target);
}

/// The path of any other.
template <class Call>
[[gnu::always_inline]] inline void intercept(const Received& received, const Call& call,
                                             const LapackeArrays& arrays,
                                             std::span<const Workspace> workspaces) {
  void (*destroy)(const void*) = nullptr;
  if constexpr (requires { destroy_input(call); })
    destroy = [](const void* arguments) { destroy_input(*static_cast<const Call*>(arguments)); };
  settle(received,
         {Call::entry, &call, call.empty_for_lapack(), call.over_threshold(), call.check(),
          call.reason_lapacks_differ(), workspaces, destroy},
         arrays);
}

}  // namespace tandem::api::dropin
