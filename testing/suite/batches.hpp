// The calls that the cases for batches range over.
#pragma once

#include "problem.hpp"
#include "problems/batched.hpp"

namespace tandem::suite {

using testing::BatchLayout, testing::BatchTrial, testing::problems_for_batch;

inline bool is_batched(const Call& call) { return testing::has_batched_form(call.routine); }

inline Call product_of_order(Index n) { return {.routine = Routine::gemm, .n = n, .m = n + 2, .k = n + 1}; }

/// As every_routine.
inline Calls every_batched_routine(Index n, Index nrhs) {
  return only(is_batched, every_routine(n, nrhs)) + Calls{product_of_order(n), {Routine::trsm, n, nrhs}};
}

/// As every_variant.
inline Calls every_batched_variant(Index n, Index nrhs) {
  Calls blas{product_of_order(n), product_of_order(n), {Routine::trsm, n, nrhs}};
  blas[1].transb = Op::adjoint;
  return only(is_batched, every_variant(n, nrhs)) + with_every_option(blas);
}

}  // namespace tandem::suite
