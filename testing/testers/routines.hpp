// The routines that can be tested and timed.
#pragma once

#include <vector>

#include "testers/case.hpp"

namespace tandem::testing {

/// Every routine, in each precision.
const std::vector<Routine>& routines();

}  // namespace tandem::testing
