// Bad arguments to the general eigensolver, the SVD and their steps, and the arrays that they can do without.
#include "arguments.hpp"

namespace tandem::suite {
namespace {

TEST_CASE("a bad argument to a Hessenberg routine is reported by its position", "[arguments][reductions]") {
  Small small;
  double* const a = small.a.data();
  double* const c = small.z.data();
  double* const tau = small.tau.data();

  const auto check = [&](auto routine) {
    CHECK_REFUSED(routine(-1, 1, 0, a, 2, tau), 1, "n");
    CHECK_REFUSED(routine(2, 0, 2, a, 2, tau), 2, "ilo");
    CHECK_REFUSED(routine(2, 3, 2, a, 2, tau), 2, "ilo");
    CHECK_REFUSED(routine(0, 2, 0, a, 2, tau), 2, "ilo");
    CHECK_REFUSED(routine(2, 2, 1, a, 2, tau), 3, "ihi");
    CHECK_REFUSED(routine(2, 1, 3, a, 2, tau), 3, "ihi");
    CHECK_REFUSED(routine(0, 1, 1, a, 2, tau), 3, "ihi");
    CHECK_REFUSED(routine(2, 1, 2, nullptr, 2, tau), 4, "a");
    CHECK_REFUSED(routine(2, 1, 2, a, 1, tau), 5, "lda");
    CHECK_REFUSED(routine(2, 1, 2, a, 2, nullptr), 6, "tau");
  };
  check(tandem_dgehrd);
  check(tandem_dorghr);

  const auto apply = tandem_dormhr;
  CHECK_REFUSED(apply('X', 'N', 2, 1, 1, 2, a, 2, tau, c, 2), 1, "side");
  CHECK_REFUSED(apply('L', 'C', 2, 1, 1, 2, a, 2, tau, c, 2), 2, "trans");
  CHECK_REFUSED(tandem_zunmhr('L', 'T', 0, 0, 1, 0, nullptr, 1, nullptr, nullptr, 1), 2, "trans");
  CHECK_REFUSED(apply('L', 'N', -1, 1, 1, 2, a, 2, tau, c, 2), 3, "m");
  CHECK_REFUSED(apply('L', 'N', 2, -1, 1, 2, a, 2, tau, c, 2), 4, "n");
  CHECK_REFUSED(apply('L', 'N', 2, 1, 0, 2, a, 2, tau, c, 2), 5, "ilo");
  CHECK_REFUSED(apply('R', 'N', 2, 1, 2, 2, a, 2, tau, c, 2), 5, "ilo");
  CHECK_REFUSED(apply('L', 'N', 2, 1, 2, 1, a, 2, tau, c, 2), 6, "ihi");
  CHECK_REFUSED(apply('L', 'N', 1, 2, 1, 2, a, 2, tau, c, 2), 6, "ihi");
  CHECK_REFUSED(apply('L', 'N', 2, 1, 1, 2, a, 1, tau, c, 2), 8, "lda");
  CHECK_REFUSED(apply('R', 'N', 1, 2, 1, 2, a, 1, tau, c, 1), 8, "lda");
  CHECK_REFUSED(apply('L', 'N', 2, 1, 1, 2, a, 2, tau, nullptr, 2), 10, "c");
  CHECK_REFUSED(apply('L', 'N', 2, 1, 1, 2, a, 2, tau, c, 1), 11, "ldc");

  CHECK((small == Small{}));
}

TEST_CASE("a bad argument to a bidiagonal routine is reported by its position", "[arguments][reductions]") {
  Small small, other;
  double* const a = small.a.data();
  double* const c = small.z.data();
  double* const d = small.w.data();
  double* const e = small.b.data();
  double* const tau = small.tau.data();
  double* const taup = other.tau.data();

  CHECK_REFUSED(tandem_dgebrd(-1, 2, a, 2, d, e, tau, taup), 1, "m");
  CHECK_REFUSED(tandem_dgebrd(2, -1, a, 2, d, e, tau, taup), 2, "n");
  CHECK_REFUSED(tandem_dgebrd(2, 1, a, 1, d, e, tau, taup), 4, "lda");
  CHECK_REFUSED(tandem_dgebrd(2, 2, a, 2, nullptr, e, tau, taup), 5, "d");
  CHECK_REFUSED(tandem_dgebrd(2, 2, a, 2, d, nullptr, tau, taup), 6, "e");
  CHECK_REFUSED(tandem_dgebrd(2, 2, a, 2, d, e, nullptr, taup), 7, "tauq");
  CHECK_REFUSED(tandem_dgebrd(2, 2, a, 2, d, e, tau, nullptr), 8, "taup");

  CHECK_REFUSED(tandem_dorgbr('X', 2, 2, 2, a, 2, tau), 1, "vect");
  CHECK_REFUSED(tandem_dorgbr('Q', -1, 0, 0, a, 2, tau), 2, "m");
  CHECK_REFUSED(tandem_dorgbr('Q', 0, -1, 0, a, 2, tau), 3, "n");
  CHECK_REFUSED(tandem_dorgbr('Q', 1, 2, 1, a, 2, tau), 3, "n");
  CHECK_REFUSED(tandem_dorgbr('Q', 2, 1, 2, a, 2, tau), 3, "n");
  CHECK_REFUSED(tandem_dorgbr('P', 2, 1, 1, a, 2, tau), 3, "n");
  CHECK_REFUSED(tandem_dorgbr('P', 1, 2, 2, a, 2, tau), 3, "n");
  CHECK_REFUSED(tandem_dorgbr('Q', 2, 2, -1, a, 2, tau), 4, "k");
  CHECK_REFUSED(tandem_dorgbr('Q', 2, 1, 1, a, 1, tau), 6, "lda");
  CHECK_REFUSED(tandem_dorgbr('Q', 2, 2, 2, a, 2, nullptr), 7, "tau");

  const auto apply = tandem_dormbr;
  CHECK_REFUSED(apply('X', 'L', 'N', 2, 1, 2, a, 2, tau, c, 2), 1, "vect");
  CHECK_REFUSED(apply('Q', 'X', 'N', 2, 1, 2, a, 2, tau, c, 2), 2, "side");
  CHECK_REFUSED(apply('Q', 'L', 'C', 2, 1, 2, a, 2, tau, c, 2), 3, "trans");
  CHECK_REFUSED(tandem_cunmbr('P', 'L', 'T', 0, 0, 0, nullptr, 1, nullptr, nullptr, 1), 3, "trans");
  CHECK_REFUSED(apply('Q', 'L', 'N', -1, 1, 2, a, 2, tau, c, 2), 4, "m");
  CHECK_REFUSED(apply('Q', 'L', 'N', 2, -1, 2, a, 2, tau, c, 2), 5, "n");
  CHECK_REFUSED(apply('Q', 'L', 'N', 2, 1, -1, a, 2, tau, c, 2), 6, "k");
  CHECK_REFUSED(apply('Q', 'L', 'N', 2, 1, 1, a, 1, tau, c, 2), 8, "lda");
  CHECK_REFUSED(apply('Q', 'R', 'N', 1, 2, 1, a, 1, tau, c, 1), 8, "lda");
  CHECK_REFUSED(apply('P', 'L', 'N', 2, 1, 2, a, 1, tau, c, 2), 8, "lda");
  CHECK_REFUSED(apply('P', 'L', 'N', 2, 1, 1, a, 1, tau, c, 1), 11, "ldc");

  CHECK((small == Small{}));
  CHECK((other == Small{}));
}

TEST_CASE("a bad argument to an SVD or to gelsd is reported by its position", "[arguments][svd]") {
  Small small, other;
  double* const a = small.a.data();
  double* const b = small.b.data();
  double* const s = small.w.data();
  double* const u = small.z.data();
  double* const vt = other.z.data();

  CHECK_REFUSED(tandem_dgesdd('V', 2, 2, a, 2, s, u, 2, vt, 2), 1, "jobz");
  CHECK_REFUSED(tandem_dgesdd('A', -1, 2, a, 2, s, u, 2, vt, 2), 2, "m");
  CHECK_REFUSED(tandem_dgesdd('A', 2, -1, a, 2, s, u, 2, vt, 2), 3, "n");
  CHECK_REFUSED(tandem_dgesdd('A', 2, 1, a, 1, s, u, 2, vt, 2), 5, "lda");
  CHECK_REFUSED(tandem_dgesdd('A', 2, 2, a, 2, nullptr, u, 2, vt, 2), 6, "s");
  CHECK_REFUSED(tandem_dgesdd('S', 2, 2, a, 2, s, nullptr, 2, vt, 2), 7, "u");
  CHECK_REFUSED(tandem_dgesdd('O', 1, 2, a, 2, s, nullptr, 2, vt, 2), 7, "u");
  CHECK_REFUSED(tandem_dgesdd('S', 2, 1, a, 2, s, u, 1, vt, 2), 8, "ldu");
  CHECK_REFUSED(tandem_dgesdd('N', 2, 2, a, 2, s, u, 0, vt, 2), 8, "ldu");
  CHECK_REFUSED(tandem_dgesdd('O', 2, 2, a, 2, s, u, 1, nullptr, 2), 9, "vt");
  CHECK_REFUSED(tandem_dgesdd('A', 1, 2, a, 2, s, u, 2, vt, 1), 10, "ldvt");
  CHECK_REFUSED(tandem_dgesdd('S', 2, 2, a, 2, s, u, 2, vt, 1), 10, "ldvt");
  CHECK_REFUSED(tandem_dgesdd('O', 2, 2, a, 2, s, u, 1, vt, 1), 10, "ldvt");

  CHECK_REFUSED(tandem_dgesvd('V', 'A', 2, 2, a, 2, s, u, 2, vt, 2), 1, "jobu");
  CHECK_REFUSED(tandem_dgesvd('A', 'V', 2, 2, a, 2, s, u, 2, vt, 2), 2, "jobvt");
  CHECK_REFUSED(tandem_dgesvd('O', 'O', 2, 2, a, 2, s, u, 2, vt, 2), 2, "jobu and jobvt");
  CHECK_REFUSED(tandem_dgesvd('A', 'A', -1, 2, a, 2, s, u, 2, vt, 2), 3, "m");
  CHECK_REFUSED(tandem_dgesvd('A', 'A', 2, -1, a, 2, s, u, 2, vt, 2), 4, "n");
  CHECK_REFUSED(tandem_dgesvd('A', 'A', 2, 1, a, 1, s, u, 2, vt, 2), 6, "lda");
  CHECK_REFUSED(tandem_dgesvd('S', 'N', 2, 1, a, 2, s, u, 1, vt, 1), 9, "ldu");
  CHECK_REFUSED(tandem_dgesvd('N', 'A', 1, 2, a, 2, s, u, 1, vt, 1), 11, "ldvt");
  CHECK_REFUSED(tandem_dgesvd('O', 'S', 2, 2, a, 2, s, u, 1, vt, 1), 11, "ldvt");

  CHECK_REFUSED(tandem_dgelsd(-1, 2, 1, a, 2, b, 2, s, -1, &small.found), 1, "m");
  CHECK_REFUSED(tandem_dgelsd(2, -1, 1, a, 2, b, 2, s, -1, &small.found), 2, "n");
  CHECK_REFUSED(tandem_dgelsd(2, 2, -1, a, 2, b, 2, s, -1, &small.found), 3, "nrhs");
  CHECK_REFUSED(tandem_dgelsd(2, 1, 1, a, 1, b, 2, s, -1, &small.found), 5, "lda");
  CHECK_REFUSED(tandem_dgelsd(2, 1, 1, a, 2, b, 1, s, -1, &small.found), 7, "ldb");
  CHECK_REFUSED(tandem_dgelsd(1, 2, 1, a, 1, b, 1, s, -1, &small.found), 7, "ldb");
  CHECK_REFUSED(tandem_dgelsd(2, 2, 1, a, 2, b, 2, nullptr, -1, &small.found), 8, "s");
  CHECK_REFUSED(tandem_dgelsd(2, 2, 1, a, 2, b, 2, s, -1, nullptr), 10, "rank");

  CHECK((small == Small{}));
  CHECK((other == Small{}));
}

// The complex routines have one argument less before VL.
TEST_CASE("a bad argument to geev or geevx is reported by its position", "[arguments][geev]") {
  Small small, other;
  double* const a = small.a.data();
  double* const wr = small.w.data();
  double* const wi = other.w.data();
  double* const vl = small.z.data();
  double* const vr = other.z.data();

  CHECK_REFUSED(tandem_dgeev('A', 'V', 2, a, 2, wr, wi, vl, 2, vr, 2), 1, "jobvl");
  CHECK_REFUSED(tandem_dgeev('V', 'A', 2, a, 2, wr, wi, vl, 2, vr, 2), 2, "jobvr");
  CHECK_REFUSED(tandem_dgeev('V', 'V', -1, a, 2, wr, wi, vl, 2, vr, 2), 3, "n");
  CHECK_REFUSED(tandem_dgeev('V', 'V', 2, a, 1, wr, wi, vl, 2, vr, 2), 5, "lda");
  CHECK_REFUSED(tandem_dgeev('V', 'V', 2, a, 2, nullptr, wi, vl, 2, vr, 2), 6, "wr");
  CHECK_REFUSED(tandem_dgeev('V', 'V', 2, a, 2, wr, nullptr, vl, 2, vr, 2), 7, "wi");
  CHECK_REFUSED(tandem_dgeev('V', 'V', 2, a, 2, wr, wi, nullptr, 2, vr, 2), 8, "vl");
  CHECK_REFUSED(tandem_dgeev('V', 'N', 2, a, 2, wr, wi, vl, 1, vr, 1), 9, "ldvl");
  CHECK_REFUSED(tandem_dgeev('N', 'N', 2, a, 2, wr, wi, vl, 0, vr, 1), 9, "ldvl");
  CHECK_REFUSED(tandem_dgeev('N', 'V', 2, a, 2, wr, wi, vl, 1, vr, 1), 11, "ldvr");
  CHECK_REFUSED(tandem_zgeev('N', 'N', 0, nullptr, 1, nullptr, nullptr, 0, nullptr, 1), 8, "ldvl");
  CHECK_REFUSED(tandem_zgeev('N', 'N', 0, nullptr, 1, nullptr, nullptr, 1, nullptr, 0), 10, "ldvr");

  Index* const ilo = &small.found;
  Index* const ihi = &other.found;
  double* const scale = small.b.data();
  double* const norm = &small.rcond;
  double* const rconde = small.tau.data();
  double* const rcondv = other.tau.data();
  const auto with_options = [&](std::string_view letters, Index n = 2, Index lda = 2, Index ldvl = 2,
                                Index ldvr = 2) {
    return tandem_dgeevx(letters[0], letters[1], letters[2], letters[3], n, a, lda, wr, wi, vl, ldvl, vr,
                         ldvr, ilo, ihi, scale, norm, rconde, rcondv);
  };
  CHECK_REFUSED(with_options("XVVB"), 1, "balanc");
  CHECK_REFUSED(with_options("BXVB"), 2, "jobvl");
  CHECK_REFUSED(with_options("BVXB"), 3, "jobvr");
  for (const char* letters : {"BVVX", "BNVE", "BVNB"}) CHECK_REFUSED(with_options(letters), 4, "sense");
  CHECK_REFUSED(with_options("BVVB", -1), 5, "n");
  CHECK_REFUSED(with_options("BVVB", 2, 1), 7, "lda");
  CHECK_REFUSED(with_options("BVVB", 2, 2, 1), 11, "ldvl");
  CHECK_REFUSED(with_options("BVVB", 2, 2, 2, 1), 13, "ldvr");

  const auto with_outputs = [&](auto... outputs) {
    return tandem_dgeevx('B', 'V', 'V', 'B', 2, a, 2, wr, wi, vl, 2, vr, 2, outputs...);
  };
  CHECK_REFUSED(with_outputs(nullptr, ihi, scale, norm, rconde, rcondv), 14, "ilo");
  CHECK_REFUSED(with_outputs(ilo, nullptr, scale, norm, rconde, rcondv), 15, "ihi");
  CHECK_REFUSED(with_outputs(ilo, ihi, nullptr, norm, rconde, rcondv), 16, "scale");
  CHECK_REFUSED(with_outputs(ilo, ihi, scale, nullptr, rconde, rcondv), 17, "abnrm");
  CHECK_REFUSED(with_outputs(ilo, ihi, scale, norm, nullptr, rcondv), 18, "rconde");
  CHECK_REFUSED(with_outputs(ilo, ihi, scale, norm, rconde, nullptr), 19, "rcondv");
  CHECK_REFUSED(tandem_zgeevx('B', 'N', 'N', 'N', 0, nullptr, 1, nullptr, nullptr, 1, nullptr, 0, ilo, ihi,
                              scale, norm, rconde, rcondv),
                12, "ldvr");

  CHECK((small == Small{}));
  CHECK((other == Small{}));
}

TEST_CASE("a bad argument to hseqr or gees is reported by its position", "[arguments][gees]") {
  Small small, other;
  double* const a = small.a.data();
  double* const wr = small.w.data();
  double* const wi = other.w.data();
  double* const z = small.z.data();

  CHECK_REFUSED(tandem_dhseqr('V', 'I', 2, 1, 2, a, 2, wr, wi, z, 2), 1, "job");
  CHECK_REFUSED(tandem_dhseqr('S', 'S', 2, 1, 2, a, 2, wr, wi, z, 2), 2, "compz");
  CHECK_REFUSED(tandem_dhseqr('S', 'I', -1, 1, 0, a, 2, wr, wi, z, 2), 3, "n");
  CHECK_REFUSED(tandem_dhseqr('S', 'I', 2, 0, 2, a, 2, wr, wi, z, 2), 4, "ilo");
  CHECK_REFUSED(tandem_dhseqr('S', 'I', 2, 1, 3, a, 2, wr, wi, z, 2), 5, "ihi");
  CHECK_REFUSED(tandem_dhseqr('S', 'I', 2, 1, 2, nullptr, 2, wr, wi, z, 2), 6, "h");
  CHECK_REFUSED(tandem_dhseqr('S', 'I', 2, 1, 2, a, 1, wr, wi, z, 2), 7, "ldh");
  CHECK_REFUSED(tandem_dhseqr('S', 'I', 2, 1, 2, a, 2, wr, nullptr, z, 2), 9, "wi");
  CHECK_REFUSED(tandem_dhseqr('E', 'V', 2, 1, 2, a, 2, wr, wi, nullptr, 2), 10, "z");
  CHECK_REFUSED(tandem_dhseqr('S', 'V', 2, 1, 2, a, 2, wr, wi, z, 1), 11, "ldz");
  CHECK_REFUSED(tandem_zhseqr('E', 'N', 0, 1, 0, nullptr, 1, nullptr, nullptr, 0), 10, "ldz");

  Index* const sdim = &small.found;
  CHECK_REFUSED(tandem_dgees('S', 'N', nullptr, 2, a, 2, sdim, wr, wi, z, 2), 1, "jobvs");
  CHECK_REFUSED(tandem_dgees('V', 'V', nullptr, 2, a, 2, sdim, wr, wi, z, 2), 2, "sort");
  CHECK_REFUSED(tandem_dgees('V', 'S', nullptr, 2, a, 2, sdim, wr, wi, z, 2), 3, "select");
  CHECK_REFUSED(tandem_dgees('V', 'N', nullptr, -1, a, 2, sdim, wr, wi, z, 2), 4, "n");
  CHECK_REFUSED(tandem_dgees('V', 'N', nullptr, 2, a, 1, sdim, wr, wi, z, 2), 6, "lda");
  CHECK_REFUSED(tandem_dgees('V', 'N', nullptr, 2, a, 2, nullptr, wr, wi, z, 2), 7, "sdim");
  CHECK_REFUSED(tandem_dgees('V', 'N', nullptr, 2, a, 2, sdim, wr, wi, nullptr, 2), 10, "vs");
  CHECK_REFUSED(tandem_dgees('V', 'N', nullptr, 2, a, 2, sdim, wr, wi, z, 1), 11, "ldvs");
  CHECK_REFUSED(tandem_zgees('N', 'N', nullptr, 0, nullptr, 1, sdim, nullptr, nullptr, 0), 10, "ldvs");

  CHECK((small == Small{}));
  CHECK((other == Small{}));
}

TEST_CASE("an array that a job does not refer to may be null", "[arguments][svd][geev]") {
  const ScopedOptions scope(GENERATE(Options{}, Options{.backend = Backend::cpu}));
  for (const Call& call : only(&Call::decomposes, every_variant(6, 0))) {
    INFO(call);
    const Problem<double> problem(call);
    const Outcome<double> expected = problem.run();
    Arrays<double> arrays = problem.input();
    Operands<double> operands = arrays.operands();
    const auto drop_if_unwritten = [](auto& view, const auto& before, const auto& after) {
      if (testing::same_bits(before.view(), after.view())) view = {nullptr, 0, 0, 1};
    };
    for_each_array(drop_if_unwritten, operands, problem.input(), expected);
    operands.a = arrays.a.view();
    CHECK(invoke(call, operands) == 0);
    CHECK(arrays == expected);
  }
  Small small;
  CHECK(tandem_dgehrd(1, 1, 1, small.a.data(), 1, nullptr) == 0);
  CHECK(tandem_dgebrd(2, 1, small.a.data(), 2, small.w.data(), nullptr, small.tau.data(), small.b.data()) ==
        0);
  CHECK(small.w[0] == 4);
}

}  // namespace
}  // namespace tandem::suite
