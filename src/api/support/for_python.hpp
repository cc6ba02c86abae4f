// What the Python extension has of libtandem.so beyond its interface. Both come from one release, so none of
// this is stable.
#pragma once

#include "gpublas/stacks/passes.hpp"
#include "tandem/tandem.h"

extern "C" {

/// Puts the adjoint of a square host matrix in new device memory, which is for tandem_free. Its leading
/// dimension is n. `type` is s, d, c or z.
TANDEM_API int64_t tandem_private_upload_adjoint(char type, int64_t n, const void* a, int64_t lda,
                                                 void** adjoint);

/// Whether this build knows the address as a card's.
TANDEM_API bool tandem_private_is_on_card(const void* address);

/// Queues a pass over a stack on this thread's stream. Its arrays are on the thread's current CUDA device.
TANDEM_API int64_t tandem_private_queue_pass(char type, const tandem::gpu::stacks::Pass* pass);

/// While this thread insists, a call on host arrays that finds no card, or too little memory, fails instead
/// of going to the CPU. Returns whether it insisted before.
TANDEM_API bool tandem_private_insist_on_card(bool insist);
}

namespace tandem::api {

bool thread_insists_on_card();

}  // namespace tandem::api
