#include "core/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <memory>

#include "core/error.hpp"
#include "core/per_thread.hpp"
#include "core/setting_names.hpp"

namespace tandem::core {
namespace {

// In the order of the enumerators.
constexpr std::array backend_names{"auto", "cuda", "sim", "cpu"};
constexpr std::array panel_names{"auto", "cpu", "gpu"};
constexpr std::array precision_names{"auto", "fp64", "fp32", "tf32", "fp16", "split_fp16"};
constexpr std::array stages_names{"auto", "1", "2"};
constexpr std::array blas_names{"off", "auto"};
constexpr std::array log_names{"0", "1"};

constexpr Index int_max = std::numeric_limits<int>::max();

/// Not std::tolower, which follows the program's locale.
constexpr char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool same_word(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower_case(x) == lower_case(y); });
}

template <class Choice, std::size_t Count>
bool parse_choice(std::string_view text, const std::array<const char*, Count>& names, Choice& result) {
  const auto found =
      std::find_if(names.begin(), names.end(), [&](auto name) { return same_word(name, text); });
  if (found == names.end()) return false;
  result = static_cast<Choice>(found - names.begin());
  return true;
}

template <class Integer>
bool parse_integer(std::string_view text, Index least, Index most, std::optional<Integer>& result) {
  Index value = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || rest != text.end() || value < least || value > most) return false;
  result = static_cast<Integer>(value);
  return true;
}

bool parse_bytes(std::string_view text, std::optional<Index>& result) {
  if (parse_integer(text, 0, std::numeric_limits<Index>::max(), result)) return true;
  double count = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), count, std::chars_format::fixed);
  if (error != std::errc() || rest == text.end()) return false;

  const std::size_t unit = std::string_view("kmgt").find(lower_case(*rest));
  const std::string_view ending(rest + 1, text.end());
  if (unit == std::string_view::npos) return false;
  if (!ending.empty() && !same_word(ending, "B") && !same_word(ending, "iB")) return false;

  const double bytes = std::ldexp(count, 10 * static_cast<int>(unit + 1));
  if (std::isnan(bytes) || bytes < 0 || bytes >= 0x1p63) return false;
  result = static_cast<Index>(bytes);
  return true;
}

bool read_tuning(std::string_view name, Settings& into) {
  std::string text;
  if (!std::getline(std::ifstream(std::string(name)), text, '\0')) return false;
  into.tuning = std::make_shared<const TuningFile>(parse_tuning(text));
  return true;
}

struct Variable {
  const char* name;
  const char* allowed;
  bool (*parse)(std::string_view text, Settings& into);

  /// An empty value is the default.
  void apply(std::string_view text, Reading& into) const {
    if (text.empty() || parse(text, into.settings) || !into.complaint.empty()) return;
    into.complaint = fmt::format("{} is '{}', but must be {}", name, text, allowed);
  }
};

constexpr std::array variables{
    Variable{"TANDEM_BACKEND", "auto, cuda, sim or cpu",
             [](std::string_view text, Settings& s) { return parse_choice(text, backend_names, s.backend); }},
    Variable{"TANDEM_GPU", "a card's number: 0, 1, ...",
             [](std::string_view text, Settings& s) { return parse_integer(text, 0, int_max, s.gpu); }},
    Variable{"TANDEM_PANEL", "auto, cpu or gpu",
             [](std::string_view text, Settings& s) { return parse_choice(text, panel_names, s.panel); }},
    Variable{"TANDEM_MIXED_PRECISION", "auto, fp64, fp32, tf32, fp16 or split_fp16",
             [](std::string_view text, Settings& s) {
               return parse_choice(text, precision_names, s.mixed_precision);
             }},
    Variable{"TANDEM_STAGES", "auto, 1 or 2",
             [](std::string_view text, Settings& s) { return parse_choice(text, stages_names, s.stages); }},
    Variable{"TANDEM_MIN_SIZE", "a whole number, 0 or more",
             [](std::string_view text, Settings& s) {
               return parse_integer(text, 0, std::numeric_limits<Index>::max(), s.min_size);
             }},
    Variable{"TANDEM_BLOCK", "auto or a whole number from 1 to 2147483647",
             [](std::string_view text, Settings& s) {
               return same_word(text, "auto") || parse_integer(text, 1, int_max, s.block);
             }},
    Variable{"TANDEM_MEMORY_LIMIT", "a number of bytes, or of K, M, G or T, such as 8G",
             [](std::string_view text, Settings& s) { return parse_bytes(text, s.memory_limit); }},
    Variable{"TANDEM_BLAS", "auto or off",
             [](std::string_view text, Settings& s) { return parse_choice(text, blas_names, s.blas); }},
    Variable{"TANDEM_LOG", "0 or 1",
             [](std::string_view text, Settings& s) { return parse_choice(text, log_names, s.log); }},
    Variable{"TANDEM_TRACE", "a file name",
             [](std::string_view text, Settings& s) {
               s.trace = text;
               return true;
             }},
    Variable{"TANDEM_TUNING", "the name of a readable file of tuned numbers", read_tuning},
};

