// The SVD and gelsd on every path that a shape or a job selects, and on the values that have broken others.
#include <cmath>
#include <limits>
#include <span>
#include <sstream>

#include "catch.hpp"
#include "checks/svd_error.hpp"
#include "history.hpp"
#include "on_gpu.hpp"
#include "problem.hpp"
#include "qr_matrices.hpp"
#include "support/host_lapack.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

using enum SingularVectors;
using testing::Array;
using testing::error_threshold;
using testing::generate;
using testing::same_bits;

template <Scalar T>
using Limits = std::numeric_limits<Real<T>>;

struct Shape {
  Index m;
  Index n;

  [[nodiscard]] Index k() const { return std::min(m, n); }
  [[nodiscard]] Index longer() const { return std::max(m, n); }
};

/// QR comes first from 25 x 20 on.
constexpr Shape shapes[] = {{1, 1},   {2, 2},   {9, 1},   {1, 9},   {20, 20}, {24, 20},
                            {20, 24}, {25, 20}, {20, 25}, {300, 3}, {3, 300}};
constexpr Shape each_path[] = {{45, 40}, {40, 45}, {90, 35}, {35, 90}};

/// With that block there are several slabs of each kind.
constexpr Setup small_steps{2, Panel::gpu, {Memory::host}};
constexpr Setup two_ways[] = {{tuned, Panel::gpu, {Memory::device}}, {7, Panel::cpu, {Memory::host}}};

struct Jobs {
  SingularVectors u;
  SingularVectors vt;
  std::optional<SingularVectors> of_gesdd = std::nullopt;
};

Jobs gesdd_jobs(SingularVectors job, Shape shape) {
  if (job != overwrite) return {job, job, job};
  return shape.m >= shape.n ? Jobs{job, thin, job} : Jobs{thin, job, job};
}

std::vector<Jobs> every_job(Shape shape) {
  std::vector<Jobs> jobs;
  for (const SingularVectors u : {none, thin, overwrite, all}) {
    jobs.push_back(gesdd_jobs(u, shape));
    for (const SingularVectors vt : {none, thin, overwrite, all}) {
      if (u != overwrite || vt != overwrite) jobs.push_back({u, vt});
    }
  }
  return jobs;
}

std::string describe(Shape shape, const Setup& setup, Jobs jobs = {none, none}) {
  std::ostringstream text;
  text << shape.m << " x " << shape.n << ", " << setup << ", " << static_cast<char>(jobs.u)
       << static_cast<char>(jobs.vt) << (jobs.of_gesdd ? " by gesdd" : "");
  return text.str();
}

template <class T>
Array<T> unwritten(Memory memory, Index rows, Index cols) {
  Matrix<T> a(rows, cols, 1);
  testing::fill(a.view(), testing::poison<T>());
  return {memory, a};
}

template <class T>
bool is_unwritten(const Matrix<T>& a) {
  return same_bits(a.padded(), unwritten<T>(Memory::host, a.rows(), a.cols()).download().padded());
}

template <Scalar T>
struct Svd {
  Index info = 0;
  Matrix<T> a;
  Matrix<Real<T>> s;
  Matrix<T> u;  ///< and `vt`, wherever the job has put them
  Matrix<T> vt;
};

template <Scalar T>
Svd<T> decompose(const Matrix<T>& matrix, Jobs jobs, const Setup& setup) {
  const Shape shape{matrix.rows(), matrix.cols()};
  const auto count = [&](SingularVectors job, Index order) {
    return job == all ? order : (job == thin ? shape.k() : 0);
  };
  const Array<T> a(setup.placement.a, Matrix<T>(matrix.view(), 3));
  const auto s = unwritten<Real<T>>(setup.placement.column, shape.k(), 1);
  const auto u = unwritten<T>(setup.placement.b, shape.m, count(jobs.u, shape.m));
  const auto vt = unwritten<T>(setup.placement.b, count(jobs.vt, shape.n), shape.n);
  const std::span values(s.data(), shape.k());
  const auto result = jobs.of_gesdd
                          ? gesdd(*jobs.of_gesdd, a.view(), values, u.view(), vt.view(), setup.options())
                          : gesvd(jobs.u, jobs.vt, a.view(), values, u.view(), vt.view(), setup.options());
  Svd<T> found{result.value, a.download(), s.download(), u.download(), vt.download()};
  if (jobs.u == overwrite) found.u = Matrix<T>(found.a.view().col_block({0, shape.k()}));
  if (jobs.vt == overwrite) found.vt = Matrix<T>(found.a.view().row_block({0, shape.k()}));
  return found;
}

