#include "core/tuning_file.hpp"

#include <fmt/core.h>

#include <CLI/Config.hpp>
#include <charconv>
#include <sstream>

#include "core/error.hpp"

namespace tandem::core {

std::vector<Index> TuningItem::numbers() const {
  std::vector<Index> all;
  for (const std::string_view text : values) {
    int number = 0;
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || rest != text.end() || number < 0)
      refuse("takes only whole numbers from 0 to 2147483647");
    all.push_back(number);
  }
  return all;
}

void TuningItem::refuse(const char* why) const {
  throw Error(Failure::setting, fmt::format("TANDEM_TUNING: {} {}", key, why));
}

TuningFile parse_tuning(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::istringstream lines{std::string(text)};
  TuningFile file;
  for (const CLI::ConfigItem& item : CLI::ConfigTOML().from_config(lines)) {
    if (item.name == "++" || item.name == "--") continue;  // the start and the end of a table
    file.push_back({item.fullname(), item.inputs});
    std::erase(file.back().key, '"');
  }
  return file;
}

}  // namespace tandem::core
