// The sizes from which host arrays go to a card: the routine list's, or a tuning file's.
#pragma once

#include "api/call.hpp"
#include "core/settings.hpp"

namespace tandem::api {

/// In the file, the table [thresholds.dgetrs] has a list for each measure, with a place for each alternative.
/// Throws Failure::setting for an unknown routine or measure.
bool is_over_threshold(const Description& call, const core::Settings& settings);

}  // namespace tandem::api
