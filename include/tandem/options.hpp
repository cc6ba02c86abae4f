// Overrides of the TANDEM_* settings, for one call or one scope.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tandem/result.hpp"
#include "tandem/tandem.h"
#include "tandem/view.hpp"

namespace tandem {

enum class Backend : std::uint8_t { automatic, cuda, sim, cpu };
enum class Panel : std::uint8_t { automatic, cpu, gpu };
/// The arithmetic in which a mixed-precision solver factors.
enum class Precision : std::uint8_t { automatic, fp64, fp32, tf32, fp16, split_fp16 };
/// The stages in which a Hermitian eigensolver reaches tridiagonal form.
enum class Stages : std::uint8_t { automatic, one, two };

namespace detail {
inline constexpr std::array precision_names{"auto", "fp64", "fp32", "tf32", "fp16", "split_fp16"};
}

/// The word that TANDEM_MIXED_PRECISION uses.
constexpr const char* to_string(Precision precision) {
  return detail::precision_names.at(static_cast<std::size_t>(precision));
}

/// A member that is left empty keeps the value in force on the thread.
struct Options {
  std::optional<Backend> backend = std::nullopt;
  std::optional<int> gpu = std::nullopt;
  std::optional<Panel> panel = std::nullopt;
  std::optional<Index> min_size = std::nullopt;
  std::optional<Index> block = std::nullopt;
  std::optional<Index> memory_limit = std::nullopt;  ///< bytes
  std::optional<bool> log = std::nullopt;
  std::optional<std::string> trace = std::nullopt;
  std::optional<void*> stream = std::nullopt;  ///< a cudaStream_t, as for tandem_set_stream
  std::optional<Precision> mixed_precision = std::nullopt;
  std::optional<Stages> stages = std::nullopt;
};

/// Applies options to this thread's calls until the end of the scope.
class [[nodiscard]] ScopedOptions {
 public:
  /// Delegates, so that the destructor undoes the earlier options if a later one is refused.
  explicit ScopedOptions(const Options& options) : ScopedOptions() {
    set("backend", options.backend);
    set("gpu", options.gpu);
    set("panel", options.panel);
    set("min_size", options.min_size);
    set("block", options.block);
    set("memory_limit", options.memory_limit);
    set("log", options.log);
    set("trace", options.trace);
    set("mixed_precision", options.mixed_precision);
    set("stages", options.stages);
    if (options.stream) {
      outer_stream_ = tandem_get_stream();
      tandem_set_stream(*options.stream);
    }
  }

  ScopedOptions(const ScopedOptions&) = delete;
  ScopedOptions& operator=(const ScopedOptions&) = delete;

  ~ScopedOptions() {
    for (const auto& [name, value] : outer_) tandem_set_option(name, value ? value->c_str() : nullptr);
    if (outer_stream_) tandem_set_stream(*outer_stream_);
  }

 private:
  struct Override {
    const char* name;
    std::optional<std::string> value;
  };

  ScopedOptions() = default;

  template <class Value>
  void set(const char* name, const std::optional<Value>& value) {
    if (!value) return;
    const char* const outer = tandem_get_option(name);
    outer_.push_back({name, outer != nullptr ? std::optional<std::string>(outer) : std::nullopt});
    detail::checked(tandem_set_option(name, text(*value).c_str()));
  }

  static std::string text(const std::string& value) { return value; }
  static std::string text(Index value) { return std::to_string(value); }
  static std::string text(Precision precision) { return to_string(precision); }

  static std::string text(Backend backend) {
    if (backend == Backend::cuda) return "cuda";
    if (backend == Backend::sim) return "sim";
    return backend == Backend::cpu ? "cpu" : "auto";
  }

  static std::string text(Panel panel) {
    if (panel == Panel::gpu) return "gpu";
    return panel == Panel::cpu ? "cpu" : "auto";
  }

  static std::string text(Stages stages) {
    if (stages == Stages::two) return "2";
    return stages == Stages::one ? "1" : "auto";
  }

  std::vector<Override> outer_;
  std::optional<void*> outer_stream_;
};

}  // namespace tandem
