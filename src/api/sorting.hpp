// gees's sorting. It calls the program's `select`, which may do anything, so it is no part of an algorithm:
// it comes once the unsorted results are in the caller's arrays and the device has been given back.
#pragma once

#include <memory>

#include "api/calls.hpp"
#include "core/error.hpp"

namespace tandem::api {

class Sorting {
 public:
  virtual ~Sorting() = default;

  /// Sets `sdim`. The result is 0, or LAPACK's n + 1 or n + 2.
  virtual core::Info sort() = 0;
};

/// Reserves all memory, for a call that has been checked and is not empty.
template <Scalar T>
std::unique_ptr<Sorting> sorting_for(const Gees<T>& call);

}  // namespace tandem::api
