// For behaviour that belongs to a whole process: its first call, its environment, its children and its exit.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>

namespace tandem::suite {

/// Changes to the environment. An empty value removes the variable.
using Environment = std::map<std::string, std::string>;

/// Runs the current test case again in a new process, and requires that it passes and exits cleanly there.
/// Returns that process's standard error here, and nothing there:
///
///     if (respawn({{"TANDEM_LOG", "1"}})) return;
///     // only the new process gets here
std::optional<std::string> respawn(const Environment& changes = {});

/// Whether `respawn` started this process.
bool respawned();

/// Says that the current case cannot run here. Unless another one fails, the program then exits as skipped.
void skip(const std::string& reason);

bool any_skipped();

/// The child runs `work`, and then exits through its exit handlers.
pid_t start_forked_child(const std::function<bool()>& work);

/// Waits for that child, and says whether `work` returned true and the exit was clean.
bool succeeded(pid_t child);

inline bool succeeds_in_forked_child(const std::function<bool()>& work) {
  return succeeded(start_forked_child(work));
}

/// What `work` writes to standard error.
std::string standard_error_of(const std::function<void()>& work);

}  // namespace tandem::suite
