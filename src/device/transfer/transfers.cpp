#include "device/transfer/transfers.hpp"

#include <fmt/core.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <utility>

#include "core/inside_tandem.hpp"
#include "core/threads.hpp"
#include "device/transfer/chunk.hpp"

namespace tandem::gpu {
namespace {

/// Direct copies are cut too, so that a CPU panel's small copy never waits long for the copy engine.
constexpr Index direct_bytes = Index{16} << 20;

void copy(Queue& queue, const char* name, MatrixView<const std::byte> from, MatrixView<std::byte> to,
          Site site) {
  queue.submit({name, site, {reads(from), writes(to)}}, [&](Stream& stream) { stream.copy(from, to); });
}

void pack(Host& host, const Chunk& chunk, HostView<std::byte> packed, Site site) {
  host.run({"pack", site, {reads(chunk.host()), writes(packed)}}, [&] { chunk.copy(chunk.host(), packed); });
}

void unpack(Host& host, const Chunk& chunk, HostView<std::byte> packed, Site site) {
  host.run({"unpack", site, {reads(packed), writes(chunk.host())}},
           [&] { chunk.copy(packed, chunk.host()); });
}

}  // namespace

/// The threads of one direction. Each owns two slots, and works on one while the copy engine has the other.
class Transfers::Workers {
 public:
  /// The half of a chunk's work that needs its copy to be done.
  using Completion = std::function<void()>;
  /// The half that ends by queueing that copy.
  using Task = std::function<Completion(Host&, std::byte* slot)>;

  Workers(Transfers& engine, const char* name, const TransferTuning& tuning)
      : slot_bytes(tuning.slot_bytes), ring_(engine.pinned_.take(2 * slot_bytes * tuning.threads)) {
    for (int i = 0; i < tuning.threads; ++i) {
      threads_.push_back({this,
                          &engine.device_,
                          {engine.device_, engine.timeline_, fmt::format("{} {}", name, i + 1)},
                          ring_.get() + 2 * slot_bytes * i,
                          {}});
    }
    for (Worker& worker : threads_) {
      worker.thread = core::start_thread(work_as, &worker);
      if (worker.thread) continue;
      stop();
      throw core::Error(core::Failure::memory, "cannot start a transfer thread");
    }
  }

  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { stop(); }

  void add(Task task) {
    {
      const std::scoped_lock lock(mutex_);
      tasks_.push_back(std::move(task));
      ++unfinished_;
    }
    has_task_.notify_one();
  }

  void drop_waiting() {
    const std::scoped_lock lock(mutex_);
    unfinished_ -= std::ssize(tasks_);
    tasks_.clear();
  }

  /// Waits for all tasks, and returns the first failure among them.
  std::exception_ptr finish() {
    std::unique_lock lock(mutex_);
    all_finished_.wait(lock, [&] { return unfinished_ == 0; });
    return std::exchange(failure_, nullptr);
  }

  const Index slot_bytes;

 private:
  struct Worker {
    Workers* workers;
    const Device* device;
    Host host;
    std::byte* slots;
    std::optional<pthread_t> thread;
  };

  static void* work_as(void* worker) {
    auto& [workers, device, host, slots, thread] = *static_cast<Worker*>(worker);
    workers->work(*device, host, slots);
    return nullptr;
  }

  void stop() {
    {
      const std::scoped_lock lock(mutex_);
      stopped_ = true;
    }
    has_task_.notify_all();
    for (const Worker& worker : threads_) {
      if (worker.thread) pthread_join(*worker.thread, nullptr);
    }
  }

  void work(const Device& device, Host& host, std::byte* slots) {
    const core::InsideTandem inside;
    std::shared_ptr<void> current;
    attempt([&] { current = device.make_current(); });
    std::optional<Completion> pending;
    for (Index turn = 0; !stopped_; ++turn) {
      std::optional<Completion> begun;
      if (const Task task = take(!pending.has_value())) {
        begun.emplace();
        attempt([&] { begun = task(host, slots + turn % 2 * slot_bytes); });
      }
      if (pending.has_value()) {
        if (*pending) attempt(*pending);
        const std::scoped_lock lock(mutex_);
        if (--unfinished_ == 0) all_finished_.notify_all();
      }
      pending = std::move(begun);
    }
  }

  Task take(bool may_sleep) {
    std::unique_lock lock(mutex_);
    if (may_sleep) has_task_.wait(lock, [&] { return stopped_ || !tasks_.empty(); });
    if (tasks_.empty()) return nullptr;
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (failure_ == nullptr) failure_ = std::current_exception();
    }
  }

  Pool::Block ring_;
  std::mutex mutex_;
  std::condition_variable has_task_;
  std::condition_variable all_finished_;
  std::deque<Task> tasks_;
  Index unfinished_ = 0;
  std::exception_ptr failure_;
  std::atomic<bool> stopped_ = false;
  std::vector<Worker> threads_;
};

