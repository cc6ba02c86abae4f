// gesvd, gesdd and gelsd. The engine gets whichever of A and A^H is tall, so a wide A exchanges the sides.
#include "hybrid/routines.hpp"

#include <algorithm>
#include <limits>

#include "device/copy.hpp"
#include "gpublas/blas/gemm.hpp"
#include "gpublas/blas/trsm.hpp"
#include "gpublas/mixed/convert.hpp"
#include "hybrid/magnitude.hpp"
#include "hybrid/solve.hpp"
#include "hybrid/svd/engine.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Queue;
using gpu::Staged;

template <Scalar T>
Op tall_layout(MatrixView<T> a) {
  return a.rows() >= a.cols() ? Op::none : Op::adjoint;
}

template <Scalar T>
std::optional<Survey> fetch_and_survey(Context& ctx, Staged<T>& a) {
  a.fetch();
  return survey<T>(ctx, a.oriented());
}

/// What the caller wants of U or of V, which is op(array).
template <Scalar T>
struct Wanted {
  SingularVectors job;
  MatrixView<T> array;
  Op op;

  [[nodiscard]] bool any() const { return job != SingularVectors::none; }
  [[nodiscard]] bool in_a() const { return job == SingularVectors::overwrite; }
};

/// `left` and `right` are the engine's sides.
template <Scalar T>
Info decompose(Context& ctx, MatrixView<T> matrix, MatrixView<Real<T>> s, const Wanted<T>& left,
               const Wanted<T>& right) {
  Staged a(ctx, matrix, tall_layout(matrix));
  const Range top{0, a.extent()};
  Staged u(ctx, left.array, left.op);
  Staged v(ctx, right.in_a() ? matrix(top, top) : right.array, right.op);

  const std::optional<Survey> found = fetch_and_survey(ctx, a);
  if (!found) return not_finite;
  SvdEngine<T> engine(ctx, a.oriented(), *found, s,
                      left.any() || right.any() ? std::max(top.end, u.extent()) : 0);
  std::optional<SquareFactor<T>> square;
  if (left.in_a() && engine.holds_a()) square.emplace(ctx, a.oriented().adjoint());
  const bool finite = engine.find_values().has_value();

  // The larger side goes first, and leaves while the other is computed.
  if (finite && square) {
    engine.replace_with_left_vectors(a, *square);
  } else if (finite && left.any()) {
    engine.find_vectors(Side::left, left.in_a() ? a : u);
  }
  if (finite && right.any()) engine.find_vectors(Side::right, v);
  ctx.finish();
  return finite ? Info{} : not_finite;
}

/// As in LAPACK, an `rcond` that is not strictly between 0 and 1 stands for the unit roundoff.
template <class R>
Index rank_of(std::span<const double> values, R rcond) {
  const R ratio = rcond > R{0} && rcond < R{1} ? rcond : std::numeric_limits<R>::epsilon() / 2;
  const R negligible = ratio * static_cast<R>(values.front());
  return std::ranges::count_if(values, [&](double value) { return static_cast<R>(value) > negligible; });
}

template <Scalar T>
void scale_by_power(Queue& queue, int exponent, DeviceView<T> x) {
  if (exponent != 0) gpu::convert<T, T>(queue, 1, {x, {.all = exponent}}, 0, x);
}

/// X = A^+ B. For a tall A that is P V S^+ U^T Q^H B, and for a wide one the sides are exchanged.
template <Scalar T>
class PseudoInverse {
 public:
  /// Reserves all memory, for an m x n matrix A. `b` is not empty, and has max(m, n) rows.
  PseudoInverse(Context& ctx, Index m, Index n, Staged<T>& b)
      : ctx_(ctx),
        m_(m),
        n_(n),
        b_(b),
        square_(ctx, {top(b.view())}),
        norm_(ctx, ctx.panel),
        divisors_(ctx.pinned_memory, 1, std::min(m, n)) {}

  /// Reserves the room for a first solution.
  void expect_graded() { first_.emplace(ctx_.device_memory, b_.view().rows(), b_.view().cols()); }

  /// Overwrites B, which has been fetched, and delivers it. For m > n its last rows get those of Q^H B.
  void apply(SvdEngine<T>& engine, DeviceView<T> a, const ScaledValues& s, Index rank) {
    const DeviceView<T> b = b_.view();
    if (rank == 0) {
      gpu::fill<T>(ctx_.panel, 0, 0, b);
    } else if (first_ && engine.refined()) {
      solve_and_correct(engine, a, s, rank);
    } else {
      return solve(engine, s, rank, b_);
    }
    b_.deliver();
  }

 private:
  [[nodiscard]] DeviceView<T> top(DeviceView<T> b) const { return b.row_block({0, std::min(m_, n_)}); }

  /// Refined vectors are orthogonal only to some roundings, which a small singular value magnifies.
  void solve_and_correct(SvdEngine<T>& engine, DeviceView<T> a, const ScaledValues& s, Index rank) {
    const auto solve_on_device = [&](DeviceView<T> sides) {
      Staged<T> staged(ctx_, sides);
      solve(engine, s, rank, staged);
    };
    const DeviceView<T> b = b_.view();
    const DeviceView<T> first = first_.value().view();
    const DeviceView<T> residual = b.row_block({0, m_});
    gpu::copy(ctx_.panel, b, first);
    solve_on_device(first);
    gpu::gemm(ctx_.panel, Op::none, Op::none, -1, a, first.row_block({0, n_}), 1, residual);
    if (!finite_norm<T>(norm_, residual)) return gpu::copy(ctx_.panel, first, b);
    solve_on_device(b);
    gpu::convert<T, T>(ctx_.panel, 1, {first.row_block({0, n_})}, 1, b.row_block({0, n_}));
  }

