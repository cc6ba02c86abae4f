#include "device/lease.hpp"

#include <utility>

#include "core/process.hpp"
#include "device/card.hpp"
#include "device/transfer/copy_anywhere.hpp"

namespace tandem::gpu {

struct Lease::State {
  State(Card& card, const core::Settings& given, std::string title, const Demand& demand)
      : settings(given),
        title(std::move(title)),
        turn(card.turns, card.request_for(demand, settings)),
        resources(card.enter(turn.seat(), current)),
        context(*resources.contexts.at(turn.seat())) {}

  core::Settings settings;
  std::string title;
  Turns::Turn turn;
  core::DeviceUse use;
  std::shared_ptr<void> current;
  Card::Resources& resources;
  Context& context;
  bool working = false;
};

Lease::Lease(CardId card, const core::Settings& settings, std::string title, const Demand& demand)
    : state_(std::make_unique<State>(Card::at(card), settings, std::move(title), demand)) {
  Tuning tuning = state_->resources.tuning.under(settings);
  if (state_->turn.seat() > 0) tuning.transfers.threads = tuning.schur.threads = tuning.sharing.threads;
  state_->context.begin_call(settings, tuning);
}

Lease::~Lease() { state_->context.end_call(); }

double Lease::expected_wait(CardId card, const core::Settings& settings, const Demand& demand) {
  Card& shared = Card::at(card);
  return shared.turns.expected_wait(shared.request_for(demand, settings));
}

Context& Lease::context() const {
  if (!std::exchange(state_->working, true)) state_->context.begin_work(state_->settings, state_->title);
  return state_->context;
}

void Lease::start_after(void* stream) const {
  Context& ctx = state_->context;
  if (ctx.device.meets_capture(stream)) {
    throw core::Error(core::Failure::unsupported,
                      "a call on device arrays waits for its results, so it cannot run while a CUDA graph is "
                      "being captured on its stream, or on one that its stream waits for");
  }
  ctx.start_after(ctx.device.record_on_callers(stream));
}

void Lease::leave_queued_on(void* stream) const { state_->context.leave_queued_on(stream); }

bool Lease::wrote_caller_arrays() const { return state_->context.transfers.wrote_host(); }

const Properties& Lease::properties() const { return state_->context.device.properties(); }

core::Panel Lease::panel() const { return state_->context.tuning.panel; }

void* Lease::allocate_for_caller(Memory memory, Index bytes) const {
  state_->resources.device_memory.forget_room();
  try {
    return state_->context.device.allocate(memory, bytes);
  } catch (const core::Error&) {
    if (memory_usage().device == 0) throw;
    release_memory();
    return state_->context.device.allocate(memory, bytes);
  }
}

void Lease::free_for_caller(Memory memory, void* pointer) const {
  state_->context.device.free(memory, pointer);
}

void Lease::copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) const {
  copy_anywhere(state_->context, from, to);
}

void Lease::release_memory() const {
  for (const auto& context : state_->resources.contexts) {
    if (context == nullptr || (context.get() != &state_->context && !state_->turn.is_exclusive())) continue;
    context->transfers.release();
    context->device_memory.release();
    context->pinned_memory.release();
  }
}

void release_memory() {
  for (const CardId card : Card::all()) {
    if (Card::at(card).has_context()) Lease(card, {}, "release").release_memory();
    if (Card::at(card).serves_callers()) CallersQueue(card, nullptr).release_memory();
  }
  restart_memory_peaks();
}

}  // namespace tandem::gpu
