#include "command/spelling.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "api/statistics.hpp"
#include "core/log.hpp"
#include "core/setting_names.hpp"

namespace tandem::command {
namespace {

constexpr std::string_view prefix = "TANDEM_";

/// The command's own, and those that environment modules and CMake give any package.
constexpr std::array<std::string_view, 5> other_variables{api::Statistics::variable, "TANDEM_DIR",
                                                          "TANDEM_HOME", "TANDEM_ROOT", "TANDEM_VERSION"};

/// The fewest letters to insert, delete or replace.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replacing = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replacing, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

/// A word that is part of the other, as MEMORY is of MEMORY_LIMIT, counts as two mistakes at most.
std::size_t mistakes(std::string_view word, std::string_view meant) {
  const bool part =
      word.size() >= 3 && (meant.find(word) != std::string_view::npos || word.starts_with(meant));
  return std::min(edit_distance(word, meant), part ? 2 : std::string_view::npos);
}

/// `word` is in capitals, without the prefix.
std::string advice_for(std::string_view word) {
  const std::vector<std::string_view> names = core::setting_names();
  const auto distance = [&](std::string_view name) { return mistakes(word, name.substr(prefix.size())); };
  const std::string_view nearest = std::ranges::min(names, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(2, word.size() / 3))
    return fmt::format("did you mean {}?", nearest);
  return fmt::format("the settings are {}", fmt::join(names, ", "));
}

std::string in_capitals(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

}  // namespace

void warn_of_unknown_variables() {
  const std::vector<std::string_view> names = core::setting_names();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::string name(assignment.substr(0, assignment.find('=')));
    const std::string capitals = in_capitals(name);
    const bool known = std::ranges::count(names, name) + std::ranges::count(other_variables, capitals) > 0;
    if (known || !capitals.starts_with(prefix)) continue;
    core::print_line("warning: ", name, " is not a setting; ", advice_for(capitals.substr(prefix.size())));
  }
}

}  // namespace tandem::command
