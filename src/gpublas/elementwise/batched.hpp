// Copies and fills of the members of a batch.
#pragma once

#include "gpublas/batch.hpp"

namespace tandem::gpu::batched {

template <Scalar T>
struct Copy {
  BatchView<const T> from;
  BatchView<T> to;
  Unless unless;

  void launch(const Launch& on) const;
  void reference() const {
    unless.for_each(to.count, [&](Index member) {
      for (Index j = 0; j < to.cols(); ++j)
        std::copy_n(&sim::at(from[member], 0, j), to.rows(), &sim::at(to[member], 0, j));
    });
  }
};

template <Scalar T>
void copy(Queue& queue, In<T> from, BatchView<T> to, Unless unless = {}, Site site = {}) {
  require(has_shape(from, to.rows(), to.cols()), "batched copy: the shapes do not agree", site);
  if (to.empty()) return;
  run(queue, {"batched copy", site, {reads(from), reads(unless.info), writes(to)}},
      Copy<T>{from, to, unless});
}

template <class T>
struct Fill {
  T off_diagonal;
  T diagonal;
  BatchView<T> a;
  Unless unless;

  void launch(const Launch& on) const;
  void reference() const {
    unless.for_each(a.count, [&](Index member) {
      for (Index j = 0; j < a.cols(); ++j) {
        for (Index i = 0; i < a.rows(); ++i) sim::at(a[member], i, j) = i == j ? diagonal : off_diagonal;
      }
    });
  }
};

template <class T>
void fill(Queue& queue, Given<T> off_diagonal, Given<T> diagonal, BatchView<T> a, Unless unless = {},
          Site site = {}) {
  if (a.empty()) return;
  run(queue, {"batched fill", site, {reads(unless.info), writes(a)}},
      Fill<T>{off_diagonal, diagonal, a, unless});
}

inline void clear_info(Queue& queue, Infos info, Site site = {}) {
  fill<Index>(queue, 0, 0, {info, 0, 1}, {}, site);
}

}  // namespace tandem::gpu::batched
