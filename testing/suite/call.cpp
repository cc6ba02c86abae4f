#include "call.hpp"

#include <array>
#include <cctype>
#include <ostream>

#include "support/scalar.hpp"
#include "tandem/tandem.h"

namespace tandem::suite {
namespace {

struct Traits {
  Routine routine;
  const char* name;
  Family family;
  Job job;
};

#define ROW(routine, family, job) \
  Traits { Routine::routine, #routine, Family::family, Job::job }

// clang-format off
constexpr std::array table{
    ROW(getrf, lu, factor),
    ROW(getrs, lu, solve),
    ROW(gesv, lu, factor_and_solve),
    ROW(getri, lu, expand),
    ROW(gecon, lu, estimate),
    ROW(potrf, cholesky, factor),
    ROW(potrs, cholesky, solve),
    ROW(posv, cholesky, factor_and_solve),
    ROW(potri, cholesky, expand),
    ROW(pocon, cholesky, estimate),
    ROW(lauum, cholesky, expand),
    ROW(trtrs, triangular, solve),
    ROW(trtri, triangular, expand),
    ROW(trcon, triangular, estimate),
    ROW(geqrf, qr, factor),
    ROW(ungqr, qr, expand),
    ROW(unmqr, qr, apply),
    ROW(gelqf, lq, factor),
    ROW(unglq, lq, expand),
    ROW(unmlq, lq, apply),
    ROW(gels, qr, factor_and_solve),
};
// clang-format on
static_assert(std::ranges::is_sorted(table, {}, &Traits::routine) &&
                  table.size() == static_cast<std::size_t>(table.back().routine) + 1,
              "a routine is the index of its row");

const Traits& traits(Routine routine) { return table.at(static_cast<std::size_t>(routine)); }

/// Real routines with reflectors refuse 'C', and complex ones 'T'. The letter keeps its case.
template <Scalar T>
char letter_for_trans(const Call& call) {
  const auto letter = static_cast<char>(call.trans);
  if (is_complex<T> || !call.has_reflectors() || std::toupper(letter) != 'C') return letter;
  return letter == 'C' ? 'T' : 't';
}

}  // namespace

Family Call::family() const {
  return routine == Routine::gels && m < n ? Family::lq : traits(routine).family;
}

Job Call::job() const { return traits(routine).job; }

Index Call::rows_of_b() const {
  if (!has_b()) return 0;
  return side == Side::left ? std::max(m, n) : nrhs;
}

Index Call::cols_of_b() const {
  if (!has_b()) return 0;
  return side == Side::left ? nrhs : std::max(m, n);
}

Index Call::rows_given_in_b() const {
  if (routine != Routine::gels) return rows_of_b();
  return trans == Op::none ? m : n;
}

bool Call::reads(Index i, Index j) const {
  if (i >= m) return false;
  switch (family()) {
    case Family::lu:
      return true;
    case Family::qr:
      return factors() || (i > j && j < k);
    case Family::lq:
      return factors() || (j > i && i < k);
    case Family::cholesky:
    case Family::triangular:
      break;
  }
  if (i == j) return diag == Diag::non_unit;
  return uplo == Uplo::lower ? i > j : i < j;
}

bool Call::refers_to(Index i, Index j) const { return has_reflectors() && writes_a() ? i < m : reads(i, j); }

std::vector<Call> every_reflector_variant(Index m, Index n, Index nrhs) {
  using enum Routine;
  std::vector<Call> calls{{geqrf, n, 0, m}, {gelqf, m, 0, n}, {ungqr, n, 0, m}, {unglq, m, 0, n}};
  for (const Op trans : {Op::none, Op::adjoint}) {
    for (const Side side : {Side::left, Side::right}) {
      calls.push_back({.routine = unmqr, .n = n, .nrhs = nrhs, .m = m, .trans = trans, .side = side});
      calls.push_back({.routine = unmlq, .n = m, .nrhs = nrhs, .m = n, .trans = trans, .side = side});
    }
    calls.push_back({.routine = gels, .n = n, .nrhs = nrhs, .m = m, .trans = trans});
    if (m > n) calls.push_back({.routine = gels, .n = m, .nrhs = nrhs, .m = n, .trans = trans});
  }
  return calls;
}

std::vector<Call> every_variant(Index n, Index nrhs) {
  using enum Routine;
  constexpr std::array ops{Op::none, Op::transpose, Op::adjoint};
  constexpr std::array norms{Norm::one, Norm::infinity};

  std::vector<Call> calls{{getrf, n}, {gesv, n, nrhs}, {getri, n}};
  for (const Op trans : ops) calls.push_back({.routine = getrs, .n = n, .nrhs = nrhs, .trans = trans});
  for (const Norm norm : norms) calls.push_back({.routine = gecon, .n = n, .norm = norm});
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for (const Routine routine : {potrf, potri, pocon, lauum}) calls.push_back({routine, n, 0, n, uplo});
    for (const Routine routine : {potrs, posv}) calls.push_back({routine, n, nrhs, n, uplo});
    for (const Diag diag : {Diag::non_unit, Diag::unit}) {
      calls.push_back({.routine = trtri, .n = n, .uplo = uplo, .diag = diag});
      for (const Op trans : ops) calls.push_back({trtrs, n, nrhs, n, uplo, trans, diag});
      for (const Norm norm : norms)
        calls.push_back({.routine = trcon, .n = n, .uplo = uplo, .diag = diag, .norm = norm});
    }
  }
  std::ranges::copy(every_reflector_variant(n + n / 3, n, nrhs), std::back_inserter(calls));
  return calls;
}

std::vector<Call> every_routine(Index n, Index nrhs) {
  const auto plain = [](const Call& call) {
    return call.trans == Op::none && call.diag == Diag::non_unit && call.side == Side::left &&
           call.norm == Norm::one && (call.uplo == Uplo::lower || call.writes_a());
  };
  return only(plain, every_variant(n, nrhs));
}

std::vector<Setup> setups(const Call& call, const std::vector<std::optional<Index>>& blocks,
                          const std::vector<Placement>& placements) {
  std::vector<Setup> all;
  for (const std::optional<Index> block : blocks) {
    for (const Placement placement : placements) {
      all.push_back({block, Panel::gpu, placement});
      if (call.factors()) all.push_back({block, Panel::cpu, placement});
    }
  }
  return all;
}

#define C_FUNCTION(name) testing::pick<T>(tandem_s##name, tandem_d##name, tandem_c##name, tandem_z##name)
#define C_UNITARY(name) \
  testing::pick<T>(tandem_sor##name, tandem_dor##name, tandem_cun##name, tandem_zun##name)

template <Scalar T>
Index invoke(const Call& call, const Operands<T>& operands) {
  const auto uplo = static_cast<char>(call.uplo), diag = static_cast<char>(call.diag);
  const auto side = static_cast<char>(call.side), norm = static_cast<char>(call.norm);
  const char trans = letter_for_trans<T>(call);
  const Index m = call.m, n = call.n, k = call.k, nrhs = call.nrhs;
  const auto& [a_view, ipiv, tau, b_view, anorm, rcond] = operands;
  T *const a = a_view.data(), *const b = b_view.data();
  const Index lda = a_view.ld(), ldb = b_view.ld();
  // clang-format off
  switch (call.routine) {
    using enum Routine;
    case getrf: return C_FUNCTION(getrf)(m, n, a, lda, ipiv);
    case getrs: return C_FUNCTION(getrs)(trans, n, nrhs, a, lda, ipiv, b, ldb);
    case gesv:  return C_FUNCTION(gesv)(n, nrhs, a, lda, ipiv, b, ldb);
    case getri: return C_FUNCTION(getri)(n, a, lda, ipiv);
    case gecon: return C_FUNCTION(gecon)(norm, n, a, lda, anorm, rcond);
    case potrf: return C_FUNCTION(potrf)(uplo, n, a, lda);
    case potrs: return C_FUNCTION(potrs)(uplo, n, nrhs, a, lda, b, ldb);
    case posv:  return C_FUNCTION(posv)(uplo, n, nrhs, a, lda, b, ldb);
    case potri: return C_FUNCTION(potri)(uplo, n, a, lda);
    case pocon: return C_FUNCTION(pocon)(uplo, n, a, lda, anorm, rcond);
    case lauum: return C_FUNCTION(lauum)(uplo, n, a, lda);
    case trtrs: return C_FUNCTION(trtrs)(uplo, trans, diag, n, nrhs, a, lda, b, ldb);
    case trtri: return C_FUNCTION(trtri)(uplo, diag, n, a, lda);
    case trcon: return C_FUNCTION(trcon)(norm, uplo, diag, n, a, lda, rcond);
    case geqrf: return C_FUNCTION(geqrf)(m, n, a, lda, tau);
    case ungqr: return C_UNITARY(gqr)(m, n, k, a, lda, tau);
    case unmqr: return C_UNITARY(mqr)(side, trans, b_view.rows(), b_view.cols(), k, a, lda, tau, b, ldb);
    case gelqf: return C_FUNCTION(gelqf)(m, n, a, lda, tau);
    case unglq: return C_UNITARY(glq)(m, n, k, a, lda, tau);
    case unmlq: return C_UNITARY(mlq)(side, trans, b_view.rows(), b_view.cols(), k, a, lda, tau, b, ldb);
    case gels:  return C_FUNCTION(gels)(trans, m, n, nrhs, a, lda, b, ldb);
  }
  // clang-format on
  throw std::logic_error("no such routine");
}

#define INSTANTIATE(T) template Index invoke(const Call&, const Operands<T>&);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

std::ostream& operator<<(std::ostream& out, const Call& call) {
  out << traits(call.routine).name << " m=" << call.m << " n=" << call.n << " nrhs=" << call.nrhs
      << " trans=" << static_cast<char>(call.trans);
  if (call.has_reflectors()) return out << " side=" << static_cast<char>(call.side) << " k=" << call.k;
  return out << " uplo=" << static_cast<char>(call.uplo) << " diag=" << static_cast<char>(call.diag)
             << " norm=" << static_cast<char>(call.norm);
}

std::ostream& operator<<(std::ostream& out, const Setup& setup) {
  constexpr std::array panels{"auto", "cpu", "gpu"};
  return out << "block=" << (setup.block ? std::to_string(*setup.block) : "tuned")
             << " panel=" << panels.at(static_cast<std::size_t>(setup.panel))
             << " a=" << name(setup.placement.a) << " ipiv,tau=" << name(setup.placement.column)
             << " b=" << name(setup.placement.b);
}

}  // namespace tandem::suite
