// What the tests of bad arguments share.
#pragma once

#include <array>

#include "catch.hpp"
#include "problem.hpp"

namespace tandem::suite {

/// Arrays for a problem of order 2, with A = 4 I.
struct Small {
  std::array<double, 4> a{4, 0, 0, 4};
  std::array<Index, 2> ipiv{1, 2};
  std::array<double, 2> tau{0, 0};
  std::array<double, 2> b{1, 2};
  double rcond = -1;
  std::array<double, 2> w{0, 0};
  std::array<double, 4> z{4, 0, 0, 4};
  std::array<Index, 4> ifail{0, 0, 0, 0};
  Index found = -1;

  bool operator==(const Small&) const = default;
};

#define CHECK_REFUSED(call, position, name)                            \
  do {                                                                 \
    CHECK((call) == -(position));                                      \
    CHECK_THAT(tandem_last_error(), ContainsSubstring(": " name " ")); \
  } while (false)

}  // namespace tandem::suite
