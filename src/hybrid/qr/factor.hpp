// A = Q R, right-looking with look-ahead. An array that is staged as its adjoint gets A = L Q.
#pragma once

#include "hybrid/qr/panel.hpp"
#include "hybrid/qr/reflectors.hpp"

namespace tandem::hybrid {

/// Factors `a`, which has been fetched, into `q` and `tau`, and queues the delivery of `a`.
template <Scalar T>
void factor_qr(gpu::Context& ctx, gpu::Staged<T>& a, DeviceView<T> tau, Reflectors<T>& q, QrPanel<T>& panel);

}  // namespace tandem::hybrid
