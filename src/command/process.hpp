// Runs a program so that whoever started `tandem run` cannot tell the difference.
// Each `program` is a name to look up in PATH, its arguments, and a null pointer.
#pragma once

namespace tandem::command {

/// Replaces this process. Exits as a shell does if it cannot: 127 for a missing program, otherwise 126.
[[noreturn]] void become(char** program);

/// Runs the program as a child, passing on the signals sent to this process. Returns its status from waitpid.
int run_to_end(char** program);

/// Ends this process with the same exit status, or by the same signal.
[[noreturn]] void end_like(int status);

}  // namespace tandem::command
