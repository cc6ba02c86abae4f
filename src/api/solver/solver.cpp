// The solver object of the C interface. Its calls go through the dispatcher like any other.
#include <fmt/core.h>

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>

#include "api/run.hpp"
#include "api/solver/host_solver.hpp"
#include "core/settings.hpp"
#include "device/context.hpp"
#include "hybrid/refine/kept_solver.hpp"
#include "tandem/tandem.h"

/// It has no lock, which a forked child could find held: solves on a card take turns by its lease, and those
/// on the CPU change nothing but the figures.
struct tandem_solver {
  virtual ~tandem_solver() = default;

  /// Frees the device memory, unless a reset of the card has.
  virtual void release(const tandem::gpu::Lease& lease) = 0;

  /// With the lease of its card, if it has one.
  [[nodiscard]] virtual double condition(const tandem::gpu::Lease* lease) const = 0;

  tandem::Index rows = 0;
  tandem::Index cols = 0;
  tandem::api::Home home;

  std::atomic<tandem::Index> steps = 0;
  std::atomic<double> backward_error = 0;
  std::atomic<tandem::core::Precision> precision = tandem::core::Precision::fp64;
};

namespace tandem::api {
namespace {

using hybrid::Structure;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Matrices whose columns interleave count too.
bool may_overlap(MatrixView<const std::byte> a, MatrixView<const std::byte> b) {
  const auto begin = [](MatrixView<const std::byte> m) { return reinterpret_cast<std::uintptr_t>(m.data()); };
  const auto end = [&](MatrixView<const std::byte> m) {
    return begin(m) + (m.cols() - 1) * m.ld() + m.rows();
  };
  return begin(a) < end(b) && begin(b) < end(a);
}

/// What a solver is made from.
template <Scalar T>
struct System {
  Structure structure;
  MatrixView<const T> a;
  Uplo uplo = Uplo::lower;
};

template <Scalar T>
class TypedSolver final : public tandem_solver {
 public:
  explicit TypedSolver(const System<T>& system) {
    rows = system.a.rows();
    cols = system.a.cols();
  }

  core::Info factor(const System<T>& system) {
    const HostView<const T> a(system.a.data(), rows, cols, system.a.ld());
    return on_host_.emplace(system.structure, system.uplo, a).info();
  }

  core::Info factor(gpu::CardId card, const gpu::Lease& lease, const System<T>& system) {
    core::Info info;
    home.card = card;
    device_ = &lease.context().device;
    on_card_ = hybrid::KeptSolver<T>::factor(lease, system.structure, system.uplo, system.a, info);
    if (info.ok()) precision = on_card_->precision();
    return info;
  }

  core::Info solve(MatrixView<const T> b, MatrixView<T> x) { return note({}, on_host_->solve(b, x)); }

  core::Info solve(const gpu::Lease& lease, MatrixView<const T> b, MatrixView<T> x) {
    if (device_->was_reset())
      throw core::Error(core::Failure::unavailable, "the solver's factors were lost in a reset of its card");
    gpu::DeviceBuffer<T> copy;
    if (may_overlap(gpu::as_bytes(b), gpu::as_bytes(x))) {
      copy = {lease.context().device_memory, b.rows(), b.cols()};
      lease.copy(gpu::as_bytes(b), gpu::as_bytes(copy.view()));
      b = copy.view();
    }
    hybrid::SolveReport report;
    const core::Info info = on_card_->solve(lease, b, x, report);
    precision = on_card_->precision();
    return note(info, report);
  }

  core::Info note(core::Info info, hybrid::SolveReport report) {
    steps = report.steps;
    backward_error = info.ok() ? report.backward_error : not_a_number;
    return info;
  }

  void release(const gpu::Lease& lease) override {
    if (!device_->was_reset()) on_card_->release(lease);
  }

  [[nodiscard]] double condition(const gpu::Lease* lease) const override {
    if (lease == nullptr) return on_host_->condition();
    return device_->was_reset() ? not_a_number : on_card_->condition(*lease);
  }

