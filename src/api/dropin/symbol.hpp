// Finds the function that a call would have reached without the drop-in.
#pragma once

#include <atomic>
#include <cstdint>

namespace tandem::api::dropin {

/// The plain names have 32-bit integers in most builds of LAPACK, and 64-bit ones in some.
enum class Width : std::uint8_t { in_the_name, to_be_probed };

struct Target {
  void* function = nullptr;        ///< null if the process has no LAPACK with this symbol
  const char* obstacle = nullptr;  ///< why the arguments cannot be trusted to be what we declare, or null
};

/// One exported name. Modules that were loaded locally can each have a LAPACK of their own, so the target
/// depends on the caller. Takes no lock: threads that race each find the same answer.
class Symbol {
 public:
  constexpr Symbol(const char* name, Width width) : name_(name), width_(width) {}

  Target target_for(const void* caller) {
    const auto address = reinterpret_cast<std::uintptr_t>(caller);
    for (const Route* route = routes_.load(std::memory_order_acquire); route != nullptr;
         route = route->next) {
      if (route->begin <= address && address < route->end) [[likely]]
        return route->target;
    }
    return add_route(caller);
  }

 private:
  /// For the callers in one range of addresses. Never freed.
  struct Route {
    std::uintptr_t begin;
    std::uintptr_t end;
    Target target;
    const Route* next;
  };

  Target add_route(const void* caller);

  const char* name_;
  Width width_;
  std::atomic<const Route*> routes_ = nullptr;
};

}  // namespace tandem::api::dropin
