// Between matrices that an array of pointers names, and a batch at equal distances.
#pragma once

#include <cstring>
#include <optional>

#include "device/batch_view.hpp"
#include "gpublas/reference.hpp"

namespace tandem::gpu {

/// Matrices of one shape, wherever they are in device memory. Their columns are bytes.
struct Scattered {
  DeviceView<std::byte* const> pointers;  ///< a column
  Index ld;
  Index element;  ///< its bytes, a multiple of 4
};

/// The rows of a column that lie in the triangle, or all of them, as bytes.
TANDEM_SHARED constexpr Range bytes_of_column(char triangle, Index element, Index height, Index col) {
  return {triangle == 'L' ? col * element : 0, triangle == 'U' ? (col + 1) * element : height};
}

struct MoveMembers {
  Scattered scattered;
  BatchView<std::byte> packed;
  bool gathers;
  char triangle;  ///< L, U, or 0 for both

  void launch(const Launch& on) const;
  void reference() const {
    for (Index k = 0; k < packed.count; ++k) {
      for (Index j = 0; j < packed.cols(); ++j) {
        const Range rows = bytes_of_column(triangle, scattered.element, packed.rows(), j);
        std::byte* const far = sim::at(scattered.pointers, k) + j * scattered.ld + rows.begin;
        std::byte* const near = &sim::at(packed[k], rows.begin, j);
        std::memcpy(gathers ? near : far, gathers ? far : near, static_cast<std::size_t>(rows.size()));
      }
    }
  }
};

// The host does not know where the scattered matrices are, so no footprint has them. One queue must do all
// the work on them.

inline void gather(Queue& queue, Scattered from, BatchView<std::byte> to, Site site = {}) {
  if (!to.empty())
    run(queue, {"gather", site, {reads(from.pointers), writes(to)}}, MoveMembers{from, to, true, 0});
}

/// With `triangle`, the members are square, and the other one is not written.
inline void scatter(Queue& queue, BatchView<std::byte> from, Scattered to, std::optional<Uplo> triangle,
                    Site site = {}) {
  if (from.empty()) return;
  run(queue, {"scatter", site, {reads(to.pointers), reads(from)}},
      MoveMembers{to, from, false, triangle ? static_cast<char>(*triangle) : '\0'});
}

}  // namespace tandem::gpu
