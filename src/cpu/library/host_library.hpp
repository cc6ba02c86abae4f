// The host's LAPACKE and BLAS. They are opened at first use: work on the GPU alone never starts their
// threads.
#pragma once

#include <atomic>
#include <string>

#include "core/scalar.hpp"
#include "core/shared_library.hpp"

namespace tandem::cpu {

/// The integer of the host's LAPACKE and BLAS.
using Int = int;

/// Throws Failure::unavailable if there is no LAPACKE with 32-bit integers.
const core::SharedLibrary& host_library();

/// Calls `family`, T's letter and `name` (as in LAPACKE_ d getrf_work), whose parameters must have exactly
/// the types of `args`. Each call site passes its own lambda as `name`, and so gets its own cached address.
template <class Result, Scalar T, class Name, class... Args>
Result call(const char* family, Name name, Args... args) {
  using Function = Result(Args...);
  static std::atomic<Function*> cached{nullptr};
  Function* function = cached.load(std::memory_order_acquire);
  if (function == nullptr) {
    function = host_library().function<Function>((std::string(family) + core::prefix<T>).append(name()));
    cached.store(function, std::memory_order_release);
  }
  return function(args...);
}

/// Throws Failure::unsupported if `value` is too large for the host's integers.
Int narrow(Index value);

/// Caps OpenBLAS's threads while it lives; 0 leaves them alone. The count belongs to the whole process, so
/// keep the scope short.
class ThreadCap {
 public:
  explicit ThreadCap(int threads);
  ThreadCap(const ThreadCap&) = delete;
  ThreadCap& operator=(const ThreadCap&) = delete;
  ~ThreadCap();

 private:
  bool active_ = false;
};

/// The host LAPACK's file and version, as a phrase.
std::string describe_host_library();

}  // namespace tandem::cpu
