#include "call.hpp"

#include <array>
#include <ostream>

#include "c_functions.hpp"
#include "general.hpp"

namespace tandem::suite {
namespace {

struct Traits {
  Routine routine;
  const char* name;
  Family family;
  Role role;
};

#define ROW(routine, family, role) \
  Traits { Routine::routine, #routine, Family::family, Role::role }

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
    ROW(hemv, hermitian, multiply),
    ROW(hetrd, hermitian, reduce),
    ROW(ungtr, hermitian, expand),
    ROW(unmtr, hermitian, apply),
    ROW(stedc, tridiagonal, diagonalize),
    ROW(heevd, hermitian, diagonalize),
    ROW(heev, hermitian, diagonalize),
    ROW(heevx, hermitian, diagonalize),
    ROW(heevr, hermitian, diagonalize),
    ROW(hegst, pencil, reduce),
    ROW(hegvd, pencil, diagonalize),
    ROW(hegv, pencil, diagonalize),
    ROW(hegvx, pencil, diagonalize),
    ROW(mixed_gesv, lu, refine),
    ROW(mixed_posv, cholesky, refine),
    ROW(mixed_gels, qr, refine),
    ROW(gehrd, hessenberg, reduce),
    ROW(unghr, hessenberg, expand),
    ROW(unmhr, hessenberg, apply),
    ROW(hseqr, hessenberg, decompose),
    ROW(geev, hessenberg, decompose),
    ROW(geevx, hessenberg, decompose),
    ROW(gees, hessenberg, decompose),
    ROW(gebrd, bidiagonal, reduce),
    ROW(ungbr, bidiagonal, expand),
    ROW(unmbr, bidiagonal, apply),
    ROW(gesdd, bidiagonal, decompose),
    ROW(gesvd, bidiagonal, decompose),
    ROW(gelsd, bidiagonal, fit),
};
// clang-format on
static_assert(std::ranges::is_sorted(table, {}, &Traits::routine) &&
                  table.size() == static_cast<std::size_t>(table.back().routine) + 1,
              "a routine is the index of its row");

const Traits& traits(Routine routine) { return table.at(static_cast<std::size_t>(routine)); }

/// A subset as LAPACK's arguments. Those that the range leaves unused have values that it would refuse.
struct Bounds {
  char range = 'A';
  double vl = 1;
  double vu = -1;
  Index il = -1;
  Index iu = -7;
};

Bounds bounds_of(const Subset& subset) {
  if (const auto* places = std::get_if<Range>(&subset))
    return {.range = 'I', .il = places->begin + 1, .iu = places->end};
  if (const auto* values = std::get_if<Interval>(&subset)) return {'V', values->lower, values->upper};
  return {};
}

/// Taken from the view, so that a test can move a vector's entries apart.
Index increment(Index sign, auto vector) {
  return (sign < 0 ? -1 : 1) * (vector.cols() > 1 ? vector.ld() : 1);
}

constexpr auto no_single_form = [](auto...) -> Index {
  throw std::logic_error("the routine has no single-precision form");
};

/// Of B's columns, or of its rows if a factor is applied from the right.
Index length_of_b(const Call& call) {
  return call.routine == Routine::unmbr ? call.order_of_factor() : std::max(call.m, call.n);
}

/// Some eigenvalues from the inside of a spectrum.
Range inner_places(Index n) { return {n / 4, n - n / 2 + n / 8}; }

/// About half of a random matrix's eigenvalues.
constexpr Interval around_and_above_zero{-0.5, 1000};

/// Each driver with a subset has every kind of it, and each generalized one every type of problem.
std::vector<Call> every_driver_variant(Index n, Uplo uplo) {
  using enum Routine;
  using enum Job;
  const bool lower = uplo == Uplo::lower;
  const std::array<Subset, 3> subsets{All{}, inner_places(n), around_and_above_zero};
  std::vector<Call> calls;
  const auto add = [&](Routine routine, Job jobz, int type = 1, const Subset& subset = All{}) {
    calls.push_back(
        {.routine = routine, .n = n, .uplo = uplo, .itype = Pencil(type), .jobz = jobz, .subset = subset});
  };
  add(heevd, vectors);
  add(heevd, values);
  add(heev, lower ? values : vectors);
  add(hegvd, values, lower ? 2 : 1);
  add(hegv, lower ? vectors : values, lower ? 3 : 2);
  add(hegvx, values, lower ? 1 : 3, subsets.at(lower ? 1 : 2));
  for (const int k : {0, 1, 2}) {
    add(heevx, lower == (k == 1) ? vectors : values, 1, subsets.at(k));
    add(heevr, lower == (k == 1) ? values : vectors, 1, subsets.at(k));
    add(hegst, vectors, k + 1);
    add(hegvd, vectors, k + 1);
    add(hegvx, vectors, k + 1, subsets.at((k + (lower ? 1 : 2)) % 3));
  }
  return calls;
}

std::vector<Call> every_spectral_routine(Index n, Index nrhs) {
  using enum Routine;
  constexpr Uplo upper = Uplo::upper;
  return {
      {.routine = hemv, .n = n, .incx = -2, .incy = 3},
      {hetrd, n},
      {hetrd, n, 0, n, upper},
      {ungtr, n},
      {ungtr, n, 0, n, upper},
      {unmtr, n, nrhs, n, upper},
      {.routine = stedc, .n = n, .compz = Basis::given},
      {heevd, n},
      {.routine = heevd, .n = n, .uplo = upper, .jobz = Job::values},
      {heev, n, 0, n, upper},
      {.routine = heevx, .n = n, .uplo = upper, .subset = around_and_above_zero},
      {heevr, n},
      {hegst, n},
      {.routine = hegst, .n = n, .uplo = upper, .itype = Pencil::abx_lx},
      {hegvd, n, 0, n, upper},
      {.routine = hegv, .n = n, .itype = Pencil::abx_lx, .jobz = Job::values},
      {.routine = hegvx, .n = n, .itype = Pencil::bax_lx, .subset = inner_places(n)},
  };
}

}  // namespace

Family Call::family() const {
  return (routine == Routine::gels || routine == Routine::mixed_gels) && m < n ? Family::lq
                                                                               : traits(routine).family;
}

Role Call::role() const { return traits(routine).role; }

bool Call::selects() const {
  return routine == Routine::heevx || routine == Routine::heevr || routine == Routine::hegvx;
}

bool Call::wants_vectors() const {
  return routine == Routine::stedc ? compz != Basis::none : diagonalizes() && jobz == Job::vectors;
}

bool Call::writes_a() const {
  if (is_general()) return role() != Role::apply;
  if (diagonalizes()) return wants_vectors() && !selects() && routine != Routine::stedc;
  return factors() || refines() || role() == Role::expand || role() == Role::reduce;
}

bool Call::has_panels() const {
  if (is_general()) return role() != Role::expand && role() != Role::apply && routine != Routine::hseqr;
  return factors() || refines() || routine == Routine::hetrd || (diagonalizes() && routine != Routine::stedc);
}

bool Call::has_tau() const {
  if (is_general()) return !decomposes() && role() != Role::fit;
  if (has_reflectors()) return !solves() && !refines();
  return routine == Routine::hetrd || routine == Routine::ungtr || routine == Routine::unmtr;
}

Index Call::rows_of_b() const {
  if (refines()) return trans == Op::none ? m : n;
  if (!has_b()) return 0;
  return side == Side::left ? length_of_b(*this) : nrhs;
}

Index Call::cols_of_b() const {
  if (refines()) return nrhs;
  if (!has_b()) return 0;
  return side == Side::left ? nrhs : length_of_b(*this);
}

Index Call::rows_given_in_b() const {
  if (routine != Routine::gels && routine != Routine::gelsd) return rows_of_b();
  return trans == Op::none ? m : n;
}

bool Call::reads(Index i, Index j) const {
  if (i >= m) return false;
  switch (family()) {
    case Family::lu:
      return true;
    case Family::qr:
      return factors() || refines() || (i > j && j < k);
    case Family::lq:
      return factors() || refines() || (j > i && i < k);
    case Family::tridiagonal:
      return false;
    case Family::hessenberg:
    case Family::bidiagonal:
      return general::reads(*this, i, j);
    case Family::hermitian:
      // The reflectors lie beyond the tridiagonal band.
      if (role() == Role::expand || role() == Role::apply) return in_triangle(i, j) && std::abs(i - j) > 1;
      break;
    case Family::cholesky:
    case Family::triangular:
    case Family::pencil:
      break;
  }
  return i == j ? diag == Diag::non_unit : in_triangle(i, j);
}

bool Call::refers_to(Index i, Index j) const {
  const bool fills_a =
      writes_a() && (has_reflectors() || diagonalizes() || is_general() || routine == Routine::ungtr);
  return fills_a ? i < m : reads(i, j);
}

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

std::vector<Call> every_spectral_variant(Index n, Index nrhs) {
  using enum Routine;
  std::vector<Call> calls{{hemv, n}, {.routine = hemv, .n = n, .uplo = Uplo::upper, .incx = 3, .incy = -2}};
  for (const Basis compz : {Basis::none, Basis::identity, Basis::given})
    calls.push_back({.routine = stedc, .n = n, .compz = compz});
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    for (const Routine routine : {hetrd, ungtr}) calls.push_back({routine, n, 0, n, uplo});
    for (const Op trans : {Op::none, Op::adjoint}) {
      for (const Side side : {Side::left, Side::right})
        calls.push_back({.routine = unmtr, .n = n, .nrhs = nrhs, .uplo = uplo, .trans = trans, .side = side});
    }
    std::ranges::copy(every_driver_variant(n, uplo), std::back_inserter(calls));
  }
  return calls;
}

