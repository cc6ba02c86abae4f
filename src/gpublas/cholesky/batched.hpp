// Cholesky of a small diagonal block of each member of a batch.
#pragma once

#include "gpublas/batch.hpp"
#include "gpublas/cholesky/cholesky_panel.hpp"

namespace tandem::gpu::batched {

template <Scalar T>
struct CholeskyTile {
  Uplo uplo;
  BatchView<T> a;
  Index origin;
  Infos info;

  void launch(const Launch& on) const;
  void reference() const {
    for (Index member = 0; member < a.count; ++member) {
      if (origin == 0) sim::at(info, member) = 0;
      CholeskyPanel<T>{uplo, a[member], origin, info.row_block({member, member + 1})}.reference();
    }
  }
};

/// Factors a block of up to `tile_order`, which begins in column `origin` of the whole matrix. The first
/// block sets `info`, and the others keep an earlier failure.
template <Scalar T>
void cholesky_tile(Queue& queue, Uplo uplo, BatchView<T> a, Index origin, Infos info, Site site = {}) {
  require(a.rows() == a.cols() && a.rows() <= tile_order<T>(queue),
          "batched cholesky_tile: the block does not fit", site);
  if (a.empty()) return;
  run(queue, {"batched cholesky", site, {writes(a), writes(info)}}, CholeskyTile<T>{uplo, a, origin, info});
}

}  // namespace tandem::gpu::batched
