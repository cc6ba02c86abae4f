// The panel policies of the reduction to Hessenberg form.
#pragma once

#include <memory>

#include "gpublas/reductions/reductions.hpp"
#include "hybrid/panel_reducer.hpp"

namespace tandem::hybrid {

template <Scalar T>
using HessenbergReducer = PanelReducer<gpu::HessenbergPanel<T>>;

/// The policy that `ctx.tuning` names, with all its memory, for a matrix of that order.
template <Scalar T>
std::unique_ptr<HessenbergReducer<T>> make_hessenberg_reducer(gpu::Context& ctx, Index order);

/// That of the `cpu` policy.
template <Scalar T>
std::unique_ptr<HessenbergReducer<T>> make_host_hessenberg_reducer(gpu::Context& ctx, Index order);

/// Likewise, but before each reflector it brings the column's largest entry to the subdiagonal, by exchanging
/// two variables of all of A. That of place i goes to pivots[i], as LAPACK would store it.
template <Scalar T>
std::unique_ptr<HessenbergReducer<T>> make_pivoting_hessenberg_reducer(gpu::Context& ctx, DeviceView<T> a,
                                                                       Range active,
                                                                       DeviceView<Index> pivots);

}  // namespace tandem::hybrid
