#include "device/callers/queue.hpp"

#include <algorithm>
#include <cstdint>

#include "device/card.hpp"
#include "device/cuda/platform.hpp"

namespace tandem::gpu {
namespace {

/// Workspace that stays with the card between calls, since to map it anew takes longer than most batches.
constexpr Index most_kept_workspace = Index{1} << 30;
constexpr Index share_for_kept_workspace = 32;

/// A program has no streams on the simulated device, so its calls finish before they return.
class SimulatedStreams final : public CallersStreams {
 public:
  explicit SimulatedStreams(Device& device) : device_(device) {}

  void join(Stream& /*ours*/, void* /*stream*/) override {}
  void leave(Stream& ours) override { ours.synchronize(); }
  void* allocate(void* /*stream*/, Index bytes) override { return device_.allocate(Memory::device, bytes); }
  void free(void* /*stream*/, void* pointer) noexcept override { device_.free(Memory::device, pointer); }
  void release_memory() override {}

 private:
  Device& device_;
};

/// Null, or cudaStreamLegacy.
bool is_legacy_stream(void* stream) { return reinterpret_cast<std::uintptr_t>(stream) <= 1; }

}  // namespace

CallersQueue::Shared::Shared(Device& device, CardId card) : device(device) {
  const Index kept =
      std::min(most_kept_workspace, device.properties().memory_bytes / share_for_kept_workspace);
  streams = card.backend == core::Backend::sim ? std::make_unique<SimulatedStreams>(device)
                                               : cuda::open_callers_streams(card.ordinal, kept);
}

CallersQueue::CallersQueue(CardId card, void* stream) : CallersQueue(Card::at(card), stream) {}

CallersQueue::CallersQueue(Card& card, void* stream)
    : shared_(card.enter_for_caller(current_)), stream_(stream) {}

CallersQueue::~CallersQueue() {
  try {
    leave();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the call has failed already
  }
  for (void* const pointer : allocations_) shared_.streams->free(stream_, pointer);
}

bool CallersQueue::is_usable() const {
  return shared_.streams != nullptr && !(is_legacy_stream(stream_) && shared_.device.meets_capture(stream_));
}

Queue& CallersQueue::queue() {
  if (lane_ != nullptr) return lane_->queue;
  if (const std::scoped_lock lock(shared_.mutex); !shared_.idle.empty()) {
    lane_ = std::move(shared_.idle.back());
    shared_.idle.pop_back();
  }
  if (lane_ == nullptr) lane_ = std::make_unique<Lane>(shared_.device);
  shared_.streams->join(lane_->queue.stream(), stream_);
  return lane_->queue;
}

std::byte* CallersQueue::allocate(Index bytes) {
  allocations_.reserve(allocations_.size() + 1);
  return static_cast<std::byte*>(allocations_.emplace_back(shared_.streams->allocate(stream_, bytes)));
}

void CallersQueue::leave() {
  if (lane_ == nullptr) return;
  shared_.streams->leave(lane_->queue.stream());
  lane_->session.dependencies.forget();
  shared_.device.declare_idle(&lane_->session);
  const std::scoped_lock lock(shared_.mutex);
  shared_.idle.push_back(std::move(lane_));
}

void CallersQueue::release_memory() const {
  if (shared_.streams != nullptr) shared_.streams->release_memory();
}

}  // namespace tandem::gpu
