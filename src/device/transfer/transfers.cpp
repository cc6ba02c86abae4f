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

/// A thread's part in a session.
struct Packer {
  Session& session;
  std::string lane;

  void pack(const Chunk& chunk, HostView<std::byte> packed, Site site) const {
    session.run(lane.c_str(), {"pack", site, {reads(chunk.host()), writes(packed)}},
                [&] { chunk.copy(chunk.host(), packed); });
  }

  void unpack(const Chunk& chunk, HostView<std::byte> packed, Site site) const {
    session.run(lane.c_str(), {"unpack", site, {reads(packed), writes(chunk.host())}},
                [&] { chunk.copy(packed, chunk.host()); });
  }
};

}  // namespace

/// The threads of one direction. Each owns two slots, and works on one while the copy engine has the other.
class Transfers::Workers {
 public:
  /// The half of a chunk's work that needs its copy to be done.
  using Completion = std::function<void()>;
  /// The half that ends by queueing that copy.
  using Task = std::function<Completion(const Packer&, std::byte* slot)>;

  Workers(Transfers& engine, const char* name, const TransferTuning& tuning)
      : slot_bytes(tuning.slot_bytes), ring_(engine.pinned_.take(2 * slot_bytes * tuning.threads)) {
    for (int i = 0; i < tuning.threads; ++i) {
      threads_.push_back(
          {this, {engine.session_, fmt::format("{} {}", name, i + 1)}, ring_.get() + 2 * slot_bytes * i, {}});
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
    Packer packer;
    std::byte* slots;
    std::optional<pthread_t> thread;
  };

  static void* work_as(void* worker) {
    auto& [workers, packer, slots, thread] = *static_cast<Worker*>(worker);
    workers->work(packer, slots);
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

  void work(const Packer& packer, std::byte* slots) {
    const core::InsideTandem inside;
    std::shared_ptr<void> current;
    attempt([&] { current = packer.session.device.make_current(); });
    std::optional<Completion> pending;
    for (Index turn = 0; !stopped_; ++turn) {
      std::optional<Completion> begun;
      if (const Task task = take(!pending.has_value())) {
        begun.emplace();
        attempt([&] { begun = task(packer, slots + turn % 2 * slot_bytes); });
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

Transfers::Transfers(Session& session, Pool& pinned)
    : session_(session), pinned_(pinned), up_(session, "up"), down_(session, "down") {}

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

void Transfers::upload(const Transfer& transfer, Site site) {
  if (transfer.host.empty()) return;
  const std::array accesses{reads(transfer.host), writes(transfer.device)};
  up_.wait(session_.dependencies.events_before(accesses, /*heed_uploads=*/false), site);
  session_.dependencies.expect(accesses, start_upload(transfer, site));
}

Arrival Transfers::start_upload(const Transfer& transfer, Site site) {
  struct Progress {
    std::promise<Event> arrived;
    std::atomic<std::size_t> unqueued;
    std::atomic_flag failed;
  };
  const auto progress = std::make_shared<Progress>();
  Arrival arrival = progress->arrived.get_future();

  if (transfer.pinned) {
    for (const Chunk& chunk : Chunk::cut(transfer, direct_bytes)) {
      up_.copy("upload", chunk.host(), chunk.device(), site);
    }
    progress->arrived.set_value(up_.record());
    return arrival;
  }

  if (const auto packed = up_buffer_->place(transfer.host.rows(), transfer.host.cols())) {
    Packer{session_, "host"}.pack(Chunk(transfer), *packed, site);
    up_.copy("upload", *packed, transfer.device, site);
    progress->arrived.set_value(up_.record());
    return arrival;
  }

  const std::vector<Chunk> chunks = Chunk::cut(transfer, packers_->slot_bytes);
  progress->unqueued = chunks.size();
  up_.hand_over();
  for (const Chunk& chunk : chunks) {
    packers_->add(
        [this, chunk, progress, site](const Packer& packer, std::byte* slot) -> Workers::Completion {
          try {
            const auto packed = chunk.in(slot);
            packer.pack(chunk, packed, site);
            up_.copy("upload", packed, chunk.device(), site);
            const Event slot_free = up_.record(Wait::sleeping);
            if (--progress->unqueued == 0) progress->arrived.set_value(up_.record());
            return [slot_free] { slot_free->synchronize(); };
          } catch (...) {
            if (!progress->failed.test_and_set()) progress->arrived.set_exception(std::current_exception());
            throw;
          }
        });
  }
  return arrival;
}

void Transfers::download(const Transfer& transfer, Site site) {
  if (transfer.host.empty()) return;
  const std::vector<Event> ready = session_.dependencies.events_before(
      std::array{reads(transfer.device), writes(transfer.host)}, /*heed_uploads=*/true);
  if (transfer.callers) wrote_host_ = true;

  if (transfer.pinned && !transfer.triangle.has_value()) {
    down_.wait(ready, site);
    for (const Chunk& chunk : Chunk::cut(transfer, direct_bytes)) {
      down_.copy("download", chunk.device(), chunk.host(), site);
    }
    return;
  }

  if (const auto packed = down_buffer_->place(transfer.host.rows(), transfer.host.cols())) {
    down_.wait(ready, site);
    down_.copy("download", transfer.device, *packed, site);
    left_to_unpack_.emplace_back(
        [=, this] { Packer{session_, "host"}.unpack(Chunk(transfer), *packed, site); });
    return;
  }

  down_.hand_over();
  for (const Chunk& chunk : Chunk::cut(transfer, unpackers_->slot_bytes)) {
    unpackers_->add([this, chunk, ready, site](const Packer& packer, std::byte* slot) -> Workers::Completion {
      const auto packed = chunk.in(slot);
      down_.wait(ready, site);
      down_.copy("download", chunk.device(), packed, site);
      return [&packer, chunk, packed, site, landed = down_.record(Wait::sleeping)] {
        landed->synchronize();
        packer.unpack(chunk, packed, site);
      };
    });
  }
}

void Transfers::start_after(const Event& event) {
  for (CopyQueue* queue : {&up_, &down_}) queue->wait({&event, 1}, {});
}

void Transfers::finish() {
  for (Workers* workers : {packers_.get(), unpackers_.get()}) {
    if (workers == nullptr) continue;
    if (const auto failure = workers->finish()) std::rethrow_exception(failure);
  }
  up_.synchronize();
  down_.synchronize();
  for (const auto& step : std::exchange(left_to_unpack_, {})) step();
  if (up_buffer_) up_buffer_->clear();
  if (down_buffer_) down_buffer_->clear();
}

void Transfers::abandon() noexcept {
  for (Workers* workers : {packers_.get(), unpackers_.get()}) {
    if (workers == nullptr) continue;
    workers->drop_waiting();
    workers->finish();
  }
  // Copies may still be using the staging buffers, which the next `finish` clears.
  left_to_unpack_.clear();
}

}  // namespace tandem::gpu
