// A simulated card, and its memory.
#include <fmt/core.h>

#include <cstdlib>
#include <cstring>

#include "cpu/library/host_library.hpp"
#include "device/discovery/pretence.hpp"
#include "device/sim/machine.hpp"
#include "device/sim/platform.hpp"

namespace tandem::gpu::sim {
namespace {

using core::Error;
using core::Failure;

class SimDevice final : public Device {
 public:
  explicit SimDevice(int ordinal) : ordinal_(ordinal) {
    const std::scoped_lock lock(machine_.mutex);
    if (machine_.cards.contains(ordinal)) properties_ = machine_.cards[ordinal];
  }

  [[nodiscard]] const Properties& properties() const override { return properties_; }
  [[nodiscard]] std::shared_ptr<void> make_current() const override { return nullptr; }

  std::unique_ptr<Stream> make_stream(const char* name, Role /*role*/, const Session* session) override {
    return machine_.make_stream(name, ordinal_, session);
  }

  [[nodiscard]] bool meets_capture(void* /*stream*/) const override {
    const std::scoped_lock lock(machine_.mutex);
    return machine_.faults.capturing;
  }

  std::shared_ptr<const NativeEvent> record_on_callers(void* /*stream*/) override { return nullptr; }

  // A program has no streams here, so to hold it back is to wait.
  void hold_callers(void* /*stream*/, const NativeEvent& until) override { until.synchronize(); }

  [[nodiscard]] bool was_reset() const override { return false; }
  void admit(const void* /*array*/) const override {}

  [[nodiscard]] Index free_bytes() const override {
    const std::scoped_lock lock(machine_.mutex);
    Index free = properties_.memory_bytes - machine_.faults.taken_by_others;
    for (const auto& [start, each] : machine_.allocations)
      free -= each.memory == Memory::device && each.card == ordinal_ ? each.bytes : 0;
    return free;
  }

  void* allocate(Memory memory, Index bytes) override {
    const std::scoped_lock lock(machine_.mutex);
    const bool refused = ++machine_.counts.allocations == machine_.faults.failing_allocation;
    void* const pointer =
        refused || bytes > properties_.memory_bytes ? nullptr : std::malloc(static_cast<std::size_t>(bytes));
    if (pointer == nullptr) {
      throw Error(Failure::memory, fmt::format("the simulated device is out of memory for {} bytes", bytes));
    }
    std::memset(pointer, 0xff, static_cast<std::size_t>(bytes));  // NaN in every precision
    machine_.allocations[static_cast<std::byte*>(pointer)] = {memory, bytes, ordinal_};
    return pointer;
  }

  void free(Memory /*memory*/, void* pointer) noexcept override {
    const std::scoped_lock lock(machine_.mutex);
    machine_.run_all(ordinal_);
    const auto freed = machine_.allocations.extract(static_cast<std::byte*>(pointer));
    if (freed.empty()) return;
    machine_.checker.forget_accesses({freed.key(), freed.mapped().bytes, 1});
    std::free(pointer);
  }

  void declare_on_host(const Footprint& footprint, const Session* session) override {
    const std::scoped_lock lock(machine_.mutex);
    machine_.step(machine_.host(), footprint, session);
  }

  void declare_handover(Stream& stream) override { stream.record(Wait::spinning); }

  void declare_idle(const Session* session) override {
    const std::scoped_lock lock(machine_.mutex);
    machine_.checker.forget_accesses(session);
  }

 private:
  int ordinal_;
  Machine& machine_ = Machine::instance();
  Properties properties_{
      .description = "simulated device",
      .memory_bytes = Index{8} << 30,
      .strong_fp64 = pretence.strong_fp64,
      .product_rates = pretence.strong_fp64 ? ProductRates{} : ProductRates{32e12, 0.5e12}};
};

}  // namespace

int choose_card(std::optional<int> wanted) {
  constexpr int last = 15;
  if (wanted.value_or(0) <= last) return wanted.value_or(0);
  throw Error(Failure::unavailable,
              fmt::format("TANDEM_GPU is {}, but the last simulated card is {}", *wanted, last));
}

std::unique_ptr<Device> open_device(int ordinal) {
  cpu::host_library();  // The kernels need it, and must not fail for lack of it halfway through a call.
  return std::make_unique<SimDevice>(ordinal);
}

}  // namespace tandem::gpu::sim
