// The panel policies of the reduction to tridiagonal form.
#pragma once

#include <memory>

#include "gpublas/hermitian/hermitian.hpp"
#include "hybrid/panel_reducer.hpp"

namespace tandem::hybrid {

template <Scalar T>
using TridiagonalReducer = PanelReducer<gpu::TridiagonalPanel<T>>;

/// The policy that `ctx.tuning` names, with all its memory, for a matrix of that order.
template <Scalar T>
std::unique_ptr<TridiagonalReducer<T>> make_tridiagonal_reducer(gpu::Context& ctx, Index order);

}  // namespace tandem::hybrid
