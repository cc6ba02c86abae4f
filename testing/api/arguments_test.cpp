// Bad arguments to the C interface: LAPACK's code, a sentence that names the argument, and nothing written.
#include "arguments.hpp"

#include <thread>

namespace tandem::suite {
namespace {

TEST_CASE("a bad argument is reported by its position in LAPACK", "[arguments]") {
  Small small;
  double* const a = small.a.data();
  double* const b = small.b.data();
  Index* const ipiv = small.ipiv.data();

  CHECK_REFUSED(tandem_dgetrf(-1, 2, a, 2, ipiv), 1, "m");
  CHECK_REFUSED(tandem_dgetrf(2, -1, a, 2, ipiv), 2, "n");
  CHECK_REFUSED(tandem_dgetrf(2, 1, a, 1, ipiv), 4, "lda");
  CHECK_REFUSED(tandem_dgetrf(0, 0, a, 0, ipiv), 4, "lda");

  CHECK_REFUSED(tandem_dgetrs('X', 2, 1, a, 2, ipiv, b, 2), 1, "trans");
  CHECK_REFUSED(tandem_dgetrs('N', -1, 1, a, 2, ipiv, b, 2), 2, "n");
  CHECK_REFUSED(tandem_dgetrs('N', 2, -1, a, 2, ipiv, b, 2), 3, "nrhs");
  CHECK_REFUSED(tandem_dgetrs('N', 2, 1, a, 1, ipiv, b, 2), 5, "lda");
  CHECK_REFUSED(tandem_dgetrs('N', 2, 1, a, 2, ipiv, b, 1), 8, "ldb");

  CHECK_REFUSED(tandem_dgesv(-1, 1, a, 2, ipiv, b, 2), 1, "n");
  CHECK_REFUSED(tandem_dgesv(2, -1, a, 2, ipiv, b, 2), 2, "nrhs");
  CHECK_REFUSED(tandem_dgesv(2, 1, a, 1, ipiv, b, 2), 4, "lda");
  CHECK_REFUSED(tandem_dgesv(2, 1, a, 2, ipiv, b, 1), 7, "ldb");

  CHECK_REFUSED(tandem_dpotrf('\0', 2, a, 2), 1, "uplo");
  CHECK_REFUSED(tandem_dpotrf('L', -1, a, 2), 2, "n");
  CHECK_REFUSED(tandem_dpotrf('L', 2, a, 1), 4, "lda");

  CHECK_REFUSED(tandem_dpotrs('X', 2, 1, a, 2, b, 2), 1, "uplo");
  CHECK_REFUSED(tandem_dpotrs('U', -1, 1, a, 2, b, 2), 2, "n");
  CHECK_REFUSED(tandem_dpotrs('U', 2, -1, a, 2, b, 2), 3, "nrhs");
  CHECK_REFUSED(tandem_dpotrs('U', 2, 1, a, 1, b, 2), 5, "lda");
  CHECK_REFUSED(tandem_dpotrs('U', 2, 1, a, 2, b, 1), 7, "ldb");

  CHECK_REFUSED(tandem_dposv('X', 2, 1, a, 2, b, 2), 1, "uplo");
  CHECK_REFUSED(tandem_dposv('U', -1, 1, a, 2, b, 2), 2, "n");
  CHECK_REFUSED(tandem_dposv('U', 2, -1, a, 2, b, 2), 3, "nrhs");
  CHECK_REFUSED(tandem_dposv('U', 2, 1, a, 1, b, 2), 5, "lda");
  CHECK_REFUSED(tandem_dposv('U', 2, 1, a, 2, b, 1), 7, "ldb");

  CHECK_REFUSED(tandem_dtrtrs('X', 'N', 'N', 2, 1, a, 2, b, 2), 1, "uplo");
  CHECK_REFUSED(tandem_dtrtrs('U', 'X', 'N', 2, 1, a, 2, b, 2), 2, "trans");
  CHECK_REFUSED(tandem_dtrtrs('U', 'N', 'X', 2, 1, a, 2, b, 2), 3, "diag");
  CHECK_REFUSED(tandem_dtrtrs('U', 'N', 'N', -1, 1, a, 2, b, 2), 4, "n");
  CHECK_REFUSED(tandem_dtrtrs('U', 'N', 'N', 2, -1, a, 2, b, 2), 5, "nrhs");
  CHECK_REFUSED(tandem_dtrtrs('U', 'N', 'N', 2, 1, a, 1, b, 2), 7, "lda");
  CHECK_REFUSED(tandem_dtrtrs('U', 'N', 'N', 2, 1, a, 2, b, 1), 9, "ldb");

  CHECK_REFUSED(tandem_dtrtrs('U', 'X', 'X', -1, -1, a, 0, b, 0), 2, "trans");

  CHECK_REFUSED(tandem_dgesv(2, 1, nullptr, 2, ipiv, b, 2), 3, "a");
  CHECK_REFUSED(tandem_dgesv(2, 1, a, 2, nullptr, b, 2), 5, "ipiv");
  CHECK_REFUSED(tandem_dgesv(2, 1, a, 2, ipiv, nullptr, 2), 6, "b");

  CHECK((small == Small{}));
}

TEST_CASE("a bad argument to a routine with reflectors is reported by its position", "[arguments][qr]") {
  Small small;
  double* const a = small.a.data();
  double* const b = small.b.data();
  double* const tau = small.tau.data();

  for (const auto factor : {tandem_dgeqrf, tandem_dgelqf}) {
    CHECK_REFUSED(factor(-1, 2, a, 2, tau), 1, "m");
    CHECK_REFUSED(factor(2, -1, a, 2, tau), 2, "n");
    CHECK_REFUSED(factor(2, 2, nullptr, 2, tau), 3, "a");
    CHECK_REFUSED(factor(2, 1, a, 1, tau), 4, "lda");
    CHECK_REFUSED(factor(2, 2, a, 2, nullptr), 5, "tau");
  }

  for (const auto form : {tandem_dorgqr, tandem_dorglq}) {
    CHECK_REFUSED(form(-1, 0, 0, a, 2, tau), 1, "m");
    CHECK_REFUSED(form(0, -1, 0, a, 2, tau), 2, "n");
    CHECK_REFUSED(form(2, 2, -1, a, 2, tau), 3, "k");
    CHECK_REFUSED(form(2, 2, 2, a, 1, tau), 5, "lda");
    CHECK_REFUSED(form(2, 2, 2, a, 2, nullptr), 6, "tau");
  }
  CHECK_REFUSED(tandem_dorgqr(1, 2, 1, a, 2, tau), 2, "n");
  CHECK_REFUSED(tandem_dorglq(2, 1, 1, a, 2, tau), 2, "n");
  CHECK_REFUSED(tandem_dorgqr(2, 1, 2, a, 2, tau), 3, "k");
  CHECK_REFUSED(tandem_dorglq(1, 2, 2, a, 2, tau), 3, "k");

  for (const auto apply : {tandem_dormqr, tandem_dormlq}) {
    CHECK_REFUSED(apply('X', 'N', 2, 1, 2, a, 2, tau, b, 2), 1, "side");
    CHECK_REFUSED(apply('L', 'C', 2, 1, 2, a, 2, tau, b, 2), 2, "trans");
    CHECK_REFUSED(apply('L', 'N', -1, 1, 0, a, 2, tau, b, 2), 3, "m");
    CHECK_REFUSED(apply('L', 'N', 2, -1, 2, a, 2, tau, b, 2), 4, "n");
    CHECK_REFUSED(apply('L', 'N', 2, 1, -1, a, 2, tau, b, 2), 5, "k");
    CHECK_REFUSED(apply('L', 'N', 1, 2, 2, a, 2, tau, b, 1), 5, "k");
    CHECK_REFUSED(apply('R', 'N', 2, 1, 2, a, 2, tau, b, 2), 5, "k");
    CHECK_REFUSED(apply('L', 'N', 2, 1, 2, a, 1, tau, b, 2), 7, "lda");
    CHECK_REFUSED(apply('R', 'N', 1, 2, 2, a, 1, tau, b, 1), 7, "lda");
    CHECK_REFUSED(apply('L', 'N', 2, 1, 2, a, 2, tau, nullptr, 2), 9, "c");
    CHECK_REFUSED(apply('L', 'N', 2, 1, 2, a, 2, tau, b, 1), 10, "ldc");
  }
  CHECK_REFUSED(tandem_dormqr('L', 'N', 2, 1, 1, a, 1, tau, b, 2), 7, "lda");
  CHECK_REFUSED(tandem_zunmqr('L', 'T', 0, 0, 0, nullptr, 1, nullptr, nullptr, 1), 2, "trans");
  CHECK_REFUSED(tandem_cunmlq('L', 'T', 0, 0, 0, nullptr, 1, nullptr, nullptr, 1), 2, "trans");

  CHECK_REFUSED(tandem_dgels('C', 2, 2, 1, a, 2, b, 2), 1, "trans");
  CHECK_REFUSED(tandem_zgels('T', 0, 0, 0, nullptr, 1, nullptr, 1), 1, "trans");
  CHECK_REFUSED(tandem_dgels('N', -1, 2, 1, a, 2, b, 2), 2, "m");
  CHECK_REFUSED(tandem_dgels('N', 2, -1, 1, a, 2, b, 2), 3, "n");
  CHECK_REFUSED(tandem_dgels('N', 2, 2, -1, a, 2, b, 2), 4, "nrhs");
  CHECK_REFUSED(tandem_dgels('N', 2, 2, 1, a, 1, b, 2), 6, "lda");
  CHECK_REFUSED(tandem_dgels('N', 1, 2, 1, a, 1, b, 1), 8, "ldb");
  CHECK_REFUSED(tandem_dgels('T', 2, 1, 1, a, 2, b, 1), 8, "ldb");

  CHECK((small == Small{}));
}

TEST_CASE("a bad argument to an inverse or an estimate is reported by its position", "[arguments]") {
  Small small;
  double* const a = small.a.data();
  Index* const ipiv = small.ipiv.data();
  double* const rcond = &small.rcond;

  CHECK_REFUSED(tandem_dgetri(-1, a, 2, ipiv), 1, "n");
  CHECK_REFUSED(tandem_dgetri(2, a, 1, ipiv), 3, "lda");
  CHECK_REFUSED(tandem_dgetri(2, a, 2, nullptr), 4, "ipiv");

  CHECK_REFUSED(tandem_dtrtri('X', 'N', 2, a, 2), 1, "uplo");
  CHECK_REFUSED(tandem_dtrtri('U', 'X', 2, a, 2), 2, "diag");
  CHECK_REFUSED(tandem_dtrtri('U', 'N', -1, a, 2), 3, "n");
  CHECK_REFUSED(tandem_dtrtri('U', 'N', 2, a, 1), 5, "lda");

  for (const auto routine : {tandem_dlauum, tandem_dpotri}) {
    CHECK_REFUSED(routine('X', 2, a, 2), 1, "uplo");
    CHECK_REFUSED(routine('L', -1, a, 2), 2, "n");
    CHECK_REFUSED(routine('L', 2, a, 1), 4, "lda");
  }

  CHECK_REFUSED(tandem_dgecon('F', 2, a, 2, 4, rcond), 1, "norm");
  CHECK_REFUSED(tandem_dgecon('O', -1, a, 2, 4, rcond), 2, "n");
  CHECK_REFUSED(tandem_dgecon('O', 2, a, 1, 4, rcond), 4, "lda");
  CHECK_REFUSED(tandem_dgecon('O', 2, a, 2, -4, rcond), 5, "anorm");
  CHECK_REFUSED(tandem_dgecon('O', 2, a, 2, 4, nullptr), 6, "rcond");

  CHECK_REFUSED(tandem_dpocon('X', 2, a, 2, 4, rcond), 1, "uplo");
  CHECK_REFUSED(tandem_dpocon('L', -1, a, 2, 4, rcond), 2, "n");
  CHECK_REFUSED(tandem_dpocon('L', 2, a, 1, 4, rcond), 4, "lda");
  CHECK_REFUSED(tandem_dpocon('L', 2, a, 2, -4, rcond), 5, "anorm");

  CHECK_REFUSED(tandem_dtrcon('X', 'U', 'N', 2, a, 2, rcond), 1, "norm");
  CHECK_REFUSED(tandem_dtrcon('I', 'X', 'N', 2, a, 2, rcond), 2, "uplo");
  CHECK_REFUSED(tandem_dtrcon('I', 'U', 'X', 2, a, 2, rcond), 3, "diag");
  CHECK_REFUSED(tandem_dtrcon('I', 'U', 'N', -1, a, 2, rcond), 4, "n");
  CHECK_REFUSED(tandem_dtrcon('I', 'U', 'N', 2, a, 1, rcond), 6, "lda");

  CHECK((small == Small{}));
}

TEST_CASE("a bad argument to a step of the eigensolvers is reported by its position", "[arguments][eigen]") {
  Small small;
  double* const a = small.a.data();
  double* const b = small.b.data();
  double* const tau = small.tau.data();
  double* const w = small.w.data();
  double* const z = small.z.data();

  CHECK_REFUSED(tandem_dsymv('X', 2, 1, a, 2, b, 1, 0, w, 1), 1, "uplo");
  CHECK_REFUSED(tandem_dsymv('L', -1, 1, a, 2, b, 1, 0, w, 1), 2, "n");
  CHECK_REFUSED(tandem_dsymv('L', 2, 1, a, 1, b, 1, 0, w, 1), 5, "lda");
  CHECK_REFUSED(tandem_dsymv('L', 2, 1, a, 2, nullptr, 1, 0, w, 1), 6, "x");
  CHECK_REFUSED(tandem_dsymv('L', 2, 1, a, 2, b, 0, 0, w, 1), 7, "incx");
  CHECK_REFUSED(tandem_dsymv('L', 2, 1, a, 2, b, 1, 0, nullptr, 1), 9, "y");
  CHECK_REFUSED(tandem_dsymv('L', 2, 1, a, 2, b, 1, 0, w, 0), 10, "incy");

  CHECK_REFUSED(tandem_dsytrd('X', 2, a, 2, w, b, tau), 1, "uplo");
  CHECK_REFUSED(tandem_dsytrd('U', -1, a, 2, w, b, tau), 2, "n");
  CHECK_REFUSED(tandem_dsytrd('U', 2, a, 1, w, b, tau), 4, "lda");
  CHECK_REFUSED(tandem_dsytrd('U', 2, a, 2, nullptr, b, tau), 5, "d");
  CHECK_REFUSED(tandem_dsytrd('U', 2, a, 2, w, nullptr, tau), 6, "e");
  CHECK_REFUSED(tandem_dsytrd('U', 2, a, 2, w, b, nullptr), 7, "tau");

  CHECK_REFUSED(tandem_dorgtr('X', 2, a, 2, tau), 1, "uplo");
  CHECK_REFUSED(tandem_dorgtr('L', -1, a, 2, tau), 2, "n");
  CHECK_REFUSED(tandem_dorgtr('L', 2, a, 1, tau), 4, "lda");
  CHECK_REFUSED(tandem_dorgtr('L', 2, a, 2, nullptr), 5, "tau");

  CHECK_REFUSED(tandem_dormtr('X', 'L', 'N', 2, 1, a, 2, tau, b, 2), 1, "side");
  CHECK_REFUSED(tandem_dormtr('L', 'X', 'N', 2, 1, a, 2, tau, b, 2), 2, "uplo");
  CHECK_REFUSED(tandem_dormtr('L', 'L', 'C', 2, 1, a, 2, tau, b, 2), 3, "trans");
  CHECK_REFUSED(tandem_zunmtr('L', 'L', 'T', 0, 0, nullptr, 1, nullptr, nullptr, 1), 3, "trans");
  CHECK_REFUSED(tandem_dormtr('L', 'L', 'N', -1, 1, a, 2, tau, b, 2), 4, "m");
  CHECK_REFUSED(tandem_dormtr('L', 'L', 'N', 2, -1, a, 2, tau, b, 2), 5, "n");
  CHECK_REFUSED(tandem_dormtr('L', 'L', 'N', 2, 1, a, 1, tau, b, 2), 7, "lda");
  CHECK_REFUSED(tandem_dormtr('R', 'L', 'N', 1, 2, a, 1, tau, b, 1), 7, "lda");
  CHECK_REFUSED(tandem_dormtr('L', 'L', 'N', 2, 1, a, 2, tau, b, 1), 10, "ldc");

  CHECK_REFUSED(tandem_dstedc('X', 2, w, b, z, 2), 1, "compz");
  CHECK_REFUSED(tandem_dstedc('I', -1, w, b, z, 2), 2, "n");
  CHECK_REFUSED(tandem_dstedc('I', 2, w, b, nullptr, 2), 5, "z");
  CHECK_REFUSED(tandem_dstedc('I', 2, w, b, z, 1), 6, "ldz");
  CHECK_REFUSED(tandem_dstedc('V', 2, w, b, z, 1), 6, "ldz");
  CHECK_REFUSED(tandem_dstedc('N', 2, w, b, z, 0), 6, "ldz");

  CHECK_REFUSED(tandem_dsygst(0, 'L', 2, a, 2, z, 2), 1, "itype");
  CHECK_REFUSED(tandem_dsygst(4, 'L', 2, a, 2, z, 2), 1, "itype");
  CHECK_REFUSED(tandem_dsygst(257, 'L', 2, a, 2, z, 2), 1, "itype");
  CHECK_REFUSED(tandem_dsygst(1, 'X', 2, a, 2, z, 2), 2, "uplo");
  CHECK_REFUSED(tandem_dsygst(1, 'L', -1, a, 2, z, 2), 3, "n");
  CHECK_REFUSED(tandem_dsygst(1, 'L', 2, a, 1, z, 2), 5, "lda");
  CHECK_REFUSED(tandem_dsygst(1, 'L', 2, a, 2, z, 1), 7, "ldb");

  CHECK((small == Small{}));
}

TEST_CASE("a bad argument to an eigensolver is reported by its position", "[arguments][eigen]") {
  Small small, other;
  double* const a = small.a.data();
  double* const b = other.a.data();
  double* const w = small.w.data();
  double* const z = small.z.data();
  Index* const ifail = small.ifail.data();
  Index* const m = &small.found;

  for (const auto solve : {tandem_dsyevd, tandem_dsyev}) {
    CHECK_REFUSED(solve('X', 'L', 2, a, 2, w), 1, "jobz");
    CHECK_REFUSED(solve('V', 'X', 2, a, 2, w), 2, "uplo");
    CHECK_REFUSED(solve('V', 'L', -1, a, 2, w), 3, "n");
    CHECK_REFUSED(solve('V', 'L', 2, a, 1, w), 5, "lda");
    CHECK_REFUSED(solve('V', 'L', 2, a, 2, nullptr), 6, "w");
  }

  for (const auto solve : {tandem_dsyevx, tandem_dsyevr}) {
    CHECK_REFUSED(solve('X', 'A', 'L', 2, a, 2, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 1, "jobz");
    CHECK_REFUSED(solve('V', 'X', 'L', 2, a, 2, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 2, "range");
    CHECK_REFUSED(solve('V', 'A', 'X', 2, a, 2, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 3, "uplo");
    CHECK_REFUSED(solve('V', 'A', 'L', -1, a, 2, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 4, "n");
    CHECK_REFUSED(solve('V', 'A', 'L', 2, a, 1, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 6, "lda");
    CHECK_REFUSED(solve('V', 'V', 'L', 2, a, 2, 1, 1, 0, 0, 0, m, w, z, 2, ifail), 8, "vu");
    CHECK_REFUSED(solve('V', 'I', 'L', 2, a, 2, 0, 0, 0, 1, 0, m, w, z, 2, ifail), 9, "il");
    CHECK_REFUSED(solve('V', 'I', 'L', 2, a, 2, 0, 0, 3, 3, 0, m, w, z, 2, ifail), 9, "il");
    CHECK_REFUSED(solve('V', 'I', 'L', 2, a, 2, 0, 0, 2, 1, 0, m, w, z, 2, ifail), 10, "iu");
    CHECK_REFUSED(solve('V', 'I', 'L', 2, a, 2, 0, 0, 1, 3, 0, m, w, z, 2, ifail), 10, "iu");
    CHECK_REFUSED(solve('V', 'A', 'L', 2, a, 2, 0, 0, 0, 0, 0, nullptr, w, z, 2, ifail), 12, "m");
    CHECK_REFUSED(solve('V', 'A', 'L', 2, a, 2, 0, 0, 0, 0, 0, m, nullptr, z, 2, ifail), 13, "w");
    CHECK_REFUSED(solve('V', 'A', 'L', 2, a, 2, 0, 0, 0, 0, 0, m, w, nullptr, 2, ifail), 14, "z");
    CHECK_REFUSED(solve('V', 'A', 'L', 2, a, 2, 0, 0, 0, 0, 0, m, w, z, 1, ifail), 15, "ldz");
    CHECK_REFUSED(solve('N', 'A', 'L', 2, a, 2, 0, 0, 0, 0, 0, m, w, z, 0, ifail), 15, "ldz");
  }
  CHECK_REFUSED(tandem_dsyevr('V', 'A', 'L', 2, a, 2, 0, 0, 0, 0, 0, m, w, z, 2, nullptr), 16, "isuppz");
  CHECK_REFUSED(tandem_dsyevx('V', 'A', 'L', 2, a, 2, 0, 0, 0, 0, 0, m, w, z, 2, nullptr), 16, "ifail");

  for (const auto solve : {tandem_dsygvd, tandem_dsygv}) {
    CHECK_REFUSED(solve(4, 'V', 'L', 2, a, 2, b, 2, w), 1, "itype");
    CHECK_REFUSED(solve(1, 'X', 'L', 2, a, 2, b, 2, w), 2, "jobz");
    CHECK_REFUSED(solve(1, 'V', 'X', 2, a, 2, b, 2, w), 3, "uplo");
    CHECK_REFUSED(solve(1, 'V', 'L', -1, a, 2, b, 2, w), 4, "n");
    CHECK_REFUSED(solve(1, 'V', 'L', 2, a, 1, b, 2, w), 6, "lda");
    CHECK_REFUSED(solve(1, 'V', 'L', 2, a, 2, b, 1, w), 8, "ldb");
  }

  const auto solve = tandem_dsygvx;
  CHECK_REFUSED(solve(0, 'V', 'A', 'L', 2, a, 2, b, 2, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 1, "itype");
  CHECK_REFUSED(solve(1, 'X', 'A', 'L', 2, a, 2, b, 2, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 2, "jobz");
  CHECK_REFUSED(solve(1, 'V', 'X', 'L', 2, a, 2, b, 2, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 3, "range");
  CHECK_REFUSED(solve(1, 'V', 'A', 'X', 2, a, 2, b, 2, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 4, "uplo");
  CHECK_REFUSED(solve(1, 'V', 'A', 'L', -1, a, 2, b, 2, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 5, "n");
  CHECK_REFUSED(solve(1, 'V', 'A', 'L', 2, a, 1, b, 2, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 7, "lda");
  CHECK_REFUSED(solve(1, 'V', 'A', 'L', 2, a, 2, b, 1, 0, 0, 0, 0, 0, m, w, z, 2, ifail), 9, "ldb");
  CHECK_REFUSED(solve(1, 'V', 'V', 'L', 2, a, 2, b, 2, 1, 0, 0, 0, 0, m, w, z, 2, ifail), 11, "vu");
  CHECK_REFUSED(solve(1, 'V', 'I', 'L', 2, a, 2, b, 2, 0, 0, 0, 1, 0, m, w, z, 2, ifail), 12, "il");
  CHECK_REFUSED(solve(1, 'V', 'I', 'L', 2, a, 2, b, 2, 0, 0, 1, 3, 0, m, w, z, 2, ifail), 13, "iu");
  CHECK_REFUSED(solve(1, 'V', 'A', 'L', 2, a, 2, b, 2, 0, 0, 0, 0, 0, m, w, z, 1, ifail), 18, "ldz");

  CHECK((small == Small{}));
  CHECK((other == Small{}));
}

TEST_CASE("a bad argument to a mixed-precision solver is reported by its position", "[arguments][mixed]") {
  Small small;
  double* const a = small.a.data();
  double* const b = small.b.data();
  double* const x = small.w.data();
  Index* const ipiv = small.ipiv.data();
  Index* const iter = &small.found;

  CHECK_REFUSED(tandem_dsgesv(-1, 1, a, 2, ipiv, b, 2, x, 2, iter), 1, "n");
  CHECK_REFUSED(tandem_dsgesv(2, -1, a, 2, ipiv, b, 2, x, 2, iter), 2, "nrhs");
  CHECK_REFUSED(tandem_dsgesv(2, 1, nullptr, 2, ipiv, b, 2, x, 2, iter), 3, "a");
  CHECK_REFUSED(tandem_dsgesv(2, 1, a, 1, ipiv, b, 2, x, 2, iter), 4, "lda");
  CHECK_REFUSED(tandem_dsgesv(2, 1, a, 2, nullptr, b, 2, x, 2, iter), 5, "ipiv");
  CHECK_REFUSED(tandem_dsgesv(2, 1, a, 2, ipiv, b, 1, x, 2, iter), 7, "ldb");
  CHECK_REFUSED(tandem_dsgesv(2, 1, a, 2, ipiv, b, 2, nullptr, 2, iter), 8, "x");
  CHECK_REFUSED(tandem_dsgesv(2, 1, a, 2, ipiv, b, 2, b, 2, iter), 8, "x");
  CHECK_REFUSED(tandem_dsgesv(2, 1, a, 2, ipiv, b, 2, x, 1, iter), 9, "ldx");
  CHECK_REFUSED(tandem_dsgesv(2, 1, a, 2, ipiv, b, 2, x, 2, nullptr), 10, "iter");

  CHECK_REFUSED(tandem_dsposv('X', 2, 1, a, 2, b, 2, x, 2, iter), 1, "uplo");
  CHECK_REFUSED(tandem_dsposv('L', -1, 1, a, 2, b, 2, x, 2, iter), 2, "n");
  CHECK_REFUSED(tandem_dsposv('L', 2, -1, a, 2, b, 2, x, 2, iter), 3, "nrhs");
  CHECK_REFUSED(tandem_dsposv('L', 2, 1, a, 1, b, 2, x, 2, iter), 5, "lda");
  CHECK_REFUSED(tandem_dsposv('L', 2, 1, a, 2, b, 1, x, 2, iter), 7, "ldb");
  CHECK_REFUSED(tandem_dsposv('L', 2, 1, a, 2, b, 2, x, 1, iter), 9, "ldx");

  CHECK_REFUSED(tandem_dsgels('C', 2, 2, 1, a, 2, b, 2, x, 2, iter), 1, "trans");
  CHECK_REFUSED(tandem_zcgels('T', 0, 0, 0, nullptr, 1, nullptr, 1, nullptr, 1, iter), 1, "trans");
  CHECK_REFUSED(tandem_dsgels('N', -1, 2, 1, a, 2, b, 2, x, 2, iter), 2, "m");
  CHECK_REFUSED(tandem_dsgels('N', 2, -1, 1, a, 2, b, 2, x, 2, iter), 3, "n");
  CHECK_REFUSED(tandem_dsgels('N', 2, 2, -1, a, 2, b, 2, x, 2, iter), 4, "nrhs");
  CHECK_REFUSED(tandem_dsgels('N', 2, 2, 1, a, 1, b, 2, x, 2, iter), 6, "lda");
  CHECK_REFUSED(tandem_dsgels('N', 2, 1, 1, a, 2, b, 1, x, 1, iter), 8, "ldb");
  CHECK_REFUSED(tandem_dsgels('T', 2, 1, 1, a, 2, b, 1, x, 1, iter), 10, "ldx");

  CHECK((small == Small{}));
}

TEST_CASE("a bad argument to a solver object is reported by its position", "[arguments][mixed]") {
  Small small;
  double* const a = small.a.data();
  double* const b = small.b.data();
  double* const x = small.w.data();
  tandem_solver* solver = nullptr;

  CHECK_REFUSED(tandem_dsolver_general(-1, a, 2, &solver), 1, "n");
  CHECK_REFUSED(tandem_dsolver_general(2, nullptr, 2, &solver), 2, "a");
  CHECK_REFUSED(tandem_dsolver_general(2, a, 1, &solver), 3, "lda");
  CHECK_REFUSED(tandem_dsolver_general(2, a, 2, nullptr), 4, "solver");
  CHECK_REFUSED(tandem_dsolver_positive_definite('X', 2, a, 2, &solver), 1, "uplo");
  CHECK_REFUSED(tandem_dsolver_least_squares(-1, 2, a, 2, &solver), 1, "m");
  CHECK_REFUSED(tandem_dsolver_least_squares(2, 1, a, 1, &solver), 4, "lda");
  CHECK_REFUSED(tandem_dsolver_solve(solver, 1, b, 2, x, 2), 1, "solver");

  REQUIRE(tandem_dsolver_general(2, a, 2, &solver) == 0);
  CHECK_REFUSED(tandem_zsolver_solve(solver, 0, nullptr, 2, nullptr, 2), 1, "solver");
  CHECK_REFUSED(tandem_dsolver_solve(solver, -1, b, 2, x, 2), 2, "nrhs");
  CHECK_REFUSED(tandem_dsolver_solve(solver, 1, nullptr, 2, x, 2), 3, "b");
  CHECK_REFUSED(tandem_dsolver_solve(solver, 1, b, 1, x, 2), 4, "ldb");
  CHECK_REFUSED(tandem_dsolver_solve(solver, 1, b, 2, nullptr, 2), 5, "x");
  CHECK_REFUSED(tandem_dsolver_solve(solver, 1, b, 2, x, 1), 6, "ldx");
  tandem_solver_destroy(solver);
  tandem_solver_destroy(nullptr);

  CHECK((small == Small{}));
}

TEST_CASE("every routine refuses a null array and a short leading dimension, and writes nothing",
          "[arguments]") {
  for (const Call& call : every_routine(6, 2)) {
    const Problem<double> problem(call);
    Arrays<double> arrays = problem.input();
    Operands<double> operands = arrays.operands();
    const testing::Arguments arguments = arguments_of(call, /*complex=*/false);
    const auto spoil = [&]<class View>(View& view, const testing::Argument& argument) {
      if (!argument.used || argument.rows == 0) return;
      const View whole = view;
      const auto check_refused = [&](View bad, const std::string& name) {
        INFO(call << ", " << name);
        view = bad;
        CHECK(invoke(call, operands) < 0);
        CHECK_THAT(tandem_last_error(), ContainsSubstring(": " + name + ' '));
        view = whole;
      };
      check_refused({nullptr, whole.rows(), whole.cols(), whole.ld()}, argument.name);
      if (!argument.is_vector)
        check_refused({whole.data(), whole.rows(), whole.cols(), argument.rows - 1},
                      std::string("ld") + argument.name);
    };
    for_each_array(spoil, operands, arguments);
    CHECK(arrays == problem.input());
  }
}

TEST_CASE("the 1-norm may be spelled with the digit", "[arguments]") {
  for (const Routine routine : {Routine::gecon, Routine::trcon}) {
    const Problem<double> problem({routine, 9});
    Arrays<double> arrays = problem.input();
    CHECK(invoke({.routine = routine, .n = 9, .norm = static_cast<Norm>('1')}, arrays.operands()) == 0);
    CHECK(arrays == problem.run());
  }
}

TEST_CASE("an empty array may be null", "[arguments]") {
  Small small;
  CHECK(tandem_dgetrf(0, 5, nullptr, 1, nullptr) == 0);
  CHECK(tandem_dposv('L', 2, 0, small.a.data(), 2, nullptr, 2) == 0);
  CHECK(small.a[0] == 2);
  CHECK(tandem_dorgqr(2, 2, 0, small.a.data(), 2, nullptr) == 0);
  CHECK(small.a[0] == 1);
  CHECK(tandem_dgels('N', 0, 2, 1, nullptr, 1, small.b.data(), 2) == 0);
  CHECK(small.b[1] == 0);
}

TEST_CASE("an array that an eigensolver does not use may be null", "[arguments][eigen]") {
  const ScopedOptions scope(GENERATE(Options{}, Options{.backend = Backend::cpu}));
  for (const auto solve : {tandem_dsyevx, tandem_dsyevr}) {
    Small small;
    CHECK(solve('N', 'A', 'L', 2, small.a.data(), 2, 0, 0, 0, 0, 0, &small.found, small.w.data(), nullptr, 1,
                nullptr) == 0);
    CHECK(small.found == 2);
    CHECK(small.w[1] == 4);
  }
  Small small;
  CHECK(tandem_dsytrd('L', 1, small.a.data(), 1, small.w.data(), nullptr, nullptr) == 0);
  CHECK(tandem_dstedc('N', 1, small.w.data(), nullptr, nullptr, 1) == 0);
  CHECK(small.w[0] == 4);
}

TEST_CASE("getrs and getri refuse a pivot that would reach outside the matrix", "[arguments]") {
  const Routine routine = GENERATE(Routine::getrs, Routine::getri);
  for (const Index pivot : {Index{0}, Index{21}, (Index{1} << 32) + 15}) {
    Problem<double> problem({routine, 20, 2});
    problem.input().ipiv(11) = pivot;
    for (const Memory memory : {Memory::host, Memory::device}) {
      INFO("pivot " << pivot << " in " << name(memory) << " memory");
      const Outcome<double> outcome = problem.run({.placement = {memory}});
      CHECK(outcome.info == (routine == Routine::getrs ? -6 : -4));
      CHECK(outcome == problem.input());
    }
  }
}

TEST_CASE("options may be in lower case", "[arguments]") {
  for (const Call& call : every_variant(9, 2)) {
    INFO(call);
    const Problem<std::complex<double>> problem(call);
    Outcome<std::complex<double>> outcome{problem.input()};
    outcome.info = invoke(call, outcome.operands(), testing::Letters::lower_case);
    CHECK_THAT(problem.defect(outcome), is_empty());
  }
}

TEST_CASE("the last error belongs to its thread", "[arguments]") {
  REQUIRE(tandem_spotrf('X', 0, nullptr, 1) == -1);
  std::string at_first, afterwards;
  std::thread([&] {
    at_first = tandem_last_error();
    tandem_zgetrf(-1, 0, nullptr, 1, nullptr);
    afterwards = tandem_last_error();
  }).join();
  CHECK_THAT(at_first, is_empty());
  CHECK_THAT(afterwards, ContainsSubstring("zgetrf"));
  CHECK_THAT(tandem_last_error(), ContainsSubstring("spotrf"));
}

}  // namespace
}  // namespace tandem::suite
