// As checks_test.cpp, for the eigensolvers' checks and matrices.
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "checks/eigen_error.hpp"
#include "checks/tests/expect.hpp"
#include "support/hermitian_matrices.hpp"
#include "support/host_lapack.hpp"
#include "testers/case.hpp"

namespace tandem::testing {
namespace {

template <Scalar T>
Matrix<T> one_triangle(Uplo uplo, Matrix<T> a) {
  poison_other_triangle(uplo, a);
  return a;
}

template <Scalar T>
T& corner(Uplo uplo, Matrix<T>& a) {
  return uplo == Uplo::lower ? a(a.rows() - 1, 1) : a(0, a.rows() - 2);
}

template <Scalar T>
void check_steps(const std::string& label, Uplo uplo, const Matrix<T>& a, Method method) {
  const Index n = a.rows();
  const Matrix<T> x = generate<T>(n, 1, {.seed = 2});
  Matrix<T> y = x;
  host::hemv<T>(uplo, 2, a, x, 3, y.view());
  expect_sharp(label + "hemv", y(n - 1), [&] { return hemv_error<T>(uplo, 2, a, x, 3, x, y); });

  Matrix<T> factors = a;
  Matrix<Real<T>> d(n, 1);
  Matrix<Real<T>> e(n - 1, 1);
  Matrix<T> tau(n - 1, 1);
  host::hetrd(uplo, factors.view(), d.view(), e.view(), tau.view());
  const auto error = [&] { return hetrd_error<T>(uplo, a, factors, d, e, tau, method); };
  expect_sharp(label + "V", corner(uplo, factors), error);
  expect_sharp(label + "d", d(n / 2), error);
  expect_sharp(label + "e", e(n - 2), error);
  expect_sharp(label + "tau", tau(3), error);
  expect_sharp(label + "the copy of e", uplo == Uplo::lower ? factors(3, 2) : factors(2, 3),
               [&] { return holds_tridiagonal<T>(uplo, factors, d, e) ? 0 : error_threshold; });

  Matrix<T> q = factors;
  host::ungtr(uplo, q.view(), tau);
  for (T* const entry : {&q(0, 1), &q(n - 1, 1), &q(2, n - 1)})
    expect_sharp(label + "ungtr", *entry, [&] { return ungtr_error<T>(uplo, factors, tau, q, method); });

  for (const Side side : {Side::left, Side::right}) {
    for (const Op op : {Op::none, Op::adjoint}) {
      const Matrix<T> c = side == Side::left ? generate<T>(n, 3) : generate<T>(3, n);
      Matrix<T> product = c;
      host::unmtr<T>(side, uplo, op, factors, tau, product.view());
      for (T* const entry : {&product(0, 0), &product(c.rows() - 1, c.cols() - 1)}) {
        expect_sharp(label + "unmtr", *entry,
                     [&] { return unmtr_error<T>(side, uplo, op, factors, tau, c, product, method); });
      }
    }
  }
}

template <Scalar T>
void check_pairs(const std::string& label, const Eigenproblem<T>& problem, Matrix<Real<T>> w, Matrix<T> z,
                 Method method) {
  const Index n = z.rows();
  for (const Orthogonality promise : {Orthogonality::by_construction, Orthogonality::by_accuracy}) {
    const auto error = [&] { return eigenpairs_error<T>(problem, w, z, method, promise); };
    expect_sharp(label + "Z", z(n - 1, n / 2), error);
    expect_sharp(label + "the largest eigenvalue", w(n - 1), error);
  }
  const auto fails_after = [&](const auto& damage) {
    Matrix<Real<T>> values = w;
    Matrix<T> vectors = z;
    damage(values, vectors);
    return !passes(eigenpairs_error<T>(problem, values, vectors, method, Orthogonality::by_accuracy));
  };
  const auto take = [&](Matrix<Real<T>>& values, Matrix<T>& vectors, Index from, Index to) {
    values(to) = w(from);
    copy(z.view().col_block({from, from + 1}), vectors.view().col_block({to, to + 1}));
  };
  expect(fails_after([&](auto& values, auto& vectors) { take(values, vectors, 4, 5); }),
         label + "a pair that comes twice, in place of another, fails");
  expect(fails_after([&](auto& values, auto& vectors) {
           take(values, vectors, 4, 5);
           take(values, vectors, 5, 4);
         }),
         label + "right pairs in the wrong order fail");
  expect(fails_after([](auto& /*values*/, auto& vectors) { fill(vectors.view().col_block({7, 8}), 0); }),
         label + "a zero vector fails");
  const Range some{3, 9};
  expect(passes(eigenpairs_error<T>(problem, w.view().row_block(some), z.view().col_block(some), method)),
         label + "some of the pairs pass");
}

template <Scalar T>
void check_subsets(const std::string& label, const std::vector<double>& spectrum, Matrix<Real<T>> w) {
  const Index n = w.rows();
  const auto accepts = [&](const Subset& subset, Range places) {
    return passes(eigenvalue_error<T>(spectrum, subset, w.view().row_block(places)));
  };
  expect_sharp(label + "eigenvalues", w(n - 1), [&] { return eigenvalue_error<T>(spectrum, All{}, w); });
  expect(!accepts(All{}, {0, n - 1}), label + "too few eigenvalues fail");

  const auto before = [&](Index k) { return (spectrum[k - 1] + spectrum[k]) / 2; };
  for (const Subset& subset : {Subset(Range{1, 5}), Subset(Interval{before(1), before(5)})}) {
    expect(accepts(subset, {1, 5}), label + "the right subset passes");
    for (const Range wrong : {Range{0, 5}, Range{2, 5}, Range{1, 4}, Range{1, 6}, Range{2, 6}, Range{1, 1}})
      expect(!accepts(subset, wrong), label + "a subset with other members fails");
  }
  const Interval doubtful{spectrum[1], before(5)};
  expect(accepts(doubtful, {1, 5}) && accepts(doubtful, {2, 5}) && !accepts(doubtful, {3, 5}),
         label + "an eigenvalue at the end of an interval may be in or out");
  expect(accepts(Interval{2 * spectrum.back(), 3 * spectrum.back()}, {0, 0}),
         label + "an empty interval passes");

  w(2) = w(1);
  expect(!accepts(All{}, {0, n}), label + "an eigenvalue that comes twice, in place of another, fails");
}

template <Scalar T>
void check_eigensolvers(Method method, Index n) {
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const std::string label = label_of<T>(method) + static_cast<char>(uplo) + ' ';
    const Matrix<T> a = one_triangle(uplo, generate<T>(n, n, {.form = Form::hermitian}, 3));
    const Matrix<T> b = one_triangle(uplo, overlap_matrix<T>(n));
    check_steps(label, uplo, a, method);

    Matrix<T> z = a;
    Matrix<Real<T>> w(n, 1);
    host::heevd(Job::vectors, uplo, z.view(), w.view());
    check_pairs<T>(label, {uplo, a}, w, z, method);
    check_subsets<T>(label, host_spectrum<T>({uplo, a}), w);

    for (const Pencil pencil : {Pencil::ax_lbx, Pencil::abx_lx, Pencil::bax_lx}) {
      const std::string typed = label + "type " + std::to_string(static_cast<int>(pencil)) + ' ';
      Matrix<T> factor = b;
      z = a;
      host::hegvd(pencil, Job::vectors, uplo, z.view(), factor.view(), w.view());
      check_pairs<T>(typed, {uplo, a, pencil, b, factor}, w, z, method);
      const Eigenproblem<T> unfactored{uplo, a, pencil, b};
      expect(passes(eigenpairs_error<T>(unfactored, w, z, method)), typed + "passes without the factor");
      expect(passes(eigenvalue_error<T>(host_spectrum(unfactored), All{}, w)),
             typed + "has the host's spectrum");
      const Pencil other = pencil == Pencil::abx_lx ? Pencil::bax_lx : Pencil::abx_lx;
      expect(!passes(eigenpairs_error<T>({uplo, a, other, b}, w, z, method)),
             typed + "fails as another type");

      Matrix<T> reduced = a;
      host::hegst<T>(pencil, uplo, reduced.view(), factor);
      expect_sharp(typed + "hegst", corner(uplo, reduced),
                   [&] { return hegst_error<T>(pencil, uplo, a, factor, reduced, method); });
    }
  }
}

/// An error is judged against the matrix, however large or small that is.
void check_scales(Method method) {
  constexpr Index n = 30;
  for (const double scale : {0x1p600, 0x1p-600, 0.0}) {
    Matrix<double> a = generate<double>(n, n, {.form = Form::hermitian});
    fill_with(a.view(), [&](Index i, Index j) { return a(i, j) * scale; });
    Matrix<double> z = a;
    Matrix<double> w(n, 1);
    host::heevd(Job::vectors, Uplo::lower, z.view(), w.view());
    expect(passes(eigenpairs_error<double>({.a = a}, w, z, method)), "a scaled matrix passes");
    w(n - 1) += scale == 0 ? 1e-300 : scale * 1e-10;
    expect(!passes(eigenpairs_error<double>({.a = a}, w, z, method)),
           "a small error in a scaled matrix fails");
  }
}

template <Scalar T>
void check_kinds() {
  constexpr Index n = 63;
  for (const auto& [name, kind] : kind_names) {
    if (is_for_schur_step(kind)) continue;
    const std::string label = label_of<T>(Method::full) + std::string(name);
    const Recipe recipe{.kind = kind, .form = Form::hermitian};
    const Matrix<T> a = generate<T>(n, n, recipe);
    bool hermitian = true;
    Index nonzeros = 0;
    for (Index k = 0; k < n * n; ++k) {
      hermitian = hermitian && a(k % n, k / n) == conjugate(a(k / n, k % n));
      nonzeros += a(k % n, k / n) != T(0) ? 1 : 0;
    }
    expect(hermitian, label + " is Hermitian");
    expect(kind >= Kind::diagonal ? nonzeros < 3 * n : nonzeros > n * n * 9 / 10, label + " has its shape");
    if (!has_prescribed_spectrum(kind)) continue;
    const std::vector<double> wanted = prescribed_spectrum(recipe, n);
    Matrix<Real<T>> w(n, 1);
    std::copy(wanted.begin(), wanted.end(), w.data());
    expect(passes(eigenvalue_error<T>(host_spectrum<T>({.a = a}), All{}, w)), label + " has its spectrum");
  }
}

void check_known_spectra() {
  const auto spectrum = [](Kind kind, Index n) {
    return host_spectrum<double>({.a = generate<double>(n, n, {.kind = kind, .form = Form::hermitian})});
  };
  const auto copies = [](const std::vector<double>& values, double wanted, double within) {
    return std::count_if(values.begin(), values.end(),
                         [&](double x) { return std::abs(x - wanted) < within; });
  };
  constexpr double wilkinson_pair = 10.746194182903;
  expect(copies(spectrum(Kind::wilkinson, 21), wilkinson_pair, 1e-11) == 2,
         "Wilkinson's matrix has its pair");
  expect(copies(spectrum(Kind::glued_wilkinson, 63), wilkinson_pair, 1e-3) == 6, "glued ones have a cluster");
  expect(copies(spectrum(Kind::laplacian, 3), 2 - std::numbers::sqrt2, 1e-14) == 1, "the Laplacian is right");
  expect(copies(spectrum(Kind::low_rank, 40), 0, 1e-14) == 35, "low_rank has rank 5");
  expect(copies(spectrum(Kind::half_rank, 40), 0, 1e-14) == 20, "half_rank has rank n / 2");
  const std::vector<double> repeated = spectrum(Kind::repeated, 49);
  expect(copies(repeated, repeated[0], 1e-14) == 7, "repeated has each eigenvalue sqrt(n) times");
  const std::vector<double> random = spectrum(Kind::random, 40);
  expect(random[15] < 0 && random[25] > 0, "a random Hermitian matrix is indefinite");
  const std::vector<double> overlap = host_spectrum<double>({.a = overlap_matrix<double>(200)});
  expect(overlap.front() > 0 && overlap.back() < 5.5 * overlap.front(), "B is well conditioned");
}

}  // namespace
}  // namespace tandem::testing

int main() {
  using namespace tandem::testing;
#define CHECK(T)                             \
  check_eigensolvers<T>(Method::full, 40);   \
  check_eigensolvers<T>(Method::probe, 200); \
  check_kinds<T>();
  TANDEM_TESTING_EACH_SCALAR(CHECK)
  check_scales(Method::full);
  check_scales(Method::probe);
  check_known_spectra();
  return failures == 0 ? 0 : 1;
}
