// The panel policies of the reduction to Hessenberg form.
#pragma once

#include <memory>

#include "gpublas/kernels/reduction.hpp"
#include "hybrid/panel_reducer.hpp"

namespace tandem::hybrid {

template <Scalar T>
using HessenbergReducer = PanelReducer<gpu::HessenbergPanel<T>>;

/// The policy that `ctx.tuning` names, with all its memory, for a matrix of that order.
template <Scalar T>
std::unique_ptr<HessenbergReducer<T>> make_hessenberg_reducer(gpu::Context& ctx, Index order);

}  // namespace tandem::hybrid
