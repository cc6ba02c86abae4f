// Checks that LAPACK does not make. On a GPU these mistakes would break the context for the whole process.
// Each throws ArgumentError.
#pragma once

#include <span>

#include "api/arguments.hpp"
#include "device/lease.hpp"

namespace tandem::api {

/// An empty array may be null.
void check_not_null(std::span<const Array> arrays);

/// A number such as `rcond` must have a place on the host, in an empty call too.
void check_results(std::span<const Array> arrays);

/// Pivots that the call reads must lie in 1, ..., n. All the arrays are on the host.
void check_pivots(std::span<const Array> arrays);

/// The same where some arrays are on the leased card.
void check_pivots(std::span<const Array> arrays, const gpu::Lease& lease);

}  // namespace tandem::api
