// The hybrid QR iteration on its own, from a Hessenberg matrix to its Schur form.
#include <map>

#include "catch.hpp"
#include "checks/general_eigen_error.hpp"
#include "gpublas/schur/windows.hpp"
#include "history.hpp"
#include "hybrid/schur/solver.hpp"
#include "on_device.hpp"
#include "on_gpu.hpp"
#include "small_integers.hpp"
#include "support/host_lapack.hpp"
#include "support/random.hpp"
#include "support/scalar.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;

template <Scalar T>
constexpr Real<T> epsilon = std::numeric_limits<Real<T>>::epsilon();

template <Scalar T>
using Entry = std::function<T(Index, Index)>;

template <Scalar T>
Matrix<T> hessenberg(Index n, const Entry<T>& entry) {
  return matrix_of<T>(n, n, [&](Index i, Index j) { return i <= j + 1 ? entry(i, j) : T{}; });
}

/// The Hessenberg form of a full matrix.
template <Scalar T>
Matrix<T> reduced(Matrix<T> a) {
  Matrix<T> tau(a.rows(), 1);
  REQUIRE(host::gehrd<T>({0, a.rows()}, a.view(), tau.view()) == 0);
  return hessenberg<T>(a.rows(), a.view());
}

template <Scalar T>
Matrix<T> random_hessenberg(Index n) {
  return reduced(matrix_of<T>(n, n, testing::RandomEntries<T>(n)));
}

/// A Jordan block, between two copies of a random reflector.
template <Scalar T>
Matrix<T> rotated_jordan(Index n) {
  const Matrix<T> v = matrix_of<T>(n, 1, testing::RandomEntries<T>(5));
  double squares = 0;
  for (Index i = 0; i < n; ++i) squares += testing::squared(v(i));
  Matrix<T> q = hessenberg<T>(n, std::equal_to<>());
  host::gemm<T>(Op::none, Op::adjoint, static_cast<Real<T>>(-2 / squares), v, v, 1, q.view());
  Matrix<T> a = hessenberg<T>(n, [](Index i, Index j) { return i == j || i + 1 == j; });
  Matrix<T> half(n, n);
  host::gemm<T>(Op::none, Op::none, 1, q, a, 0, half.view());
  host::gemm<T>(Op::none, Op::none, 1, half, q, 0, a.view());
  return reduced(a);
}

template <Scalar T>
std::map<std::string, Matrix<T>> hard_matrices(Index n) {
  using R = Real<T>;
  const testing::RandomEntries<T> noise(1);
  const Matrix<T> random = random_hessenberg<T>(n);
  const auto graded = [n](Index k) { return std::pow(epsilon<T>, static_cast<R>(k) / static_cast<R>(n)); };
  const auto cyclic = [n](Index i, Index j) { return T(i == (j + 1) % n); };
  const R huge = std::ldexp(R{1}, std::numeric_limits<R>::max_exponent * 5 / 8);
  const std::map<std::string, Entry<T>> entries{
      {"random", random.view()},
      {"random entries", noise},
      {"graded downwards", [&](Index i, Index j) { return noise(i, j) * graded(i + j); }},
      {"graded upwards", [&](Index i, Index j) { return noise(i, j) * graded(2 * n - i - j); }},
      {"Grcar", [](Index i, Index j) { return i > j ? T{-1} : T(j <= i + 3); }},
      {"Jordan", [](Index i, Index j) { return i >= j; }},
      {"cyclic", cyclic},
      {"nearly cyclic", [&](Index i, Index j) { return cyclic(i, j) + noise(i, j) * epsilon<T>; }},
      {"cyclic with a weak link", [&](Index i, Index j) { return cyclic(i, j) * (i == 0 ? epsilon<T> : 1); }},
      {"weakly coupled exchanges",
       [&](Index i, Index j) { return (i ^ 1) == j ? T{1} : cyclic(i, j) * std::sqrt(epsilon<T>); }},
      {"skew", [](Index i, Index j) { return T(i == j + 1) - T(j == i + 1); }},
      {"zero", [](Index, Index) { return 0; }},
      {"triangular", [&](Index i, Index j) { return i > j ? 0 : noise(i, j); }},
      {"split",
       [&](Index i, Index j) { return i > j && (i == n / 2 || i == n - 2 || i < 3) ? 0 : random(i, j); }},
      {"split into pairs", [&](Index i, Index j) { return i > j && i % 2 == 0 ? 0 : noise(i, j); }},
      {"huge", [&](Index i, Index j) { return random(i, j) * huge; }},
      {"tiny", [&](Index i, Index j) { return random(i, j) / huge; }},
  };
  std::map<std::string, Matrix<T>> all{{"rotated Jordan", rotated_jordan<T>(n)}};
  for (const auto& [name, entry] : entries) all[name] = hessenberg<T>(n, entry);
  return all;
}

