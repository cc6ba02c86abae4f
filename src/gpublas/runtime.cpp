#include "gpublas/runtime.hpp"

#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "gpublas/context.hpp"
#include "gpublas/copy_anywhere.hpp"
#include "gpublas/cuda/platform.hpp"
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
    throw core::Error(core::Failure::unavailable,
                      "this process was forked after its parent had started a device");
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

bool readable(const void* pointer) {
  std::byte copy{};
  const iovec to{&copy, 1};
  const iovec from{const_cast<void*>(pointer), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

}  // namespace

Location locate(const void* pointer) {
  const Location simulated = sim::locate(pointer);
  if (simulated.memory != Memory::pageable) return simulated;
  if (!orphaned) return cuda::locate(pointer);
  // The driver does not answer in a child, where the parent's device memory is memory that cannot be read.
  return started_cuda && !readable(pointer) ? Location{Memory::device, {}} : Location{};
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

Lease::Lease(Card card, const core::Settings& settings, std::string title)
    : state_(std::make_unique<State>()) {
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
  for (Queue* queue : ctx.all_queues()) queue->wait(queued);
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

void Lease::free_for_caller(Memory memory, void* pointer) const {
  state_->context->device.free(memory, pointer);
}

void Lease::copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) const {
  copy_anywhere(*state_->context, from, to);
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
