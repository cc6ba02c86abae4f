// Threads for rounds of tasks that take less time than it takes to wake a thread.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "tandem/view.hpp"

namespace tandem::cpu {

/// Between rounds the workers spin, then yield, and after some milliseconds sleep. Whoever is free takes the
/// next task, so a round never waits for a worker that is asleep or has no core.
class Team {
 public:
  /// The caller is one of the threads. The others start when a round has tasks for them, and if the system
  /// refuses one, the team stays smaller.
  explicit Team(Index most_threads) : most_threads_(most_threads) {}
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// Returns when task(0), ..., task(count - 1) have. They must not throw.
  void run(Index count, const std::function<void(Index)>& task);

 private:
  void recruit(Index threads);
  void serve();
  void take_tasks();
  void wake_sleepers();

  Index most_threads_;
  const std::function<void(Index)>* task_ = nullptr;
  std::atomic<Index> unclaimed_ = 0;
  std::atomic<Index> unfinished_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> dismissed_ = false;
  std::mutex mutex_;
  std::condition_variable called_;
  std::vector<std::thread> workers_;
};

}  // namespace tandem::cpu
