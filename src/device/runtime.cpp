#include "device/runtime.hpp"

#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include "core/process.hpp"
#include "device/context.hpp"
#include "device/cuda/driver.hpp"
#include "device/cuda/platform.hpp"
#include "device/sim/platform.hpp"
#include "device/transfer/copy_anywhere.hpp"

namespace tandem::gpu {
namespace {

using core::Backend;

/// What the process holds of one card.
struct Holding {
  std::timed_mutex turn;
  std::unique_ptr<Device> device;
  std::unique_ptr<Context> context;

  /// Device::make_current, if there is a device. One that the program has reset is forgotten.
  [[nodiscard]] std::shared_ptr<void> enter() {
    if (device == nullptr) return nullptr;
    auto current = device->make_current();
    if (!device->was_reset()) return current;
    // Destroying these would hand dead streams and addresses to CUDA.
    if (Context* const dead = context.release()) {
      dead->device_memory.write_off();
      dead->pinned_memory.write_off();
    }
    std::ignore = device.release();
    return nullptr;
  }
};

/// Never destroyed: at exit, other threads may be in a call, and CUDA may be gone.
struct Registry {
  std::mutex mutex;
  std::map<std::pair<Backend, int>, Holding> cards;
  std::vector<std::unique_lock<std::timed_mutex>> turns_of_fork;  ///< while the forking thread holds `mutex`
};

constinit std::atomic<Registry*> registry{nullptr};
constinit std::atomic<bool> started_cuda{false};

Registry& open_registry() {
  core::claim_devices();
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

/// Calls `visit` for each card, in its turn.
template <class Visit>
void for_each_holding(Visit visit) {
  if (core::devices_are_parents() || registry == nullptr) return;
  std::vector<Holding*> cards;
  {
    Registry& all = open_registry();
    const std::scoped_lock lock(all.mutex);
    for (auto& [card, held] : all.cards) cards.push_back(&held);
  }
  for (Holding* held : cards) {
    const std::scoped_lock turn(held->turn);
    visit(*held);
  }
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
  if (!core::devices_are_parents()) return cuda::locate(pointer);
  // The driver does not answer in a child, where the parent's device memory is memory that cannot be read.
  return started_cuda && !readable(pointer) ? Location{Memory::device, {}} : Location{};
}

Card card_for_host_arrays(const core::Settings& settings) {
  open_registry();
  if (settings.backend == Backend::sim) return {Backend::sim, 0};
  return {Backend::cuda, cuda::choose_card(settings.gpu)};
}

bool cuda_started() { return started_cuda; }

bool driver_started() { return started_cuda || cuda::driver_is_initialized(); }

struct Lease::State {
  core::Settings settings;
  std::string title;
  std::unique_lock<std::timed_mutex> turn;
  std::optional<core::DeviceUse> use;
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
  state_->use.emplace();

  state_->current = held.enter();
  if (held.device == nullptr) {
    held.device = card.backend == Backend::sim ? sim::open_device() : cuda::open_device(card.ordinal);
    state_->current = held.device->make_current();
  }
  if (held.context == nullptr) {
    Context::expect_room(*held.device);
    held.context = std::make_unique<Context>(*held.device);
    // Registered after the back end's own handlers, so that it runs before they take locks that a call needs.
    core::DeviceUse::precede_back_end();
  }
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
  if (ctx.device.meets_capture(stream)) {
    throw core::Error(core::Failure::unsupported,
                      "a call on device arrays waits for its results, so it cannot run while a CUDA graph is "
                      "being captured on its stream, or on one that its stream waits for");
  }
  const Event queued(ctx.device.record_on_callers(stream));
  for (Queue* queue : ctx.all_queues()) queue->wait(queued);
}

bool Lease::wrote_caller_arrays() const { return state_->context->transfers.wrote_host(); }

std::string Lease::describe() const { return state_->context->device.properties().description; }

ProductRates Lease::product_rates() const { return state_->context->device.properties().product_rates; }

core::Panel Lease::panel() const { return state_->context->tuning.panel; }

void* Lease::allocate_for_caller(Memory memory, Index bytes) const {
  Context& ctx = *state_->context;
  ctx.device_memory.forget_room();
  try {
    return ctx.device.allocate(memory, bytes);
  } catch (const core::Error&) {
    if (memory_usage().device == 0) throw;
    ctx.release_memory();
    return ctx.device.allocate(memory, bytes);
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
  for_each_holding([](Holding& held) {
    const auto current = held.enter();
    if (held.context != nullptr) held.context->release_memory();
  });
  Pool::restart_peaks();
}

}  // namespace tandem::gpu
