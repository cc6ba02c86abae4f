// geev and geevx on the matrices that strain balancing and the back-substitution, and their promise that a
// result has the same bits whatever else is asked for.
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <optional>
#include <span>

#include "catch.hpp"
#include "checks/general_eigen_error.hpp"
#include "support/array.hpp"
#include "support/host_lapack.hpp"
#include "support/random.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

using testing::Array;
using testing::Eigenvalues;
using testing::Matrix;
using testing::Memory;
using testing::passes;
using testing::same_bits;

template <Scalar T>
using Limits = std::numeric_limits<Real<T>>;

/// A call of geevx, or without `balance` of geev.
struct Ask {
  Job left = Job::vectors;
  Job right = Job::vectors;
  std::optional<Balance> balance = std::nullopt;
  Sense sense = Sense::none;
};

struct Way {
  std::optional<Index> block = std::nullopt;
  Memory memory = Memory::device;
};

constexpr std::array two_ways{Way{}, Way{7, Memory::host}};

template <Scalar T>
Matrix<T> poisoned(Index rows, Index cols) {
  Matrix<T> a(rows, cols, 1);
  testing::fill(a.view(), testing::poison<T>());
  return a;
}

/// A call's arrays and scalars. Those that it does not take are empty.
template <Scalar T>
struct Results {
  using R = Real<T>;

  Results(const Matrix<T>& input, const Ask& ask)
      : n(input.rows()),
        a(input.view(), 2),
        w(poisoned<T>(n, 1)),
        wi(column(!is_complex<T>)),
        vl(poisoned<T>(ask.left == Job::vectors ? n : 0, n)),
        vr(poisoned<T>(ask.right == Job::vectors ? n : 0, n)),
        scale(column(ask.balance.has_value())),
        rconde(column(ask.sense == Sense::values || ask.sense == Sense::both)),
        rcondv(column(ask.sense == Sense::vectors || ask.sense == Sense::both)) {}

  [[nodiscard]] Matrix<R> column(bool wanted) const { return poisoned<R>(wanted ? n : 0, 1); }
  [[nodiscard]] Eigenvalues values() const { return testing::eigenvalues_of<T>(w, wi); }
  [[nodiscard]] testing::Balancing<T> balancing() const { return {active, scale, abnrm}; }
  [[nodiscard]] double error(const Matrix<T>& input) const {
    return testing::geev_error<T>(input, values(), vl, vr);
  }

  Index n;
  Matrix<T> a;
  Matrix<T> w;
  Matrix<R> wi;
  Matrix<T> vl;
  Matrix<T> vr;
  Matrix<R> scale;
  Matrix<R> rconde;
  Matrix<R> rcondv;
  Range active;
  R abnrm = -1;
  Index info = 0;
};

/// A matrix's copy in some kind of memory, which comes back at the end of the scope.
template <Scalar T>
class Lent {
 public:
  Lent(Memory memory, Matrix<T>& home) : home_(home), array_(memory, home) {}
  Lent(const Lent&) = delete;
  Lent& operator=(const Lent&) = delete;
  ~Lent() { array_.download(home_); }

  [[nodiscard]] MatrixView<T> view() const { return array_.view(); }
  [[nodiscard]] std::span<T> span() const { return {array_.data(), static_cast<std::size_t>(array_.rows())}; }

 private:
  Matrix<T>& home_;
  Array<T> array_;
};

template <Scalar T>
void call(Results<T>& r, const Ask& ask, Memory memory) {
  const Lent a(memory, r.a);
  const Lent w(memory, r.w);
  const Lent wi(memory, r.wi);
  const Lent vl(memory, r.vl);
  const Lent vr(memory, r.vr);
  const Lent scale(memory, r.scale);
  const Lent rconde(memory, r.rconde);
  const Lent rcondv(memory, r.rcondv);
  const auto with_values = [&](auto... values) {
    if (!ask.balance) return geev(ask.left, ask.right, a.view(), values..., vl.view(), vr.view());
    return geevx(*ask.balance, ask.left, ask.right, ask.sense, a.view(), values..., vl.view(), vr.view(),
                 r.active, scale.span(), r.abnrm, rconde.span(), rcondv.span());
  };
  if constexpr (is_complex<T>) {
    r.info = with_values(w.span()).value;
  } else {
    r.info = with_values(w.span(), wi.span()).value;
  }
}

