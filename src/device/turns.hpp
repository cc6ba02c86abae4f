// Which calls may run on a card now.
#pragma once

#include <bitset>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "tandem/view.hpp"

namespace tandem::gpu {

inline constexpr int most_calls_at_once = 8;

/// Calls are admitted in the order of their arrival. Small ones run side by side, as long as there are seats
/// and their reservations fit. Any other has the card to itself, and the first seat.
class Turns {
 public:
  struct Request {
    int seats = 1;          ///< the most calls that may run with this one among them
    Index reservation = 0;  ///< bytes
    Index room = 0;         ///< for the reservations of all of those
    double seconds = 0;     ///< how long it is expected to take

    [[nodiscard]] double share_of_time() const { return seconds / seats; }
  };

  /// Waits for the turn, which lasts as long as the object.
  class Turn {
   public:
    Turn(Turns& turns, const Request& request);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    [[nodiscard]] int seat() const { return seat_; }
    [[nodiscard]] bool is_exclusive() const { return request_.seats == 1; }

   private:
    Turns& turns_;
    Request request_;
    int seat_ = 0;
  };

  /// In seconds.
  [[nodiscard]] double expected_wait(const Request& request) const;

 private:
  [[nodiscard]] bool admits(const Request& request) const;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t arrived_ = 0;
  std::uint64_t admitted_ = 0;
  std::bitset<most_calls_at_once> taken_;
  bool is_exclusive_ = false;
  Index reserved_ = 0;
  double backlog_ = 0;  ///< the seconds for all that run or wait
};

}  // namespace tandem::gpu
