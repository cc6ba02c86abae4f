#include "api/array_checks.hpp"

#include <fmt/core.h>

#include <vector>

#include "api/boundary.hpp"

namespace tandem::api {
namespace {

template <class Integer>
void check_range(const Array& array, const Integer* pivots) {
  const Index n = array.rows;
  for (Index i = 0; i < n; ++i) {
    if (pivots[i] >= 1 && pivots[i] <= n) continue;
    throw ArgumentError(array.position,
                        fmt::format("{}({}) is {}, outside 1..{}", array.name, i + 1, pivots[i], n));
  }
}

void check_on_host(const Array& array) {
  if (array.holds == Array::Holds::wide_pivots) check_range(array, static_cast<const Index*>(array.data));
  if (array.holds == Array::Holds::narrow_pivots)
    check_range(array, static_cast<const std::int32_t*>(array.data));
}

}  // namespace

void check_not_null(std::span<const Array> arrays) {
  for (const Array& array : arrays) {
    if (array.data == nullptr && !array.empty()) {
      throw ArgumentError(array.position, fmt::format("{} is null", array.name));
    }
  }
}

void check_results(std::span<const Array> arrays) {
  for (const Array& array : arrays) {
    if (array.holds != Array::Holds::host_result) continue;
    check_not_null({&array, 1});
    if (gpu::locate(array.data).memory != gpu::Memory::device) continue;
    throw ArgumentError(
        array.position,
        fmt::format("{} is in device or managed memory, and must be on the host", array.name));
  }
}

void check_pivots(std::span<const Array> arrays) {
  for (const Array& array : arrays) check_on_host(array);
}

void check_pivots(std::span<const Array> arrays, const gpu::Lease& lease) {
  for (const Array& array : arrays) {
    if (array.holds != Array::Holds::wide_pivots || gpu::locate(array.data).memory != gpu::Memory::device) {
      check_on_host(array);
      continue;
    }
    std::vector<Index> pivots(array.rows);
    const Index bytes = array.rows * static_cast<Index>(sizeof(Index));
    lease.copy({static_cast<const std::byte*>(array.data), bytes, 1},
               {reinterpret_cast<std::byte*>(pivots.data()), bytes, 1});
    check_range(array, pivots.data());
  }
}

}  // namespace tandem::api
