// Decides, by the clock, whether our threads or the program's BLAS do a copy. The bits are the same.
#include "dropin/copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "api/statistics.hpp"
#include "dropin/intercept.hpp"

namespace tandem::api::dropin {
namespace {

constexpr Index window = 32;  ///< calls from one decision to the next
/// Windows before the first decision. LAPACK's blocked steps copy fewer rows than that, and the threads of
/// its BLAS need the cores right afterwards.
constexpr Index first_patience = 3;
constexpr std::int64_t least_call_ns = 15'000;   ///< several times what a round of the threads costs
constexpr std::int64_t start_up_ns = 3'000'000;  ///< for the threads, where system calls are slow

Index address(const std::byte* pointer) { return reinterpret_cast<std::intptr_t>(pointer); }

bool can_be_divided(const Copy& c) {
  if (c.incx <= 0 || c.incy <= 0) return false;
  const auto end = [&](const std::byte* start, Index inc) {
    return address(start) + ((c.n - 1) * inc + 1) * c.element_bytes;
  };
  return end(c.x, c.incx) <= address(c.y) || end(c.y, c.incy) <= address(c.x);
}

/// Whether the strided side has moved on by a cache line at most, and all else is alike.
bool is_next_column(const Copy& last, const Copy& c) {
  if (c.n != last.n || c.incx != last.incx || c.incy != last.incy || c.element_bytes != last.element_bytes)
    return false;
  const Index step = c.incx >= c.incy ? address(c.x) - address(last.x) : address(c.y) - address(last.y);
  return step != 0 && std::abs(step) <= 64;
}

/// As BLAS defines it: in order, and from the far end where a stride is negative.
void copy_in_order(const Copy& c) {
  const auto place = [&](Index i, Index inc) { return (inc < 0 ? i + 1 - c.n : i) * inc * c.element_bytes; };
  for (Index i = 0; i < c.n; ++i)
    std::memmove(c.y + place(i, c.incy), c.x + place(i, c.incx), c.element_bytes);
}

/// One thread's calls for neighbouring columns. It is watched until the threads are likely to pay, and shared
/// for as long as they have paid. Those times include the program's own between the calls, which their
/// spinning could lengthen.
class Run {
 public:
  template <class Forward>
  void serve(const Copy& copy, Forward forward) {
    if (!is_next_column(last_, copy)) *this = {};
    last_ = copy;
    if (calls_ % window == 0 && calls_ / window + 1 >= patience_) begin_window();
    ++calls_;
    if (shared_ && copy_on_threads(copy)) return;
    const Stopwatch stopwatch(window_start_ != 0);
    forward();
    copying_ns_ += stopwatch.nanoseconds();
  }

 private:
  void begin_window() {
    const std::int64_t now = clock_nanoseconds();
    if (window_start_ != 0) judge(now - window_start_);
    window_start_ = calls_ / window + 1 >= patience_ ? now : 0;
    copying_ns_ = 0;
  }

  void judge(std::int64_t window_ns) {
    if (shared_) {
      credit_ns_ += alone_ns_ - window_ns;
    } else {
      const bool slow = copying_ns_ >= window * least_call_ns && 4 * copying_ns_ >= 3 * window_ns;
      if (slow && copying_ns_ * (calls_ / window) < 2 * start_up_ns) return;
      alone_ns_ = window_ns;
      credit_ns_ = slow && may_share_copies() ? start_up_ns : -1;
    }
    shared_ = credit_ns_ >= 0 && start_copy_threads();
    // A busy moment may pass, and ever rarer trials cost an ever smaller part of the run.
    if (!shared_) patience_ = 3 * calls_ / window;
  }

  Copy last_{};
  Index calls_ = 0;
  Index patience_ = first_patience;  ///< no window before this one, counted from 1, is timed
  bool shared_ = false;
  std::int64_t window_start_ = 0;  ///< 0 if it is not timed
  std::int64_t copying_ns_ = 0;    ///< in the program's BLAS, in this window
  std::int64_t alone_ns_ = 0;      ///< the last window without the threads
  std::int64_t credit_ns_ = 0;     ///< what the threads may still lose
};

constinit thread_local Run run;

}  // namespace

void settle_copy(const Copy& copy, BlasCopy blas, void* n, void* incx, void* incy) {
  if (blas == nullptr) return copy_in_order(copy);
  const auto forward = [&] { blas(n, copy.x, incx, copy.y, incy); };
  if (!can_be_divided(copy)) return forward();
  run.serve(copy, forward);
}

}  // namespace tandem::api::dropin
