// Copies between scattered matrices and a batch.
//
// The members' columns side by side make one matrix of words, over which the threads stride. No two of them
// write the same word, so nothing is synchronized.
#include <cstdint>

#include "gpublas/cuda/grid_stride.cuh"
#include "gpublas/elementwise/gather.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

/// In bytes, but for `cols`.
struct Members {
  std::byte* const* pointers;
  Index scattered_ld;
  std::byte* packed;
  Index packed_ld;
  Index stride;
  Index height;
  Index cols;
  Index element;
  char triangle;
};

template <class Word>
struct Move {
  Word* to;
  Word value;
};

template <class Word>
__global__ void __launch_bounds__(GridStride::threads)
    move_members(GridStride loop, Members x, bool gathers) {
  const auto load = [&](Index word, Index wide_col) -> Move<Word> {
    const Index member = wide_col / x.cols, col = wide_col % x.cols, row = word * Index{sizeof(Word)};
    const Range rows = bytes_of_column(x.triangle, x.element, x.height, col);
    if (row < rows.begin || row >= rows.end) return {};
    auto* const far = reinterpret_cast<Word*>(x.pointers[member] + col * x.scattered_ld + row);
    auto* const near = reinterpret_cast<Word*>(x.packed + member * x.stride + col * x.packed_ld + row);
    return {gathers ? near : far, gathers ? *far : *near};
  };
  loop.for_each(load, [](Index, Index, Move<Word> move) {
    if (move.to != nullptr) *move.to = move.value;
  });
}

}  // namespace

void MoveMembers::launch(const Launch& on) const {
  const bool narrow = scattered.element == 4;
  const GridStride loop(on, packed.rows() / (narrow ? 4 : 8), packed.cols() * packed.count);
  const Members members{scattered.pointers.data(),
                        scattered.ld,
                        packed.first.data(),
                        packed.ld(),
                        packed.stride,
                        packed.rows(),
                        packed.cols(),
                        scattered.element,
                        triangle};
  cuda::launch(on, narrow ? move_members<std::uint32_t> : move_members<std::uint64_t>, loop.shape(), loop,
               members, gathers);
}

}  // namespace tandem::gpu
