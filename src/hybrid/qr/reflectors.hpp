// Q = H_1 ... H_k as a sequence of block reflectors: the one way in which any routine applies or forms a Q.
#pragma once

#include <memory>
#include <vector>

#include "device/transfer/staged.hpp"
#include "hybrid/qr/block_reflector.hpp"

namespace tandem::hybrid {

/// The workspaces of `panel`, `update` and `background`. Nothing stays in them from one block to the next, so
/// several sets of reflectors can share them.
template <Scalar T>
class ReflectorWorkspace {
 public:
  /// The largest work to come.
  struct Demand {
    Index rows;   ///< of Q
    Index count;  ///< of its reflectors, which may be none
    Index cols;   ///< of what it is applied to
    Index bytes;  ///< for each queue
  };

  ReflectorWorkspace(gpu::Context& ctx, const Demand& demand);

  [[nodiscard]] ReflectorQueue<T>& of(gpu::Queue& queue);

  /// Cuts that many reflectors into blocks that fit, of which the first is narrower by `offset`.
  [[nodiscard]] std::vector<Range> plan_blocks(Index count, Index offset = 0) const;

 private:
  gpu::FactorizationTuning tuning_;
  std::vector<ReflectorQueue<T>> queues_;
};

/// Each block's T is formed on the panel queue at its first use, and kept. So V and tau need only be
/// ready as far as they are used.
template <Scalar T>
class Reflectors {
 public:
  /// Reserves all memory. The reflectors are the first columns of `v`, one for each row of `tau`, and will be
  /// applied to `cols` columns. If those start `offset` rows after an aligned one, the first block is that
  /// much narrower, so that GEMM finds the others aligned.
  Reflectors(gpu::Context& ctx, Oriented<const T> v, DeviceView<const T> tau, Index cols, Index offset = 0);

  /// Likewise with a workspace that is there already.
  Reflectors(gpu::Context& ctx, Oriented<const T> v, DeviceView<const T> tau,
             std::shared_ptr<ReflectorWorkspace<T>> workspace, Index offset = 0);

  /// C = op(H) C for one block. C has as many rows as Q. The queue is `panel`, `update` or
  /// `background`. With `yielding`, the GEMMs are cut short to let panels in.
  void apply_block(gpu::Queue& queue, std::size_t block, Op op, Oriented<T> c, bool yielding = false);

  /// C = op(Q) C
  void apply(gpu::Queue& queue, Op op, Oriented<T> c);

  /// Overwrites `a`, in which the reflectors lie, with the first columns of Q, and delivers it.
  void generate(gpu::Staged<T>& a);

  /// The workspace of the panel queue, for whoever makes the reflectors.
  [[nodiscard]] ReflectorQueue<T>& panel() { return workspace_->of(ctx_.panel); }

 private:
  void form(std::size_t block);
  BlockReflector<T> unpack(ReflectorQueue<T>& on, std::size_t block) const;
  BlockReflector<T> load(gpu::Queue& queue, std::size_t block);
  void generate_slab(Oriented<T> a, Range slab);

  gpu::Context& ctx_;
  Oriented<const T> v_;
  DeviceView<const T> tau_;
  std::vector<Range> blocks_;
  std::vector<bool> formed_;
  gpu::DeviceBuffer<T> t_;  ///< side by side
  std::shared_ptr<ReflectorWorkspace<T>> workspace_;
};

}  // namespace tandem::hybrid
