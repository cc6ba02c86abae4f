// Tandem's C++ interface: each routine once for all four scalar types, over views of any kind of memory.
// It is written on the C interface, and needs no CUDA header.
//
//   tandem::HostView<double> a(values.data(), n, n), b(rhs.data(), n, 1);
//   std::vector<tandem::Index> pivots(n);
//   if (!tandem::gesv(a, pivots, b).ok()) ...
#pragma once

#if !defined(__cplusplus) || __cplusplus < 202002L
#error "<tandem/tandem.hpp> needs C++20: compile with -std=c++20, or use <tandem/tandem.h>."
#else
#include "tandem/device_matrix.hpp"  // IWYU pragma: export
#include "tandem/eigen.hpp"          // IWYU pragma: export
#include "tandem/options.hpp"        // IWYU pragma: export
#include "tandem/result.hpp"         // IWYU pragma: export
#include "tandem/routines.hpp"       // IWYU pragma: export
#include "tandem/selection.hpp"      // IWYU pragma: export
#include "tandem/solver.hpp"         // IWYU pragma: export
#include "tandem/view.hpp"           // IWYU pragma: export
#endif