/// Infinite after a failure or a write to the padding.
template <Scalar T>
double error_of(const Matrix<T>& a, const Svd<T>& found) {
  const bool intact = found.a.padding_intact() && found.s.padding_intact() && found.u.padding_intact() &&
                      found.vt.padding_intact();
  return found.info == 0 && intact ? testing::svd_error<T>(a, found.s, found.u, found.vt) : HUGE_VAL;
}

/// Of the values' bits, and of as many vectors as `found` has.
template <Scalar T>
double disagreement(const Svd<T>& found, const Svd<T>& full) {
  if (!same_bits(found.s.view(), full.s.view())) return HUGE_VAL;
  const auto apart = [](const Matrix<T>& part, const Matrix<T>& whole) {
    return part.view().empty() ? 0 : distance<T>(part, whole.view()({0, part.rows()}, {0, part.cols()}));
  };
  return testing::worse(apart(found.u, full.u), apart(found.vt, full.vt));
}

/// Both sides' vectors once beside A, and the longer ones once in its place.
template <Scalar T>
void check(const Matrix<T>& a, const Setup& in_place = two_ways[1]) {
  const Shape shape{a.rows(), a.cols()};
  for (const auto& [job, setup] : {std::pair{thin, two_ways[0]}, std::pair{overwrite, in_place}}) {
    const Jobs jobs = gesdd_jobs(job, shape);
    INFO(describe(shape, setup, jobs));
    CHECK(error_of(a, decompose(a, jobs, setup)) < error_threshold);
  }
}

TEMPLATE_TEST_CASE("every job of the SVD gives its part of one decomposition", "[svd]", double,
                   std::complex<float>) {
  for (const Shape shape : shapes) {
    const auto a = generate<TestType>(shape.m, shape.n);
    for (const Setup& setup : {small_steps, two_ways[0]}) {
      const auto full = decompose(a, {all, all}, setup);
      for (const Jobs jobs : every_job(shape)) {
        INFO(describe(shape, setup, jobs));
        const auto found = decompose(a, jobs, setup);
        CHECK(error_of(a, found) < error_threshold);
        CHECK(disagreement(found, full) < error_threshold);
      }
    }
  }
}

TEST_CASE("a host matrix that no vectors replace is left as it was", "[svd]") {
  for (const Shape shape : each_path) {
    const auto a = generate<double>(shape.m, shape.n);
    CHECK(same_bits(decompose(a, {thin, all}, two_ways[1]).a.view(), a.view()));
  }
}

SCALAR_TEST_CASE("graded, rank-deficient and clustered matrices get an accurate SVD", "[svd]") {
  using enum Kind;
  for (const Shape shape : each_path) {
    for (const Kind kind :
         {graded, geometric, scaled, half_rank, repeated, low_rank, ones, clustered, staircase}) {
      INFO("kind " << static_cast<int>(kind));
      check(generate<TestType>(shape.m, shape.n, {.kind = kind, .cond = 1 / Limits<TestType>::epsilon()}));
    }
  }
}

SCALAR_TEST_CASE("a zero matrix has zero singular values and orthonormal vectors", "[svd]") {
  for (const Shape shape : each_path) {
    Matrix<TestType> a(shape.m, shape.n);
    testing::fill(a.view(), 0);
    check(a);
    CHECK(decompose(a, {none, none}, two_ways[0]).s(0) == 0);
  }
}

/// Near each end of the range, and where squares would leave it.
template <Scalar T>
std::array<int, 4> extreme_exponents() {
  constexpr int top = Limits<T>::max_exponent;
  return {top - 6, top * 5 / 8, -top * 5 / 8, Limits<T>::digits - top};
}

SCALAR_TEST_CASE("the SVD of a matrix at an extreme scale is the ordinary one, scaled", "[svd]") {
  using T = TestType;
  for (const Shape shape : each_path) {
    const auto a = generate<T>(shape.m, shape.n);
    for (const int exponent : extreme_exponents<T>()) {
      for (const Setup& setup : two_ways) {
        INFO(describe(shape, setup) << ", times 2^" << exponent);
        auto found = decompose(scaled<T>(a, exponent), {thin, thin}, setup);
        found.s = scaled<Real<T>>(found.s, -exponent);
        CHECK(error_of(a, found) < error_threshold);
      }
    }
  }
}

