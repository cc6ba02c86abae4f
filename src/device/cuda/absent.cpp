// The CUDA back end of a build without a CUDA toolkit.
#include "device/cuda/platform.hpp"

namespace tandem::gpu::cuda {
namespace {

core::Error absent() { return {core::Failure::unavailable, reason_for_no_back_end()}; }

}  // namespace

const char* reason_for_no_back_end() { return "Tandem was built without a CUDA toolkit"; }

int choose_card(std::optional<int> /*wanted*/) { throw absent(); }

std::unique_ptr<Device> open_device(int /*ordinal*/) { throw absent(); }

std::unique_ptr<CallersStreams> open_callers_streams(int /*ordinal*/, Index /*most_kept_bytes*/) {
  throw absent();
}

}  // namespace tandem::gpu::cuda
