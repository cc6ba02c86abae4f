// The counts behind `tandem run --summary`. They live in a file that every process of the run maps, so that
// children are covered and nothing is lost when a process crashes. The drop-in has its own copy of this code.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "api/calls.hpp"
#include "core/clock.hpp"

namespace tandem::api {

/// Where a call ran. `none` is for a call that was refused.
enum class Place : std::uint8_t { cuda, sim, cpu, none };
inline constexpr std::array place_names{"cuda", "sim", "cpu", "none"};

constexpr const char* name_of(Place place) { return place_names[static_cast<std::size_t>(place)]; }

struct Statistics {
  /// Names the file to the processes of a run.
  static constexpr const char* variable = "TANDEM_SUMMARY_FILE";

  /// A hash of the routines' names. It tells this layout from another release's, and from any other file.
  static constexpr std::uint64_t expected_layout = [] {
    std::uint64_t hash = 1;
    for (const Entry& entry : entries) {
      for (const char c : std::string_view(entry.name)) hash = hash * 131 + c;
    }
    return hash;
  }();

  struct Count {
    std::atomic<std::int64_t> calls;
    std::atomic<std::int64_t> nanoseconds;
  };

  /// Why calls stayed on the CPU. The length is written last.
  struct Reason {
    std::atomic<std::size_t> length;
    std::array<char, 248> text;

    [[nodiscard]] std::string_view view() const {
      return {text.data(), std::min(length.load(), text.size())};
    }
  };

  static constexpr std::size_t most_reasons = 28;

  /// A routine has a count for each place, and then one for each reason. That of the CPU itself takes the
  /// calls whose reason found no room.
  using Counts = std::array<Count, place_names.size() + most_reasons>;

  std::uint64_t layout = expected_layout;
  std::atomic<std::size_t> threads;
  std::atomic<std::size_t> reasons_taken;
  std::array<Reason, most_reasons> reasons;

  /// The time of the longest series of calls, from any threads, of which each began after the last had ended.
  alignas(64) std::atomic<std::int64_t> longest_series;

  /// Threads are dealt among these, so that they seldom write to the same cache line.
  alignas(64) std::array<std::array<Counts, entries.size()>, 16> shards;
};

bool statistics_are_kept();

using core::clock_nanoseconds;

/// Reads the clock only if someone wants the time.
class Stopwatch {
 public:
  explicit Stopwatch(bool wanted) : wanted_(wanted), start_(now()) {}

  [[nodiscard]] std::int64_t nanoseconds() const { return now() - start_; }

 private:
  [[nodiscard]] std::int64_t now() const { return wanted_ ? clock_nanoseconds() : 0; }

  bool wanted_;
  std::int64_t start_;
};

/// A call under way. It does nothing unless statistics are kept.
///
/// The calls that its thread makes meanwhile are its steps. A step on the CPU is not counted, as its time is
/// part of the call's. A step on a device is, and its time is taken off the call's.
class CountedCall {
 public:
  /// A step that is known to stay on the CPU need not read the clock.
  explicit CountedCall(bool may_use_device = false);
  CountedCall(const CountedCall&) = delete;
  CountedCall& operator=(const CountedCall&) = delete;
  ~CountedCall() { let_program_in(); }

  /// Comes before code that may call the program back, and so need not return. Later calls are not steps.
  void let_program_in();

  /// `reason` is why the place is the CPU.
  void finish(int entry, Place place, std::string_view reason) const;

 private:
  Statistics* statistics_;
  bool is_step_ = false;
  std::int64_t start_ = 0;
  std::int64_t series_before_ = 0;
  std::int64_t counted_before_ = 0;
};

}  // namespace tandem::api
