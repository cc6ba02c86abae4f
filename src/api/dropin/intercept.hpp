// The body of each of the drop-in's symbols.
#pragma once

#include <atomic>
#include <cstddef>

#include "api/arguments.hpp"
#include "api/dropin/protocol.hpp"
#include "api/dropin/symbol.hpp"

namespace tandem::api::dropin {

/// Fortran passes the length of each string after the other arguments, and C callers often leave them out. So
/// our symbols do not declare them, and pass this on.
inline constexpr std::size_t string_length = 1;

/// Set once it is known that no variable asks to see, or to move, the calls below their thresholds.
extern std::atomic<bool> forward_small_calls;

/// What the drop-in knows about a call that may be worth more than forwarding.
struct Offer {
  int entry;
  const void* arguments;
  bool over_threshold;
  const char* obstacle;  ///< why it must go to the program's LAPACK, or null
  ProgramLapack lapack;
};

/// Runs the call in libtandem.so or in the program's LAPACK, and returns `info`.
Index settle(const Offer& offer);

/// `call` is the routine's struct from api/calls.hpp, and `untouched` the arguments as they came.
template <class Call, class Integer, class... Untouched>
[[gnu::always_inline]] inline void intercept(Target target, const Call& call, Integer* info,
                                             Untouched... untouched) {
  auto* const function = reinterpret_cast<void (*)(Untouched...)>(target.function);
  if (function != nullptr && !call.over_threshold() && forward_small_calls.load(std::memory_order_relaxed)) {
    function(untouched...);
    return;
  }

  const auto forward = [=]() -> Index {
    function(untouched...);
    return *info;
  };
  const Call arguments = call;
  Offer offer{Call::entry, &arguments, call.over_threshold(), target.obstacle, {}};
  if (function != nullptr) {
    offer.lapack = {[](const void* closure) { return (*static_cast<decltype(&forward)>(closure))(); },
                    &forward};
    // The program's xerbla may throw or longjmp, so a bad call must not get as far as libtandem.so.
    if (const BadArgument bad = call.check(); bad && offer.obstacle == nullptr) offer.obstacle = bad.why;
  }
  *info = static_cast<Integer>(settle(offer));
}

}  // namespace tandem::api::dropin