std::vector<Call> every_mixed_variant(Index m, Index n, Index nrhs, Precision precision) {
  using enum Routine;
  std::vector<Call> calls{
      {mixed_gesv, n, nrhs}, {mixed_posv, n, nrhs}, {mixed_posv, n, nrhs, n, Uplo::upper}};
  for (const Op trans : {Op::none, Op::adjoint}) {
    calls.push_back({.routine = mixed_gels, .n = n, .nrhs = nrhs, .m = m, .trans = trans});
    if (m > n) calls.push_back({.routine = mixed_gels, .n = m, .nrhs = nrhs, .m = n, .trans = trans});
  }
  for (Call& call : calls) call.precision = precision;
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
  std::ranges::copy(every_spectral_variant(n, nrhs), std::back_inserter(calls));
  std::ranges::copy(every_mixed_variant(n + n / 3, n, nrhs, Precision::split_fp16),
                    std::back_inserter(calls));
  std::ranges::copy(every_general_variant(n, nrhs), std::back_inserter(calls));
  return calls;
}

std::vector<Call> every_routine(Index n, Index nrhs) {
  const auto plain = [](const Call& call) {
    return !call.is_two_sided() && call.trans == Op::none && call.diag == Diag::non_unit &&
           call.side == Side::left && call.norm == Norm::one && (call.uplo == Uplo::lower || call.writes_a());
  };
  std::vector<Call> calls = only(plain, every_variant(n, nrhs));
  std::ranges::copy(every_spectral_routine(n, nrhs), std::back_inserter(calls));
  std::ranges::copy(every_general_routine(n, nrhs), std::back_inserter(calls));
  return calls;
}

