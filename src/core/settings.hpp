// The TANDEM_* settings: the environment's, under each thread's overrides.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/tuning_file.hpp"
#include "tandem/view.hpp"

namespace tandem::core {

enum class Backend : std::uint8_t { automatic, cuda, sim, cpu };
enum class Panel : std::uint8_t { automatic, cpu, gpu };
/// The arithmetic of the updates in a mixed-precision solver's factorization.
enum class Precision : std::uint8_t { automatic, fp64, fp32, tf32, fp16, split_fp16 };
/// The stages in which a Hermitian eigensolver reaches tridiagonal form.
enum class Stages : std::uint8_t { automatic, one, two };

struct Settings {
  Backend backend = Backend::automatic;
  Panel panel = Panel::automatic;
  Precision mixed_precision = Precision::automatic;
  Stages stages = Stages::automatic;
  std::optional<int> gpu;
  std::optional<Index> min_size;
  std::optional<Index> block;
  std::optional<Index> memory_limit;  ///< bytes
  bool blas = true;                   ///< whether the drop-in may take the program's BLAS calls
  bool log = false;
  std::string trace;  ///< a file name, or empty
  std::shared_ptr<const TuningFile> tuning;
};

/// The settings in force on this thread. Throws Failure::setting if a variable has a bad value.
const Settings& settings();

/// Settings as far as they can be understood: a variable with a bad value has its default.
struct Reading {
  Settings settings;
  std::string complaint;  ///< about the first bad value, or empty
};

/// What `settings` returns or throws.
const Reading& thread_reading();

/// The same without this thread's overrides.
const Reading& environment_reading();

/// Overrides a setting for this thread; a null `value` ends the override. `name` is the variable's, in either
/// case, with or without TANDEM_. Throws Failure::setting, and changes nothing, if either is bad.
void set_override(std::string_view name, const char* value);

/// This thread's override, or null.
const char* get_override(std::string_view name);

/// The variables that have a value on this thread, as "TANDEM_BLOCK=7 TANDEM_LOG=1".
std::string describe_settings();

/// The words that the variables use.
const char* name_of(Backend backend);
const char* name_of(Panel panel);
const char* name_of(Precision precision);

}  // namespace tandem::core
