// Assertions for the programs that test the checks.
#pragma once

#include <iostream>
#include <string>

#include "checks/residual.hpp"
#include "support/scalar.hpp"

namespace tandem::testing {

inline int failures = 0;

inline void expect(bool holds, const std::string& claim) {
  if (holds) return;
  std::cerr << "not true: " << claim << '\n';
  ++failures;
}

/// `entry` belongs to a right result, which `error` judges.
template <class T>
void expect_sharp(const std::string& what, T& entry, const auto& error) {
  const T right = entry;
  expect(passes(error()), what + " passes");
  if constexpr (Scalar<T>) {
    entry = right + (1 + std::abs(right)) / 4;
  } else {
    entry = right + 1;
  }
  expect(!passes(error()), what + " fails with one wrong entry");
  entry = poison<T>();
  expect(!passes(error()), what + " fails with one poisoned entry");
  entry = right;
}

template <Scalar T>
void poison_other_triangle(Uplo uplo, Matrix<T>& a) {
  fill_with(a.view(),
            [&](Index i, Index j) { return (uplo == Uplo::lower ? i < j : i > j) ? poison<T>() : a(i, j); });
}

template <Scalar T>
std::string label_of(Method method) {
  return std::string(pick<T>("s", "d", "c", "z")) + (method == Method::full ? ", full: " : ", probe: ");
}

}  // namespace tandem::testing
