// geev, geevx and gees: scale, balance, reduce, find the Schur form, and from it what is wanted. And hseqr,
// which is the step in the middle.
#include "hybrid/routines.hpp"

#include <functional>
#include <optional>

#include "device/copy.hpp"
#include "gpublas/blas/trmm.hpp"
#include "gpublas/mixed/convert.hpp"
#include "gpublas/schur/schur.hpp"
#include "hybrid/general/balancing.hpp"
#include "hybrid/general/caller_arrays.hpp"
#include "hybrid/general/condition_numbers.hpp"
#include "hybrid/general/rounding_levels.hpp"
#include "hybrid/general/scaling.hpp"
#include "hybrid/general/triangular_eigenvectors.hpp"
#include "hybrid/hessenberg/reduction.hpp"
#include "hybrid/magnitude.hpp"
#include "hybrid/qr/subdiagonal_reflectors.hpp"
#include "hybrid/schur/solver.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Staged;

/// A driver's arguments. An array that is not wanted is empty.
template <Scalar T>
struct GeneralRequest {
  Balance balance;
  MatrixView<T> a;
  MatrixView<T> w;
  MatrixView<Real<T>> wi;
  MatrixView<T> vl{};
  MatrixView<T> vr{};
  MatrixView<T> vs{};
  MatrixView<Real<T>> scale{};
  MatrixView<Real<T>> rconde{};
  MatrixView<Real<T>> rcondv{};
  bool returns_schur_form = false;

  [[nodiscard]] bool wants_eigenvectors() const { return !vl.empty() || !vr.empty(); }
  [[nodiscard]] Job job() const { return wants_eigenvectors() || !vs.empty() ? Job::vectors : Job::values; }
};

/// What only vectors need.
template <Scalar T>
struct VectorWorkspace {
  VectorWorkspace(Context& ctx, Index n)
      : storage(ctx, n), z(ctx, storage.q()), reflectors(storage.reflectors(n, workspace_bytes(n))) {}

  /// Q takes about a hundredth of a call's time, so its speed is not worth the usual workspace.
  static Index workspace_bytes(Index n) { return n * n * Index{sizeof(T)} / 32; }

  SubdiagonalReflectors<T> storage;
  Staged<T> z;  ///< the reflectors, then their Q, and then the Schur vectors
  Reflectors<T> reflectors;
};

/// Every step works in matrices of our own, and none depends on what else is wanted. So each result has the
/// same bits in every request.
template <Scalar T>
class GeneralEigensolver {
  using R = Real<T>;

 public:
  /// Reserves all memory but what depends on A's entries. That too is taken before any result is written.
  GeneralEigensolver(Context& ctx, const GeneralRequest<T>& request)
      : ctx_(ctx),
        request_(request),
        n_(request.a.rows()),
        a_(ctx, request.a),
        vl_(ctx, request.vl, a_),
        vr_(ctx, request.vr, a_),
        vs_(ctx, request.vs, a_),
        spare_(a_.ours()),
        x_(ctx.device_memory, n_, leaves_by_spare(vl_) || leaves_by_spare(vr_) ? n_ : 0),
        w_(ctx, request.w),
        wi_(ctx, request.wi),
        scale_(ctx, request.scale),
        rconde_(ctx, request.rconde),
        rcondv_(ctx, request.rcondv),
        scaling_(ctx, n_),
        column_norms_(ctx.device_memory, n_, gpu::line_norm_count),
        one_norm_(ctx, ctx.panel),
        balancing_(ctx, n_),
        schur_(ctx, n_, request.job()),
        condition_(ctx, rconde_.view(), rcondv_.view()) {
    if (request.job() == Job::vectors) vectors_.emplace(ctx, n_);
    if (request.wants_eigenvectors()) triangular_.emplace(ctx, n_);
  }

  /// Scales and balances A, unless it is not finite. Writes nothing of the caller's.
  [[nodiscard]] bool prepare() {
    bool finite = false;
    stage("geev: scan", [&] {
      a_.load();
      finite = scaling_.apply(spare_);
    });
    if (finite) stage("geev: balancing", [&] { active_ = balancing_.balance(request_.balance, spare_); });
    return finite;
  }

  [[nodiscard]] Range active() const { return active_; }

  /// Of the balanced matrix, between `prepare` and `solve`.
  [[nodiscard]] R one_norm() const {
    const DeviceView<double> norms = column_norms_.view();
    gpu::line_norms<T>(ctx_.panel, gpu::Lines::cols, {spare_}, norms);
    const DeviceView<double> sums = norms.col_block({gpu::sum_of_moduli, gpu::sum_of_moduli + 1});
    return static_cast<R>(largest_entry<double>(one_norm_, sums)) * scaling_.back();
  }

