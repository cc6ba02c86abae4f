// geev and geevx: scale, balance, reduce, find the Schur form, and from it what is wanted.
#include "hybrid/routines.hpp"

#include <functional>
#include <limits>
#include <optional>
#include <span>

#include "gpublas/convert_operations.hpp"
#include "hybrid/general/balancing.hpp"
#include "hybrid/general/condition_numbers.hpp"
#include "hybrid/general/reduction.hpp"
#include "hybrid/general/schur_solver.hpp"
#include "hybrid/general/triangular_eigenvectors.hpp"
#include "hybrid/magnitude.hpp"
#include "hybrid/qr/subdiagonal_reflectors.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;

/// A driver's arguments. An array that is not wanted is empty.
template <Scalar T>
struct Request {
  Balance balance;
  MatrixView<T> a;
  MatrixView<T> w;
  MatrixView<Real<T>> wi;
  MatrixView<T> vl;
  MatrixView<T> vr;
  MatrixView<Real<T>> scale{};
  MatrixView<Real<T>> rconde{};
  MatrixView<Real<T>> rcondv{};
  bool returns_schur_form = false;

  [[nodiscard]] Job job() const { return vl.empty() && vr.empty() ? Job::values : Job::vectors; }
};

/// The power of two by which a matrix with that largest entry is multiplied. In LAPACK's range the product of
/// two entries is a precision away from overflow and underflow. A large matrix goes no further than it must,
/// so as to keep its small entries.
template <class R>
int exponent_into_range(R largest) {
  using Format = gpu::math::Format<R>;
  constexpr int limit = Format::bias / 2 - static_cast<int>(Format::fraction_bits);
  const int exponent = gpu::math::exponent(largest);
  if (exponent >= limit) return limit - 2 - exponent;
  return largest > 0 && exponent < -limit ? -exponent : 0;
}

/// A column of the caller's that the host computes. It starts as zeros.
template <Scalar T>
class ResultColumn {
 public:
  ResultColumn(Context& ctx, MatrixView<T> column)
      : ctx_(ctx), theirs_(ctx, column), ours_(ctx.pinned_memory, column.empty() ? 0 : column.rows(), 1) {
    std::fill_n(view().data(), view().rows(), T{});
  }

  [[nodiscard]] HostView<T> view() const { return ours_.view(); }

  void deliver(Real<T> factor = 1) {
    if (view().empty()) return;
    for (Index i = 0; i < view().rows(); ++i) view()(i, 0) *= factor;
    theirs_.deliver_copy(ctx_.panel, view());
  }

 private:
  Context& ctx_;
  Staged<T> theirs_;
  gpu::PinnedBuffer<T> ours_;
};

/// What only eigenvectors need.
template <Scalar T>
struct VectorWorkspace {
  VectorWorkspace(Context& ctx, Index n)
      : storage(ctx, n), z(ctx, storage.q()), reflectors(storage.reflectors(n)), triangular(ctx, n) {}

  SubdiagonalReflectors<T> storage;
  Staged<T> z;  ///< the reflectors, then their Q, and then the Schur vectors
  Reflectors<T> reflectors;
  TriangularEigenvectors<T> triangular;
};

/// Every step works in matrices of our own, and none depends on what else is wanted. So each result has the
/// same bits in every request.
template <Scalar T>
class GeneralEigensolver {
  using R = Real<T>;

 public:
  /// Reserves all memory but the reduction's, which depends on the balancing.
  GeneralEigensolver(Context& ctx, const Request<T>& request)
      : ctx_(ctx),
        request_(request),
        n_(request.a.rows()),
        a_(ctx, request.a),
        vl_(ctx, request.vl, a_),
        vr_(ctx, request.vr, a_),
        own_spare_(ctx.device_memory, n_, a_.on_host() ? 0 : n_),
        spare_(a_.on_host() ? a_.view() : own_spare_.view()),
        w_(ctx, request.w),
        wi_(ctx, request.wi),
        scale_(ctx, request.scale),
        rconde_(ctx, request.rconde),
        rcondv_(ctx, request.rcondv),
        largest_(ctx, ctx.panel),
        column_norms_(ctx.device_memory, n_, gpu::line_norm_count),
        one_norm_(ctx, ctx.panel),
        balancing_(ctx, n_),
        schur_(ctx, n_, request.job()),
        condition_(ctx, rconde_.view(), rcondv_.view()) {
    if (request.job() == Job::vectors) vectors_.emplace(ctx, n_);
  }

