// The vector steps of Hessenberg and bidiagonal panels on the host, for the CPU policy and for the simulated
// device.
#pragma once

#include <functional>

#include "gpublas/reductions/reductions.hpp"

namespace tandem::gpu {

/// Whoever has all of a panel's A, as it was before the panel, and multiplies by it beside the host's steps.
template <Scalar T>
class TrailingMatrix {
 public:
  virtual ~TrailingMatrix() = default;

  /// Starts on op(A(rows, cols)) x.
  virtual void multiply(Op op, Range rows, Range cols, HostView<const T> x) = 0;

  /// Waits for that, which is valid until the next.
  [[nodiscard]] virtual HostView<const T> product() = 0;
};

/// Of A, `panel` need have only its own columns. `pivot(j)` may exchange variables after j, once column j is
/// up to date.
template <Scalar T>
void reduce_on_host(const HessenbergPanel<T, Space::host>& panel, TrailingMatrix<T>& trailing,
                    const std::function<void(Index)>& pivot = {});

/// Brings the column after a reduced panel up to date. `panel` has that column too.
template <Scalar T>
void finish_column_on_host(const HessenbergPanel<T, Space::host>& panel);

/// As for a Hessenberg panel, with the panel's own `rows` beside them. Those end up to date right of the
/// columns.
template <Scalar T>
void reduce_on_host(const BidiagonalPanel<T, Space::host>& panel, HostView<T> rows,
                    TrailingMatrix<T>& trailing);

}  // namespace tandem::gpu