std::vector<Call> every_algorithm(Index n, Index nrhs) {
  const auto first_of_its_kind = [](const Call& call) {
    using enum Routine;
    return call.routine != heev && call.routine != heevr && call.routine != hegv && call.routine != geev;
  };
  return only(first_of_its_kind, every_routine(n, nrhs));
}

std::vector<Setup> setups(const Call& call, const std::vector<std::optional<Index>>& blocks,
                          const std::vector<Placement>& placements) {
  std::vector<Setup> all;
  for (const std::optional<Index> block : blocks) {
    for (const Placement placement : placements) {
      all.push_back({block, Panel::gpu, placement});
      if (call.has_panels()) all.push_back({block, Panel::cpu, placement});
      if (call.diagonalizes() && call.has_panels())
        all.push_back({block, Panel::gpu, placement, Stages::two});
    }
  }
  return all;
}

std::vector<Setup> setups_for_sweep(const Call& call, Index block, const std::vector<Placement>& placements) {
  if (!call.refines()) return setups(call, {block}, placements);
  std::vector<Setup> some;
  bool on_cpu = call.uplo == Uplo::upper || call.m < call.n;
  for (const Placement placement : placements) {
    some.push_back({block, on_cpu ? Panel::cpu : Panel::gpu, placement});
    on_cpu = !on_cpu;
  }
  return some;
}

