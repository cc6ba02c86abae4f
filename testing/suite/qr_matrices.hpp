// Input that is hard for QR, and distances between results that should agree.
#pragma once

#include <utility>
#include <vector>

#include "problem.hpp"

namespace tandem::suite {

using testing::distance;
using testing::largest;

template <Scalar T>
Matrix<T> adjoint(const Matrix<T>& a);

/// Times 2^exponent, which need not be representable itself.
template <Scalar T>
Matrix<T> scaled(testing::Input<T> a, int exponent);

/// R or L, with zeros in place of the reflectors.
template <Scalar T>
Matrix<T> triangle_of(Family family, const Matrix<T>& factors);

/// Zero, the identity, and an upper trapezoid whose diagonal is real and has both signs.
template <Scalar T>
std::vector<Matrix<T>> already_triangular(Index m, Index n);

/// Tall matrices whose Gram matrix is singular, or says little about them, each with its name.
template <Scalar T>
std::vector<std::pair<const char*, Matrix<T>>> hard_panels(Index m, Index n);

/// The worse of the distances between the triangles and between the reflectors, which differ in scale.
template <Scalar T>
double distance_of_factors(Family family, const Matrix<T>& found, const Matrix<T>& expected);

}  // namespace tandem::suite
