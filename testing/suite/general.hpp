// What Call and Problem leave to files of their own when Call::is_general() holds.
#pragma once

#include "problem.hpp"

namespace tandem::suite::general {

/// Call::reads, for a row that A has.
bool reads(const Call& call, Index i, Index j);

template <Scalar T>
Index invoke(const Call& call, const Operands<T>& operands, Letters letters);

std::ostream& print_options(std::ostream& out, const Call& call);

/// The arrays that the call takes, with all of A.
template <Scalar T>
Arrays<T> arrays_for(const Call& call, const Matrix<T>& matrix);

template <Scalar T>
ArraySet<T, Region> writable(const Call& call, Index info);

/// What is wrong with the numbers in a result, or "". `matrix` is the A that `input` was made from.
template <Scalar T>
std::string defect(const Call& call, const Matrix<T>& matrix, const Arrays<T>& input,
                   const Arrays<T>& result);

}  // namespace tandem::suite::general