#define C_MIXED(name) testing::pick<T>(no_single_form, tandem_ds##name, no_single_form, tandem_zc##name)

template <Scalar T>
Index invoke(const Call& call, const Operands<T>& operands, Letters letters) {
  if (call.is_general()) return general::invoke(call, operands, letters);
  const auto letter = speller(letters);
  const Bounds bounds = bounds_of(call.subset);
  const char uplo = letter(call.uplo), trans = letter(spelling_of_trans<T>(call)), diag = letter(call.diag);
  const char side = letter(call.side), norm = letter(call.norm), jobz = letter(call.jobz);
  const char compz = letter(call.compz), range = letter(bounds.range);
  const Index m = call.m, n = call.n, k = call.k, nrhs = call.nrhs, itype = static_cast<Index>(call.itype);
  const Index il = bounds.il, iu = bounds.iu;
  const auto vl = static_cast<Real<T>>(bounds.vl), vu = static_cast<Real<T>>(bounds.vu);

  T *const a = operands.a.data(), *const b = operands.b.data(), *const z = operands.z.data();
  T* const tau = operands.tau.data();
  Real<T>*const d = operands.d.data(), *const e = operands.e.data();
  Index *const ipiv = operands.ipiv.data(), *const marks = operands.marks.data();
  const Index lda = operands.a.ld(), ldb = operands.b.ld(), ldz = operands.z.ld();
  const Index m_of_b = operands.b.rows(), n_of_b = operands.b.cols();
  const Index incx = increment(call.incx, operands.b), incy = increment(call.incy, operands.z);
  auto& [alpha, beta, anorm, rcond, found, iter, ilo, ihi] = operands.numbers;
  const ScopedOptions scope(call.refines() ? Options{.mixed_precision = call.precision} : Options{});
  // clang-format off
  switch (call.routine) {
    using enum Routine;
    case getrf: return C_FUNCTION(getrf)(m, n, a, lda, ipiv);
    case getrs: return C_FUNCTION(getrs)(trans, n, nrhs, a, lda, ipiv, b, ldb);
    case gesv:  return C_FUNCTION(gesv)(n, nrhs, a, lda, ipiv, b, ldb);
    case getri: return C_FUNCTION(getri)(n, a, lda, ipiv);
    case gecon: return C_FUNCTION(gecon)(norm, n, a, lda, anorm, &rcond);
    case potrf: return C_FUNCTION(potrf)(uplo, n, a, lda);
    case potrs: return C_FUNCTION(potrs)(uplo, n, nrhs, a, lda, b, ldb);
    case posv:  return C_FUNCTION(posv)(uplo, n, nrhs, a, lda, b, ldb);
    case potri: return C_FUNCTION(potri)(uplo, n, a, lda);
    case pocon: return C_FUNCTION(pocon)(uplo, n, a, lda, anorm, &rcond);
    case lauum: return C_FUNCTION(lauum)(uplo, n, a, lda);
    case trtrs: return C_FUNCTION(trtrs)(uplo, trans, diag, n, nrhs, a, lda, b, ldb);
    case trtri: return C_FUNCTION(trtri)(uplo, diag, n, a, lda);
    case trcon: return C_FUNCTION(trcon)(norm, uplo, diag, n, a, lda, &rcond);
    case geqrf: return C_FUNCTION(geqrf)(m, n, a, lda, tau);
    case ungqr: return C_UNITARY(gqr)(m, n, k, a, lda, tau);
    case unmqr: return C_UNITARY(mqr)(side, trans, m_of_b, n_of_b, k, a, lda, tau, b, ldb);
    case gelqf: return C_FUNCTION(gelqf)(m, n, a, lda, tau);
    case unglq: return C_UNITARY(glq)(m, n, k, a, lda, tau);
    case unmlq: return C_UNITARY(mlq)(side, trans, m_of_b, n_of_b, k, a, lda, tau, b, ldb);
    case gels:  return C_FUNCTION(gels)(trans, m, n, nrhs, a, lda, b, ldb);
    case hemv:  return C_HERMITIAN(mv)(uplo, n, alpha, a, lda, b, incx, beta, z, incy);
    case hetrd: return C_HERMITIAN(trd)(uplo, n, a, lda, d, e, tau);
    case ungtr: return C_UNITARY(gtr)(uplo, n, a, lda, tau);
    case unmtr: return C_UNITARY(mtr)(side, uplo, trans, m_of_b, n_of_b, a, lda, tau, b, ldb);
    case stedc: return C_FUNCTION(stedc)(compz, n, d, e, z, ldz);
    case heevd: return C_HERMITIAN(evd)(jobz, uplo, n, a, lda, d);
    case heev:  return C_HERMITIAN(ev)(jobz, uplo, n, a, lda, d);
    case heevx: return C_HERMITIAN(evx)(jobz, range, uplo, n, a, lda, vl, vu, il, iu, 0, &found, d, z, ldz, marks);
    case heevr: return C_HERMITIAN(evr)(jobz, range, uplo, n, a, lda, vl, vu, il, iu, 0, &found, d, z, ldz, marks);
    case hegst: return C_HERMITIAN(gst)(itype, uplo, n, a, lda, b, ldb);
    case hegvd: return C_HERMITIAN(gvd)(itype, jobz, uplo, n, a, lda, b, ldb, d);
    case hegv:  return C_HERMITIAN(gv)(itype, jobz, uplo, n, a, lda, b, ldb, d);
    case hegvx: return C_HERMITIAN(gvx)(itype, jobz, range, uplo, n, a, lda, b, ldb, vl, vu, il, iu, 0, &found, d, z, ldz,
                                        marks);
    case mixed_gesv: return C_MIXED(gesv)(n, nrhs, a, lda, ipiv, b, ldb, z, ldz, &iter);
    case mixed_posv: return C_MIXED(posv)(uplo, n, nrhs, a, lda, b, ldb, z, ldz, &iter);
    case mixed_gels: return C_MIXED(gels)(trans, m, n, nrhs, a, lda, b, ldb, z, ldz, &iter);
    default: throw std::logic_error("no such routine");
  }
  // clang-format on
}

