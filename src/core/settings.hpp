// The TANDEM_* settings: the environment's, under each thread's overrides.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tandem/view.hpp"

namespace tandem::core {

enum class Backend : std::uint8_t { automatic, cuda, sim, cpu };
enum class Panel : std::uint8_t { automatic, cpu, gpu };

struct Settings {
  Backend backend = Backend::automatic;
  Panel panel = Panel::automatic;
  std::optional<int> gpu;
  std::optional<Index> min_size;
  std::optional<Index> block;
  std::optional<Index> memory_limit;  ///< bytes
  bool log = false;
  std::string trace;  ///< a file name, or empty
};

/// The settings in force on this thread. Throws Failure::setting if a variable has a bad value.
const Settings& settings();

}  // namespace tandem::core