std::optional<std::size_t> find_variable(std::string_view name) {
  constexpr std::string_view prefix = "TANDEM_";
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const std::string_view full = variables[i].name;
    if (same_word(name, full) || same_word(name, full.substr(prefix.size()))) return i;
  }
  return std::nullopt;
}

using Environment = std::array<std::string, variables.size()>;

/// Read once, so that all threads agree. Racing threads each read it and one wins: there is no lock to fork.
const Environment& environment() {
  static constinit std::atomic<const Environment*> shared = nullptr;
  const Environment* known = shared.load();
  if (known != nullptr) return *known;

  auto fresh = std::make_unique<Environment>();
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const char* const value = std::getenv(variables[i].name);  // NOLINT(concurrency-mt-unsafe)
    if (value != nullptr) (*fresh)[i] = value;
  }
  return shared.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

struct ThreadSettings {
  std::array<std::optional<std::string>, variables.size()> overrides;
  std::optional<Reading> parsed;
  std::optional<Reading> parsed_environment;

  [[nodiscard]] const std::string& text(std::size_t variable) const {
    const auto& own = overrides[variable];
    return own ? *own : environment()[variable];
  }
};

template <class Text>
Reading read(Text text_of) {
  Reading reading;
  for (std::size_t i = 0; i < variables.size(); ++i) variables[i].apply(text_of(i), reading);
  return reading;
}

}  // namespace

const Reading& thread_reading() {
  auto& thread = per_thread<ThreadSettings>();
  if (!thread.parsed) thread.parsed = read([&](std::size_t i) { return thread.text(i); });
  return *thread.parsed;
}

const Reading& environment_reading() {
  auto& parsed = per_thread<ThreadSettings>().parsed_environment;
  if (!parsed) parsed = read([](std::size_t i) { return environment()[i]; });
  return *parsed;
}

const Settings& settings() {
  const Reading& reading = thread_reading();
  if (!reading.complaint.empty()) throw Error(Failure::setting, reading.complaint);
  return reading.settings;
}

void set_override(std::string_view name, const char* value) {
  const std::optional<std::size_t> variable = find_variable(name);
  if (!variable) {
    std::string known;
    for (const Variable& each : variables) known += fmt::format("{}{}", known.empty() ? "" : ", ", each.name);
    throw Error(Failure::setting, fmt::format("there is no setting '{}'; the settings are {}", name, known));
  }

  std::optional<std::string> text;
  if (value != nullptr) {
    Reading trial;
    variables[*variable].apply(text.emplace(value), trial);
    if (!trial.complaint.empty()) throw Error(Failure::setting, trial.complaint);
  }
  auto& thread = per_thread<ThreadSettings>();
  thread.overrides[*variable] = std::move(text);
  thread.parsed.reset();
}

const char* get_override(std::string_view name) {
  const std::optional<std::size_t> variable = find_variable(name);
  if (!variable) return nullptr;
  const auto& text = per_thread<ThreadSettings>().overrides[*variable];
  return text ? text->c_str() : nullptr;
}

std::vector<std::string_view> setting_names() {
  std::vector<std::string_view> names(variables.size());
  std::ranges::transform(variables, names.begin(), &Variable::name);
  return names;
}

std::string describe_settings() {
  std::string all;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const std::string& text = per_thread<ThreadSettings>().text(i);
    if (!text.empty()) all += fmt::format("{}{}={}", all.empty() ? "" : " ", variables[i].name, text);
  }
  return all;
}

const char* name_of(Backend backend) { return backend_names.at(static_cast<std::size_t>(backend)); }
const char* name_of(Panel panel) { return panel_names.at(static_cast<std::size_t>(panel)); }
const char* name_of(Precision precision) { return precision_names.at(static_cast<std::size_t>(precision)); }

}  // namespace tandem::core