TEST_CASE("the wide J plus 1 on the diagonal has one large singular value, and then ones", "[svd]") {
  Matrix<double> a(100, 150);
  testing::fill_with(a.view(), [](Index i, Index j) { return i == j ? 2 : 1; });
  std::vector<double> known(100, 1);
  known.front() = std::sqrt(15201.0);
  for (const Setup& setup : two_ways) {
    const auto found = decompose(a, {all, all}, setup);
    CHECK(error_of(a, found) < error_threshold);
    CHECK(testing::singular_value_error<double>(known, found.s, 150) < error_threshold);
  }
}

// ---- gelsd ----

template <Scalar T>
struct Solution {
  Index info = 0;
  Index rank = -1;
  Matrix<T> a;
  Matrix<T> x;  ///< with all of B's rows
  Matrix<Real<T>> s;
};

/// B in room for max(m, n) rows, of which the further ones must not be read.
template <Scalar T>
Matrix<T> with_room(const Matrix<T>& a, const Matrix<T>& b) {
  Matrix<T> room(std::max(a.rows(), a.cols()), b.cols(), 1);
  testing::fill_with(room.view(),
                     [&](Index i, Index j) { return i < b.rows() ? b(i, j) : testing::poison<T>(); });
  return room;
}

template <Scalar T>
Solution<T> solve(const Matrix<T>& matrix, const Matrix<T>& sides, double rcond, const Setup& setup) {
  const Array<T> a(setup.placement.a, matrix);
  const Array<T> b(setup.placement.b, with_room(matrix, sides));
  const auto s = unwritten<Real<T>>(setup.placement.column, std::min(a.rows(), a.cols()), 1);
  Index rank = -1;
  const auto result = gelsd(a.view(), b.view(), std::span(s.data(), s.rows()), static_cast<Real<T>>(rcond),
                            rank, setup.options());
  return {result.value, rank, a.download(), b.download(), s.download()};
}

template <Scalar T>
double error_of(const Matrix<T>& a, const Matrix<T>& b, double rcond, const Solution<T>& found) {
  if (found.info != 0 || !found.x.padding_intact() || !found.s.padding_intact()) return HUGE_VAL;
  return testing::gelsd_error<T>(a, b, {found.x, found.s, rcond, found.rank});
}

/// The rank must be the host's, so `rcond` lies in a gap between the singular values.
template <Scalar T>
void check_against_host(const Matrix<T>& a, Index nrhs, double rcond) {
  const Shape shape{a.rows(), a.cols()};
  const auto b = generate<T>(shape.m, nrhs, {.seed = 2});
  Solution<T> host{.a = a, .x = with_room(a, b), .s = Matrix<Real<T>>(shape.k(), 1)};
  REQUIRE(testing::host::gelsd<T>(host.a.view(), host.x.view(), host.s.view(), rcond, host.rank) == 0);
  const double condition = host.s(0) / host.s(host.rank - 1);
  const Range unknowns{0, shape.n};

  for (const Setup& setup : {small_steps, two_ways[0]}) {
    INFO(describe(shape, setup) << ", nrhs " << nrhs << ", rcond " << rcond);
    const auto found = solve(a, b, rcond, setup);
    CHECK(found.rank == host.rank);
    CHECK(distance<Real<T>>(found.s, host.s) < error_threshold);
    CHECK(distance<T>(found.x.view().row_block(unknowns), host.x.view().row_block(unknowns)) <
          error_threshold * condition);
    CHECK(error_of(a, b, rcond, found) < error_threshold);
  }
}

SCALAR_TEST_CASE("gelsd finds the host's rank, singular values and shortest solution", "[svd][gelsd]") {
  for (const Shape shape : shapes) {
    for (const Index nrhs : {1, 37})
      check_against_host(generate<TestType>(shape.m, shape.n, {.kind = Kind::arithmetic, .cond = 10}), nrhs,
                         -1);
  }
  for (const Shape shape : each_path) {
    for (const Kind kind : {Kind::half_rank, Kind::low_rank, Kind::ones})
      check_against_host(generate<TestType>(shape.m, shape.n, {kind}), 3, 1e-4);
    check_against_host(generate<TestType>(shape.m, shape.n, {.kind = Kind::clustered, .cond = 4}), 3, 0.5);
  }
}

