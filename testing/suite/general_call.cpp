// The calls of the Hessenberg and bidiagonal families.
#include <array>
#include <ostream>

#include "c_functions.hpp"
#include "general.hpp"

namespace tandem::suite {
namespace {

/// Rows and columns stay out at both ends, from n = 5.
Range inner_block(Index n) { return {n / 4, n - n / 5}; }

/// Too short for an SVD to begin with QR.
Index a_little_longer(Index n) { return n + n / 5; }

/// Long enough for that on a device.
Index longer(Index n) { return n + n / 3; }

/// And in LAPACK.
Index much_longer(Index n) { return 2 * n; }

Call svd(Index m, Index n, SingularVectors jobz) {
  return {.routine = Routine::gesdd, .n = n, .m = m, .jobu = jobz};
}

Call svd(Index m, Index n, SingularVectors jobu, SingularVectors jobvt) {
  return {.routine = Routine::gesvd, .n = n, .m = m, .jobu = jobu, .jobvt = jobvt};
}

Call eig(Index n, Job jobvl, Job jobvr) {
  return {.routine = Routine::geev, .n = n, .jobvl = jobvl, .jobvr = jobvr};
}

Call eig(Index n, Balance balanc, Job jobvl, Job jobvr, Sense sense) {
  return {
      .routine = Routine::geevx, .n = n, .jobvl = jobvl, .jobvr = jobvr, .balanc = balanc, .sense = sense};
}

Call schur(Index n, Job jobvs, bool sorts) {
  return {.routine = Routine::gees, .n = n, .jobvr = jobvs, .sorts = sorts};
}

Call schur(Index n, Range active, Job job, Basis compz) {
  return {.routine = Routine::hseqr, .n = n, .jobz = job, .compz = compz, .active = active};
}

std::vector<Call> every_general_driver_variant(Index n, Index nrhs) {
  using enum SingularVectors;
  using enum Job;
  const Index m = a_little_longer(n), far = much_longer(n);
  return {
      svd(m, n, none),
      svd(m, n, overwrite),
      svd(n, m, overwrite),
      svd(m, n, all),
      svd(n, m, thin),
      svd(far, n, thin),
      svd(n, far, all),
      svd(n, n, thin, overwrite),
      svd(n, m, none, all),
      svd(n, m, overwrite, thin),
      svd(far, n, all, none),
      svd(far, n, none, overwrite),
      svd(n, far, none, none),
      {Routine::gelsd, n, nrhs, m},
      {Routine::gelsd, m, nrhs, n},
      {Routine::gelsd, n, nrhs, far},
      {Routine::gelsd, far, nrhs, n},
      eig(n, values, values),
      eig(n, values, vectors),
      eig(n, vectors, values),
      eig(n, vectors, vectors),
      eig(n, Balance::none, values, values, Sense::vectors),
      eig(n, Balance::permute, vectors, vectors, Sense::values),
      eig(n, Balance::scale, values, vectors, Sense::none),
      eig(n, Balance::both, vectors, vectors, Sense::both),
      schur(n, values, true),
      schur(n, vectors, false),
      schur(n, vectors, true),
      schur(n, {0, n}, values, Basis::none),
      schur(n, {0, n}, vectors, Basis::identity),
      schur(n, inner_block(n), vectors, Basis::none),
      schur(n, inner_block(n), vectors, Basis::given),
  };
}

}  // namespace

SingularVectors Call::left_vectors() const {
  return routine == Routine::gesdd && jobu == SingularVectors::overwrite && m < n ? SingularVectors::all
                                                                                  : jobu;
}

SingularVectors Call::right_vectors() const {
  if (routine != Routine::gesdd) return jobvt;
  return jobu == SingularVectors::overwrite && m >= n ? SingularVectors::all : jobu;
}

Index Call::order_of_factor() const {
  return family() == Family::bidiagonal && vect == BidiagonalFactor::q ? m : n;
}

Index Call::bidiagonal_k() const {
  if (routine == Routine::ungbr) return k;
  return vect == BidiagonalFactor::q ? n : m;
}

std::vector<Call> every_hessenberg_variant(Index n, Range active, Index nrhs) {
  using enum Routine;
  std::vector<Call> calls{{gehrd, n}, {unghr, n}};
  for (const Op trans : {Op::none, Op::adjoint}) {
    for (const Side side : {Side::left, Side::right})
      calls.push_back({.routine = unmhr, .n = n, .nrhs = nrhs, .trans = trans, .side = side});
  }
  for (Call& call : calls) call.active = active;
  return calls;
}

std::vector<Call> every_bidiagonal_variant(Index m, Index n, Index nrhs) {
  using enum Routine;
  using enum BidiagonalFactor;
  std::vector<Call> calls{{gebrd, n, 0, m},
                          {.routine = ungbr, .n = std::min(m, n), .m = m, .k = n, .vect = q},
                          {.routine = ungbr, .n = n, .m = std::min(m, n), .k = m, .vect = p}};
  if (m > n) calls.push_back({.routine = ungbr, .n = m, .k = n, .vect = q});
  if (m < n) calls.push_back({.routine = ungbr, .n = n, .k = m, .vect = p});
  for (const BidiagonalFactor vect : {q, p}) {
    for (const Op trans : {Op::none, Op::adjoint}) {
      for (const Side side : {Side::left, Side::right})
        calls.push_back(
            {.routine = unmbr, .n = n, .nrhs = nrhs, .m = m, .trans = trans, .side = side, .vect = vect});
    }
  }
  return calls;
}

std::vector<Call> every_general_variant(Index n, Index nrhs) {
  // Each of two blocks, and of two shapes, takes half of the ways to apply a factor.
  const auto half = [](bool which) {
    return [which](const Call& call) {
      return call.role() != Role::apply || ((call.side == Side::left) == (call.trans == Op::none)) == which;
    };
  };
  std::vector<Call> calls = every_general_driver_variant(n, nrhs);
  for (const std::vector<Call>& some : {only(half(true), every_hessenberg_variant(n, {0, n}, nrhs)),
                                        only(half(false), every_hessenberg_variant(n, inner_block(n), nrhs)),
                                        only(half(true), every_bidiagonal_variant(longer(n), n, nrhs)),
                                        only(half(false), every_bidiagonal_variant(n, longer(n), nrhs))})
    calls.insert(calls.end(), some.begin(), some.end());
  return calls;
}

std::vector<Call> every_general_routine(Index n, Index nrhs) {
  using enum Routine;
  using enum SingularVectors;
  const Index m = longer(n), order = n + n / 4;
  const Range active{n / 8, n / 8 + n};
  return {
      {.routine = gehrd, .n = order, .active = active},
      {.routine = unghr, .n = order, .active = active},
      {.routine = unmhr, .n = order, .nrhs = nrhs, .active = active},
      {gebrd, n, 0, m},
      {gebrd, m, 0, n},
      {.routine = ungbr, .n = n, .m = m, .vect = BidiagonalFactor::q},
      {.routine = ungbr, .n = n, .k = m, .vect = BidiagonalFactor::p},
      {.routine = unmbr, .n = n, .nrhs = nrhs, .m = m, .vect = BidiagonalFactor::p},
      svd(m, n, thin),
      svd(n, a_little_longer(n), overwrite, all),
      {gelsd, n, nrhs, a_little_longer(n)},
      {gelsd, m, nrhs, n},
      eig(n, Job::values, Job::vectors),
      eig(n, Balance::both, Job::vectors, Job::vectors, Sense::values),
      schur(n, Job::vectors, true),
      schur(n, inner_block(n), Job::vectors, Basis::given),
  };
}

namespace general {

bool reads(const Call& call, Index i, Index j) {
  const bool takes_reflectors = call.role() == Role::expand || call.role() == Role::apply;
  if (call.family() == Family::hessenberg) {
    const bool in_block = call.active.begin <= j && i < call.active.end;
    if (call.routine == Routine::hseqr) return i <= j || (in_block && i == j + 1);
    return takes_reflectors ? in_block && i > j + 1 : in_block || i <= j;
  }
  if (!takes_reflectors) return true;
  // The reflectors lie beyond the band, which is above the diagonal unless the reduced matrix was wide.
  const Index k = call.bidiagonal_k(), order = call.order_of_factor();
  if (call.vect == BidiagonalFactor::q) return j < k && i > j + (order < k ? 1 : 0);
  return i < k && j > i + (order <= k ? 1 : 0);
}

template <Scalar T>
Index invoke(const Call& call, const Operands<T>& operands, Letters letters) {
  const auto letter = speller(letters);
  const char side = letter(call.side), trans = letter(spelling_of_trans<T>(call)), vect = letter(call.vect);
  const char jobu = letter(call.jobu), jobvt = letter(call.jobvt);
  const char jobvl = letter(call.jobvl), jobvr = letter(call.jobvr);
  const Index m = call.m, n = call.n, k = call.bidiagonal_k();
  const Index ilo = call.active.begin + 1, ihi = call.active.end;

  T *const a = operands.a.data(), *const b = operands.b.data(), *const tau = operands.tau.data();
  T *const u = operands.u.data(), *const z = operands.z.data();
  Real<T>*const d = operands.d.data(), *const e = operands.e.data();
  const Index lda = operands.a.ld(), ldb = operands.b.ld(), ldu = operands.u.ld(), ldz = operands.z.ld();
  const Index m_of_b = operands.b.rows(), n_of_b = operands.b.cols();
  Numbers<T>& numbers = operands.numbers;

  const auto eig = [&](auto... w) {
    if (call.routine == Routine::hseqr)
      return C_FUNCTION(hseqr)(letter(job_of_hseqr(call)), letter(call.compz), n, ilo, ihi, a, lda, w..., z,
                               ldz);
    if (call.routine == Routine::gees) {
      const auto on_the_left = +[](const std::remove_reference_t<decltype(*w)>*... parts) {
        return static_cast<int>(std::real(*std::array{parts...}.front()) < 0);
      };
      return C_FUNCTION(gees)(jobvr, letter(call.sorts ? 'S' : 'N'), call.sorts ? on_the_left : nullptr, n, a,
                              lda, &numbers.found, w..., z, ldz);
    }
    if (call.routine == Routine::geev) return C_FUNCTION(geev)(jobvl, jobvr, n, a, lda, w..., u, ldu, z, ldz);
    return C_FUNCTION(geevx)(letter(call.balanc), jobvl, jobvr, letter(call.sense), n, a, lda, w..., u, ldu,
                             z, ldz, &numbers.ilo, &numbers.ihi, d, &numbers.anorm, operands.rconde.data(),
                             operands.rcondv.data());
  };
  // clang-format off
  switch (call.routine) {
    using enum Routine;
    case gehrd: return C_FUNCTION(gehrd)(n, ilo, ihi, a, lda, tau);
    case unghr: return C_UNITARY(ghr)(n, ilo, ihi, a, lda, tau);
    case unmhr: return C_UNITARY(mhr)(side, trans, m_of_b, n_of_b, ilo, ihi, a, lda, tau, b, ldb);
    case gebrd: return C_FUNCTION(gebrd)(m, n, a, lda, d, e, tau, operands.taup.data());
    case ungbr: return C_UNITARY(gbr)(vect, m, n, k, a, lda, tau);
    case unmbr: return C_UNITARY(mbr)(vect, side, trans, m_of_b, n_of_b, k, a, lda, tau, b, ldb);
    case gesdd: return C_FUNCTION(gesdd)(jobu, m, n, a, lda, d, u, ldu, z, ldz);
    case gesvd: return C_FUNCTION(gesvd)(jobu, jobvt, m, n, a, lda, d, u, ldu, z, ldz);
    case gelsd: return C_FUNCTION(gelsd)(m, n, call.nrhs, a, lda, b, ldb, d, numbers.rcond, &numbers.found);
    default:    break;
  }
  // clang-format on
  if constexpr (is_complex<T>) {
    return eig(operands.w.data());
  } else {
    return eig(operands.w.data(), e);
  }
}

#define INSTANTIATE(T) template Index invoke(const Call&, const Operands<T>&, Letters);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

std::ostream& print_options(std::ostream& out, const Call& call) {
  using enum Routine;
  const auto print = [&](const char* name, auto option) {
    out << ' ' << name << '=' << static_cast<char>(option);
  };
  const bool hessenberg = call.family() == Family::hessenberg;
  if ((hessenberg && call.has_tau()) || call.routine == hseqr)
    out << " ilo=" << call.active.begin + 1 << " ihi=" << call.active.end;
  if (call.routine == ungbr || call.routine == unmbr) {
    out << " k=" << call.bidiagonal_k();
    print("vect", call.vect);
  }
  if (call.role() == Role::apply) print("side", call.side);
  if (call.routine == gesdd) print("jobz", call.jobu);
  if (call.routine == gesvd) {
    print("jobu", call.jobu);
    print("jobvt", call.jobvt);
  }
  if (call.routine == hseqr) {
    print("job", job_of_hseqr(call));
    print("compz", call.compz);
  }
  if (call.routine == gees) {
    print("jobvs", call.jobvr);
    print("sort", call.sorts ? 'S' : 'N');
  }
  if (call.routine == geev || call.routine == geevx) {
    print("jobvl", call.jobvl);
    print("jobvr", call.jobvr);
  }
  if (call.routine == geevx) {
    print("balanc", call.balanc);
    print("sense", call.sense);
  }
  return out;
}

}  // namespace general
}  // namespace tandem::suite
