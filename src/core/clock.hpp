// The host's steady clock, without the C++ runtime that the drop-in lacks.
#pragma once

#include <cstdint>
#include <ctime>

namespace tandem::core {

inline std::int64_t clock_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace tandem::core