  /// Scales and balances A, unless it is not finite. Writes nothing of the caller's.
  [[nodiscard]] bool prepare() {
    bool finite = false;
    stage("geev: scan", [&] { finite = load(); });
    if (finite) stage("geev: balancing", [&] { active_ = balancing_.balance(request_.balance, spare_); });
    return finite;
  }

  [[nodiscard]] Range active() const { return active_; }

  /// Of the balanced matrix, between `prepare` and `solve`.
  [[nodiscard]] R one_norm() const {
    const DeviceView<double> norms = column_norms_.view();
    gpu::line_norms<T>(ctx_.panel, gpu::Lines::cols, {spare_}, norms);
    const DeviceView<double> sums = norms.col_block({gpu::sum_of_moduli, gpu::sum_of_moduli + 1});
    return static_cast<R>(largest_entry<double>(one_norm_, sums)) * unscale_;
  }

  Info solve() {
    HessenbergReduction<T> reduction(ctx_, n_, active_);
    const DeviceView<T> t = reduction.matrix();
    const DeviceView<T> z = vectors_ ? vectors_->z.view() : DeviceView<T>();
    Info info;

    stage("geev: Hessenberg form", [&] {
      gpu::copy(ctx_.panel, spare_, t);
      reduction.reduce();
    });
    if (vectors_) stage("geev: Q", [&] { form_q(reduction); });
    stage("geev: Schur form", [&] {
      if (n_ > 2) gpu::clear_triangle(ctx_.panel, Uplo::lower, t({2, n_}, {0, n_ - 2}));
      info = schur_.solve(active_, t, z, w_.view(), wi_.view());
    });
    if (info.ok()) {
      if (!request_.vl.empty()) find_vectors(Side::left, t, vl_);
      if (!request_.vr.empty()) find_vectors(Side::right, t, vr_);
      if (condition_.wanted()) stage("geev: condition numbers", [&] { condition_.find(t); });
    }
    stage("geev: results", [&] { deliver_the_rest(info, t); });
    return info;
  }

 private:
  /// No stage could overlap the next, so each is waited for, and is a span of the trace.
  void stage(const char* name, const std::function<void()>& work) const {
    ctx_.host.run({name, {}, {}}, [&] {
      work();
      ctx_.finish();
    });
  }

  bool load() {
    a_.fetch();
    a_.await_all(ctx_.panel);
    if (!a_.on_host()) gpu::copy(ctx_.panel, a_.view(), spare_);
    const std::optional<R> largest = finite_norm<T>(largest_, spare_);
    if (!largest) return false;
    const int exponent = exponent_into_range(*largest);
    if (exponent != 0) gpu::scale(ctx_.panel, std::ldexp(R{1}, exponent), spare_);
    unscale_ = std::ldexp(R{1}, -exponent);
    return true;
  }

  void form_q(const HessenbergReduction<T>& reduction) {
    gpu::copy(ctx_.panel, reduction.matrix(), vectors_->storage.matrix());
    gpu::copy(ctx_.panel, reduction.tau(), vectors_->storage.tau());
    vectors_->reflectors.generate(vectors_->z);
  }

  void find_vectors(Side side, DeviceView<const T> t, Staged<T>& result) {
    const bool left = side == Side::left;
    DeviceView<T> x;
    stage(left ? "geev: left vectors" : "geev: right vectors", [&] {
      x = vectors_->triangular.find(side, t, spare_);
      if (condition_.need_vectors()) {
        gpu::normalize<T>(ctx_.panel, t, {x, side}, spare_);
        condition_.keep(side, spare_);
      }
      gpu::trmm<T>(ctx_.panel, Side::right, left ? Uplo::lower : Uplo::upper, Op::none, x, vectors_->z.view(),
                   spare_);
      gpu::normalize<T>(ctx_.panel, t, {spare_, side, balancing_.lines()}, x);
    });
    stage("geev: results", [&] { result.deliver_copy(ctx_.panel, x); });
  }

