// The flags of the testers and of tandem-bench, which differ only in their defaults and peers.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "testers/plan.hpp"

namespace tandem::testing {

struct Program {
  std::string name;
  std::string purpose;
  std::string routine = {};  ///< if the name implies one
  std::vector<PeerOffer> peers;
  bool benchmark = false;  ///< by default warms up, repeats and runs every peer; reports peak memory
};

/// After --help or a mistake, prints the message and returns the status to exit with.
std::variant<Plan, ExitStatus> parse_command_line(const Program& program, int argc, const char* const* argv);

}  // namespace tandem::testing
