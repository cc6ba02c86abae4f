// Double-precision products with odd sizes and offsets, which the CUDA back end cuts into even parts.
#include "device/cuda/even_products.hpp"

#include "catch.hpp"
#include "cpu/blas.hpp"
#include "gpublas/blas/gemm.hpp"
#include "on_device.hpp"
#include "small_integers.hpp"

namespace tandem::suite {
namespace {

using Product = gpu::Product<double>;

/// A block of a matrix with an even leading dimension, which starts `offset` rows down.
struct Operand {
  Operand(Op op, Index op_rows, Index op_cols, Index offset, unsigned seed)
      : rows{offset, offset + (op == Op::none ? op_rows : op_cols)},
        whole(small_integers<double>(rows.end + 1 + rows.end % 2, op == Op::none ? op_cols : op_rows, seed)) {
  }

  [[nodiscard]] HostView<double> block() { return whole.view().row_block(rows); }

  Range rows;
  Matrix<double> whole;
};

/// Each bit of `odd` lengthens a dimension, or moves an operand down, by one.
struct Operands {
  Operands(Op op_a, Op op_b, Index side, Index depth, unsigned odd)
      : a(op_a, side + bit(odd, 0), depth + bit(odd, 2), bit(odd, 3), 1),
        b(op_b, depth + bit(odd, 2), side + bit(odd, 1), bit(odd, 4), 2),
        c(Op::none, side + bit(odd, 0), side + bit(odd, 1), bit(odd, 5), 3),
        expected(c) {
    cpu::gemm<double>(op_a, op_b, 2, a.block(), b.block(), -3, expected.block());
  }

  static Index bit(unsigned bits, unsigned which) { return bits >> which & 1U; }

  Operand a;
  Operand b;
  Operand c;
  Operand expected;
};

template <Space To, class T, Space From>
View<T, To> as_if_in(View<T, From> x) {
  return {x.data(), x.rows(), x.cols(), x.ld()};
}

bool is_even(DeviceView<const double> x) {
  return x.rows() % 2 == 0 && gpu::cuda::even_products::parity(x.data()) == 0;
}

TEST_CASE("the parts of a product make up the whole, and the first is even where it can be", "[operations]") {
  const Op op_a = GENERATE(Op::none, Op::transpose);
  const Op op_b = GENERATE(Op::none, Op::adjoint);
  for (unsigned odd = 0; odd < 64; ++odd) {
    INFO(char(op_a) << char(op_b) << " odd=" << odd);
    Operands x(op_a, op_b, 6, 4, odd);
    const Product whole{op_a,
                        op_b,
                        2,
                        as_if_in<Space::device>(x.a.block()),
                        as_if_in<Space::device>(x.b.block()),
                        -3,
                        as_if_in<Space::device>(x.c.block())};
    std::vector<Product> parts;
    const auto note = [&](const Product& part) { parts.push_back(part); };
    gpu::cuda::multiply_evenly(whole, {}, {0, 4, 4}, note);
    for (const Product& part : parts) {
      cpu::gemm<double>(part.op_a, part.op_b, part.alpha, as_if_in<Space::host>(part.a),
                        as_if_in<Space::host>(part.b), part.beta, as_if_in<Space::host>(part.c));
    }
    CHECK(same(x.c.whole, x.expected.whole));

    const Index partner =
        op_a == Op::none ? x.c.rows.begin : (op_b == Op::none ? x.b.rows.begin : x.a.rows.begin);
    const bool agree = x.a.rows.begin == partner;
    CHECK((is_even(parts[0].a) && is_even(parts[0].b) && is_even(parts[0].c)) == agree);

    parts.clear();
    gpu::cuda::multiply_evenly(whole, {}, {}, note);
    CHECK(parts.size() == 1);
  }
}

TEST_CASE("a large product with odd sizes and offsets is exact", "[operations][gpu]") {
  const Op op_a = GENERATE(Op::none, Op::transpose);
  const Op op_b = GENERATE(Op::none, Op::adjoint);
  const unsigned odd = GENERATE(0b000'111U, 0b111'000U);
  Operands x(op_a, op_b, 1030, 2050, odd);
  OnDevice device;
  const auto c = device.upload(x.c.whole);
  gpu::gemm<double>(device.ctx.update, op_a, op_b, 2, device.upload(x.a.whole).row_block(x.a.rows),
                    device.upload(x.b.whole).row_block(x.b.rows), -3, c.row_block(x.c.rows));
  CHECK(same(device.download(c), x.expected.whole));
}

}  // namespace
}  // namespace tandem::suite
