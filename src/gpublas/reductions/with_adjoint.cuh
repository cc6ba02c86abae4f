// For kernels that keep a general matrix in registers twice (resident.cuh): a block has some columns of A,
// and the same ones of A^H. So neither A v nor A^H v needs a sum over blocks. Both copies take every update,
// with the operands in the same order, and so keep the same bits.
#pragma once

#include "gpublas/cuda/grid_barrier.cuh"
#include "gpublas/cuda/resident.cuh"
#include "gpublas/reductions/reductions.hpp"

namespace tandem::gpu::cuda {

template <class T>
using WholeShape = Resident<T, whole_rows<T> / resident_threads, whole_cols<T>>;

/// The scratch memory of such a kernel, with a barrier's counter before the packets.
template <class T>
struct WholeExchange {
  static constexpr std::size_t counter_bytes = 128;

  /// Queues its clearing.
  WholeExchange(const Launch& on, Index order, Index packet_columns)
      : arrivals(reinterpret_cast<unsigned*>(on.scratch)), packets(on.scratch + counter_bytes, order) {
    check(cudaMemsetAsync(on.scratch, 0, counter_bytes + packets.bytes(packet_columns), on.stream),
          "clear memory");
  }

  unsigned* arrivals;
  PacketColumns<T, WholeShape<T>> packets;
};

/// A thread's part of both copies of an m x n matrix, which zeros make square.
template <class T>
struct WithAdjoint {
  using Shape = WholeShape<T>;
  using Copy = T[Shape::rows][Shape::cols];

  /// Also gives the first column. It returns when all blocks have loaded, and A may be overwritten.
  __device__ void load(Matrix<T> a, int m, int n, unsigned* arrivals, T (&first)[Shape::rows]) {
    const auto element = [&](int i, int j) { return i < m && j < n ? a(i, j) : T{}; };
#pragma unroll
    for (int k = 0; k < Shape::rows; ++k) {
#pragma unroll
      for (int c = 0; c < Shape::cols; ++c) {
        plain[k][c] = element(Shape::row(k), Shape::first_col() + c);
        adjoint[k][c] = math::conj(element(Shape::first_col() + c, Shape::row(k)));
      }
      first[k] = element(Shape::row(k), 0);
    }
    GridBarrier loaded(arrivals);
    loaded.arrive([] {});
    loaded.wait([] {});
  }

  /// M -= x y^H, where `one` is M and `other` its adjoint. The block's own elements of x and y have been
  /// shared.
  __device__ static void update(Copy& one, Copy& other, const T (&x)[Shape::rows], const T (&y)[Shape::rows],
                                const T (&own_xy)[Shape::cols][2]) {
#pragma unroll
    for (int c = 0; c < Shape::cols; ++c) {
#pragma unroll
      for (int k = 0; k < Shape::rows; ++k) {
        one[k][c] = minus_product(one[k][c], x[k], math::conj(own_xy[c][1]));
        other[k][c] = minus_product(other[k][c], math::conj(own_xy[c][0]), y[k]);
      }
    }
  }

  Copy plain;
  Copy adjoint;
};

}  // namespace tandem::gpu::cuda
