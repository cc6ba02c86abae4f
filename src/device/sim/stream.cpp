// The simulated device's streams run queued work only when the host waits for it, and then no more than
// they must, so that a missing wait gives a wrong result as well as a report from the checker.
#include <fmt/core.h>

#include <cstring>
#include <deque>

#include "device/sim/machine.hpp"
#include "device/timeline.hpp"

namespace tandem::gpu::sim {
namespace {

using core::Error;
using core::Failure;
using core::require;

class SimStream;

class SimEvent final : public NativeEvent {
 public:
  SimEvent(SimStream& stream, Index position, Clock clock)
      : stream(stream), position(position), clock(std::move(clock)) {}

  void synchronize() const override;
  [[nodiscard]] double seconds_since(const NativeEvent& earlier) const override {
    return reached_at - static_cast<const SimEvent&>(earlier).reached_at;
  }

  SimStream& stream;
  Index position;  ///< how much of the stream's work lies before it
  Clock clock;
  double reached_at = 0;
};

class SimStream final : public Stream {
 public:
  SimStream(Machine& machine, const char* name, int card, const Session* session)
      : machine_(machine), card_(card), session_(session) {
    const std::scoped_lock lock(machine.mutex);
    agent_ = machine.checker.add_agent(name);
    listed_ = machine.streams.emplace(card, this);
  }
  SimStream(const SimStream&) = delete;
  SimStream& operator=(const SimStream&) = delete;
  ~SimStream() override {
    const std::scoped_lock lock(machine_.mutex);
    machine_.streams.erase(listed_);
  }

  void declare(const Footprint& footprint) override {
    const std::scoped_lock lock(machine_.mutex);
    if (++machine_.counts.operations == machine_.faults.failing_operation) {
      throw Error(Failure::device,
                  fmt::format("the simulated device was told to fail in {}", footprint.name));
    }
    reaches_other_card_.reset();
    for (const Access& access : footprint.accesses) {
      if (access.bytes.empty()) continue;
      const auto [memory, card] = machine_.locate(access.bytes);
      require(memory != Memory::pageable, "a queue was given pageable memory", footprint.site);
      if (memory == Memory::device && card.ordinal != card_) reaches_other_card_ = footprint.site;
    }
    follow_host();
    machine_.step(agent_, footprint, session_);
  }

  std::shared_ptr<const NativeEvent> record(Wait wait) override {
    const std::scoped_lock lock(machine_.mutex);
    follow_host();
    auto event = std::make_shared<SimEvent>(*this, queued(), machine_.checker.clock(agent_));
    if (wait == Wait::timed) {
      work_.emplace_back([event] { event->reached_at = Timeline::now(); });
      ++event->position;
    }
    return event;
  }

  void wait(const NativeEvent& event, Site site) override {
    const std::scoped_lock lock(machine_.mutex);
    if (std::this_thread::get_id() == machine_.injector) {
      if (++machine_.counts.waits == machine_.faults.dropped_wait) return;
      machine_.step(agent_, {"wait", site, {}}, session_);
    }
    const auto& point = static_cast<const SimEvent&>(event);
    machine_.checker.learn(agent_, point.clock);
    work_.emplace_back([&other = point.stream, position = point.position] { other.run_to(position); });
  }

  void synchronize() override { record(Wait::spinning)->synchronize(); }

  void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) override {
    reaches_other_card_.reset();
    defer([from, to] {
      for (Index j = 0; j < to.cols(); ++j) {
        std::memcpy(to.data() + j * to.ld(), from.data() + j * from.ld(),
                    static_cast<std::size_t>(to.rows()));
      }
    });
  }

  void clear(DeviceView<std::byte> bytes) override {
    defer([bytes] {
      for (Index j = 0; j < bytes.cols(); ++j)
        std::fill_n(bytes.data() + j * bytes.ld(), bytes.rows(), std::byte{});
    });
  }

  void lend_scratch(std::byte* /*scratch*/) override {}

  [[nodiscard]] const cuda::Launch* cuda_launch() const override { return nullptr; }

  void defer(std::function<void()> work) override {
    require(!reaches_other_card_, "only a copy may touch another card's memory",
            reaches_other_card_.value_or(Site{}));
    const std::scoped_lock lock(machine_.mutex);
    work_.push_back(std::move(work));
  }

  /// The machine is locked.
  void run_to(Index position) {
    while (done_ < position) {
      const auto next = std::move(work_.front());
      work_.pop_front();
      ++done_;
      next();
    }
  }

  [[nodiscard]] Index queued() const { return done_ + std::ssize(work_); }

 private:
  /// What a thread queues comes after all that it has done or waited for.
  void follow_host() {
    const Agent host = machine_.host();
    machine_.checker.learn(agent_, machine_.checker.clock(host));
  }

  Machine& machine_;
  int card_;
  const Session* session_;
  std::multimap<int, Stream*>::iterator listed_;
  std::optional<Site> reaches_other_card_;  ///< the last operation, if it does
  Agent agent_ = 0;
  std::deque<std::function<void()>> work_;
  Index done_ = 0;
};

void SimEvent::synchronize() const {
  Machine& machine = Machine::instance();
  const std::scoped_lock lock(machine.mutex);
  stream.run_to(position);
  machine.checker.learn(machine.host(), clock);
}

}  // namespace

std::unique_ptr<Stream> Machine::make_stream(const char* name, int card, const Session* session) {
  return std::make_unique<SimStream>(*this, name, card, session);
}

void Machine::run_all(int card) {
  for (const auto& [owner, each] : streams) {
    auto& stream = static_cast<SimStream&>(*each);
    if (owner == card) stream.run_to(stream.queued());
  }
}

}  // namespace tandem::gpu::sim
