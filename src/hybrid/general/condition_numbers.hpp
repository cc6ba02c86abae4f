// geevx's condition numbers, which the host LAPACK's trsna finds from our Schur form and its eigenvectors.
#pragma once

#include "cpu/schur/schur.hpp"
#include "hybrid/general/host_matrix.hpp"

namespace tandem::hybrid {

template <Scalar T>
class ConditionNumbers {
 public:
  /// Reserves all memory. Each column has n rows if its numbers are wanted, and else none.
  ConditionNumbers(gpu::Context& ctx, HostView<Real<T>> of_values, HostView<Real<T>> of_vectors)
      : ctx_(ctx),
        of_values_(of_values),
        of_vectors_(of_vectors),
        t_(ctx, order(), order()),
        left_(ctx, of_values.rows(), order()),
        right_(ctx, of_values.rows(), order()),
        work_(ctx, of_vectors.rows(), cpu::trsna_workspace(order())) {}

  [[nodiscard]] bool wanted() const { return order() > 0; }
  [[nodiscard]] bool need_vectors() const { return !of_values_.empty(); }

  /// Keeps the Schur form's own eigenvectors, of length 1.
  void keep(Side side, DeviceView<T> vectors) const {
    (side == Side::left ? left_ : right_).download(vectors);
  }

  void find(DeviceView<T> t) const {
    t_.download(t);
    ctx_.host.run({"trsna", {}, {gpu::writes(of_values_), gpu::writes(of_vectors_)}}, [&] {
      cpu::trsna<T>(t_.view(), left_.view(), right_.view(), of_values_, of_vectors_, work_.view());
    });
  }

 private:
  [[nodiscard]] Index order() const { return std::max(of_values_.rows(), of_vectors_.rows()); }

  gpu::Context& ctx_;
  HostView<Real<T>> of_values_;
  HostView<Real<T>> of_vectors_;
  HostMatrix<T> t_;
  HostMatrix<T> left_;
  HostMatrix<T> right_;
  HostMatrix<T> work_;
};

}  // namespace tandem::hybrid
