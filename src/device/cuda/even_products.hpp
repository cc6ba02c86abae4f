// On Hopper, cuBLAS's DGEMM loses a quarter of its speed unless every column of every operand is whole pairs
// of elements, each on 16 bytes. So a large product sheds the odd row, column or term at either end, which
// become thin products of their own. Nothing helps an odd leading dimension.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "device/product.hpp"

namespace tandem::gpu::cuda {

/// When thin products cost less than they save.
struct Shedding {
  double least_terms = 2e9;  ///< of the whole batch, for their launches
  Index least_side = 1024;   ///< a row or a column reads all of one factor again
  Index least_depth = 2048;  ///< a term reads and writes all of C again
};

namespace even_products {

inline Index parity(const double* address) {
  return static_cast<Index>(reinterpret_cast<std::uintptr_t>(address) / sizeof(double) % 2);
}

/// The whole pairs in one dimension, if the operands agree on them and the rest is worth shedding. An operand
/// is null here unless its columns run along that dimension.
inline std::optional<Range> pairs(Index size, Index least, const double* one, const double* other) {
  if (one == nullptr && other == nullptr) return Range{0, size};
  if (one != nullptr && other != nullptr && parity(one) != parity(other)) return std::nullopt;
  const Index begin = parity(one != nullptr ? one : other);
  const Range middle{begin, size - (size - begin) % 2};
  if (middle.size() < size && size < least) return std::nullopt;
  return middle;
}

}  // namespace even_products

/// Calls `multiply` with parts that make up the product, in the order in which they must run.
template <class Multiply>
void multiply_evenly(const Product<double>& whole, Batch batch, const Shedding& shedding, Multiply multiply) {
  const Index m = whole.c.rows();
  const Index n = whole.c.cols();
  const Index k = cols_of(whole.op_a, whole.a);
  const auto only_if = [](bool holds, DeviceView<const double> x) { return holds ? x.data() : nullptr; };
  const bool plain_a = whole.op_a == Op::none;
  const bool plain_b = whole.op_b == Op::none;
  const auto rows = even_products::pairs(m, shedding.least_side, whole.c.data(), only_if(plain_a, whole.a));
  const auto cols = even_products::pairs(n, shedding.least_side, only_if(!plain_b, whole.b), nullptr);
  const auto terms =
      even_products::pairs(k, shedding.least_depth, only_if(!plain_a, whole.a), only_if(plain_b, whole.b));

  const Index strides = whole.a.ld() | whole.b.ld() | whole.c.ld() | batch.a | batch.b | batch.c;
  const bool small = static_cast<double>(batch.count * m * n) * static_cast<double>(k) < shedding.least_terms;
  if (small || strides % 2 != 0 || !rows || !cols || !terms) return multiply(whole);

  const auto part = [&](Range r, Range c, Range t, double beta) {
    if (r.empty() || c.empty() || t.empty()) return;
    multiply(Product<double>{whole.op_a, whole.op_b, whole.alpha, block_of(whole.op_a, whole.a, r, t),
                             block_of(whole.op_b, whole.b, t, c), beta, whole.c(r, c)});
  };
  const auto ends = [](Range middle, Index size) {
    return std::array{Range{0, middle.begin}, Range{middle.end, size}};
  };
  part(*rows, *cols, *terms, whole.beta);
  for (const Range term : ends(*terms, k)) part(*rows, *cols, term, 1);
  for (const Range col : ends(*cols, n)) part(*rows, col, {0, k}, whole.beta);
  for (const Range row : ends(*rows, m)) part(row, {0, n}, {0, k}, whole.beta);
}

}  // namespace tandem::gpu::cuda
