// Every tuned number of the algorithms and the transfer engine. Their values are in the TOML files here.
#pragma once

#include <array>

#include "device/backend.hpp"

namespace tandem::gpu {

/// GEMM is quickest on blocks whose first row is a multiple of this.
inline constexpr Index aligned_rows = 16;

/// Block sizes that shrink with the trailing matrix: wide blocks make GEMM efficient, narrow ones shorten the
/// chain of panels once the updates no longer hide it.
struct BlockSizes {
  struct Step {
    Index from;  ///< trailing matrices of at least this order
    Index size;
  };
  std::array<Step, 4> steps;  ///< by decreasing order, down to 0

  [[nodiscard]] Index at(Index trailing) const;
};

struct FactorizationTuning {
  BlockSizes blocks;
  Index split;      ///< updates of at least this many columns go in two parts
  Index cpu_leaf;   ///< the most columns for one call to the host LAPACK
  int cpu_threads;  ///< for that call; 0 leaves the program's count
  /// While a host matrix arrives, the updates reach this many times as many columns as have been factored.
  Index intake_ratio;
};

/// What Cholesky gives to one launch of its kernel.
struct CholeskyPanelTuning {
  Index leaf;  ///< the largest diagonal block, while there are updates to hide it
  Index tall;  ///< from this trailing order down, a whole block column
  Index rest;  ///< and from this, all that remains of a matrix on the device
};

struct InverseTuning {
  Index block;         ///< the unknowns in one step of inverting a triangle
  Index product_leaf;  ///< diagonal blocks of L^H L up to this order take one kernel
  Index host_strips;   ///< the most parts in which L^H L leaves for the host
};

struct ReflectorTuning {
  /// Each queue that applies reflectors has this much workspace, or a 24th of the matrix if that is more.
  Index workspace_bytes;
  /// A GEMM's thread blocks hold their multiprocessors for its whole inner dimension, and meanwhile the
  /// panels wait. So the products with a panel go in up to `slices` parts, of at least `slice_rows` rows.
  Index slices;
  Index slice_rows;
  Index short_rows;  ///< a panel up to this height takes Householder steps in one kernel, if that can hold it
};

struct TridiagonalTuning {
  Index block;                ///< the columns of a panel on the GPU
  Index cpu_block;            ///< and on the CPU, where they should stay in the cache
  int cpu_threads;            ///< for those; 0 leaves the program's count
  Index resident_order;       ///< at most so many last columns go in one kernel, on the GPU
  Index standard_form_block;  ///< the columns in one step of hegst
};

/// For the reduction to tridiagonal form by way of a band.
struct TwoStageTuning {
  /// The order from which it is the quicker, in each precision.
  struct Crossover {
    Index s, d, c, z;
  };
  Crossover from;
  Index band;            ///< the subdiagonals, as far as the kernels can take them
  Index delayed_panels;  ///< share one update of the trailing matrix
};

/// For the multishift QR iteration.
struct SchurTuning {
  Index host_order;              ///< a block up to this order is finished in one window
  BlockSizes deflation_windows;  ///< by the order of the unreduced block
  Index misses;                  ///< the search of a window ends when so many blocks in a row do not deflate
  Index nibble;                  ///< no sweep follows a deflation of this percentage of its window
  Index shifts;                  ///< the most in one sweep, as a percentage of the window
  Index chain_bulges;            ///< the most that share a window
  Index chase_steps;             ///< how far they move in it
  Index stalls;                  ///< after so many sweeps without a deflation, the host LAPACK takes over
  int threads;                   ///< for the chains; no result depends on their number
};

/// For the reductions to Hessenberg and to bidiagonal form.
struct ReductionTuning {
  Index block;           ///< the columns of a panel on the GPU
  Index cpu_block;       ///< and on the CPU, where they should stay in the cache
  int cpu_threads;       ///< for those; 0 leaves the program's count
  Index resident_order;  ///< at most so many last rows go in one kernel, on the GPU
};

struct MixedTuning {
  core::Precision forced;     ///< by the settings, or automatic
  core::Precision preferred;  ///< where the limits below allow a low precision
  /// FP64 is quicker for fewer real columns than this; a complex one counts twice.
  Index least_lu;
  Index least_cholesky;
  Index least_qr;
  Index columns_per_side;  ///< each further right-hand side needs so many more
  Index least_product;     ///< a GEMM with a dimension below this stays in FP32
  /// Narrower than in FP64. Tensor cores truncate as they add, and the positive sums on the diagonal suffer
  /// most.
  BlockSizes cholesky_blocks;
};

/// For level-3 BLAS. The sizes are the least: a long side is cut into no more than `most_parts`.
struct BlasTuning {
  Index strip;  ///< the rows or columns that a step adds to C, or takes of a square A
  Index depth;  ///< the terms in one product, while its factors arrive
  Index slab;   ///< the vectors that a square A is applied to at once, likewise
  Index most_parts;
  Index least_block;  ///< a card without room for blocks of this order is out of memory
};

struct TransferTuning {
  int threads;  ///< for each direction
  Index slot_bytes;
  Index buffer_bytes;  ///< for each direction
  Index strip;         ///< the columns of a host matrix that arrive as one
};

/// For calls that run side by side on one card.
struct SharingTuning {
  int most_calls;
  Index most_elements;  ///< in a call's arrays; a larger one has the card to itself
  int threads;  ///< what all calls but the first have in place of those for transfers and for the chains
};

struct Tuning {
  core::Panel panel;  ///< cpu or gpu
  FactorizationTuning lu;
  FactorizationTuning cholesky;
  FactorizationTuning qr;
  ReflectorTuning reflectors;
  /// From this trailing order down the device has time to spare, and L catches up on the row interchanges.
  Index lu_idle_tail;
  CholeskyPanelTuning cholesky_panels;
  /// Many right-hand sides are solved in slabs of at least this width, which overlap each other and the
  /// copies.
  Index solve_slab;
  InverseTuning inverse;
  TridiagonalTuning tridiagonal;
  TwoStageTuning two_stage;
  ReductionTuning hessenberg;
  ReductionTuning bidiagonal;
  SchurTuning schur;
  Index eigenvector_block;  ///< the rows of a Schur form in one step of the back-substitution
  Index refinement_slab;    ///< the fewest vectors of a graded matrix that are refined at once
  MixedTuning mixed;
  BlasTuning blas;
  TransferTuning transfers;
  SharingTuning sharing;

  static Tuning for_device(const Properties& device);

  /// With the settings applied.
  [[nodiscard]] Tuning under(const core::Settings& settings) const;

  /// Sets what the file names. Throws Failure::setting for a bad key or value.
  void take(const core::TuningFile& file);

 private:
  [[nodiscard]] Tuning adjusted_to(const core::Settings& settings) const;
};

}  // namespace tandem::gpu
