// Carries out a plan, row by row.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "testers/report/report.hpp"

namespace tandem::testing {

using Peers = std::map<std::string, std::unique_ptr<Peer>>;

/// Hands over each row of that case as it finishes. A row that fails does not stop the others.
void sweep(const Plan& plan, const Peers& peers, const Case& spec,
           const std::function<void(const Row&)>& deliver);

}  // namespace tandem::testing