struct How {
  std::optional<Index> block;
  Job job = Job::vectors;
  std::optional<Range> active{};
  std::optional<int> threads{};
  std::optional<Index> stalls{};
};

template <Scalar T>
struct Decomposition {
  Index info = 0;
  Matrix<T> t;
  Matrix<T> z;
  testing::Eigenvalues w;
  Steps steps;  ///< on the simulated device
};

template <Scalar T>
Decomposition<T> decompose(const Matrix<T>& h, const How& how) {
  const Index n = h.rows();
  OnDevice device;
  gpu::Context& ctx = device.ctx;
  core::Settings settings = core::settings();
  settings.block = how.block;
  gpu::SchurTuning& tuning = ctx.tuning.schur;
  tuning = gpu::Tuning::for_device(ctx.device.properties()).under(settings).schur;
  tuning.threads = how.threads.value_or(tuning.threads);
  tuning.stalls = how.stalls.value_or(tuning.stalls);

  const DeviceView<T> t = device.upload(h);
  const DeviceView<T> z = device.upload(hessenberg<T>(n, std::equal_to<>()));
  const gpu::PinnedBuffer<T> w(ctx.pinned_memory, n, 1);
  const gpu::PinnedBuffer<Real<T>> wi(ctx.pinned_memory, is_complex<T> ? 0 : n, 1);
  const hybrid::SchurSolver<T> solver(ctx, n, how.job);
  sim::inject({}, /*keep_history=*/true);
  const core::Info info = solver.solve(how.active.value_or(Range{0, n}), t,
                                       how.job == Job::vectors ? z : DeviceView<T>(), w.view(), wi.view());
  Steps steps = sim::history();
  sim::inject({});
  return {info.value, device.download(t), device.download(z), testing::eigenvalues_of<T>(w.view(), wi.view()),
          std::move(steps)};
}

/// NaN if an element is.
template <Scalar T>
double one_norm(const Matrix<T>& a) {
  double norm = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    const T* const column = &a(0, j);
    double sum = 0;
    for (Index i = 0, rows = a.rows(); i < rows; ++i) sum += std::abs(column[i]);
    norm = testing::worse(norm, sum);
  }
  return norm;
}

/// The worse of H - Z T Z^H and I - Z^H Z, in LAPACK's units.
template <Scalar T>
double similarity_error(Matrix<T> h, const Decomposition<T>& found) {
  const Index n = h.rows();
  const double norm = std::max(one_norm(h), std::numeric_limits<double>::min());
  Matrix<T> product(n, n);
  host::gemm<T>(Op::none, Op::none, 1, found.z, found.t, 0, product.view());
  host::gemm<T>(Op::none, Op::adjoint, -1, product, found.z, 1, h.view());
  host::gemm<T>(Op::adjoint, Op::none, 1, found.z, found.z, 0, product.view());
  for (Index i = 0; i < n; ++i) product(i, i) -= 1;
  return testing::worse(one_norm(h) / norm, one_norm(product)) / (static_cast<double>(n) * epsilon<T>);
}

/// Whether each real 2 x 2 block is in standard form, and has the pair that stands beside it.
template <Scalar T>
bool has_standard_blocks(const Decomposition<T>& found) {
  const Matrix<T>& t = found.t;
  for (Index k = 1; k < t.rows(); ++k) {
    if (t(k, k - 1) == T{}) continue;
    const double above = std::real(t(k - 1, k)) / found.w[k].imag();
    const double below = std::real(t(k, k - 1)) / found.w[k].imag();
    if (t(k, k) != t(k - 1, k - 1) || found.w[k] != std::conj(found.w[k - 1]) ||
        !(std::abs(above * below + 1) < 8 * epsilon<T>))
      return false;
  }
  return true;
}

template <Scalar T>
std::string defect(const Matrix<T>& h, const Decomposition<T>& found) {
  if (found.info != 0) return "info is " + std::to_string(found.info);
  if (!found.t.padding_intact() || !found.z.padding_intact()) return "the padding was written";
  if (!testing::holds_schur_form<T>(found.t, found.w) || !has_standard_blocks(found)) return "no Schur form";
  const double error = similarity_error(h, found);
  return testing::passes(error) ? "" : "the error is " + std::to_string(error);
}

template <Scalar T>
bool same_form(const Decomposition<T>& a, const Decomposition<T>& b) {
  return a.w == b.w && testing::same_bits(a.t.view(), b.t.view());
}