 private:
  std::optional<HostSolver<T>> on_host_;
  std::unique_ptr<hybrid::KeptSolver<T>> on_card_;
  const gpu::Device* device_ = nullptr;  ///< the runtime never destroys one, even after a reset
};

template <Scalar T>
System<T> system_of(const SolverGeneral<T>& call) {
  return {Structure::general, {call.a, call.n, call.n, call.lda}};
}

template <Scalar T>
System<T> system_of(const SolverPositiveDefinite<T>& call) {
  return {Structure::positive_definite, {call.a, call.n, call.n, call.lda}, to_option<Uplo>(call.uplo)};
}

template <Scalar T>
System<T> system_of(const SolverLeastSquares<T>& call) {
  return {Structure::least_squares, {call.a, call.m, call.n, call.lda}};
}

/// `where` is a card and its lease, or nothing for the CPU.
template <template <class> class Arguments, Scalar T>
core::Info factor(const Arguments<T>& call, const auto&... where) {
  const System<T> system = system_of(call);
  auto solver = std::make_unique<TypedSolver<T>>(system);
  const core::Info info = solver->factor(where..., system);
  if (info.ok()) *call.solver = solver.release();
  return info;
}

template <Scalar T>
core::Info solve(const SolverSolve<T>& call, const auto&... lease) {
  auto& solver = static_cast<TypedSolver<T>&>(*call.solver);
  return solver.solve(lease..., {call.b, call.m, call.nrhs, call.ldb}, {call.x, call.n, call.nrhs, call.ldx});
}

template <class Arguments>
Index run_factor(const Arguments& arguments) {
  if (arguments.solver != nullptr) *arguments.solver = nullptr;
  return with_description(arguments, [&](Call& call) {
    call.quick_return = [&] { (void)factor(arguments); };
    call.on_cpu = [&] { return factor(arguments); };
    call.on_device = [&](gpu::CardId card, const gpu::Lease& lease) {
      return factor(arguments, card, lease);
    };
    call.outcome = [&] {
      const tandem_solver* const solver = *arguments.solver;
      return fmt::format("precision={}", solver != nullptr ? tandem_solver_precision(solver) : "fp64");
    };
    return dispatch(call);
  });
}

template <Scalar T>
Index run_solve(tandem_solver* solver, Index nrhs, const T* b, Index ldb, T* x, Index ldx) {
  if (solver == nullptr)
    return with_description(SolverSolve<T>{nullptr, nrhs, b, ldb, x, ldx, 0, 0}, dispatch);

  const SolverSolve<T> arguments{solver, nrhs, b, ldb, x, ldx, solver->rows, solver->cols};
  return with_description(arguments, [&](Call& call) {
    auto* const typed = dynamic_cast<TypedSolver<T>*>(solver);
    if (typed == nullptr)
      call.bad_argument = {1, is_complex<T> ? "solver holds a real matrix" : "solver holds a complex matrix"};
    call.home = solver->home;
    call.quick_return = [&] { (void)typed->note({}, {}); };
    call.on_cpu = [&] { return solve(arguments); };
    call.on_device = [&](gpu::CardId, const gpu::Lease& lease) { return solve(arguments, lease); };
    call.outcome = [&] {
      return fmt::format("precision={} steps={}", tandem_solver_precision(solver),
                         tandem_solver_steps(solver));
    };
    return dispatch(call);
  });
}

}  // namespace
}  // namespace tandem::api

using namespace tandem;
using namespace tandem::api;
using Complex = tandem_complex_double;

int64_t tandem_dsolver_general(int64_t n, const double* a, int64_t lda, tandem_solver** solver) {
  return run_factor(SolverGeneral<double>{n, a, lda, solver});
}

int64_t tandem_zsolver_general(int64_t n, const Complex* a, int64_t lda, tandem_solver** solver) {
  return run_factor(SolverGeneral<Complex>{n, a, lda, solver});
}

int64_t tandem_dsolver_positive_definite(char uplo, int64_t n, const double* a, int64_t lda,
                                         tandem_solver** solver) {
  return run_factor(SolverPositiveDefinite<double>{uplo, n, a, lda, solver});
}

int64_t tandem_zsolver_positive_definite(char uplo, int64_t n, const Complex* a, int64_t lda,
                                         tandem_solver** solver) {
  return run_factor(SolverPositiveDefinite<Complex>{uplo, n, a, lda, solver});
}

int64_t tandem_dsolver_least_squares(int64_t m, int64_t n, const double* a, int64_t lda,
                                     tandem_solver** solver) {
  return run_factor(SolverLeastSquares<double>{m, n, a, lda, solver});
}

int64_t tandem_zsolver_least_squares(int64_t m, int64_t n, const Complex* a, int64_t lda,
                                     tandem_solver** solver) {
  return run_factor(SolverLeastSquares<Complex>{m, n, a, lda, solver});
}

int64_t tandem_dsolver_solve(tandem_solver* solver, int64_t nrhs, const double* b, int64_t ldb, double* x,
                             int64_t ldx) {
  return run_solve(solver, nrhs, b, ldb, x, ldx);
}

int64_t tandem_zsolver_solve(tandem_solver* solver, int64_t nrhs, const Complex* b, int64_t ldb, Complex* x,
                             int64_t ldx) {
  return run_solve(solver, nrhs, b, ldb, x, ldx);
}

int64_t tandem_solver_steps(const tandem_solver* solver) {
  return solver != nullptr ? solver->steps.load() : -1;
}

double tandem_solver_backward_error(const tandem_solver* solver) {
  return solver != nullptr ? solver->backward_error.load() : not_a_number;
}

const char* tandem_solver_precision(const tandem_solver* solver) {
  return solver != nullptr ? core::name_of(solver->precision) : "";
}

double tandem_solver_condition(const tandem_solver* solver) {
  if (solver == nullptr) return not_a_number;
  try {
    if (!solver->home.card) return solver->condition(nullptr);
    const gpu::Lease lease(*solver->home.card, core::thread_reading().settings, "condition");
    return solver->condition(&lease);
  } catch (const std::exception&) {
    return not_a_number;
  }
}

void tandem_solver_destroy(tandem_solver* solver) {
  const std::unique_ptr<tandem_solver> owned(solver);
  if (solver == nullptr || !solver->home.card) return;
  try {
    solver->release(gpu::Lease(*solver->home.card, core::thread_reading().settings, "destroy"));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The card is out of reach: in a forked child its memory is the parent's, and at exit it goes anyway.
  }
}
