#include "api/placement/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "api/calls.hpp"
#include "api/placement/thresholds.hpp"
#include "api/support/for_python.hpp"
#include "core/loaded_libraries.hpp"
#include "core/process.hpp"
#include "core/threads.hpp"
#include "device/discovery/presence.hpp"

namespace tandem::api {
namespace {

/// The CPU does a product's flops more quickly than a factorization's.
constexpr double weight_of_blas = 0.4;
/// Beyond this, more cores do little for the matrices that finish within the start-up time.
constexpr int useful_cores = 16;

/// Only calls over their threshold count: a started GPU would not have sped up the others.
constinit std::atomic<double> flops_asked_for = 0;

constinit std::atomic<bool> sim_falls_back = false;

bool start_up_pays(const Call& call) {
  double flops = call.flops * (entries.at(call.entry).is_blas ? weight_of_blas : 1);
  if (call.members > 0)  // small matrices take longer for their flops
    flops =
        flops_per_core_second * seconds_on_host({call.flops, 0, call.single_precision, call.members}, {1, 1});
  return gpu::cuda_started() || flops_asked_for.fetch_add(flops) + flops >= start_up_flops();
}

/// What `import` loads of PyTorch, CuPy and JAX only if they are built for CUDA.
constexpr std::array framework_libraries{
    "*libtorch_cuda.so",
    "*libc10_cuda.so",
    "*cupy_backends/cuda/api/runtime.*",
    "*jax_cuda[0-9][0-9]_plugin/*",
    "*xla_cuda_plugin.so",
    "*jaxlib/cuda/*",
};

/// Their programs may fork workers that use the GPU, which works only until CUDA has started.
bool framework_has_yet_to_start_cuda() {
  static constinit std::atomic<bool> loaded = false;
  static constinit std::atomic<unsigned long long> searched_at = 0;
  if (gpu::driver_started()) return false;
  if (const auto loads = core::library_loads(); !loaded && loads != searched_at) {
    if (core::any_library_matches(framework_libraries)) loaded = true;
    searched_at = loads;
  }
  return loaded;
}

}  // namespace

std::optional<gpu::CardId> card_of(std::span<const Array> arrays) {
  std::optional<gpu::CardId> card;
  const char* first = nullptr;
  for (const Array& array : arrays) {
    if (array.empty()) continue;
    const gpu::Location location = gpu::locate(array.data);
    if (location.memory != gpu::Memory::device) continue;
    if (!card) {
      card = location.card;
      first = array.name;
    } else if (*card != location.card) {
      throw core::Error(core::Failure::unsupported,
                        fmt::format("{} and {} are on two cards", first, array.name));
    }
  }
  return card;
}

bool all_on_device(std::span<const Array> arrays) {
  return std::ranges::all_of(arrays, [](const Array& array) {
    return array.empty() || gpu::locate(array.data).memory == gpu::Memory::device;
  });
}

const char* reason_to_stay_on_cpu(const Call& call, const Forecast& forecast, const core::Settings& settings,
                                  bool through_dropin) {
  if (settings.backend == core::Backend::cpu) return "TANDEM_BACKEND is cpu";
  if (through_dropin && !settings.blas && entries.at(call.entry).is_blas) return "TANDEM_BLAS is off";
  if (settings.min_size && call.size < *settings.min_size) return "below TANDEM_MIN_SIZE";
  if (!settings.min_size && !is_over_threshold(call, settings)) return "below the threshold";
  if (forecast.prefers_cpu()) return Forecast::cpu_is_quicker;
  if (settings.backend != core::Backend::automatic) return nullptr;

  const bool pays = settings.min_size || start_up_pays(call);
  if (through_dropin && framework_has_yet_to_start_cuda()) {
    return "PyTorch, CuPy or JAX has not started CUDA yet, and forked workers could not use the GPU if "
           "Tandem did; TANDEM_BACKEND=cuda starts it anyway";
  }
  if (pays) return nullptr;
  const char* const no_gpu = gpu::reason_for_no_gpu();
  return no_gpu != nullptr ? no_gpu : "too little work so far to pay for starting CUDA";
}

bool device_is_required(const core::Settings& settings) {
  const bool named =
      settings.backend == core::Backend::cuda || (settings.backend == core::Backend::sim && !sim_falls_back);
  return named && !core::may_have_lost_devices();
}

bool may_fall_back(const std::exception& error, const core::Settings& settings) {
  // Such as a trace file that cannot be written: the user must hear of it, not quietly lose the GPU.
  const auto* const ours = dynamic_cast<const core::Error*>(&error);
  if (ours != nullptr && ours->failure() == core::Failure::setting) return false;
  if (ours != nullptr && thread_insists_on_card() &&
      (ours->failure() == core::Failure::memory || ours->failure() == core::Failure::unavailable))
    return false;
  return !device_is_required(settings);
}

void let_sim_fall_back(bool enabled) { sim_falls_back = enabled; }

double start_up_flops() {
  return start_up_seconds * flops_per_core_second * std::min(core::cores(), useful_cores);
}

}  // namespace tandem::api
