// Where a call runs.
#pragma once

#include <exception>
#include <optional>
#include <span>

#include "api/call.hpp"
#include "api/placement/prediction.hpp"
#include "core/settings.hpp"
#include "device/lease.hpp"

namespace tandem::api {

/// The card that owns the device arrays among these, if there are any. Throws Failure::unsupported for two.
std::optional<gpu::CardId> card_of(std::span<const Array> arrays);

bool all_on_device(std::span<const Array> arrays);

/// Why a call on host arrays should not try a device, or null. Counts the call towards starting CUDA.
const char* reason_to_stay_on_cpu(const Call& call, const Forecast& forecast, const core::Settings& settings,
                                  bool through_dropin);

/// Whether TANDEM_BACKEND asks for a failure where `auto` would use the CPU.
bool device_is_required(const core::Settings& settings);

/// Whether the CPU takes over a call on host arrays that the device could not begin.
bool may_fall_back(const std::exception& error, const core::Settings& settings);

/// For tests, which can make only `sim` fail: has it fall back as `auto` does, on every thread.
void let_sim_fall_back(bool enabled);

/// The work after which `auto` starts CUDA: about what the CPU does in the time that takes.
double start_up_flops();

}  // namespace tandem::api
