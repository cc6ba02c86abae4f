// The peers that run on the GPU. cuSOLVER's routines are in cusolver/, a header for each family.
#pragma once

#include <vector>

#include "testers/peer.hpp"

namespace tandem::testing::cuda {

/// `cusolver`, which never mixes precisions; its three refinement solvers; and `copy_rate`, the bound for
/// gehrd. For arrays on the host, cuSOLVER's time includes a cudaMemcpy of each input up and of each output
/// down. It never includes making handles or allocating device memory and workspace.
std::vector<PeerOffer> peers();

}  // namespace tandem::testing::cuda
