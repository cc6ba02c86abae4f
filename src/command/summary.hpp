// The table of `tandem run --summary`.
#pragma once

#include <string>

namespace tandem::command {

/// Owns the file in which the programs started from now on tally their calls.
class Summary {
 public:
  Summary();
  Summary(const Summary&) = delete;
  Summary& operator=(const Summary&) = delete;
  ~Summary();

  /// A row for each routine and place, the longest time first.
  [[nodiscard]] std::string table() const;

 private:
  std::string path_;
  int file_;
};

}  // namespace tandem::command
