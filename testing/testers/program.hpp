// The whole of main(), for the testers and for tandem-bench.
#pragma once

#include "testers/command_line.hpp"

namespace tandem::testing {

ExitStatus run_program(const Program& program, int argc, const char* const* argv);

}  // namespace tandem::testing