Transfers::Transfers(Device& device, Timeline& timeline, Pool& pinned)
    : up(device, timeline, "up", Role::copies),
      down(device, timeline, "down", Role::copies),
      device_(device),
      timeline_(timeline),
      pinned_(pinned),
      caller_(device, timeline, "host") {}

Transfers::~Transfers() = default;

void Transfers::reserve_buffers(const TransferTuning& tuning) {
  if (!up_buffer_) up_buffer_.emplace(pinned_, tuning.buffer_bytes);
  if (!down_buffer_) down_buffer_.emplace(pinned_, tuning.buffer_bytes);
}

void Transfers::reserve_for_one(Index bytes, const TransferTuning& tuning) {
  reserve_buffers(tuning);
  if (!up_buffer_->has_room(bytes) || !down_buffer_->has_room(bytes)) reserve(tuning);
}

void Transfers::reserve(const TransferTuning& tuning) {
  reserve_buffers(tuning);
  if (packers_ == nullptr) packers_ = std::make_unique<Workers>(*this, "pack", tuning);
  if (unpackers_ == nullptr) unpackers_ = std::make_unique<Workers>(*this, "unpack", tuning);
}

void Transfers::release() noexcept {
  packers_.reset();
  unpackers_.reset();
  up_buffer_.reset();
  down_buffer_.reset();
}

Arrival Transfers::upload(const Transfer& transfer, Site site) {
  struct Progress {
    std::promise<Event> arrived;
    std::atomic<std::size_t> unqueued;
    std::atomic_flag failed;
  };
  const auto progress = std::make_shared<Progress>();
  Arrival arrival = progress->arrived.get_future();

  if (transfer.pinned || transfer.host.empty()) {
    for (const Chunk& chunk : Chunk::cut(transfer, direct_bytes)) {
      copy(up, "upload", chunk.host(), chunk.device(), site);
    }
    progress->arrived.set_value(up.record());
    return arrival;
  }

  if (const auto packed = up_buffer_->place(transfer.host.rows(), transfer.host.cols())) {
    pack(caller_, Chunk(transfer), *packed, site);
    copy(up, "upload", *packed, transfer.device, site);
    progress->arrived.set_value(up.record());
    return arrival;
  }

  const std::vector<Chunk> chunks = Chunk::cut(transfer, packers_->slot_bytes);
  progress->unqueued = chunks.size();
  for (const Chunk& chunk : chunks) {
    packers_->add([this, chunk, progress, site](Host& host, std::byte* slot) -> Workers::Completion {
      try {
        const auto packed = chunk.in(slot);
        pack(host, chunk, packed, site);
        copy(up, "upload", packed, chunk.device(), site);
        const Event slot_free = up.record(Wait::sleeping);
        if (--progress->unqueued == 0) progress->arrived.set_value(up.record());
        return [slot_free] { slot_free.synchronize(); };
      } catch (...) {
        if (!progress->failed.test_and_set()) progress->arrived.set_exception(std::current_exception());
        throw;
      }
    });
  }
  return arrival;
}

void Transfers::download(const Transfer& transfer, const Event& ready, Site site) {
  if (transfer.host.empty()) return;
  if (transfer.callers) wrote_host_ = true;

  if (transfer.pinned && !transfer.triangle.has_value()) {
    down.wait(ready, site);
    for (const Chunk& chunk : Chunk::cut(transfer, direct_bytes)) {
      copy(down, "download", chunk.device(), chunk.host(), site);
    }
    return;
  }

  if (const auto packed = down_buffer_->place(transfer.host.rows(), transfer.host.cols())) {
    down.wait(ready, site);
    copy(down, "download", transfer.device, *packed, site);
    left_to_unpack_.emplace_back([=, this] { unpack(caller_, Chunk(transfer), *packed, site); });
    return;
  }

  for (const Chunk& chunk : Chunk::cut(transfer, unpackers_->slot_bytes)) {
    unpackers_->add([this, chunk, ready, site](Host& host, std::byte* slot) -> Workers::Completion {
      const auto packed = chunk.in(slot);
      down.wait(ready, site);
      copy(down, "download", chunk.device(), packed, site);
      return [&host, chunk, packed, site, landed = down.record(Wait::sleeping)] {
        landed.synchronize();
        unpack(host, chunk, packed, site);
      };
    });
  }
}

void Transfers::finish() {
  for (Workers* workers : {packers_.get(), unpackers_.get()}) {
    if (workers == nullptr) continue;
    if (const auto failure = workers->finish()) std::rethrow_exception(failure);
  }
  up.synchronize();
  down.synchronize();
  for (const auto& step : std::exchange(left_to_unpack_, {})) step();
  if (up_buffer_) up_buffer_->clear();
  if (down_buffer_) down_buffer_->clear();
}

void Transfers::reset() noexcept {
  for (Workers* workers : {packers_.get(), unpackers_.get()}) {
    if (workers == nullptr) continue;
    workers->drop_waiting();
    workers->finish();
  }
  // Copies may still be using the staging buffers, which the next `finish` clears.
  left_to_unpack_.clear();
  wrote_host_ = false;
}

}  // namespace tandem::gpu
