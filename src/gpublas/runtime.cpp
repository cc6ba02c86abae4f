#include "gpublas/runtime.hpp"

#include <pthread.h>

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "gpublas/context.hpp"
#include "gpublas/cuda/platform.hpp"
#include "gpublas/operations.hpp"
#include "gpublas/sim/platform.hpp"

namespace tandem::gpu {
namespace {

using core::Backend;

/// What the process holds of one card.
struct Holding {
  std::mutex turn;
  std::unique_ptr<Device> device;
  std::unique_ptr<Context> context;
};

/// Never destroyed: at exit, other threads may be in a call, and CUDA may be gone.
struct Registry {
  std::mutex mutex;
  std::map<std::pair<Backend, int>, Holding> cards;
};

constinit std::atomic<Registry*> registry{nullptr};
constinit std::atomic<bool> started_cuda{false};
constinit std::atomic<bool> forked{false};
constinit std::atomic<bool> orphaned{false};

// A child has neither the parent's threads nor its CUDA state, and may find any of their locks held.
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] {
  forked = true;
  orphaned = registry != nullptr;
});

Registry& open_registry() {
  if (orphaned) {
    throw core::Error(core::Failure::unavailable, "this process was forked after its parent had started a device");
  }
  Registry* known = registry;
  if (known != nullptr) return *known;
  auto mine = std::make_unique<Registry>();
  return registry.compare_exchange_strong(known, mine.get()) ? *mine.release() : *known;
}

Holding& holding(Card card) {
  Registry& all = open_registry();
  const std::scoped_lock lock(all.mutex);
  return all.cards[{card.backend, card.ordinal}];
}

}  // namespace

Location locate(const void* pointer) {
  if (orphaned) return {};
  const Location simulated = sim::locate(pointer);
  return simulated.memory != Memory::pageable ? simulated : cuda::locate(pointer);
}

Card card_for_host_arrays(const core::Settings& settings) {
  open_registry();
  if (settings.backend == Backend::sim) return {Backend::sim, 0};
  return {Backend::cuda, cuda::choose_card(settings.gpu)};
}

bool cuda_started() { return started_cuda; }

bool in_forked_child() { return forked; }

struct Lease::State {
  core::Settings settings;
  std::string title;
  std::unique_lock<std::mutex> turn;
  std::shared_ptr<void> current;
  Context* context = nullptr;
  bool working = false;
};

Lease::Lease(Card card, const core::Settings& settings, std::string title) : state_(std::make_unique<State>()) {
  Holding& held = holding(card);
  state_->settings = settings;
  state_->title = std::move(title);
  state_->turn = std::unique_lock(held.turn);
  if (held.device == nullptr) {
    held.device = card.backend == Backend::sim ? sim::open_device() : cuda::open_device(card.ordinal);
  }
  state_->current = held.device->make_current();
  if (held.context == nullptr) held.context = std::make_unique<Context>(*held.device);
  if (card.backend == Backend::cuda) started_cuda = true;
  state_->context = held.context.get();
  state_->context->begin_call(settings);
}

Lease::~Lease() { state_->context->end_call(); }

Context& Lease::context() const {
  if (!std::exchange(state_->working, true)) state_->context->begin_work(state_->settings, state_->title);
  return *state_->context;
}

void Lease::start_after(void* stream) const {
  Context& ctx = *state_->context;
  const Event queued(ctx.device.record_on_callers(stream));
  for (Queue* queue : {&ctx.panel, &ctx.update, &ctx.background, &ctx.transfers.up, &ctx.transfers.down}) {
    queue->wait(queued);
  }
}

bool Lease::wrote_caller_arrays() const { return state_->context->transfers.wrote_host(); }

std::string Lease::describe() const { return state_->context->device.properties().description; }

core::Panel Lease::panel() const { return state_->context->tuning.panel; }

void* Lease::allocate_for_caller(Memory memory, Index bytes) const {
  Context& ctx = *state_->context;
  try {
    return ctx.device.allocate(memory, bytes, 0);
  } catch (const core::Error&) {
    if (memory_usage().device == 0) throw;
    ctx.release_memory();
    return ctx.device.allocate(memory, bytes, 0);
  }
}

void Lease::free_for_caller(Memory memory, void* pointer) const { state_->context->device.free(memory, pointer); }

void Lease::copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) const {
  if (to.empty()) return;
  Context& ctx = *state_->context;
  const Memory source = locate(from.data()).memory;
  const Memory target = locate(to.data()).memory;
  const auto as = []<Space S>(MatrixView<const std::byte> a, View<std::byte, S> /*kind*/) {
    return View<std::byte, S>(const_cast<std::byte*>(a.data()), a.rows(), a.cols(), a.ld());
  };
  const HostView<std::byte> host;
  const DeviceView<std::byte> device;

  if (source != Memory::device && target != Memory::device) {
    ctx.finish();
    for (Index j = 0; j < to.cols(); ++j) {
      std::memcpy(&as(to, host)(0, j), &as(from, host)(0, j), static_cast<std::size_t>(to.rows()));
    }
  } else if (source != Memory::pageable && target != Memory::pageable) {
    gpu::copy(ctx.update, from, to);
  } else if (target == Memory::device) {
    ctx.transfers.reserve(ctx.tuning.transfers);
    ctx.transfers.upload({as(from, host), as(to, device), false, {}});
  } else {
    ctx.transfers.reserve(ctx.tuning.transfers);
    ctx.transfers.download({as(to, host), as(from, device), false, {}}, {});
  }
  ctx.finish();
}

MemoryUsage memory_usage() { return Pool::usage(); }

void release_memory() {
  if (orphaned || registry == nullptr) return;
  Registry& all = open_registry();
  std::vector<Holding*> cards;
  {
    const std::scoped_lock lock(all.mutex);
    for (auto& [card, held] : all.cards) cards.push_back(&held);
  }
  for (Holding* held : cards) {
    const std::scoped_lock turn(held->turn);
    if (held->context == nullptr) continue;
    const auto current = held->device->make_current();
    held->context->release_memory();
  }
  Pool::restart_peaks();
}

}  // namespace tandem::gpu
