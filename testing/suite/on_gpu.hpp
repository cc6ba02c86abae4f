// For cases that size themselves to the back end.
#pragma once

#include "core/settings.hpp"

namespace tandem::suite {

inline bool on_gpu() { return core::settings().backend == core::Backend::cuda; }

}  // namespace tandem::suite
