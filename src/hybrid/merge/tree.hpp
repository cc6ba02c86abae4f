// The levels of a divide and conquer on a tridiagonal or bidiagonal matrix, and their work on the device.
#pragma once

#include <span>
#include <vector>

#include "device/context.hpp"
#include "gpublas/merge/merge.hpp"
#include "hybrid/merge/spectrum.hpp"

namespace tandem::hybrid {

/// All its work goes to ctx.panel. Finding the values leaves O(n) numbers for each level, from which the
/// vectors follow with no wait on the host.
template <Scalar T>
class MergeTree {
 public:
  using R = Real<T>;

  /// Reserves all memory, for an order `n` > 0. `most_vectors` is 0 for values alone.
  MergeTree(gpu::Context& ctx, Index n, Index most_vectors);

  /// In the spectrum's order, or empty if an element is NaN or infinite. Reads the first n - 1 rows of `e`,
  /// and waits.
  [[nodiscard]] std::span<const double> find_values(DeviceView<const R> d, DeviceView<const R> e,
                                                    Spectrum& spectrum);

  /// Says, once, which of those values want vectors.
  void choose(Range which, const Spectrum& spectrum);

  /// Queues the chosen vectors, times `sign`. Eigenvectors count as right ones. `z` is only written.
  void form_vectors(Side side, R sign, gpu::Oriented<T> z);

 private:
  [[nodiscard]] Index top() const { return std::ssize(levels_) - 1; }

  /// The columns that the vectors of a level take. Level -1 is the blocks of 1 x 1, and none lies below it.
  [[nodiscard]] Index width(Index level) const;
  [[nodiscard]] DeviceView<R> vectors(Index level) const;
  [[nodiscard]] DeviceView<std::byte> tables(Index level) const;

  /// Some columns of a level's vectors, from those of the level below. `u` is workspace of z's shape.
  void merge(Side side, Index level, DeviceView<const Index> cols, DeviceView<R> u, DeviceView<R> z);

  gpu::Context& ctx_;
  Index n_;
  bool wants_vectors_;
  Index chosen_ = 0;
  gpu::MergeLimits limits_;
  std::vector<gpu::MergeLevel> levels_;  ///< from the bottom

  gpu::PinnedBuffer<R> host_matrix_;
  gpu::PinnedBuffer<std::byte> host_tables_;
  gpu::DeviceBuffer<std::byte> tables_;
  gpu::PinnedBuffer<Index> host_columns_;
  gpu::DeviceBuffer<Index> columns_;  ///< 0, ..., n - 1, and then the chosen columns of the last U
  /// The vectors of every other level, those of the levels between them, and a chunk of U.
  gpu::DeviceBuffer<R> workspace_;
};

}  // namespace tandem::hybrid