  void solve(SvdEngine<T>& engine, const ScaledValues& s, Index rank, Staged<T>& sides) {
    const DeviceView<T> b = sides.view();
    const Side first = m_ >= n_ ? Side::left : Side::right;
    const Side second = m_ >= n_ ? Side::right : Side::left;
    Staged<T> given(ctx_, b.row_block({0, m_}));  // on the device, so that nothing leaves yet
    const int exponent = scaling_exponent(finite_norm<T>(norm_, given.view()).value_or(1));
    solve_by_slabs(ctx_, given, [&](Queue& queue, DeviceView<T> slab) {
      scale_by_power(queue, exponent, slab);
      engine.apply(queue, first, Op::adjoint, {slab});
    });
    engine.find_inner_vectors(first, {square_.matrix()});

    square_.multiply(Op::adjoint, {top(b)});
    divide_by(s.values.first(rank), b);
    gpu::fill<T>(ctx_.panel, 0, 0, b.row_block({rank, n_}));
    engine.find_inner_vectors(second, {square_.matrix()});
    square_.multiply(Op::none, {top(b)});

    solve_by_slabs(ctx_, sides, [&](Queue& queue, DeviceView<T> slab) {
      const DeviceView<T> x = slab.row_block({0, n_});
      engine.apply(queue, second, Op::none, {x});
      scale_by_power(queue, s.exponent - exponent, x);
      scale_by_power(queue, -exponent, slab.row_block({n_, slab.rows()}));
    });
  }

  /// Divides the first rows of B, as a solve with a diagonal matrix. The square is free between U and V.
  void divide_by(std::span<const double> values, DeviceView<T> b) const {
    const Range kept{0, std::ssize(values)};
    const HostView<T> divisors = divisors_.view().col_block(kept);
    std::ranges::transform(values, divisors.data(), [](double value) { return static_cast<Real<T>>(value); });
    const DeviceView<T> s = square_.matrix()(kept, kept);
    gpu::clear(ctx_.panel, s);
    gpu::copy(ctx_.panel, divisors, DeviceView<T>(s.data(), 1, kept.end, s.ld() + 1));
    gpu::trsm(ctx_.panel, Side::left, {Uplo::upper, Op::none}, s, b.row_block(kept));
  }

  Context& ctx_;
  Index m_;
  Index n_;
  Staged<T>& b_;
  SquareFactor<T> square_;
  ResultCell<Real<T>> norm_;
  gpu::PinnedBuffer<T> divisors_;
  std::optional<gpu::DeviceBuffer<T>> first_;
};

}  // namespace

template <Scalar T>
Info gesvd(Context& ctx, SingularVectors jobu, SingularVectors jobvt, MatrixView<T> a, MatrixView<Real<T>> s,
           MatrixView<T> u, MatrixView<T> vt) {
  const Wanted<T> of_u{jobu, u, Op::none};
  const Wanted<T> of_v{jobvt, vt, Op::adjoint};
  return tall_layout(a) == Op::none ? decompose(ctx, a, s, of_u, of_v) : decompose(ctx, a, s, of_v, of_u);
}

template <Scalar T>
Info gesdd(Context& ctx, SingularVectors jobz, MatrixView<T> a, MatrixView<Real<T>> s, MatrixView<T> u,
           MatrixView<T> vt) {
  // A has room for only the side that has its shape.
  const SingularVectors other = jobz == SingularVectors::overwrite ? SingularVectors::thin : jobz;
  const bool tall = tall_layout(a) == Op::none;
  return gesvd(ctx, tall ? jobz : other, tall ? other : jobz, a, s, u, vt);
}

template <Scalar T>
Info gelsd(Context& ctx, MatrixView<T> a, MatrixView<T> b, MatrixView<Real<T>> s, Real<T> rcond,
           Index& rank) {
  rank = 0;
  if (a.empty()) return gels(ctx, Op::none, a, b);
  Staged tall(ctx, a, tall_layout(a));
  Staged x(ctx, b);
  std::optional<PseudoInverse<T>> inverse;
  if (!b.empty()) inverse.emplace(ctx, a.rows(), a.cols(), x);

  const std::optional<Survey> surveyed = fetch_and_survey(ctx, tall);
  if (!surveyed) return not_finite;
  if (inverse && surveyed->graded) inverse->expect_graded();
  SvdEngine<T> engine(ctx, tall.oriented(), *surveyed, s, b.cols());
  x.fetch();
  const std::optional<ScaledValues> found = engine.find_values();
  if (found) rank = rank_of(found->values, rcond);
  if (found && inverse) inverse->apply(engine, tall.view(), *found, rank);
  ctx.finish();
  return found ? Info{} : not_finite;
}

TANDEM_INSTANTIATE_ROUTINE(gesvd)
TANDEM_INSTANTIATE_ROUTINE(gesdd)
TANDEM_INSTANTIATE_ROUTINE(gelsd)

}  // namespace tandem::hybrid
