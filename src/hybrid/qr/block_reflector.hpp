// A product of reflectors in compact form, H_1 ... H_k = I - V T V^H, which is applied with three GEMMs.
#pragma once

#include <array>

#include "device/context.hpp"
#include "device/oriented.hpp"

namespace tandem::hybrid {

using gpu::Oriented;

/// A queue with the workspace in which it handles one block reflector at a time.
template <Scalar T>
class ReflectorQueue {
 public:
  /// The largest work to come.
  struct Demand {
    Index rows;   ///< of V
    Index width;  ///< of V
    Index cols;   ///< of what it is applied to; more only take more passes
    Index bytes;  ///< to spend on speed, beyond the three squares of that width that are needed
  };

  ReflectorQueue(gpu::Context& ctx, gpu::Queue& queue, const Demand& demand);

  gpu::Queue& queue;

 private:
  template <Scalar U>
  friend class BlockReflector;

  gpu::DeviceBuffer<T> head_;
  std::array<gpu::DeviceBuffer<T>, 2> products_;
};

/// The head of V is a copy with its ones and zeros, as many rows as the workspace holds. The tail, often
/// empty, is used where it lies. It is valid until the next block reflector is made on that queue.
template <Scalar T>
class BlockReflector {
 public:
  /// `v` is in LAPACK's storage, of which the diagonal and what lies above it are not read.
  BlockReflector(ReflectorQueue<T>& on, Oriented<const T> v, DeviceView<T> t);

  /// Computes T, as LAPACK's larft does. All that follows needs it.
  void form(DeviceView<const T> tau) const;

  /// C = op(H) C, as larfb does. No GEMM sums over more than `depth` rows.
  void apply(Op op, Oriented<T> c, Index depth) const;
  void apply(Op op, Oriented<T> c) const { apply(op, c, v_.rows()); }

  /// Writes the first columns of H to `to`, which may be where V lies. That ends this object's use.
  void expand(Oriented<T> to) const;

 private:
  /// W = V^H C
  void project(Oriented<const T> c, DeviceView<T> w, Index depth) const;

  [[nodiscard]] Range head_rows() const { return {0, head_.rows()}; }
  [[nodiscard]] Range tail_rows() const { return {head_.rows(), v_.rows()}; }
  [[nodiscard]] DeviceView<T> product(int which, Index cols) const;

  ReflectorQueue<T>& on_;
  Oriented<const T> v_;
  Oriented<T> head_;
  DeviceView<T> t_;
};

}  // namespace tandem::hybrid
