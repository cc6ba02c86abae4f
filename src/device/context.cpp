#include "device/context.hpp"

#include <utility>

namespace tandem::gpu {
namespace {

/// For clean-up after a fault, which has been reported already.
template <class Step>
void ignoring_failure(Step step) noexcept {
  try {
    step();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace

Context::Context(Device& device, Cache& on_device, Cache& pinned, int number)
    : session_{device, Timeline(number)},
      device(device),
      device_memory(on_device),
      pinned_memory(pinned),
      panel(session_, "panel", Role::urgent),
      ahead(session_, "ahead", Role::early),
      update(session_, "update", Role::bulk),
      background(session_, "background", Role::bulk),
      host(session_),
      transfers(session_, pinned_memory) {}

void Context::finish() {
  for (Queue* queue : kernel_queues()) queue->synchronize();
  transfers.finish();
  session_.dependencies.forget();
  device.declare_idle(&session_);
}

void Context::drain() noexcept {
  transfers.abandon();
  for (Queue* queue : kernel_queues()) ignoring_failure([&] { queue->synchronize(); });
  ignoring_failure([&] { transfers.finish(); });
  session_.dependencies.forget();
  device.declare_idle(&session_);
}

// Without this, cuBLAS's handles would take the last of a card on which no call can run. And to destroy those
// of a context that is only half made would wait for the whole device, which ends any graph's capture.
void Context::expect_room(const Device& device) {
  Cache::expect_room(device.free_bytes(), kernel_queue_count * device.properties().scratch_bytes);
}

void Context::begin_call(const core::Settings& settings, const Tuning& for_call) {
  tuning = for_call;
  device_memory.begin_call();
  pinned_memory.begin_call();
  device_memory.set_limit(settings.memory_limit);
  transfers.forget_writes();
}

void Context::begin_work(const core::Settings& settings, const std::string& title) {
  device_memory.restore_headroom();
  const Index bytes = device.properties().scratch_bytes;
  scratch_ = device_memory.take(kernel_queue_count * bytes);
  std::byte* share = scratch_.get();
  for (Queue* queue : kernel_queues()) {
    queue->stream().lend_scratch(share);
    share += bytes;
  }
  if (!settings.trace.empty()) session_.timeline.start(settings.trace, title, panel.stream());
}

void Context::start_after(const Event& event) {
  if (event == nullptr) return;
  for (Queue* queue : kernel_queues()) queue->stream().wait(*event, {});
  transfers.start_after(event);
}

// The next call on this context may take the same memory for other ends, and so starts after this one.
void Context::leave_queued_on(void* stream) {
  if (is_traced()) return finish();
  Stream& last = panel.stream();
  for (Queue* queue : {&ahead, &update, &background}) last.wait(*queue->stream().record(Wait::spinning), {});
  const Event done = last.record(Wait::spinning);
  device.hold_callers(stream, *done);
  start_after(done);
  session_.dependencies.forget();
  leaves_work_queued_ = true;
}

void Context::end_call() noexcept {
  const bool work_is_done = !std::exchange(leaves_work_queued_, false);
  if (work_is_done) drain();
  ignoring_failure([&] { session_.timeline.finish(); });
  scratch_.reset();
  ignoring_failure([&] { device_memory.trim_to_share(); });
  device_memory.end_call(work_is_done);
  pinned_memory.end_call(work_is_done);
}

}  // namespace tandem::gpu