template <Scalar T>
Results<T> solve(const Matrix<T>& a, const Ask& ask = {}, const Way& way = {}, Index info = 0) {
  const ScopedOptions scope({.block = way.block});
  Results<T> results(a, ask);
  call(results, ask, way.memory);
  REQUIRE(results.info == info);
  return results;
}

template <Scalar T>
Results<T> solve_on_host(const Matrix<T>& a, Balance balance, Sense sense) {
  Results<T> r(a, {.balance = balance, .sense = sense});
  REQUIRE(testing::host::geevx(balance, Job::vectors, Job::vectors, sense, r.a.view(), r.w.view(),
                               r.wi.view(), r.vl.view(), r.vr.view(), r.active, r.scale.view(), r.abnrm,
                               r.rconde.view(), r.rcondv.view()) == 0);
  return r;
}

// ---- Matrices ----

using Entry = std::function<std::complex<double>(Index, Index)>;

/// A real matrix takes the real parts.
template <Scalar T>
Matrix<T> square(Index n, const Entry& entry) {
  Matrix<T> a(n, n);
  testing::fill_with(a.view(), [&](Index i, Index j) {
    if constexpr (is_complex<T>) {
      return T(entry(i, j));
    } else {
      return static_cast<T>(entry(i, j).real());
    }
  });
  return a;
}

constexpr testing::RandomEntries<std::complex<double>> noise(6);

Entry jordan(double value) {
  return [value](Index i, Index j) { return j == i ? value : j == i + 1 ? 1 : 0; };
}

/// Rotations on the diagonal, all alike, and identities above them: two defective eigenvalues.
std::complex<double> jordan_of_pairs(Index i, Index j) {
  if (i / 2 == j / 2) return i == j ? 1 : static_cast<double>(j - i);
  return j == i + 2 ? 1 : 0;
}

Entry circulant(Index n) {
  return [n](Index i, Index j) { return (j == i ? 2 : 0) + (j == (i + 1) % n ? 1 : 0); };
}

/// D^-1 A D, where D is irregular and spans 2^spread.
Entry badly_scaled(Entry entry, int spread) {
  return [entry = std::move(entry), spread](Index i, Index j) {
    const auto power = [&](Index k) { return static_cast<int>(spread / 2.0 * noise(k, -1).real()); };
    return entry(i, j) * std::ldexp(1.0, power(j) - power(i));
  };
}

/// Triangular but for the second third of its rows and columns, and shuffled. The order is no multiple of 11.
Entry permutable(Index n) {
  return [n](Index row, Index col) {
    const Index i = (11 * row + 3) % n;
    const Index j = (11 * col + 3) % n;
    return i <= j || (j >= n / 3 && i < 2 * n / 3) ? noise(i, j) : 0;
  };
}

struct Family {
  const char* name;
  Entry entry;
};

std::vector<Family> families(Index n) {
  return {
      {"random", noise},
      {"zero", [](Index, Index) { return 0; }},
      {"identity", [](Index i, Index j) { return i == j ? 1 : 0; }},
      {"ones", [](Index, Index) { return 1; }},
      {"upper triangular", [](Index i, Index j) { return i <= j ? noise(i, j) : 0; }},
      {"lower triangular", [](Index i, Index j) { return i >= j ? noise(i, j) : 0; }},
      {"Jordan", jordan(1)},
      {"nilpotent", jordan(0)},
      {"Jordan of pairs", jordan_of_pairs},
      {"defective and full", [](Index i, Index j) { return i == j  ? 1e-3
                                                           : i < j ? 1e3
                                                                   : 0; }},
      {"skew", [](Index i, Index j) { return noise(i, j) - std::conj(noise(j, i)); }},
      {"companion", [](Index i, Index j) { return i == 0       ? noise(i, j)
                                                  : i == j + 1 ? 1
                                                               : 0; }},
      {"graded",
       [n](Index i, Index j) {
         return noise(i, j) * std::exp2(-20.0 * static_cast<double>(i + j) / static_cast<double>(n));
       }},
      {"badly scaled", badly_scaled(noise, 30)},
      {"permutable", permutable(n)},
  };
}

