// As checks_test.cpp, for the checks of the Hessenberg and bidiagonal reductions, the SVD, gelsd and geev.
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "checks/general_eigen_error.hpp"
#include "checks/reduction_error.hpp"
#include "checks/svd_error.hpp"
#include "checks/tests/expect.hpp"
#include "support/generate.hpp"
#include "support/host_lapack.hpp"
#include "testers/case.hpp"

namespace tandem::testing {
namespace {

/// Calls check(side, op, c) with a C for each way to multiply by a matrix of this order.
template <Scalar T>
void for_each_product(Index order, const std::function<void(Side, Op, const Matrix<T>&)>& check) {
  for (const Op op : {Op::none, Op::adjoint}) {
    check(Side::left, op, generate<T>(order, 3));
    check(Side::right, op, generate<T>(3, order));
  }
}

template <class T>
void expect_sharp_corners(const std::string& what, Matrix<T>& a, const std::function<double()>& error) {
  for (T* const entry : {&a(0, 0), &a(a.rows() / 2, a.cols() / 2), &a(a.rows() - 1, a.cols() - 1)})
    expect_sharp(what, *entry, error);
}

template <Scalar T>
void check_hessenberg(const std::string& label, Index n, Range active, Method method) {
  Matrix<T> a = generate<T>(n, n, {}, 3);
  make_triangular_outside(active, a.view());
  Matrix<T> factors = a;
  Matrix<T> tau(n - 1, 1);
  host::gehrd(active, factors.view(), tau.view());
  const std::function<double()> error = [&] { return gehrd_error<T>(active, a, factors, tau, method); };
  expect_sharp_corners(label + "H", factors, error);
  for (T* const entry :
       {&factors(active.end - 1, active.begin), &factors(0, n - 1), &factors(n - 1, 0), &tau(0)})
    expect_sharp(label + "gehrd", *entry, error);

  Matrix<T> q = factors;
  host::unghr(active, q.view(), tau);
  expect_sharp_corners(label + "unghr", q, [&] { return unghr_error<T>(active, factors, tau, q, method); });
  for_each_product<T>(n, [&](Side side, Op op, const Matrix<T>& c) {
    Matrix<T> product = c;
    host::unmhr<T>(side, op, active, factors, tau, product.view());
    expect_sharp_corners(label + "unmhr", product,
                         [&] { return unmhr_error<T>(side, op, active, factors, tau, c, product, method); });
  });
}

template <Scalar T>
void check_bidiagonal(const std::string& label, Index m, Index n, Method method) {
  const Index steps = std::min(m, n);
  const Matrix<T> a = generate<T>(m, n, {}, 3);
  Matrix<T> factors = a, tauq(steps, 1), taup(steps, 1);
  Matrix<Real<T>> d(steps, 1), e(steps - 1, 1);
  host::gebrd(factors.view(), d.view(), e.view(), tauq.view(), taup.view());
  const std::function<double()> error = [&] { return gebrd_error<T>(a, factors, d, e, tauq, taup, method); };
  for (T* const entry :
       {&factors(m - 1, 1), &factors(1, n - 1), &factors(2, 2), &tauq(steps - 1), &taup(steps - 1)})
    expect_sharp(label + "gebrd", *entry, error);
  expect_sharp(label + "e", e(steps - 2), error);
  expect_sharp(label + "d with its copy", d(3), [&] {
    factors(3, 3) = d(3);
    return error();
  });

  for (const BidiagonalFactor factor : {BidiagonalFactor::q, BidiagonalFactor::p}) {
    const bool is_q = factor == BidiagonalFactor::q;
    const Index k = is_q ? n : m;
    const Matrix<T>& tau = is_q ? tauq : taup;
    const HostView<const T> v =
        is_q ? factors.view().col_block({0, steps}) : factors.view().row_block({0, steps});
    Matrix<T> formed(v);
    host::ungbr(factor, k, formed.view(), tau);
    expect_sharp_corners(label + "ungbr", formed,
                         [&] { return ungbr_error<T>(factor, k, v, tau, formed, method); });
    for_each_product<T>(is_q ? m : n, [&](Side side, Op op, const Matrix<T>& c) {
      Matrix<T> product = c;
      host::unmbr<T>(factor, side, op, k, v, tau, product.view());
      expect_sharp_corners(label + "unmbr", product,
                           [&] { return unmbr_error<T>(factor, side, op, k, v, tau, c, product, method); });
    });
  }
}

template <Scalar T>
void swap_columns(HostView<T> a, Index i, Index j) {
  std::swap_ranges(&a(0, i), &a(0, i) + a.rows(), &a(0, j));
}

template <Scalar T>
void check_svd(const std::string& label, Index m, Index n, Method method) {
  const Range thin{0, std::min(m, n)};
  const Matrix<T> a = generate<T>(m, n, {}, 3);
  Matrix<T> u(m, m), vt(n, n);
  Matrix<Real<T>> s(thin.end, 1);
  host::gesdd(SingularVectors::all, Matrix<T>(a).view(), s.view(), u.view(), vt.view());
  const auto error = [&](Input<T> left, Input<T> right) -> std::function<double()> {
    return [&a, &s, left, right, method] { return svd_error<T>(a, s, left, right, method); };
  };
  const HostView<T> thin_u = u.view().col_block(thin);
  const HostView<T> thin_vt = vt.view().row_block(thin);
  expect_sharp_corners(label + "U", u, error(u, vt));
  expect_sharp_corners(label + "V", vt, error(u, vt));
  expect_sharp(label + "the last value", s(thin.end - 1), error(thin_u, thin_vt));
  for (const auto& partial : {error(thin_u, {}), error({}, thin_vt), error({}, {})})
    expect_sharp(label + "the first value, with vectors missing", s(0), partial);
  const std::vector<double> known = host_singular_values<T>(a);
  expect_sharp(label + "known values", s(thin.end - 1),
               [&] { return singular_value_error<T>(known, s, m + n); });

  swap_columns(u.view(), 0, thin.end - 1);
  expect(!passes(error(u, vt)()) && !passes(error(u, {})()), label + "vectors in the wrong order fail");
  for (Index j = 0; j < n; ++j) std::swap(vt(0, j), vt(thin.end - 1, j));
  expect(!passes(error({}, vt)()), label + "right vectors in the wrong order fail");
  std::swap(s(0), s(thin.end - 1));
  expect(!passes(error(u, vt)()), label + "a right decomposition in the wrong order fails");
}

template <Scalar T>
void check_least_squares(const std::string& label, Index m, Index n, Kind kind, Method method) {
  const Matrix<T> a = generate<T>(m, n, {.kind = kind});
  const Matrix<T> b = generate<T>(m, 2, {.seed = 2});
  Matrix<T> x(std::max(m, n), 2);
  copy(b, x.view().row_block({0, m}));
  Matrix<Real<T>> s(std::min(m, n), 1);
  MinimumNorm<T> found{.x = x, .s = s, .rcond = 0x1p-12};
  host::gelsd(Matrix<T>(a).view(), x.view(), s.view(), 0x1p-12, found.rank);
  const auto error = [&] { return gelsd_error<T>(a, b, found, method); };
  expect_sharp(label + "gelsd", x(n - 1, 1), error);
  expect_sharp(label + "the rank", found.rank, error);
  if (m > n && found.rank == n)
    expect_sharp(label + "the residual's length", x(m - 1, 0),
                 [&] { return gelsd_error<T>(a, b, found, Method::full); });
  if (kind != Kind::repeated) return;
  x(0, 0) += T(0.25);
  x(1, 0) -= T(0.25);
  expect(!passes(error()), label + "a solution that is not the shortest fails");
}

template <Scalar T>
void check_eigenpairs(const std::string& label, Index n, Method method) {
  const Matrix<T> a = generate<T>(n, n, {}, 3);
  Matrix<T> w(n, 1), vl(n, n), vr(n, n);
  Matrix<Real<T>> wi(n, 1);
  host::geev(Job::vectors, Job::vectors, Matrix<T>(a).view(), w.view(), wi.view(), vl.view(), vr.view());
  const auto error = [&](Input<T> left, Input<T> right) {
    return geev_error<T>(a, eigenvalues_of<T>(w, wi), left, right, method);
  };
  expect_sharp_corners(label + "VL", vl, [&] { return error(vl, {}); });
  expect_sharp_corners(label + "VR", vr, [&] { return error({}, vr); });
  expect_sharp(label + "eigenvalues alone", w(0), [&] { return error({}, {}); });
  expect(!passes(error(vr, {})), label + "right vectors are not left ones");

  Matrix<T> changed = vr;
  fill_with(changed.view(), [&](Index i, Index j) { return vr(i, j) * T(1.0625); });
  expect(!passes(error({}, changed)), label + "vectors of another length fail");
  // Each complex vector times (3 + 4 i) / 5.
  fill_with(changed.view(), [&](Index i, Index j) -> T {
    if constexpr (is_complex<T>) {
      return vr(i, j) * T(3, 4) / T(5);
    } else {
      if (wi(j) == 0) return vr(i, j);
      return (3 * vr(i, j) + (wi(j) > 0 ? -4 * vr(i, j + 1) : 4 * vr(i, j - 1))) / 5;
    }
  });
  expect(!passes(error({}, changed)), label + "vectors of another phase fail");
  if constexpr (!is_complex<T>) {
    fill_with(wi.view(), [&](Index i, Index) { return -wi(i); });
    expect(!passes(error({}, {})), label + "pairs with the lower eigenvalue first fail");
  }
}

template <Scalar T>
void check_balancing(const std::string& label) {
  constexpr Index n = 20;
  Matrix<T> a = generate<T>(n, n);
  fill_with(a.view(), [&](Index i, Index j) {
    const bool isolates = i != j && (i == 3 || i == 11 || j == 7);
    return isolates ? T(0) : a(i, j) * std::ldexp(Real<T>{1}, static_cast<int>(i % 5 - j % 5));
  });
  Matrix<T> w(n, 1), vl(n, n), vr(n, n);
  Matrix<Real<T>> wi(n, 1), scale(n, 1), rconde(n, 1), rcondv(n, 1);
  Balancing<T> balancing{.active = {}, .scale = scale};
  host::geevx(Balance::both, Job::vectors, Job::vectors, Sense::values, Matrix<T>(a).view(), w.view(),
              wi.view(), vl.view(), vr.view(), balancing.active, scale.view(), balancing.norm, rconde.view(),
              rcondv.view());
  expect(balancing.active == Range{1, n - 2}, label + "three eigenvalues are isolated");
  const std::function<double()> error = [&] { return balancing_error<T>(a, balancing); };
  expect_sharp_corners(label + "scale", scale, error);
  expect_sharp(label + "abnrm", balancing.norm, error);
  expect_sharp(label + "rconde", rconde(5),
               [&] { return rconde_error<T>(balancing, eigenvalues_of<T>(w, wi), vl, vr, rconde); });
}

template <Scalar T>
void check_all(Method method, Index n) {
  const std::string label = label_of<T>(method);
  for (const Range active : {Range{0, n}, Range{3, n - 4}, Range{5, 6}})
    check_hessenberg<T>(label, n, active, method);
  for (const auto& [rows, cols] : {std::pair{n, n}, {n, n / 2}, {n / 2, n}}) {
    const std::string shaped = label + std::to_string(rows) + " x " + std::to_string(cols) + ' ';
    check_bidiagonal<T>(shaped, rows, cols, method);
    check_svd<T>(shaped, rows, cols, method);
    for (const Kind kind : {Kind::dominant, Kind::repeated}) {
      // Equal columns leave a wide matrix of this shape square and ill conditioned.
      check_least_squares<T>(shaped, rows, kind == Kind::repeated && rows < cols ? rows + 6 : cols, kind,
                             method);
    }
  }
  check_eigenpairs<T>(label, n, method);
}

/// An error is judged against the matrix, however large or small that is.
void check_scales(Method method, double scale) {
  constexpr Index n = 30;
  Matrix<double> a = generate<double>(n, n);
  fill_with(a.view(), [&](Index i, Index j) { return a(i, j) * scale; });
  Matrix<double> left(n, n), right(n, n), values(n, 1), wi(n, 1);
  const auto expect_fine = [&](const std::string& what, const std::function<double()>& error) {
    const double right_value = values(0);
    expect(passes(error()), what + " of a scaled matrix passes");
    values(0) += scale == 0 ? 1e-300 : scale * 1e-9;
    expect(!passes(error()), what + " of a scaled matrix fails with a small error");
    values(0) = right_value;
  };
  host::gesdd(SingularVectors::all, Matrix<double>(a).view(), values.view(), left.view(), right.view());
  expect_fine("the SVD", [&] { return svd_error<double>(a, values, left, right, method); });
  expect_fine("U", [&] { return svd_error<double>(a, values, left, {}, method); });
  expect_fine("S", [&] { return svd_error<double>(a, values, {}, {}, method); });
  host::geev(Job::vectors, Job::vectors, Matrix<double>(a).view(), values.view(), wi.view(), left.view(),
             right.view());
  expect_fine("geev",
              [&] { return geev_error<double>(a, eigenvalues_of<double>(values, wi), left, right, method); });
}

void check_known_values() {
  for (const auto& [name, kind] : kind_names) {
    if (!has_prescribed_singular_values(kind)) continue;
    std::vector<double> found = host_singular_values<float>(generate<float>(23, 40, {.kind = kind}));
    expect(passes(singular_value_error<double>(prescribed_singular_values({.kind = kind}, 23),
                                               {found.data(), 23, 1}, 40) *
                  0x1p-29),
           std::string(name) + " has its singular values");
  }
  const std::vector<double> steps = prescribed_singular_values({.kind = Kind::staircase}, 25);
  expect(steps[4] < steps[0] && steps[0] - steps[4] < 2e-4 && steps[5] == 0.8, "staircase has its clusters");

  expect(passes(spectrum_error<double>({1, 2, 2}, {2, 1, 2})), "eigenvalues may come in any order");
  expect(!passes(spectrum_error<double>({1, 2, 2}, {2, 1, 1})), "each comes as often as it should");
  expect(!passes(spectrum_error<double>({1, 2}, {poison<double>(), 1})), "NaN is no eigenvalue");
}

}  // namespace
}  // namespace tandem::testing

int main() {
  using namespace tandem::testing;
#define CHECK(T)                    \
  check_all<T>(Method::full, 30);   \
  check_all<T>(Method::probe, 100); \
  check_balancing<T>(label_of<T>(Method::full));
  TANDEM_TESTING_EACH_SCALAR(CHECK)
  for (const double scale : {0x1p600, 0x1p-600, 0.0}) {
    check_scales(Method::full, scale);
    check_scales(Method::probe, scale);
  }
  check_known_values();
  return failures == 0 ? 0 : 1;
}
