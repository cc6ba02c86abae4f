// What the general eigensolver, the SVD and their steps share.
#pragma once

#include "problems/description.hpp"

namespace tandem::testing {

/// The `limit_writes` of their drivers, which fail only if A is not finite, and then write nothing.
inline void none_after_failure(const Call& /*call*/, const Ending& ending, Regions& may) {
  if (ending.info > 0) may = {};
}

/// Every variant of two calls that apply a factor, where each takes half of the ways to do so.
inline Calls half_each(const Call& first, const Call& second) {
  const auto half = [](const Call& call, bool which) {
    Calls calls = with_every_option({call});
    std::erase_if(calls,
                  [=](const Call& c) { return ((c.side == Side::left) == (c.trans == Op::none)) != which; });
    return calls;
  };
  return half(first, true) + half(second, false);
}

}  // namespace tandem::testing