// ---- Residuals ----

SCALAR_TEST_CASE("geev finds normalized left and right eigenvectors of every kind of matrix", "[geev]") {
  for (const Index n : {1, 2, 3, 38}) {
    for (const auto& [name, entry] : families(n)) {
      const Matrix<TestType> a = square<TestType>(n, entry);
      for (const Way& way : two_ways) {
        INFO(name << ", n = " << n << ", block " << way.block.value_or(0));
        CHECK(passes(solve(a, {}, way).error(a)));
      }
    }
  }
}

// In a Jordan block each row multiplies the vector by 1 / eps, or for the eigenvalue 0 by nearly the whole
// range. The first row of the last matrix has a real eigenvalue, so that its pairs lie across the edges of
// blocks.
SCALAR_TEST_CASE("eigenvectors stay finite through many blocks of a defective matrix", "[geev]") {
  const Entry shifted_pairs = [](Index i, Index j) {
    return i == 0 ? 1 : j == 0 ? 0 : jordan_of_pairs(i - 1, j - 1);
  };
  for (const Entry& entry : {jordan(1), jordan(0), shifted_pairs}) {
    for (const auto& [n, block] : {std::pair<Index, Index>{41, 1}, {41, 2}, {263, 128}}) {
      INFO("n = " << n << ", block " << block);
      const Matrix<TestType> a = square<TestType>(n, entry);
      CHECK(passes(solve(a, {}, {block}).error(a)));
    }
  }
}

// This order gives each thread of a team several elements.
TEMPLATE_TEST_CASE("geevx balances and solves a large matrix", "[geev][gpu]", double, std::complex<float>) {
  constexpr Index n = 1250;
  const Matrix<TestType> a = square<TestType>(n, badly_scaled(permutable(n), 8));
  const Results<TestType> ours = solve(a, {.balance = Balance::both});
  CHECK(ours.active == Range{n / 3, 2 * n / 3});
  CHECK(passes(testing::balancing_error<TestType>(a, ours.balancing())));
  CHECK(passes(ours.error(a)));
}

SCALAR_TEST_CASE("the eigenvalues of 2 I plus the cyclic shift lie on a circle", "[geev][hard]") {
  constexpr Index n = 200;
  Eigenvalues known;
  for (Index k = 0; k < n; ++k)
    known.push_back(2.0 + std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(k) / n));
  const Matrix<TestType> a = square<TestType>(n, circulant(n));
  const Results<TestType> ours = solve(a);
  CHECK(passes(ours.error(a)));
  CHECK(passes(testing::spectrum_error<TestType>(known, ours.values())));
}

SCALAR_TEST_CASE("balancing recovers the eigenvalues of a badly scaled matrix", "[geev]") {
  using T = TestType;
  constexpr Index n = 30;
  const Entry skew = [](Index i, Index j) { return noise(i, j) - std::conj(noise(j, i)); };
  const Eigenvalues known = solve_on_host(square<T>(n, skew), Balance::none, Sense::none).values();
  const Matrix<T> a = square<T>(n, badly_scaled(skew, Limits<T>::max_exponent / 3));
  CHECK(passes(testing::spectrum_error<T>(known, solve(a).values())));
  CHECK(!passes(testing::spectrum_error<T>(known, solve(a, {.balance = Balance::none}).values())));
}

// ---- The ends of the range ----