  Info solve() {
    const bool graded = has_graded_lines<T>(ctx_, ctx_.panel, spare_(active_, active_));
    HessenbergReduction<T> reduction(ctx_, n_, active_,
                                     graded ? HessenbergMethod::pivoting : HessenbergMethod::quick);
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
      if (request_.wants_eigenvectors() && has_repeated<T>(w_.view(), wi_.view()))
        levels_ = rounding_levels<T>(ctx_, spare_, z);
      if (!request_.vl.empty()) find_vectors(Side::left, t, vl_);
      if (!request_.vr.empty()) find_vectors(Side::right, t, vr_);
      if (condition_.wanted()) stage("geev: condition numbers", [&] { condition_.find(t); });
    }
    if (!request_.vs.empty()) stage("geev: results", [&] { deliver_schur_vectors(z); });
    stage("geev: results", [&] { deliver_the_rest(info, t); });
    ctx_.finish();
    return info;
  }

 private:
  /// A span of the trace, for whose sake it is waited for.
  void stage(const char* name, const std::function<void()>& work) const {
    ctx_.host.run({name, {}, {}}, [&] {
      work();
      if (ctx_.is_traced()) ctx_.finish();
    });
  }

  [[nodiscard]] bool leaves_by_spare(const Staged<T>& result) const {
    return result.on_host() && a_.on_host();
  }

  void form_q(const HessenbergReduction<T>& reduction) {
    gpu::copy(ctx_.panel, reduction.matrix(), vectors_->storage.matrix());
    gpu::copy(ctx_.panel, reduction.tau(), vectors_->storage.tau());
    vectors_->reflectors.generate(vectors_->z);
    reduction.restore_rows(vectors_->z.view());
  }

  void find_vectors(Side side, DeviceView<const T> t, Staged<T>& result) {
    const bool left = side == Side::left;
    const DeviceView<T> x = leaves_by_spare(result) ? x_.view() : result.view();
    stage(left ? "geev: left vectors" : "geev: right vectors", [&] {
      triangular_->find(side, t, levels_.view(), x, spare_);
      if (condition_.need_vectors()) {
        gpu::normalize<T>(ctx_.panel, t, {x, side}, spare_);
        condition_.keep(side, spare_);
      }
      gpu::trmm<T>(ctx_.panel, Side::right, left ? Uplo::lower : Uplo::upper, Op::none, x, vectors_->z.view(),
                   spare_);
      gpu::normalize<T>(ctx_.panel, t, {spare_, side, balancing_.lines()}, x);
    });
    stage("geev: results", [&] {
      if (leaves_by_spare(result)) gpu::copy(ctx_.panel, x, result.view());
      result.deliver();
      ctx_.finish();  // it leaves from memory that the next steps use
    });
  }

  void deliver_schur_vectors(DeviceView<T> z) {
    if (active_.size() < n_) balancing_.restore_rows(z, spare_);
    vs_.deliver_copy(ctx_.panel, z);
    ctx_.finish();
  }

  void deliver_the_rest(Info info, DeviceView<T> t) {
    if (request_.returns_schur_form) {
      scaling_.undo(t, wi_.view());
      a_.deliver_copy(ctx_.panel, t);
    }
    scaling_.deliver(w_, wi_);
    balancing_.describe(scale_.view());
    scale_.deliver();
    if (!info.ok()) return;
    rconde_.deliver();
    rcondv_.deliver(scaling_.back());
  }

  Context& ctx_;
  GeneralRequest<T> request_;
  Index n_;
  WorkedMatrix<T> a_;
  Staged<T> vl_;
  Staged<T> vr_;
  Staged<T> vs_;
  DeviceView<T> spare_;  ///< A until it is reduced, and then workspace. Host arrays come and go through it.
  gpu::DeviceBuffer<T> x_;  ///< for eigenvectors that cannot be found in their own array
  ResultColumn<T> w_;
  ResultColumn<R> wi_;
  ResultColumn<R> scale_;
  ResultColumn<R> rconde_;
  ResultColumn<R> rcondv_;
  Scaling<T> scaling_;
  gpu::DeviceBuffer<double> column_norms_;
  ResultCell<double> one_norm_;
  Balancing<T> balancing_;
  SchurSolver<T> schur_;
  ConditionNumbers<T> condition_;
  std::optional<VectorWorkspace<T>> vectors_;
  std::optional<TriangularEigenvectors<T>> triangular_;
  gpu::DeviceBuffer<double> levels_;  ///< only if an eigenvalue is repeated
  Range active_;
};

