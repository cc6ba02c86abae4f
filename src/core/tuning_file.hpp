// A TOML file of tuned numbers, as a list of keys and values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tandem/view.hpp"

namespace tandem::core {

struct TuningItem {
  std::string key;  ///< with its tables, as in "lu.blocks"
  std::vector<std::string> values;

  /// From 0 to 2^31 - 1, or else it refuses.
  [[nodiscard]] std::vector<Index> numbers() const;

  /// Throws Failure::setting.
  [[noreturn]] void refuse(const char* why) const;
};

using TuningFile = std::vector<TuningItem>;

/// Keys with it say where calls run. The others are the algorithms'.
inline constexpr std::string_view thresholds_prefix = "thresholds.";

TuningFile parse_tuning(std::string_view text);

}  // namespace tandem::core
