// Products under an update policy: that their operands are rounded, and to what.
#include "gpublas/mixed/update_policy.hpp"

#include <cmath>

#include "catch.hpp"
#include "gpublas/blas/herk.hpp"
#include "on_device.hpp"
#include "small_integers.hpp"

namespace tandem::suite {
namespace {

using core::Precision;
using gpu::UpdatePolicy;
using testing::fill_with;

constexpr std::array low_precisions{Precision::tf32, Precision::fp16, Precision::split_fp16};

template <Scalar T>
Matrix<T> stored_for(Op op, const Matrix<T>& a) {
  if (op == Op::none) return a;
  Matrix<T> stored(a.cols(), a.rows(), 1);
  fill_with(stored.view(), [&](Index i, Index j) { return gpu::math::conj(a(j, i)); });
  return stored;
}

template <Scalar T>
Matrix<T> minus_product(const Matrix<T>& c, const Matrix<T>& a, const Matrix<T>& b) {
  Matrix<T> result = c;
  fill_with(result.view(), [&](Index i, Index j) {
    T sum = c(i, j);
    for (Index k = 0; k < a.cols(); ++k) sum -= a(i, k) * b(k, j);
    return sum;
  });
  return result;
}

/// C after `work(queue, c)`, with all products of at least 16 rounded.
template <Scalar T, class Work>
Matrix<T> under(OnDevice& device, Precision precision, Index bytes, const Matrix<T>& c, Work work) {
  device.ctx.tuning.mixed.least_product = 16;
  const UpdatePolicy policy(device.ctx, precision, bytes);
  const UpdatePolicy::InForce in_force(policy);
  const DeviceView<T> result = device.upload(c);
  work(device.ctx.update, result);
  return device.download(result);
}

TEMPLATE_TEST_CASE("rounded products of small integers are exact", "[operations][mixed]", float,
                   std::complex<float>) {
  using T = TestType;
  const Matrix<T> a = small_integers<T>(75, 139, 1);
  const Matrix<T> b = small_integers<T>(139, 53, 2);
  const Matrix<T> c = small_integers<T>(75, 53, 3);
  const Matrix<T> square = small_integers<T>(75, 75, 4);
  const Matrix<T> product = minus_product(c, a, b);
  const Matrix<T> gram = minus_product(square, a, stored_for(Op::adjoint, a));

  for (const Precision precision : low_precisions) {
    for (const Index bytes : {Index{16} << 20, Index{0}}) {
      // With little workspace, products are cut in every direction. That is the same for all precisions.
      if (bytes == 0 && precision != Precision::split_fp16) continue;
      for (const Op op : {Op::none, Op::adjoint}) {
        INFO("precision " << static_cast<int>(precision) << ", bytes " << bytes << ", op " << char(op));
        OnDevice device;
        const auto left = device.upload(stored_for(op, a));
        for (const Op op_b : {Op::none, Op::adjoint}) {
          const auto right = device.upload(stored_for(op_b, b));
          CHECK(same(product, under(device, precision, bytes, c, [&](gpu::Queue& queue, DeviceView<T> to) {
                       gpu::gemm<T>(queue, op, op_b, -1, left, right, 1, to);
                     })));
        }
        for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
          const Matrix<T> result = under(
              device, precision, bytes, square,
              [&](gpu::Queue& queue, DeviceView<T> to) { gpu::herk<T>(queue, uplo, op, -1, left, to); });
          Matrix<T> expected = gram;
          fill_with(expected.view(),
                    [&](Index i, Index j) { return inside(uplo, i, j) ? gram(i, j) : result(i, j); });
          CHECK(same(result, expected));
        }
      }
    }
  }
}

TEST_CASE("each precision keeps its bits of an operand, at any scale", "[operations][mixed]") {
  constexpr Index n = 32;
  constexpr float x = 1 + 0x1p-9F + 0x1p-11F + 0x1p-20F;
  constexpr float x_in_11_bits = 1 + 0x1p-9F + 0x1p-10F;
  const auto diagonal = [](float value) {
    Matrix<float> a(n, n);
    fill_with(a.view(), [&](Index i, Index j) { return i == j ? value : 0; });
    return a;
  };
  for (const Precision precision :
       {Precision::fp32, Precision::tf32, Precision::fp16, Precision::split_fp16}) {
    const float kept = precision == Precision::tf32 || precision == Precision::fp16 ? x_in_11_bits : x;
    for (const float scale : {0x1p-60F, 1.0F, 0x1p60F}) {
      INFO("precision " << static_cast<int>(precision) << ", scale " << scale);
      OnDevice device;
      const auto fine = device.upload(diagonal(x * scale));
      const auto plain = device.upload(diagonal(1));
      const Matrix<float> unread = diagonal(testing::poison<float>());
      for (const auto& operands : {std::pair{fine, plain}, std::pair{plain, fine}}) {
        CHECK(same(diagonal(kept * scale),
                   under(device, precision, 0, unread, [&](gpu::Queue& queue, DeviceView<float> to) {
                     gpu::gemm<float>(queue, Op::none, Op::none, 1, operands.first, operands.second, 0, to);
                   })));
      }
    }
  }
}

}  // namespace
}  // namespace tandem::suite
