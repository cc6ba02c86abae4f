// Level-3 BLAS. A square A has order n, and is applied to nrhs vectors.
#include "checks/level3.hpp"
#include "problems/description.hpp"

namespace tandem::testing {
namespace {

BlasCall blas_call_of(const Call& c) {
  const Sizes sizes = c.sizes();
  return {listing(c.routine).name, sizes.m, sizes.n, sizes.k, c.side, c.uplo, c.trans, c.transb, c.diag};
}

struct Level3 : Defaults {
  static constexpr Family family = Family::none;
  static constexpr Role role = Role::multiply;

  /// The suite has exact cases of its own for these, with faults and overlaps too.
  static Calls variants(Routine, Index, Index) { return {}; }

  static bool reads(const Call&, Index, Index) { return true; }
  static double flops(const Call& c, Count count) {
    return (count.complex ? 4 : 1) * blas_call_of(c).flops();
  }

  template <Scalar T>
  static Matrix<T> matrix(const Call& c, const Recipe& recipe) {
    const auto [rows, cols] = blas_call_of(c).shape_of_a();
    return generate<T>(rows, cols, {.seed = recipe.seed});
  }

  /// With beta = 0, C is no input.
  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.alpha = tester_alpha;
    if (!p.arguments.b.written) p.b = p.random(p.arguments.b);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const bool beside_b = !r.out.z.empty();
    Matrix<T> result(beside_b ? r.out.z : r.out.b);
    errors.add("the result",
               blas_error<T>(blas_call_of(r.call), {r.in.alpha, r.in.a, r.in.b, r.in.beta, result.view()},
                             beside_b ? r.in.z : r.in.b));
  }
};

struct Gemm : Level3 {
  static constexpr Shapes shapes = Shapes::any;
};

struct Gemmt : Level3 {
  /// Not every BLAS has it.
  template <Scalar T>
  static Index on_host(const Call& c, const Operands<T>& x) {
    return invoke_on_host(c.as(Routine::gemm), x);
  }
};

struct Triangular : Level3 {
  static constexpr Form form = Form::triangular;

  template <Scalar T>
  static constexpr auto matrix = Defaults::matrix<T>;

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.alpha = tester_alpha;
    p.b = p.random(p.arguments.b, 2);
  }
};

}  // namespace

constinit const Description described::gemm = describe<Gemm>();
constinit const Description described::gemmt = describe<Gemmt>();
constinit const Description described::symm = describe<Level3>();
constinit const Description described::hemm = describe<Level3>();
constinit const Description described::syrk = describe<Level3>();
constinit const Description described::herk = describe<Level3>();
constinit const Description described::syr2k = describe<Level3>();
constinit const Description described::her2k = describe<Level3>();
constinit const Description described::trmm = describe<Triangular>();
constinit const Description described::trsm = describe<Triangular>();

}  // namespace tandem::testing