TEST_CASE("gelsd drops what is at most rcond times the largest value, by default 2^-53", "[svd][gelsd]") {
  Matrix<double> a(5, 5);
  const std::array values{1.0, 0.5, 0x1p-52, 0x1p-53, 0.0};
  testing::fill_with(a.view(), [&](Index i, Index j) { return i == j ? values.at(i) : 0; });
  const std::pair<double, Index> cases[] = {{-1, 3},  {0, 3},    {1, 3},      {7, 3},
                                            {0.5, 1}, {0.49, 2}, {1e-300, 4}, {std::nan(""), 3}};
  for (const auto& [rcond, rank] : cases) {
    for (const Index nrhs : {0, 1}) {
      INFO("rcond " << rcond << ", nrhs " << nrhs);
      const auto b = generate<double>(5, nrhs);
      const auto found = solve(a, b, rcond, two_ways[nrhs]);
      CHECK(found.rank == rank);
      for (Index i = 0; i < 5; ++i) {
        CHECK(found.s(i) == values.at(i));
        if (nrhs > 0) CHECK(found.x(i) == (i < rank ? b(i) / values.at(i) : 0));
      }
    }
  }
}

TEST_CASE("gelsd clears all of B for a zero matrix, and keeps a NaN in B to its column", "[svd][gelsd]") {
  for (const Shape shape : each_path) {
    INFO(describe(shape, small_steps));
    const auto a = generate<double>(shape.m, shape.n);
    auto b = generate<double>(shape.m, 2, {.seed = 2});
    const auto zero = solve(scaled<double>(a, -9999), b, -1, small_steps);
    CHECK((zero.info == 0 && zero.rank == 0 && zero.s(0) == 0 && largest<double>(zero.x) == 0));

    const auto clean = solve(a, b, -1, small_steps);
    b(3, 0) = std::nan("");
    const auto found = solve(a, b, -1, small_steps);
    CHECK((found.info == 0 && std::isnan(found.x(0, 0))));
    CHECK(same_bits(found.x.view().col_block({1, 2}), clean.x.view().col_block({1, 2})));
  }
}

SCALAR_TEST_CASE("gelsd scales A and B separately, and gives the residual at B's scale", "[svd][gelsd]") {
  using T = TestType;
  const auto [huge, large, small, tiny] = extreme_exponents<T>();
  const std::pair<int, int> scales[] = {{huge, huge}, {tiny, tiny},  {huge, large},
                                        {0, huge},    {small, tiny}, {small, 0}};
  for (const Shape shape : each_path) {
    const auto a = generate<T>(shape.m, shape.n, {.kind = Kind::arithmetic, .cond = 2});
    const auto b = generate<T>(shape.m, 2, {.seed = 2});
    for (const auto& [of_a, of_b] : scales) {
      INFO(describe(shape, two_ways[0]) << ", A times 2^" << of_a << ", B times 2^" << of_b);
      auto found = solve(scaled<T>(a, of_a), scaled<T>(b, of_b), -1, two_ways[0]);
      const HostView<T> x = found.x.view().row_block({0, shape.n});
      const HostView<T> residual = found.x.view().row_block({shape.n, shape.longer()});
      testing::copy(scaled<T>(x, of_a - of_b), x);
      testing::copy(scaled<T>(residual, -of_b), residual);
      found.s = scaled<Real<T>>(found.s, -of_a);
      CHECK(found.rank == shape.k());
      CHECK(error_of(a, b, -1, found) < error_threshold);
    }
  }
}

// ---- Both ----

