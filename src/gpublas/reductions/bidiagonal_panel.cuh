// What the two phases of a bidiagonal panel share.
#pragma once

#include "gpublas/cuda/cluster.cuh"
#include "gpublas/cuda/packet.cuh"
#include "gpublas/reductions/pipeline.cuh"

namespace tandem::gpu::cuda::bidiagonal {

/// Of a column, and also of a batch.
inline constexpr int most_fragments = 16;
inline constexpr int most_cols = 4;

/// A group of up to so many is a cluster, on a card that has them.
inline constexpr int most_cluster_members = 8;

/// At the start of the scratch memory. The updated row follows, and then the slots.
template <class T>
struct alignas(256) Exchange {
  unsigned arrivals;
  alignas(256) Packet<T> parts[2][most_blocks][most_cols];
  Board<T> of_column;
  Board<T> of_row;

  TANDEM_SHARED T* updated_row() { return reinterpret_cast<T*>(this + 1); }
};

/// Who owns what.
struct Layout {
  int groups;
  int members;
  int member_rows;
  int group_cols;
  int fragments;   ///< of a column, for each thread
  int batch_cols;  ///< a power of two
  int owners;      ///< the blocks that have rows in the second phase
  int own_rows;
  bool clusters;  ///< each group is one
};

template <class T>
struct Panel {
  Matrix<T> a;
  Matrix<T> vx;
  Matrix<T> yu;
  math::RealOf<T>* d;
  math::RealOf<T>* e;
  T* tauq;
  T* taup;
  int rows;
  int cols;
  int width;
  int headroom;
  Layout layout;
  PipelineShape stages;
  Exchange<T>* exchange;

  [[nodiscard]] __device__ T* updated_row() const { return exchange->updated_row(); }

  /// The groups' slots for a run of rows lie side by side.
  [[nodiscard]] __device__ T* slot(int group, unsigned row) const {
    constexpr unsigned run = run_length<T>;
    return updated_row() + ((cols + run - 1) / run + row / run * layout.groups + group) * run + row % run;
  }
};

template <class T>
struct alignas(128) Shared {
  RunSums<T> tops;  ///< the first element of each updated column or row
  RunSums<T> sums;  ///< and the product of its others
  T dots[2][panel_warps][most_cols];
  T parts[2][most_cluster_members][most_cols];
  Arrivals arrivals;
  T found[run_length<T>];  ///< conj(y), or x
  T next[run_length<T>];   ///< the updated row or column
  ScaledReflection<T> left;
  ScaledReflection<T> right;
};

}  // namespace tandem::gpu::cuda::bidiagonal