#define INSTANTIATE(T) template Index invoke(const Call&, const Operands<T>&, Letters);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

std::ostream& operator<<(std::ostream& out, const Call& call) {
  out << traits(call.routine).name << " m=" << call.m << " n=" << call.n << " nrhs=" << call.nrhs
      << " trans=" << static_cast<char>(call.trans);
  if (call.refines()) out << " precision=" << to_string(call.precision);
  if (call.is_general()) return general::print_options(out, call);
  if (call.has_reflectors()) return out << " side=" << static_cast<char>(call.side) << " k=" << call.k;
  if (call.is_spectral()) {
    const auto [range, vl, vu, il, iu] = bounds_of(call.subset);
    out << " uplo=" << static_cast<char>(call.uplo) << " side=" << static_cast<char>(call.side);
    if (call.role() == Role::multiply) out << " incx=" << call.incx << " incy=" << call.incy;
    if (call.family() == Family::pencil) out << " itype=" << static_cast<int>(call.itype);
    if (call.routine == Routine::stedc) return out << " compz=" << static_cast<char>(call.compz);
    if (call.diagonalizes()) out << " jobz=" << static_cast<char>(call.jobz);
    if (range == 'I') out << " il=" << il << " iu=" << iu;
    if (range == 'V') out << " vl=" << vl << " vu=" << vu;
    return out;
  }
  return out << " uplo=" << static_cast<char>(call.uplo) << " diag=" << static_cast<char>(call.diag)
             << " norm=" << static_cast<char>(call.norm);
}

std::ostream& operator<<(std::ostream& out, const Setup& setup) {
  constexpr std::array panels{"auto", "cpu", "gpu"};
  constexpr std::array stages{"auto", "1", "2"};
  return out << "block=" << (setup.block ? std::to_string(*setup.block) : "tuned")
             << " panel=" << panels.at(static_cast<std::size_t>(setup.panel))
             << " stages=" << stages.at(static_cast<std::size_t>(setup.stages))
             << " a=" << name(setup.placement.a) << " columns=" << name(setup.placement.column)
             << " b=" << name(setup.placement.b);
}

}  // namespace tandem::suite
