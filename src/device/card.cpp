#include "device/card.hpp"

#include <map>

#include "core/process.hpp"
#include "device/cuda/platform.hpp"
#include "device/sim/platform.hpp"

namespace tandem::gpu {
namespace {

/// The bytes that a small call may take: a context, scratch memory and workspaces, and 16 times its arrays.
constexpr Index reservation_per_call = Index{512} << 20;
constexpr Index reservation_per_element = 256;

/// Contexts are never destroyed, so together they must stay a small part of the card.
constexpr Index share_for_reservations = 4;

constinit std::mutex cards_mutex;
[[maybe_unused]] const bool cards_are_held = core::hold_across_forks<cards_mutex>();
constinit std::map<CardId, Card>* cards = nullptr;

}  // namespace

Card::Resources::Resources(std::unique_ptr<Device> opened)
    : device(std::move(opened)), tuning(Tuning::for_device(device->properties())) {}

Card& Card::at(CardId id) {
  core::claim_devices();
  const std::scoped_lock lock(cards_mutex);
  if (cards == nullptr) cards = new std::map<CardId, Card>;
  return cards->try_emplace(id, id).first->second;
}

std::vector<CardId> Card::all() {
  std::vector<CardId> opened;
  if (core::devices_are_parents()) return opened;
  const std::scoped_lock lock(cards_mutex);
  if (cards == nullptr) return opened;
  for (const auto& [id, card] : *cards) opened.push_back(id);
  return opened;
}

// CPU panels set the host BLAS's threads for the whole process. Under a limit, a call must find the same
// memory each time.
Turns::Request Card::request_for(const Demand& demand, const core::Settings& settings) const {
  const Resources* const known = resources_;
  const Turns::Request alone{.seconds = demand.seconds};
  if (known == nullptr || !demand.elements || settings.memory_limit) return alone;
  const Tuning tuning = known->tuning.under(settings);
  const SharingTuning& sharing = tuning.sharing;
  if (*demand.elements > sharing.most_elements || tuning.panel == core::Panel::cpu) return alone;
  return {.seats = std::min(sharing.most_calls, most_calls_at_once),
          .reservation = reservation_per_call + reservation_per_element * *demand.elements,
          .room = known->device_memory.room() / share_for_reservations,
          .seconds = demand.seconds};
}

auto Card::open(std::shared_ptr<void>& current) -> Resources& {
  if (Resources* const known = resources_) {
    current = known->device->make_current();
    if (known->device->was_reset()) {
      // Destroying these would hand dead streams and addresses to CUDA.
      known->device_memory.write_off();
      known->pinned_memory.write_off();
      resources_ = nullptr;
      has_context_ = serves_callers_ = false;
      current.reset();
    }
  }
  if (resources_ == nullptr) {
    const bool simulated = id_.backend == core::Backend::sim;
    resources_ = new Resources(simulated ? sim::open_device(id_.ordinal) : cuda::open_device(id_.ordinal));
    current = resources_.load()->device->make_current();
  }
  return *resources_;
}

CallersQueue::Shared& Card::enter_for_caller(std::shared_ptr<void>& current) {
  const std::scoped_lock lock(opening_);
  Resources& all = open(current);
  if (all.for_callers == nullptr) {
    all.for_callers = std::make_unique<CallersQueue::Shared>(*all.device, id_);
    serves_callers_ = true;
    core::DeviceUse::precede_back_end();
    if (id_.backend == core::Backend::cuda) note_cuda_started();
  }
  return *all.for_callers;
}

auto Card::enter(int seat, std::shared_ptr<void>& current) -> Resources& {
  const std::scoped_lock lock(opening_);
  Resources& all = open(current);
  if (all.contexts.at(seat) == nullptr) {
    Context::expect_room(*all.device);
    all.contexts[seat] = std::make_unique<Context>(*all.device, all.device_memory, all.pinned_memory, seat);
    if (!has_context_.exchange(true)) core::DeviceUse::precede_back_end();
    if (id_.backend == core::Backend::cuda) note_cuda_started();
  }
  return all;
}

}  // namespace tandem::gpu