TEST_CASE("the SVD and gelsd are accurate at sizes that take the tuned blocks and slabs",
          "[svd][gelsd][gpu][large]") {
  constexpr Setup from_host{tuned, Panel::gpu, {Memory::host}};
  constexpr double cond = 1e12;
  check(generate<double>(4600, 4600, {.kind = Kind::graded, .cond = cond}), from_host);
  check(generate<double>(2100, 4300, {.kind = Kind::half_rank}), from_host);
  check(generate<double>(2300, 2001, {.kind = Kind::clustered, .cond = cond}), from_host);
  check(generate<double>(200'000, 60), from_host);

  for (const Shape shape : {Shape{6000, 1501}, Shape{1501, 6000}}) {
    INFO(describe(shape, from_host));
    const auto a = generate<double>(shape.m, shape.n);
    const auto b = generate<double>(shape.m, 3, {.seed = 2});
    const auto found = solve(a, b, -1, from_host);
    CHECK(found.rank == shape.k());
    CHECK(error_of(a, b, -1, found) < error_threshold);
  }
}

TEST_CASE("a matrix that is not finite gets info 1, and nothing is written", "[svd][gelsd]") {
  for (const Shape shape : {Shape{200, 200}, each_path[2], each_path[3]}) {
    for (const double bad : {HUGE_VAL, std::nan("")}) {
      // At this scale a step that came too early would change A and B.
      auto a = scaled<double>(generate<double>(shape.m, shape.n, {Kind::ones}), 1000);
      const auto b = scaled<double>(generate<double>(shape.m, 2), 1000);
      (std::isinf(bad) ? a(0, 0) : a(shape.m - 1, shape.n - 1)) = bad;
      for (const Setup& setup : two_ways) {
        INFO(describe(shape, setup) << ", with " << bad);
        const auto svd = decompose(a, gesdd_jobs(all, shape), setup);
        CHECK((svd.info == 1 && same_bits(svd.a.view(), a.view())));
        CHECK((is_unwritten(svd.s) && is_unwritten(svd.u) && is_unwritten(svd.vt)));
        const auto solution = solve(a, b, -1, setup);
        CHECK((solution.info == 1 && same_bits(solution.a.view(), a.view()) && is_unwritten(solution.s)));
        CHECK(same_bits(solution.x.view(), with_room(a, b).view()));
      }
    }
  }
}

TEST_CASE("one side's vectors leave while the other's are computed", "[svd][ordering][sim]") {
  constexpr Index n = 20;
  const Array<double> a(Memory::device, generate<double>(n, n)), s(Memory::device, n, 1);
  const Array<double> u(Memory::pinned, n, n), vt(Memory::device, n, n);
  sim::inject({}, /*keep_history=*/true);
  CHECK(gesdd(all, a.view(), std::span(s.data(), n), u.view(), vt.view(), small_steps.options()).ok());
  const Steps history = sim::history();
  sim::inject({});
  CHECK(concurrent(named(history, "download").front(), named(history, "gemm", "update").back()));
}

/// The most that gesvd's jobs and gelsd take on the device beyond their arrays, in squares of the shorter
/// side. All of it is reserved before the scan, which an infinity ends.
double squares_of_workspace(Shape shape, const Options& options, Index set_aside = 0) {
  const Index k = shape.k();
  const Array<double> a(Memory::device, shape.m, shape.n), other(Memory::device, shape.m, shape.n);
  const Array<double> square(Memory::device, k, k), s(Memory::device, k, 1);
  const Array<double> b(Memory::device, shape.longer(), k);
  const double infinity = HUGE_VAL;
  testing::copy_anywhere(1, 1, sizeof infinity, &infinity, 1, a.data(), 1);
  const std::span values(s.data(), k);
  const auto u = shape.m >= shape.n ? other.view() : square.view();
  const auto vt = shape.m >= shape.n ? square.view() : other.view();

  Index most = 0;
  Index rank = 0;
  for (const SingularVectors job : {thin, overwrite, none}) {
    REQUIRE(tandem_release_memory() == 0);
    const auto result = job == none ? gelsd(a.view(), b.view(), values, -1.0, rank, options)
                                    : gesdd(job, a.view(), values, u, vt, options);
    REQUIRE(result.value == 1);
    most = std::max(most, tandem_memory_usage("device_peak"));
  }
  return static_cast<double>(most - set_aside) / static_cast<double>(k * k * Index{sizeof(double)});
}

TEST_CASE("the SVD and gelsd take at most five squares of the shorter side", "[svd][memory]") {
  // The scratch space of every call is many times a small square, so that of a tiny call is set aside.
  const Index n = on_gpu() ? 4096 : 400;
  const Options options{.block = on_gpu() ? tuned : 8};
  const Index fixed = on_gpu() ? 0 : std::llround(squares_of_workspace({1, 1}, options) * sizeof(double));
  for (const Shape shape : {Shape{n, n}, {n + n / 5, n}, {n, n + n / 5 + 1}, {12 * n, n}, {n, 12 * n}}) {
    INFO(shape.m << " x " << shape.n);
    CHECK(squares_of_workspace(shape, options, fixed) <= 5);
  }
}

}  // namespace
}  // namespace tandem::suite
