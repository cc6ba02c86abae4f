#include "device/turns.hpp"

namespace tandem::gpu {

bool Turns::admits(const Request& request) const {
  return taken_.none() || (!is_exclusive_ && static_cast<int>(taken_.count()) < request.seats &&
                           reserved_ + request.reservation <= request.room);
}

double Turns::expected_wait(const Request& request) const {
  const std::scoped_lock lock(mutex_);
  return admitted_ == arrived_ && admits(request) ? 0 : backlog_;
}

Turns::Turn::Turn(Turns& turns, const Request& request) : turns_(turns), request_(request) {
  std::unique_lock lock(turns.mutex_);
  const std::uint64_t ticket = turns.arrived_++;
  turns.backlog_ += request.share_of_time();
  turns.changed_.wait(lock, [&] { return turns.admitted_ == ticket && turns.admits(request); });

  while (turns.taken_[seat_]) ++seat_;
  turns.taken_[seat_] = true;
  turns.is_exclusive_ = is_exclusive();
  turns.reserved_ += request.reservation;
  if (++turns.admitted_ < turns.arrived_) turns.changed_.notify_all();
}

Turns::Turn::~Turn() {
  const std::scoped_lock lock(turns_.mutex_);
  turns_.taken_[seat_] = false;
  turns_.reserved_ -= request_.reservation;
  const bool awaited = turns_.admitted_ < turns_.arrived_;
  turns_.backlog_ = awaited || turns_.taken_.any() ? turns_.backlog_ - request_.share_of_time() : 0;
  if (awaited) turns_.changed_.notify_all();
}

}  // namespace tandem::gpu
