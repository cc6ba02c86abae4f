// Most drivers answer NaN with a positive `info`. LAPACK's gesdd calls A a bad argument, without a call of
// xerbla, and SciPy chooses its exception by that. So the drop-in's symbol does the same.
#pragma once

#include <cmath>
#include <complex>

#include "api/boundary.hpp"
#include "api/calls.hpp"

namespace tandem::api {

/// For after a failure, so that a call that succeeds pays for no scan. A driver that meets NaN leaves A as it
/// was.
template <Scalar T>
void refuse_nan(const Gesdd<T>& call) {
  constexpr int position_of_a = 4;
  for (Index j = 0; j < call.n; ++j) {
    for (Index i = 0; i < call.m; ++i) {
      const T x = call.a[i + j * call.lda];
      if (std::isnan(std::real(x)) || std::isnan(std::imag(x)))
        throw ArgumentError(position_of_a, "a has a NaN");
    }
  }
}

}  // namespace tandem::api
