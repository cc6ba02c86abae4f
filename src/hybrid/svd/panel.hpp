// The panel policies of the reduction to bidiagonal form.
#pragma once

#include <memory>

#include "gpublas/reductions/reductions.hpp"
#include "hybrid/panel_reducer.hpp"

namespace tandem::hybrid {

template <Scalar T>
using BidiagonalReducer = PanelReducer<gpu::BidiagonalPanel<T>>;

/// The policy that `ctx.tuning` names, with all its memory, for an m x n matrix.
template <Scalar T>
std::unique_ptr<BidiagonalReducer<T>> make_bidiagonal_reducer(gpu::Context& ctx, Index m, Index n);

}  // namespace tandem::hybrid
