#include "gpublas/mixed/rounded_products.hpp"

#include <array>

#include "gpublas/blas/cut_triangle.hpp"
#include "gpublas/elementwise/norms.hpp"
#include "gpublas/mixed/rounding.hpp"

namespace tandem::gpu {
namespace {

using core::round_up;

/// Tensor cores truncate as they add, so their error grows with the length of a sum. Longer ones go in parts.
constexpr Index deepest = 4096;

/// In elements. Tensor cores load 16 bytes at a time, and are quickest on whole cache lines.
constexpr Index group = 8;
constexpr Index line = 64;
constexpr Index scalars_bytes = 256;

/// Products of scalars T, whose operands become `Low`.
template <Scalar T, class Low>
class Multiplier {
  static constexpr Index reals = is_complex<T> ? 2 : 1;

 public:
  Multiplier(Stream& stream, const Rounding& rounding)
      : stream_(stream),
        rounding_(rounding),
        parts_(rounding.precision == core::Precision::split_fp16 ? 3 : 1) {}

  /// Halves the product until its operands fit the workspace.
  void multiply(const Product<T>& p, std::optional<Uplo> triangle) const {
    const Range rows{0, p.c.rows()};
    const Range cols{0, p.c.cols()};
    const Range inner{0, cols_of(p.op_a, p.a)};
    const Index left = room_for(reals * rows.size(), inner.size());
    const Index right = room_for(cols.size(), inner.size());
    const bool fits = scalars_bytes + left + right <= rounding_.workspace.rows();
    if (fits && inner.size() <= deepest) return multiply_at_once(p, triangle, left);

    const auto part = [&](Range i, Range j, Range k) -> Product<T> {
      return {p.op_a,
              p.op_b,
              p.alpha,
              block_of(p.op_a, p.a, i, k),
              block_of(p.op_b, p.b, k, j),
              k.begin == 0 ? p.beta : T{1},
              p.c(i, j)};
    };
    if (inner.size() > std::min(deepest, std::max(rows.size(), cols.size()))) {
      for (const Range half : halves(inner)) multiply(part(rows, cols, half), triangle);
    } else if (triangle) {
      const auto [first, second] = halves(rows);
      for (const Range half : {first, second}) multiply(part(half, half, inner), triangle);
      multiply(triangle == Uplo::lower ? part(second, first, inner) : part(first, second, inner), {});
    } else if (cols.size() == 1 || (left >= right && rows.size() > 1)) {
      for (const Range half : halves(rows)) multiply(part(half, cols, inner), {});
    } else {
      for (const Range half : halves(cols)) multiply(part(rows, half, inner), {});
    }
  }

 private:
  static std::array<Range, 2> halves(Range all) {
    core::require(all.size() > 1, "the workspace for rounded operands is too small");
    const Index middle = split_point(all.size(), all.size() > 256 ? 256 : 1);
    return {{{0, middle}, {middle, all.end}}};
  }

  static Index depth_of_part(Index inner) { return round_up(reals * inner, group); }

  [[nodiscard]] Index room_for(Index outer, Index inner) const {
    return round_up(outer, line) * round_up(parts_ * depth_of_part(inner), line) *
           static_cast<Index>(sizeof(Low));
  }

  [[nodiscard]] ProductScalars* scalars() const {
    return reinterpret_cast<ProductScalars*>(rounding_.workspace.data());
  }

  /// Each operand keeps its orientation, and has its parts one after the other along the inner dimension.
  [[nodiscard]] DeviceView<const Low> round(const Product<T>& p, int side, Index offset) const {
    const DeviceView<const T> x = side == 0 ? p.a : p.b;
    const bool inner_is_rows = side == 0 ? p.op_a != Op::none : p.op_b == Op::none;
    const unsigned tall = is_complex<T> && (side == 0 || inner_is_rows) ? 1 : 0;
    const unsigned wide = is_complex<T> && (side == 0 || !inner_is_rows) ? 1 : 0;
    const RealForm form{parts_of(x).data(), parts_of(x).ld(), x.rows() << tall, x.cols() << wide, tall, wide};

    const Index depth = depth_of_part(cols_of(p.op_a, p.a));
    const Index rows = inner_is_rows ? parts_ * depth : form.rows;
    const DeviceView<Low> all(reinterpret_cast<Low*>(rounding_.workspace.data() + scalars_bytes + offset),
                              rows, inner_is_rows ? form.cols : parts_ * depth, round_up(rows, line));
    const DeviceView<Low> first(all.data(), round_up(form.rows, group), inner_is_rows ? form.cols : depth,
                                all.ld());
    run(stream_, RoundOperand<Low>{form, side, first, parts_, inner_is_rows ? depth : depth * all.ld(),
                                   std::real(p.alpha), std::real(p.beta), scalars()});
    return all;
  }

  void multiply_at_once(const Product<T>& p, std::optional<Uplo> triangle, Index left_bytes) const {
    run(stream_, LargestMagnitude<float>{parts_of(p.a), {&scalars()->largest[0], 1, 1}});
    run(stream_, LargestMagnitude<float>{parts_of(p.b), {&scalars()->largest[1], 1, 1}});
    const DeviceView<const Low> a = round(p, 0, 0);
    const DeviceView<const Low> b = round(p, 1, left_bytes);
    const DeviceView<float> c = parts_of(p.c);

    const auto multiply_blocks = [&](Range rows, Range cols, Index step) {
      if (triangle == Uplo::upper) std::swap(rows, cols);
      const Range real_rows{reals * rows.begin, reals * rows.end};
      const Range inner{0, cols_of(p.op_a, a)};
      const Batch batch{step > 0 ? c.cols() / step : 1, reals * step * (p.op_a == Op::none ? 1 : a.ld()),
                        step * (p.op_b == Op::none ? b.ld() : 1), step * (c.ld() + reals)};
      const RoundedProduct<Low> first{p.op_a,
                                      p.op_b,
                                      block_of(p.op_a, a, real_rows, inner),
                                      block_of(p.op_b, b, inner, cols),
                                      c(real_rows, cols),
                                      &scalars()->alpha,
                                      &scalars()->beta};
      run(stream_, RoundedGemm<Low>{first, batch});
    };
    if (!triangle) return multiply_blocks({0, p.c.rows()}, {0, p.c.cols()}, 0);
    cut_triangle(p.c.rows(), rounding_.least_size, multiply_blocks);
  }

  Stream& stream_;
  const Rounding& rounding_;
  int parts_;
};

}  // namespace

template <Scalar T>
bool multiply_rounded(Queue& queue, const Product<T>& product, std::optional<Uplo> triangle) {
  if constexpr (std::same_as<Real<T>, float>) {
    if (!queue.rounding) return false;
    const auto& [op_a, op_b, alpha, a, b, beta, c] = product;
    const bool large = std::min({c.rows(), c.cols(), cols_of(op_a, a)}) >= queue.rounding->least_size;
    const bool has_real_form = !is_complex<T> || (op_a != Op::transpose && op_b != Op::transpose &&
                                                  std::imag(alpha) == 0 && std::imag(beta) == 0);
    if (!large || !has_real_form) return false;

    if (queue.rounding->precision == core::Precision::tf32) {
      Multiplier<T, float>(queue.stream(), *queue.rounding).multiply(product, triangle);
    } else {
      Multiplier<T, Half>(queue.stream(), *queue.rounding).multiply(product, triangle);
    }
    return true;
  }
  return false;
}

#define TANDEM_INSTANTIATE(T) \
  template bool multiply_rounded<T>(Queue&, const Product<T>&, std::optional<Uplo>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