SCALAR_TEST_CASE("geevx's results follow the scale of the matrix over the whole range", "[geev][hard]") {
  using T = TestType;
  using R = Real<T>;
  constexpr Index n = 20;
  const Ask ask{.balance = Balance::both, .sense = Sense::both};
  for (const Entry& entry : {Entry(noise), jordan(1)}) {
    const Matrix<T> a = square<T>(n, entry);
    const Results<T> plain = solve(a, ask);
    for (const int exponent : {Limits<T>::max_exponent - 6, Limits<T>::max_exponent / 4,
                               Limits<T>::min_exponent / 4, Limits<T>::min_exponent + 16}) {
      INFO("times 2^" << exponent);
      const R factor = std::ldexp(R{1}, exponent);
      Matrix<T> scaled = a;
      testing::fill_with(scaled.view(), [&](Index i, Index j) { return a(i, j) * factor; });
      Results<T> ours = solve(scaled, ask);
      CHECK(passes(testing::balancing_error<T>(scaled, ours.balancing())));
      CHECK(ours.a(n - 1, n - 1) == ours.w(n - 1));
      for (Index i = 0; i < n; ++i) {
        ours.w(i) /= factor;
        if (!is_complex<T>) ours.wi(i) /= factor;
      }
      CHECK(passes(ours.error(a)));
      // An estimate of an inverse's 1-norm may differ that much between two Schur forms.
      const auto widest = [](const Matrix<R>& gaps) {
        return *std::max_element(gaps.data(), gaps.data() + n);
      };
      if (plain.active.size() == n)
        CHECK(std::abs(std::log(widest(ours.rcondv) / factor / widest(plain.rcondv))) < std::log(n));
    }
  }
}

SCALAR_TEST_CASE("geev returns for entries at both ends of the range", "[geev][hard]") {
  using T = TestType;
  constexpr Index n = 12;
  const double huge = Limits<T>::max() / (4 * n);
  const double tiny = Limits<T>::denorm_min();
  const std::vector<Family> extremes{
      {"huge above, tiny below", [=](Index i, Index j) { return i < j ? huge : tiny; }},
      {"cycle", [=](Index i, Index j) { return j == i + 1             ? 1
                                               : i == n - 1 && j == 0 ? tiny
                                                                      : 0; }},
      {"huge beside a block",
       [=](Index i, Index j) {
         return j == 0 ? 0 : i == 0 ? huge : i > j ? 1e-20 : 1;
       }},
  };
  for (const auto& [name, entry] : extremes) {
    INFO(name);
    const Matrix<T> a = square<T>(n, entry);
    CHECK(passes(solve(a).error(a)));
  }
}

SCALAR_TEST_CASE("geev and geevx write nothing if A has a NaN or an infinity", "[geev][hard]") {
  using T = TestType;
  constexpr Index n = 9;
  for (const double bad : {std::nan(""), -HUGE_VAL}) {
    const Matrix<T> a = square<T>(n, [bad](Index i, Index j) {
      return i == n - 1 && j == 2 ? std::complex(is_complex<T> ? 0 : bad, bad) : noise(i, j);
    });
    for (const Ask& ask : {Ask{}, Ask{.balance = Balance::both, .sense = Sense::both}}) {
      const Results<T> before(a, ask);
      for (const Way& way : two_ways) {
        const Results<T> after = solve(a, ask, way, n);
        for (const auto array : {&Results<T>::a, &Results<T>::w, &Results<T>::vl, &Results<T>::vr})
          CHECK(same_bits((before.*array).padded(), (after.*array).padded()));
        for (const auto array :
             {&Results<T>::wi, &Results<T>::scale, &Results<T>::rconde, &Results<T>::rcondv})
          CHECK(same_bits((before.*array).padded(), (after.*array).padded()));
      }
    }
  }
}

TEST_CASE("a conjugate pair stays one when its imaginary parts underflow", "[geev][hard]") {
  const Matrix<float> a = square<float>(60, [](Index, Index) { return 0x1p-120; });
  const Results<float> found = solve(a);
  for (Index j = 0; j < a.cols(); ++j) {
    const Range parts{j, found.wi(j, 0) > 0 ? j + 2 : j + 1};
    double squares = 0;
    for (Index k = parts.begin; k < parts.end; ++k) {
      for (Index i = 0; i < a.rows(); ++i) squares += std::norm(found.vr(i, k));
    }
    CHECK(std::abs(squares - 1) < 1e-5);
    j = parts.end - 1;
  }
}

