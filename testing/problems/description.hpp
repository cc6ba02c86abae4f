// What is written by hand about a routine, for the suite, the testers and the benchmark alike.
//
// Each routine of the list needs a struct that derives from `Defaults`, and a line
//
//     constinit const Description described::getrf = describe<Getrf>();
#pragma once

#include <any>
#include <functional>
#include <string>
#include <tuple>

#include "checks/residual.hpp"
#include "problems/arrays.hpp"
#include "support/generate.hpp"

namespace tandem::testing {

enum class Purpose : std::uint8_t {
  suite,   ///< sentinels lie around the input; factors and reference results come from the host LAPACK
  tester,  ///< the matrices are dense; for speed, Tandem makes the factors, and checks take O(n^2) time
};

/// Whose promises a result is held to.
enum class Rules : std::uint8_t {
  /// LAPACK's eigensolvers use A's triangle, and the places in w and Z that no eigenpair takes, as scratch.
  lapack,
  /// A device leaves those alone, and after a failure writes only B.
  device,
  /// Another library need only get the mathematics right.
  peer,
};

/// Runs a call that a problem or its check depends on, after adding the outputs that `arrays` lacks.
template <Scalar T>
void run_step(Purpose purpose, const Call& call, Arrays<T>& arrays);

/// A problem while it is posed. At first `a` is the matrix. In the end the arrays that are still empty become
/// the room for the outputs, and those that the routine does not take are dropped.
template <Scalar T>
struct Draft : Arrays<T> {
  Call call;
  Recipe recipe;
  Purpose purpose;
  Arguments arguments;
  Matrix<T> matrix;  ///< for the check, if `a` does not stay the matrix

  /// Random entries in the shape of an argument. Each `which` gives others.
  [[nodiscard]] Matrix<T> random(const Argument& shape, std::uint64_t which = 1) const {
    return generate<T>(shape.rows, shape.cols, {.seed = recipe.seed + which});
  }

  void run(const Call& step) { run_step(purpose, step, *this); }
  void run(Routine step) { run(call.as(step)); }
};

/// What a check looks at. An array that the call's job does not refer to is empty.
template <Scalar T>
struct Result {
  const Call& call;
  const Recipe& recipe;
  Purpose purpose;
  Rules rules;
  Index info;
  HostView<const T> matrix;   ///< A as it was posed, or Draft::matrix
  HostView<const T> overlap;  ///< likewise the B of a pencil
  Data<T> in;
  Data<T> out;
  std::any& reference;

  /// The value of `find()`, which a tester evaluates once for all runs of a problem.
  template <class Find>
  [[nodiscard]] const auto& once(Find find) const {
    if (!reference.has_value()) reference = find();
    return std::any_cast<decltype(find())&>(reference);
  }
};

/// What a check finds, in the units of checks/residual.hpp.
class Errors {
 public:
  void add(const char* what, double error);

  /// Counts as an infinite error unless it holds. Returns `holds`.
  bool require(const char* what, bool holds);

  [[nodiscard]] double worst() const { return worst_; }

  /// A sentence for each error that does not pass.
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  double worst_ = 0;
  std::string text_;
};

/// Whether it holds for entry (i, j) of an array. An empty one is nowhere.
using Region = std::function<bool(Index, Index)>;
using Regions = ForEach<Region>::Array;

inline bool everywhere(Index /*i*/, Index /*j*/) { return true; }

/// What decides where a call may have written.
struct Ending {
  Index info = 0;
  Index found = 0;
  Index iter = 0;
  Rules rules = Rules::lapack;
};

/// Counts operations on real or on complex numbers as real ones.
struct Count {
  bool complex;

  double operator()(double multiplications, double additions) const {
    return complex ? 6 * multiplications + 2 * additions : multiplications + additions;
  }
  double operator()(const Call& step) const { return flops(step, complex); }
};

/// The matrices that a routine takes. A square one is both tall and wide.
enum class Shapes : std::uint8_t { square, tall, wide, any };

/// A routine's struct must add `family`, `role`, `flops` and `check`, and may hide any of these.
struct Defaults {
  static constexpr Form form = Form::general;
  static constexpr Shapes shapes = Shapes::square;

  /// Whether the result covers all of A, though the input does not.
  static constexpr bool fills_a = false;