  void deliver_the_rest(Info info, DeviceView<T> t) {
    w_.deliver(unscale_);
    // A pair must not underflow to real numbers, or its vectors would be misread.
    const R least = std::numeric_limits<R>::denorm_min() / unscale_;
    for (R& part : std::span(wi_.view().data(), wi_.view().rows())) {
      if (part != 0 && std::abs(part) < least) part = std::copysign(least, part);
    }
    wi_.deliver(unscale_);
    balancing_.describe(scale_.view());
    scale_.deliver();
    if (!info.ok()) return;
    rconde_.deliver();
    rcondv_.deliver(unscale_);
    if (!request_.returns_schur_form) return;
    if (unscale_ != 1) gpu::scale(ctx_.panel, unscale_, t);
    a_.deliver_copy(ctx_.panel, t);
  }

  Context& ctx_;
  Request<T> request_;
  Index n_;
  Staged<T> a_;
  Staged<T> vl_;
  Staged<T> vr_;
  gpu::DeviceBuffer<T> own_spare_;
  DeviceView<T> spare_;  ///< A until it is reduced, and then workspace. Host arrays come and go through it.
  ResultColumn<T> w_;
  ResultColumn<R> wi_;
  ResultColumn<R> scale_;
  ResultColumn<R> rconde_;
  ResultColumn<R> rcondv_;
  ResultCell<R> largest_;
  gpu::DeviceBuffer<double> column_norms_;
  ResultCell<double> one_norm_;
  Balancing<T> balancing_;
  SchurSolver<T> schur_;
  ConditionNumbers<T> condition_;
  std::optional<VectorWorkspace<T>> vectors_;
  R unscale_ = 1;
  Range active_;
};

/// For a matrix that is not finite. A smaller `info` would promise the eigenvalues after that place.
template <Scalar T>
Info none_converged(MatrixView<T> a) {
  return {a.rows()};
}

}  // namespace

template <Scalar T>
Info geev(Context& ctx, Job /*jobvl*/, Job /*jobvr*/, MatrixView<T> a, MatrixView<T> w,
          MatrixView<Real<T>> wi, MatrixView<T> vl, MatrixView<T> vr) {
  GeneralEigensolver<T> solver(ctx, {Balance::both, a, w, wi, vl, vr});
  return solver.prepare() ? solver.solve() : none_converged(a);
}

template <Scalar T>
Info geevx(Context& ctx, Balance balanc, Job jobvl, Job jobvr, Sense sense, MatrixView<T> a, MatrixView<T> w,
           MatrixView<Real<T>> wi, MatrixView<T> vl, MatrixView<T> vr, Index& ilo, Index& ihi,
           MatrixView<Real<T>> scale, Real<T>& abnrm, MatrixView<Real<T>> rconde,
           MatrixView<Real<T>> rcondv) {
  const bool returns_schur_form = jobvl == Job::vectors || jobvr == Job::vectors || sense != Sense::none;
  GeneralEigensolver<T> solver(ctx, {balanc, a, w, wi, vl, vr, scale, rconde, rcondv, returns_schur_form});
  if (!solver.prepare()) return none_converged(a);
  const Real<T> norm = solver.one_norm();
  const Info info = solver.solve();
  ilo = solver.active().begin + 1;
  ihi = solver.active().end;
  abnrm = norm;
  return info;
}

#define TANDEM_INSTANTIATE(T)                                                                  \
  template Info geev<T>(Context&, Job, Job, MatrixView<T>, MatrixView<T>, MatrixView<Real<T>>, \
                        MatrixView<T>, MatrixView<T>);                                         \
  template Info geevx<T>(Context&, Balance, Job, Job, Sense, MatrixView<T>, MatrixView<T>,     \
                         MatrixView<Real<T>>, MatrixView<T>, MatrixView<T>, Index&, Index&,    \
                         MatrixView<Real<T>>, Real<T>&, MatrixView<Real<T>>, MatrixView<Real<T>>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