// ---- The same bits ----

SCALAR_TEST_CASE("each result of geev and geevx has the same bits whatever else is asked for", "[geev]") {
  using T = TestType;
  using enum Job;
  constexpr Balance both = Balance::both;
  const auto agree = [](const auto& some, const auto& all) {
    return some.rows() == 0 || same_bits(some.view(), all.view());
  };
  for (const Index n : {12, 110}) {
    const Matrix<T> a = square<T>(n, badly_scaled(noise, 8));
    const Sense with_vectors = n < 75 ? Sense::vectors : Sense::none;  // trsna is slow
    const Results<T> all = solve(a, {vectors, vectors, both, n < 75 ? Sense::both : Sense::values});
    CHECK(passes(all.error(a)));
    for (const Ask& ask :
         {Ask{values, values}, Ask{vectors, values}, Ask{values, vectors, both, with_vectors},
          Ask{values, values, both, with_vectors}, Ask{vectors, vectors}}) {
      INFO("n = " << n << ", jobs " << static_cast<char>(ask.left) << static_cast<char>(ask.right));
      const Results<T> some = solve(a, ask, {.memory = ask.left == values ? Memory::host : Memory::device});
      CHECK((agree(some.w, all.w) && agree(some.wi, all.wi)));
      CHECK((agree(some.vl, all.vl) && agree(some.vr, all.vr)));
      CHECK((agree(some.scale, all.scale) && agree(some.rcondv, all.rcondv)));
      const bool has_schur_form = ask.balance && (ask.right == vectors || ask.sense != Sense::none);
      CHECK(agree(some.a, has_schur_form ? all.a : a));
    }
  }
}

// ---- geevx beside the host LAPACK's ----

SCALAR_TEST_CASE("geevx balances as the host LAPACK does", "[geev][compatibility]") {
  using T = TestType;
  constexpr Index n = 26;
  for (const Balance balance : {Balance::none, Balance::permute, Balance::scale, Balance::both}) {
    for (const Entry& entry : {badly_scaled(noise, 30), badly_scaled(permutable(n), 10), jordan(1)}) {
      INFO("balanc " << static_cast<char>(balance));
      const Matrix<T> a = square<T>(n, entry);
      const Results<T> ours = solve(a, {.balance = balance, .sense = Sense::values}, two_ways[1]);
      const Results<T> theirs = solve_on_host(a, balance, Sense::none);
      CHECK(ours.active == theirs.active);
      // LAPACK's versions take the isolated lines in different orders.
      if (theirs.active.size() == n) CHECK(same_bits(ours.scale.view(), theirs.scale.view()));
      CHECK(passes(testing::balancing_error<T>(a, ours.balancing())));
      CHECK(passes(testing::rconde_error<T>(ours.balancing(), ours.values(), ours.vl, ours.vr, ours.rconde)));
      CHECK(passes(ours.error(a)));
    }
  }
}

// LAPACK's iteration leaves a Schur form as it is, so its estimates for ours take the same steps.
SCALAR_TEST_CASE("the host LAPACK finds geevx's eigenvalues and condition numbers in its Schur form",
                 "[geev][compatibility]") {
  using T = TestType;
  constexpr Index n = 26;
  const double tolerance = std::sqrt(double{Limits<T>::epsilon()});
  const Matrix<T> a = square<T>(n, badly_scaled(noise, 30));
  for (const Way& way : two_ways) {
    const Results<T> ours = solve(a, {.balance = Balance::both, .sense = Sense::both}, way);
    const Results<T> theirs = solve_on_host(ours.a, Balance::none, Sense::both);
    CHECK(ours.values() == theirs.values());
    for (Index i = 0; i < n; ++i) {
      CHECK(std::abs(ours.rconde(i) / theirs.rconde(i) - 1) < tolerance);
      CHECK(std::abs(ours.rcondv(i) / theirs.rcondv(i) - 1) < tolerance);
    }
  }
}

}  // namespace
}  // namespace tandem::suite
