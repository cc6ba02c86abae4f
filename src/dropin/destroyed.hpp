// Where LAPACK documents A as destroyed, a device has no need to touch the host's copy. A program that goes
// on to use it would then work for large matrices alone, and SciPy's tests demand that it changes.
#pragma once

#include <algorithm>
#include <complex>
#include <functional>

#include "api/calls.hpp"

namespace tandem::api::dropin {

/// Changes every element of the diagonal, to a finite number as LAPACK would.
template <class Call>
void spoil_diagonal(const Call& call, Index rows, Index cols) {
  // LAPACK forbids a result in A's own storage, but some programs get away with it.
  const void* const end = call.a + (cols - 1) * call.lda + rows;
  const auto starts_in_a = [&](const Array& array) {
    return !array.empty() && !std::less<const void*>()(array.data, call.a) && std::less()(array.data, end);
  };
  if (std::ranges::count_if(call.arrays(), starts_in_a) > 1) return;

  for (Index i = 0; i < std::min(rows, cols); ++i) {
    auto& element = call.a[i + i * call.lda];
    element = std::real(element) == 0 ? 1 : 0;
  }
}

// For after a call that has succeeded.

template <Scalar T>
void destroy_input(const Gesdd<T>& call) {
  if (upper_case(call.jobz) != 'O') spoil_diagonal(call, call.m, call.n);
}

template <Scalar T>
void destroy_input(const Gesvd<T>& call) {
  if (upper_case(call.jobu) != 'O' && upper_case(call.jobvt) != 'O') spoil_diagonal(call, call.m, call.n);
}

template <Scalar T>
void destroy_input(const Gelsd<T>& call) {
  spoil_diagonal(call, call.m, call.n);
}

template <Scalar T>
void destroy_input(const Geev<T>& call) {
  spoil_diagonal(call, call.n, call.n);
}

/// With vectors or condition numbers, A holds the Schur form.
template <Scalar T>
void destroy_input(const Geevx<T>& call) {
  if (upper_case(call.jobvl) == 'N' && upper_case(call.jobvr) == 'N' && upper_case(call.sense) == 'N')
    spoil_diagonal(call, call.n, call.n);
}

}  // namespace tandem::api::dropin
