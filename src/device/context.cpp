#include "device/context.hpp"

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

Context::Context(Device& device)
    : device(device),
      device_memory(device, Memory::device),
      pinned_memory(device, Memory::pinned),
      panel(device, timeline_, "panel", Role::urgent),
      ahead(device, timeline_, "ahead", Role::early),
      update(device, timeline_, "update", Role::bulk),
      background(device, timeline_, "background", Role::bulk),
      host(device, timeline_, "host"),
      transfers(device, timeline_, pinned_memory),
      tuning(Tuning::for_device(device.properties())),
      device_tuning_(tuning) {}

void Context::finish() {
  for (Queue* queue : kernel_queues()) queue->synchronize();
  transfers.finish();
  device.declare_idle();
}

// Without this, cuBLAS's handles would take the last of a card on which no call can run. And to destroy those
// of a context that is only half made would wait for the whole device, which ends any graph's capture.
void Context::expect_room(const Device& device) {
  Pool::expect_room(device.free_bytes(), kernel_queue_count * device.properties().scratch_bytes);
}

void Context::begin_call(const core::Settings& settings) {
  tuning = device_tuning_.under(settings);
  device_memory.set_limit(settings.memory_limit);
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
  if (!settings.trace.empty()) timeline_.start(settings.trace, title, panel.stream());
}

void Context::end_call() noexcept {
  transfers.reset();
  for (Queue* queue : all_queues()) {
    ignoring_failure([&] { queue->synchronize(); });
  }
  ignoring_failure([&] { timeline_.finish(); });
  device.declare_idle();
  scratch_.reset();
  ignoring_failure([&] { device_memory.trim_to_share(); });
}

void Context::release_memory() noexcept {
  transfers.release();
  device_memory.trim(0);
  pinned_memory.trim(0);
}

}  // namespace tandem::gpu
