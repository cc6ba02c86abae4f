// The table of `tandem run --summary`.
#pragma once

#include <chrono>
#include <string>

namespace tandem::command {

/// Owns the file in which the programs started from now on statistics their calls.
class Summary {
 public:
  Summary();
  Summary(const Summary&) = delete;
  Summary& operator=(const Summary&) = delete;
  ~Summary();

  /// A row for each routine, place and reason, the longest time first, and their share of the time so far.
  [[nodiscard]] std::string report() const;

 private:
  std::string path_;
  int file_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace tandem::command
