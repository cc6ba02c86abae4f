// Threads that share strided copies. Each takes the same part of every copy, so that the pages of its rows
// stay in its TLB, and each takes the page faults of its own part. They end soon after the copies do.
#pragma once

#include <cstddef>

#include "tandem/view.hpp"

namespace tandem::api::dropin {

/// The arguments of BLAS's copy, from x to y.
struct Copy {
  Index n;
  std::byte* x;
  Index incx;
  std::byte* y;
  Index incy;
  Index element_bytes;  ///< 4, 8 or 16
};

/// Shorter copies are not worth sharing.
inline constexpr Index least_shared_length = 1024;

/// Starts the threads that are missing, for the cores that this thread may use. False if that is only one.
bool start_copy_threads();

/// The strides are positive, and x and y are apart. Returns when the copy is complete, or false at once if
/// another thread has them.
bool copy_on_threads(const Copy& copy);

/// The same on this thread.
void copy_alone(const Copy& copy);

}  // namespace tandem::api::dropin
