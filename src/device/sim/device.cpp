// A simulated card, and its memory.
#include <fmt/core.h>

#include <cstdlib>
#include <cstring>

#include "cpu/host_library.hpp"
#include "device/pretence.hpp"
#include "device/sim/machine.hpp"
#include "device/sim/platform.hpp"

namespace tandem::gpu::sim {
namespace {

using core::Error;
using core::Failure;

class SimDevice final : public Device {
 public:
  [[nodiscard]] const Properties& properties() const override { return properties_; }
  [[nodiscard]] std::shared_ptr<void> make_current() const override { return nullptr; }

  std::unique_ptr<Stream> make_stream(const char* name, Role /*role*/) override {
    return machine_.make_stream(name);
  }

  [[nodiscard]] bool meets_capture(void* /*stream*/) const override {
    const std::scoped_lock lock(machine_.mutex);
    return machine_.faults.capturing;
  }

  std::shared_ptr<const NativeEvent> record_on_callers(void* /*stream*/) override { return nullptr; }

  [[nodiscard]] bool was_reset() const override { return false; }
  void admit(const void* /*array*/) const override {}

  [[nodiscard]] Index free_bytes() const override {
    const std::scoped_lock lock(machine_.mutex);
    Index free = properties_.memory_bytes - machine_.faults.taken_by_others;
    for (const auto& [start, each] : machine_.allocations)
      free -= each.memory == Memory::device ? each.bytes : 0;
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
    machine_.allocations[static_cast<std::byte*>(pointer)] = {memory, bytes};
    return pointer;
  }

  void free(Memory /*memory*/, void* pointer) noexcept override {
    const std::scoped_lock lock(machine_.mutex);
    if (machine_.allocations.erase(static_cast<std::byte*>(pointer)) != 0) std::free(pointer);
  }

  void declare_on_host(const Footprint& footprint) override {
    const std::scoped_lock lock(machine_.mutex);
    machine_.step(machine_.host(), footprint);
  }

  void declare_idle() override {
    const std::scoped_lock lock(machine_.mutex);
    machine_.checker.forget_accesses();
  }

 private:
  Machine& machine_ = Machine::instance();
  Properties properties_{
      .description = "simulated device",
      .memory_bytes = Index{8} << 30,
      .strong_fp64 = pretence.strong_fp64,
      .product_rates = pretence.strong_fp64 ? ProductRates{} : ProductRates{32e12, 0.5e12}};
};

}  // namespace

std::unique_ptr<Device> open_device() {
  cpu::host_library();  // The kernels need it, and must not fail for lack of it halfway through a call.
  return std::make_unique<SimDevice>();
}

}  // namespace tandem::gpu::sim