  /// Whether `check` applies after a positive info too.
  static constexpr bool checks_failures = false;

  /// False if on a device it is only a case of another routine.
  static constexpr bool own_algorithm = true;

  static Sizes sizes(const Call& c) {
    const Index nb = std::clamp<Index>(c.k, 1, c.nb);
    if (!c.takes().side) return {c.m, c.n, c.k, c.nrhs, nb};
    return c.side == Side::left ? Sizes{c.order(), c.nrhs, c.k, 0, nb} : Sizes{c.nrhs, c.order(), c.k, 0, nb};
  }

  /// Whether entry (i, j) of A, or of B, is input.
  static bool reads(const Call& c, Index i, Index j) {
    return !c.takes().uplo || (i == j ? c.diag == Diag::non_unit : c.in_triangle(i, j));
  }
  static bool reads_b(const Call&, Index, Index) { return true; }

  /// Corrects where a call may write, which starts as all that the routine list and `refers_to` allow.
  static void limit_writes(const Call&, const Ending& ending, Regions& may) {
    if (ending.info > 0) may.b = nullptr;
  }

  /// The calls of order n on which the suite checks results.
  static Calls variants(Routine routine, Index n, Index nrhs) {
    return with_every_option({{routine, n, nrhs}});
  }

  /// The one or two on which it checks all else. By default these are the variants with the first value of
  /// each option, and with either triangle if that is written.
  static constexpr std::nullptr_t samples = nullptr;

  template <Scalar T>
  static Matrix<T> matrix(const Call& c, const Recipe& recipe) {
    return generate<T>(c.m, c.n, recipe);
  }

  /// Makes the input from the matrix.
  template <Scalar T>
  static void pose(Draft<T>& p) {
    if (p.call.has_b()) p.b = p.random(p.arguments.b);
  }

  /// What the host LAPACK does for it, as a peer.
  template <Scalar T>
  static Index on_host(const Call& c, const Operands<T>& x) {
    return invoke_on_host(c, x);
  }
};

/// Such a struct as a value.
struct Description {
  template <Scalar T>
  struct Typed {
    Matrix<T> (*matrix)(const Call&, const Recipe&);
    void (*pose)(Draft<T>&);
    void (*check)(const Result<T>&, Errors&);
    Index (*on_host)(const Call&, const Operands<T>&);
  };

  Family family;
  Role role;
  Form form;
  Shapes shapes;
  bool fills_a;
  bool checks_failures;
  bool own_algorithm;
  Sizes (*sizes)(const Call&);
  bool (*reads)(const Call&, Index, Index);
  bool (*reads_b)(const Call&, Index, Index);
  void (*limit_writes)(const Call&, const Ending&, Regions&);
  Calls (*variants)(Routine, Index, Index);
  Calls (*samples)(Routine, Index, Index);
  double (*flops)(const Call&, Count);
  std::tuple<Typed<float>, Typed<double>, Typed<std::complex<float>>, Typed<std::complex<double>>> typed;

  template <Scalar T>
  [[nodiscard]] const Typed<T>& in() const {
    return std::get<Typed<T>>(typed);
  }
};

/// Empty for a scalar type that the struct's `check` does not take.
template <class D, Scalar T>
constexpr Description::Typed<T> describe_in() {
  if constexpr (requires(const Result<T>& result, Errors& errors) { D::check(result, errors); }) {
    return {D::template matrix<T>, D::template pose<T>, D::template check<T>, D::template on_host<T>};
  } else {
    return {};
  }
}

template <class D>
constexpr Description describe() {
  return {D::family,
          D::role,
          D::form,
          D::shapes,
          D::fills_a,
          D::checks_failures,
          D::own_algorithm,
          D::sizes,
          D::reads,
          D::reads_b,
          D::limit_writes,
          D::variants,
          D::samples,
          D::flops,
          {describe_in<D, float>(), describe_in<D, double>(), describe_in<D, std::complex<float>>(),
           describe_in<D, std::complex<double>>()}};
}

/// A size in a count of operations.
constexpr double to_double(Index size) { return static_cast<double>(size); }

/// The long side of a matrix that is not square, and long enough for a device's SVD to begin with QR.
constexpr Index longer(Index n) { return n + n / 3; }

}  // namespace tandem::testing
