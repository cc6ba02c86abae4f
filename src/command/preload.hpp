// The environment of a program under `tandem run`.
#pragma once

#include <string>

namespace tandem::command {

/// For the programs that this process starts.
void set_variable(const char* name, const std::string& value);

/// Adds the drop-in to LD_PRELOAD: the one beside the libtandem.so that this command runs on.
void preload_dropin();

}  // namespace tandem::command