SCALAR_TEST_CASE("the QR iteration finds the Schur form of hard matrices", "[schur]") {
  using T = TestType;
  const std::vector<std::pair<Index, std::optional<Index>>> sizes{
      {1, {}}, {2, {}}, {5, {}}, {13, 1}, {31, 2}, {50, 7}, {on_gpu() ? 301 : 140, {}}};
  for (const auto& [n, block] : sizes) {
    for (const auto& [name, h] : hard_matrices<T>(n)) {
      INFO(name << ", n = " << n);
      const Decomposition<T> found = decompose(h, {.block = block});
      CHECK_THAT(defect(h, found), is_empty());
      CHECK(named(found.steps, "hseqr").empty());
    }
  }
}

SCALAR_TEST_CASE("the QR iteration converges by itself where entries span most of the range", "[schur]") {
  using T = TestType;
  constexpr int reach = std::numeric_limits<Real<T>>::max_exponent * 3 / 4;
  for (unsigned seed = 1; seed <= 100; ++seed) {
    INFO("seed " << seed);
    std::minstd_rand random(seed);
    const testing::RandomEntries<T> noise(seed);
    Matrix<T> h = hessenberg<T>(12, noise);
    for (Index k = 0; k < 144; ++k)
      h(k % 12, k / 12) *= std::ldexp(Real<T>{1}, static_cast<int>(random() % (2UL * reach)) - reach);
    const Decomposition<T> found = decompose(h, {});
    CHECK(found.info == 0);
    CHECK(testing::passes(similarity_error(h, found)));
    CHECK(named(found.steps, "hseqr").empty());
  }
}

SCALAR_TEST_CASE("the Schur form has the same bits without Z, and on any number of threads",
                 "[schur][threads]") {
  using T = TestType;
  for (const auto& [n, block] : {std::pair<Index, std::optional<Index>>{45, 3}, {on_gpu() ? 700 : 200, {}}}) {
    INFO("n = " << n);
    const Matrix<T> h = random_hessenberg<T>(n);
    const Decomposition<T> alone = decompose(h, {.block = block, .threads = 1});
    CHECK_THAT(defect(h, alone), is_empty());
    const Decomposition<T> together = decompose(h, {.block = block, .threads = 4});
    CHECK((same_form(together, alone) && testing::same_bits(together.z.view(), alone.z.view())));
    CHECK(same_form(decompose(h, {.block = block, .job = Job::values}), alone));
  }
}

SCALAR_TEST_CASE("the QR iteration keeps to the active rows", "[schur]") {
  using T = TestType;
  constexpr Index n = 30;
  for (const Range active : {Range{4, 25}, Range{0, 17}, Range{28, 30}, Range{7, 8}}) {
    INFO(active.begin << " to " << active.end);
    Matrix<T> h = random_hessenberg<T>(n);
    for (Index k = 1; k < n; ++k) {
      if (k <= active.begin || k >= active.end) h(k, k - 1) = 0;
    }
    const Decomposition<T> found = decompose(h, {.block = 2, .active = active});
    CHECK_THAT(defect(h, found), is_empty());
    for (const Range rest : {Range{0, active.begin}, Range{active.end, n}})
      CHECK(testing::same_bits(found.t.view()(rest, rest), h.view()(rest, rest)));
  }
}

// The last rows converge first, so that hseqr takes over in the middle.
SCALAR_TEST_CASE("the host's hseqr finishes an iteration that stalls", "[schur]") {
  using T = TestType;
  constexpr Index n = 40;
  const Matrix<T> random = random_hessenberg<T>(n);
  const Matrix<T> h =
      hessenberg<T>(n, [&](Index i, Index j) { return j >= 35 ? random(i, j) : T(i == (j + 1) % 35); });
  for (const Index stalls : {0, 2}) {
    const Decomposition<T> found = decompose(h, {.block = 2, .stalls = stalls});
    if (!on_gpu()) CHECK(named(found.steps, "hseqr").size() == 1);
    CHECK_THAT(defect(h, found), is_empty());
    CHECK(same_form(decompose(h, {.block = 2, .job = Job::values, .stalls = stalls}), found));
  }
}