/// Zeros where H has them by assumption.
template <Scalar T>
void clear_below_hessenberg(gpu::Queue& queue, Range active, DeviceView<T> h) {
  const Index n = h.rows();
  const auto clear_below = [&](Index diagonal, Range cols) {
    const Range rows{std::min(cols.begin + diagonal, n), n};
    gpu::clear_triangle(queue, Uplo::lower,
                        h(rows, {cols.begin, std::min(cols.end, cols.begin + rows.size())}));
  };
  clear_below(1, {0, active.begin});
  clear_below(2, {active.begin, active.end - 1});
  clear_below(1, {active.end - 1, n});
}

}  // namespace

template <Scalar T>
Info geev(Context& ctx, Job /*jobvl*/, Job /*jobvr*/, MatrixView<T> a, MatrixView<T> w,
          MatrixView<Real<T>> wi, MatrixView<T> vl, MatrixView<T> vr) {
  GeneralEigensolver<T> solver(ctx, {Balance::both, a, w, wi, vl, vr});
  return solver.prepare() ? solver.solve() : none_converged(a.rows());
}

template <Scalar T>
Info geevx(Context& ctx, Balance balanc, Job jobvl, Job jobvr, Sense sense, MatrixView<T> a, MatrixView<T> w,
           MatrixView<Real<T>> wi, MatrixView<T> vl, MatrixView<T> vr, Index& ilo, Index& ihi,
           MatrixView<Real<T>> scale, Real<T>& abnrm, MatrixView<Real<T>> rconde,
           MatrixView<Real<T>> rcondv) {
  const bool returns_schur_form = jobvl == Job::vectors || jobvr == Job::vectors || sense != Sense::none;
  GeneralEigensolver<T> solver(ctx,
                               {balanc, a, w, wi, vl, vr, {}, scale, rconde, rcondv, returns_schur_form});
  if (!solver.prepare()) return none_converged(a.rows());
  const Real<T> norm = solver.one_norm();
  const Info info = solver.solve();
  ilo = solver.active().begin + 1;
  ihi = solver.active().end;
  abnrm = norm;
  return info;
}

/// Only a permutation balances A, so that the Schur vectors are unitary.
template <Scalar T>
Info gees(Context& ctx, Job /*jobvs*/, MatrixView<T> a, MatrixView<T> w, MatrixView<Real<T>> wi,
          MatrixView<T> vs) {
  GeneralEigensolver<T> solver(
      ctx, {.balance = Balance::permute, .a = a, .w = w, .wi = wi, .vs = vs, .returns_schur_form = true});
  return solver.prepare() ? solver.solve() : none_converged(a.rows());
}

template <Scalar T>
Info hseqr(Context& ctx, SchurJob job, Basis compz, Range active, MatrixView<T> h, MatrixView<T> w,
           MatrixView<Real<T>> wi, MatrixView<T> z) {
  const Index n = h.rows();
  WorkedMatrix<T> t(ctx, h);
  WorkedMatrix<T> vectors(ctx, z);
  ResultColumn<T> values(ctx, w);
  ResultColumn<Real<T>> imaginary_parts(ctx, wi);
  Scaling<T> scaling(ctx, n);
  SchurSolver<T> schur(ctx, n, z.empty() ? Job::values : Job::vectors);

  t.load();
  clear_below_hessenberg(ctx.panel, active, t.ours());
  if (!scaling.apply(t.ours(), cpu::SchurScaling<Real<T>>::limit_of_iteration)) return none_converged(n);
  if (compz == Basis::given) vectors.load();
  if (compz == Basis::identity) gpu::fill<T>(ctx.panel, 0, 1, vectors.ours());
  ctx.finish();
  const Info info = schur.solve(active, t.ours(), vectors.ours(), values.view(), imaginary_parts.view());
  ctx.finish();

  // After a failure, LAPACK leaves in H what has not converged.
  if (job == SchurJob::form || !info.ok()) {
    scaling.undo(t.ours(), imaginary_parts.view());
    t.store();
  }
  vectors.store();
  scaling.deliver(values, imaginary_parts);
  ctx.finish();
  return info;
}

TANDEM_INSTANTIATE_ROUTINE(geev)
TANDEM_INSTANTIATE_ROUTINE(gees)
TANDEM_INSTANTIATE_ROUTINE(hseqr)
TANDEM_INSTANTIATE_ROUTINE(geevx)

}  // namespace tandem::hybrid
