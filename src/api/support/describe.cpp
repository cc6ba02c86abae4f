// What `tandem info --thresholds` prints.
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

#include "api/boundary.hpp"
#include "api/calls.hpp"
#include "api/placement/placement.hpp"
#include "core/per_thread.hpp"
#include "core/settings.hpp"
#include "cpu/library/host_library.hpp"
#include "device/lease.hpp"
#include "tandem/tandem.h"

namespace tandem::api {
namespace {

std::string describe_gpu() try {
  const core::Settings& settings = core::settings();
  if (settings.backend == core::Backend::cpu) return "gpu: not in use: TANDEM_BACKEND is cpu\n";
  const gpu::CardId card = gpu::card_for_host_arrays(settings);
  const gpu::Lease lease(card, settings, "describe");
  return fmt::format("gpu: {}\nbackend: {}, card {}\npanel: {}\nmixed precision: {}\n",
                     lease.properties().description, name_of(card.backend), card.ordinal,
                     name_of(lease.panel()), name_of(settings.mixed_precision));
} catch (const core::Error& error) {
  return fmt::format("gpu: not in use: {}\n", error.what());
}

std::string describe_host() try {
  return fmt::format("host LAPACK: {}\n", cpu::describe_host_library());
} catch (const core::Error& error) {
  return fmt::format("host LAPACK: not found: {}\n", error.what());
}

std::string describe_thresholds() try {
  const core::Settings& settings = core::settings();
  if (settings.min_size)
    return fmt::format("threshold: size >= {}, from TANDEM_MIN_SIZE\n", *settings.min_size);

  std::string text;
  if (settings.backend == core::Backend::automatic) {
    text =
        fmt::format("start-up: after {:.0f} GFLOP in calls over their thresholds\n", start_up_flops() / 1e9);
  }
  std::string names;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    if (entry.threshold == nullptr) continue;
    names += fmt::format(" {}", entry.name);
    const bool last_of_routine = i + 1 == entries.size() || entries[i + 1].routine != entry.routine;
    if (last_of_routine || std::string_view(entry.threshold) != entries[i + 1].threshold) {
      text += fmt::format("threshold{}: {}\n", std::exchange(names, {}), entry.threshold);
    }
  }
  return text;
} catch (const core::Error& error) {
  return fmt::format("threshold: unknown: {}\n", error.what());
}

struct LastDescription {
  std::string text;
};

const char* describe() {
  const std::string settings = core::describe_settings();
  std::string& text = core::per_thread<LastDescription>().text;
  text = fmt::format("version: {}\n{}{}settings: {}\n{}", tandem_version(), describe_gpu(), describe_host(),
                     settings.empty() ? "the defaults" : settings, describe_thresholds());
  return text.c_str();
}

}  // namespace
}  // namespace tandem::api

const char* tandem_version() { return TANDEM_VERSION; }

const char* tandem_describe() {
  const char* text = nullptr;
  return tandem::api::at_boundary(__func__, [&] { text = tandem::api::describe(); }) == 0
             ? text
             : tandem_last_error();
}