SCALAR_TEST_CASE("NaN and Inf end the QR iteration, with the eigenvalues found so far", "[schur]") {
  using T = TestType;
  using Limits = std::numeric_limits<Real<T>>;
  constexpr Index n = 40;
  constexpr Range sound{28, n};
  Matrix<T> h = random_hessenberg<T>(n);
  h(sound.begin, sound.begin - 1) = 0;
  const Decomposition<T> right = decompose(h, {.block = 2});
  for (const Real<T> poison : {Limits::quiet_NaN(), Limits::infinity()}) {
    for (const Index col : {0, 13, 27}) {
      Matrix<T> poisoned = h;
      poisoned(col / 2, col) = poison;
      const Decomposition<T> found = decompose(poisoned, {.block = 2});
      CHECK((found.info > 0 && found.info <= sound.begin));
      CHECK(std::equal(found.w.begin() + sound.begin, found.w.end(), right.w.begin() + sound.begin));
    }
  }
}

// One queue takes all of the device's work, so there is no wait to drop.
TEST_CASE("the host chases bulges beside the far updates of the round before", "[schur][ordering][sim]") {
  const Steps steps = decompose(random_hessenberg<double>(60), {.block = 2}).steps;
  CHECK(named(steps, "wait").empty());
  CHECK(named(steps, "hseqr").empty());
  const sim::Step* fetch = nullptr;
  const sim::Step* update = nullptr;
  std::map<std::string, int> overlapped;
  for (const sim::Step& step : steps) {
    if (step.name == "fetch windows") fetch = &step;
    if (step.name == "transform strips") update = &step;
    if (step.name != "schur: chase" && step.name != "schur: deflation") continue;
    REQUIRE(step.ordered_after(*fetch));
    if (update == nullptr || !update->ordered_after(*fetch)) continue;
    REQUIRE(concurrent(step, *update));
    ++overlapped[step.name];
  }
  CHECK(overlapped["schur: chase"] > std::ssize(named(steps, "schur: chase")) * 3 / 4);
  CHECK(overlapped["schur: deflation"] > 0);
}

SCALAR_TEST_CASE("windows travel, and their strips are multiplied in place", "[schur][operations]") {
  using T = TestType;
  using gpu::Windows;
  for (const Windows windows : {Windows::single({0, 1}), Windows{{3, 20}, 1, 7}, Windows{{40, 240}, 35, 97},
                                Windows::single({2, 2 + (on_gpu() ? gpu::largest_window : 9)})}) {
    const Range span = windows.span;
    const Index n = span.end + 37;
    INFO("order " << windows.order);
    Matrix<T> h = small_integers<T>(n, n, 1);
    Matrix<T> z = small_integers<T>(45, n, 2);
    const Matrix<T> u = small_integers<T>(windows.order, span.size(), 3);
    OnDevice device;
    gpu::Queue& queue = device.ctx.panel;
    const DeviceView<T> on_h = device.upload(h);
    const DeviceView<T> on_z = device.upload(z);
    const DeviceView<T> transposes = device.upload(u);
    const gpu::PinnedBuffer<T> packed(device.ctx.pinned_memory, u.rows(), u.cols());
    const gpu::PinnedBuffer<T> pinned_u(device.ctx.pinned_memory, u.rows(), u.cols());
    testing::copy<T>(u, pinned_u.view());
    gpu::fetch_windows<T>(queue, windows, on_h, packed.view());
    device.ctx.finish();

    const auto multiply = [&](Side side, Index k, HostView<T> a) {
      if (a.empty()) return;
      const HostView<const T> q = u.view()({0, windows[k].size()}, windows.packed(k));
      if (side == Side::left) host::gemm<T>(Op::adjoint, Op::none, 1, q, Matrix<T>(a), 0, a);
      if (side == Side::right) host::gemm<T>(Op::none, Op::none, 1, Matrix<T>(a), q, 0, a);
    };
    for (Index k = 0; k < windows.count(); ++k) {
      const Range window = windows[k];
      for (Index j = 0; j < window.size(); ++j) {
        for (Index i = 0; i < std::min(window.size(), j + gpu::bulge_depth + 1); ++i) {
          packed.view()(i, windows.packed(k).begin + j) += 1;
          h(window.begin + i, window.begin + j) += 1;
        }
      }
      multiply(Side::left, k, h.view()(window, {window.end, n}));
      multiply(Side::right, k, h.view()({0, window.begin}, window));
      multiply(Side::right, k, z.view().col_block(window));
    }
    gpu::return_windows<T>(queue, windows, packed.view(), pinned_u.view(), on_h, transposes);
    gpu::transform_strips<T>(queue, windows, transposes, {.h = on_h, .cols = span});
    gpu::transform_strips<T>(queue, windows, transposes, {.h = on_h, .rows = span});
    gpu::transform_strips<T>(queue, windows, transposes, {on_h, {span.end, n}, {0, span.begin}, on_z});
    CHECK(same(device.download(on_h), h));
    CHECK(same(device.download(on_z), z));
  }
}

}  // namespace
}  // namespace tandem::suite
