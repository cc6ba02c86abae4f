#include "device/sim/machine.hpp"

#include <atomic>

#include "core/process.hpp"
#include "device/sim/platform.hpp"

namespace tandem::gpu::sim {
namespace {

constinit std::atomic<bool> exists{false};

}  // namespace

Machine& Machine::instance() {
  static auto* const machine = [] {
    // A child still asks which of its pointers are the device's, so it must find the table whole and
    // unlocked.
    core::hold_across_forks<mutex>();
    return new Machine;
  }();
  exists = true;
  return *machine;
}

Agent Machine::host() {
  const auto [entry, is_new] = hosts_.try_emplace(std::this_thread::get_id());
  if (is_new) entry->second = checker.add_agent("host");
  return entry->second;
}

void Machine::step(Agent agent, const Footprint& footprint, const Session* session) {
  checker.step(agent, footprint, session);
  if (!keeps_history) return;
  Index written = 0;
  for (const Access& each : footprint.accesses)
    written += each.writes ? each.bytes.rows() * each.bytes.cols() : 0;
  history.push_back(
      {footprint.name, checker.name(agent), footprint.site.text(), agent, checker.clock(agent), written});
}

Location Machine::locate(MatrixView<const std::byte> bytes) const {
  const auto after = allocations.upper_bound(bytes.data());
  if (after == allocations.begin()) return {};
  const auto& [start, allocation] = *std::prev(after);
  const Index offset = bytes.data() - start;
  if (offset >= allocation.bytes) return {};
  core::require(offset + (bytes.cols() - 1) * bytes.ld() + bytes.rows() <= allocation.bytes,
                "an access runs past the end of its allocation");
  return {allocation.memory, {core::Backend::sim, allocation.card}};
}

Location locate(const void* pointer) {
  if (!exists) return {};
  Machine& machine = Machine::instance();
  const std::scoped_lock lock(machine.mutex);
  return machine.locate({static_cast<const std::byte*>(pointer), 1, 1});
}

void inject(Faults faults, bool keep_history) {
  Machine& machine = Machine::instance();
  const std::scoped_lock lock(machine.mutex);
  machine.faults = faults;
  machine.counts = {};
  machine.injector = std::this_thread::get_id();
  machine.keeps_history = keep_history;
  machine.history.clear();
}

void describe_card(int ordinal, const Properties& properties) {
  Machine& machine = Machine::instance();
  const std::scoped_lock lock(machine.mutex);
  machine.cards[ordinal] = properties;
}

Counts counts() {
  Machine& machine = Machine::instance();
  const std::scoped_lock lock(machine.mutex);
  return machine.counts;
}

std::vector<Step> history() {
  Machine& machine = Machine::instance();
  const std::scoped_lock lock(machine.mutex);
  return machine.history;
}

}  // namespace tandem::gpu::sim
