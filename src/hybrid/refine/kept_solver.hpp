// A matrix and its factors that stay on a card from call to call, for double and double complex.
#pragma once

#include <cstdint>
#include <memory>

#include "core/error.hpp"
#include "core/scalar.hpp"
#include "device/lease.hpp"

namespace tandem::hybrid {

enum class Structure : std::uint8_t { general, positive_definite, least_squares };

struct SolveReport {
  Index steps = 0;            ///< of refinement, classical and GMRES together, for the column that took most
  double backward_error = 0;  ///< of the worst column
};

/// Its device memory is the caller's, as from Lease::allocate_for_caller. Every lease is on the same card.
template <Scalar T>
class KeptSolver {
 public:
  /// Copies and factors A, which is not empty, and is never written. A positive `info` is the FP64
  /// factorization's, and comes with no solver. `uplo` is for Structure::positive_definite alone.
  static std::unique_ptr<KeptSolver> factor(const gpu::Lease& lease, Structure structure, Uplo uplo,
                                            MatrixView<const T> a, core::Info& info);

  /// Frees no device memory: `release` does.
  virtual ~KeptSolver() = default;
  virtual void release(const gpu::Lease& lease) = 0;

  /// If refinement fails, factors in FP64, and keeps those factors from then on. A positive result is that
  /// factorization's, and leaves X as it was. After an exception the solver can still be used.
  virtual core::Info solve(const gpu::Lease& lease, MatrixView<const T> b, MatrixView<T> x,
                           SolveReport& report) = 0;

  /// Of the factors that it holds now.
  [[nodiscard]] virtual core::Precision precision() const = 0;

  /// As for tandem_solver_condition.
  [[nodiscard]] virtual double condition(const gpu::Lease& lease) const = 0;
};

}  // namespace tandem::hybrid
