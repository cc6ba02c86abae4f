#include "api/placement/thresholds.hpp"

#include <algorithm>

#include "api/calls.hpp"

namespace tandem::api {

bool is_over_threshold(const Description& call, const core::Settings& settings) {
  if (settings.tuning == nullptr) return call.over_threshold;
  std::vector<Measures> alternatives;
  for (const core::TuningItem& item : *settings.tuning) {
    std::string_view path = item.key;
    if (!path.starts_with(core::thresholds_prefix)) continue;
    path.remove_prefix(core::thresholds_prefix.size());
    const std::string_view routine = path.substr(0, path.find('.'));
    const std::string_view name = path.substr(std::min(routine.size() + 1, path.size()));

    const auto* const entry = std::ranges::find(entries, routine, &Entry::name);
    if (entry == entries.end()) item.refuse("names no routine");
    const auto* const measure = std::ranges::find_if(
        entry->measures, [&](const char* each) { return each != nullptr && each == name; });
    if (measure == entry->measures.end()) item.refuse("is not a measure of that routine");
    const std::vector<Index> least = item.numbers();
    if (entry != &entries.at(call.entry)) continue;

    alternatives.resize(std::max(alternatives.size(), least.size()));
    for (std::size_t k = 0; k < least.size(); ++k)
      alternatives[k].at(measure - entry->measures.begin()) = static_cast<double>(least[k]);
  }
  return alternatives.empty() ? call.over_threshold : reaches(call.measures, alternatives);
}

}  // namespace tandem::api
