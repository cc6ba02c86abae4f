#include "problem.hpp"

#include <cstring>

#include "checks/inverse_error.hpp"
#include "general.hpp"
#include "sentinels.hpp"
#include "support/host_lapack.hpp"
#include "support/scalar.hpp"

namespace tandem::suite {
namespace {

namespace host = testing::host;
using testing::Form;
using testing::same_bits;

Matrix<Index> poisoned_column(Index rows) {
  Matrix<Index> column(rows, 1, padding_of_column);
  testing::fill(column.view(), testing::poison<Index>());
  return column;
}

template <Scalar T>
Matrix<T> random_vector(Index n, Index increment, std::uint64_t seed) {
  const Index stride = std::abs(increment);
  if (stride == 1) return embedded(testing::generate<T>(n, 1, {.seed = seed}), padding_of_column);
  return embedded(testing::generate<T>(1, n, {.seed = seed}), stride - 1);
}

template <Scalar T>
Matrix<T> matrix_for(const Call& call, testing::Recipe recipe) {
  recipe.form = call.is_spectral() ? Form::hermitian : Form::general;
  if (call.family() == Family::cholesky) recipe.form = Form::positive_definite;
  if (call.family() == Family::triangular) recipe.form = Form::triangular;
  return testing::generate<T>(call.m, call.n, recipe);
}

template <Scalar T>
Matrix<T> overlap_for(const Call& call) {
  if (call.family() != Family::pencil) return {};
  return testing::generate<T>(call.n, call.n, {.form = Form::positive_definite, .seed = 2});
}

/// The arrays that the call takes, with all of A and of a pencil's B.
template <Scalar T>
Arrays<T> arrays_for(const Call& call, const Matrix<T>& matrix, const Matrix<T>& overlap) {
  if (call.is_general()) return general::arrays_for(call, matrix);
  const Index n = call.n, off_diagonal = std::max<Index>(n - 1, 0);
  const bool has_e = call.routine == Routine::hetrd || call.routine == Routine::stedc;
  const auto* const places = std::get_if<Range>(&call.subset);
  const Index room = places != nullptr ? places->size() : n;

  Arrays<T> arrays;
  arrays.a = Matrix<T>(matrix.view(), padding_of_a);
  if (call.has_pivots()) arrays.ipiv = poisoned_column(call.k);
  if (call.has_tau())
    arrays.tau = sentinels<T>(call.is_spectral() ? off_diagonal : call.k, 1, padding_of_column);
  if (call.refines()) arrays.z = sentinels<T>(call.rows_of_x(), call.nrhs, padding_of_z);
  if (call.has_b() || call.refines())
    arrays.b = embedded(testing::generate<T>(call.rows_of_b(), call.cols_of_b(), {.seed = 2}), padding_of_b);
  if (call.family() == Family::pencil) arrays.b = Matrix<T>(overlap.view(), padding_of_b);
  if (has_e || call.diagonalizes()) arrays.d = sentinels<Real<T>>(n, 1, padding_of_column);
  if (has_e) arrays.e = sentinels<Real<T>>(off_diagonal, 1, padding_of_column);
  if (call.selects() || call.routine == Routine::stedc)
    arrays.z = sentinels<T>(n, call.wants_vectors() ? room : 0, padding_of_z);
  if (call.selects()) arrays.marks = poisoned_column(call.routine == Routine::heevr ? 2 * room : n);
  if (call.routine == Routine::hemv) {
    const Matrix<T> scalars = testing::generate<T>(2, 1, {.seed = 4});
    arrays.b = random_vector<T>(n, call.incx, 2);
    arrays.z = random_vector<T>(n, call.incy, 3);
    arrays.alpha = scalars(0);
    arrays.beta = scalars(1);
  }
  return arrays;
}

/// Makes of A, or of a pencil's B, what the call takes in its place.
template <Scalar T>
void factor_on_host(const Call& call, Arrays<T>& arrays) {
  const HostView<T> a = arrays.a.view();
  switch (call.family()) {
    case Family::lu: {
      Matrix<Index> unwanted(call.k, 1);
      host::getrf(a, call.has_pivots() ? arrays.ipiv.view() : unwanted.view());
      break;
    }
    case Family::cholesky:
      host::potrf(call.uplo, a);
      break;
    case Family::triangular:
    case Family::hessenberg:
    case Family::bidiagonal:
      break;
    case Family::qr:
      host::geqrf(a.col_block({0, call.k}), arrays.tau.view());
      break;
    case Family::lq:
      host::gelqf(a.row_block({0, call.k}), arrays.tau.view());
      break;
    case Family::hermitian:
      if (call.has_tau() && call.routine != Routine::hetrd) {
        Matrix<Real<T>> d(call.n, 1), e(call.n - 1, 1);
        host::hetrd(call.uplo, a, d.view(), e.view(), arrays.tau.view());
      }
      break;
    case Family::tridiagonal: {
      Matrix<T> tau(call.n - 1, 1);
      host::hetrd(call.uplo, a, arrays.d.view(), arrays.e.view(), tau.view());
      if (call.compz != Basis::given) break;
      host::ungtr(call.uplo, a, tau);
      testing::copy(a, arrays.z.view());
      break;
    }
    case Family::pencil:
      if (call.routine == Routine::hegst) host::potrf(call.uplo, arrays.b.view());
      break;
  }
}

template <Scalar T>
Matrix<T> tridiagonal(const Matrix<Real<T>>& d, const Matrix<Real<T>>& e) {
  Matrix<T> t(d.rows(), d.rows());
  testing::fill_with(t.view(), [&](Index i, Index j) {
    if (i == j) return T(d(i));
    return std::abs(i - j) == 1 ? T(e(std::min(i, j))) : T(0);
  });
  return t;
}

/// An array that the routine does not take stays on the host, where it costs nothing.
template <class T>
testing::Array<T> placed(Memory memory, const Matrix<T>& array) {
  return {array.data() != nullptr ? memory : Memory::host, array};
}

template <Scalar T>
ArraySet<T, testing::Array> placed(const Placement& in, const Call& call, const Arrays<T>& arrays) {
  return {placed(in.a, arrays.a),
          placed(in.column, arrays.ipiv),
          placed(in.column, arrays.tau),
          placed(call.routine == Routine::hemv ? in.column : in.b, arrays.b),
          placed(in.column, arrays.d),
          placed(in.b, arrays.e),
          placed(call.routine == Routine::stedc ? in.a : in.b, arrays.z),
          placed(in.column, arrays.marks),
          placed(in.b, arrays.taup),
          placed(in.column, arrays.w),
          placed(in.column, arrays.u),
          placed(in.b, arrays.rconde),
          placed(in.a, arrays.rcondv)};
}

}  // namespace

template <Scalar T>
bool Arrays<T>::operator==(const Arrays& other) const {
  bool same = this->found == other.found && this->iter == other.iter && this->ilo == other.ilo &&
              this->ihi == other.ihi && std::memcmp(&this->anorm, &other.anorm, sizeof other.anorm) == 0 &&
              std::memcmp(&this->rcond, &other.rcond, sizeof other.rcond) == 0;
  const auto compare = [&](const char*, const auto& x, const auto& y) {
    same = same && same_bits(x.padded(), y.padded());
  };
  for_each_array(compare, *this, other);
  return same;
}

template <Scalar T>
Problem<T>::Problem(const Call& call, const Matrix<T>& matrix, const Matrix<T>& overlap)
    : call_(call), matrix_(matrix), overlap_(overlap), input_(arrays_for(call, matrix, overlap)) {
  if (!call.factors() && !call.refines() && call.k > 0) factor_on_host(call, input_);
  if (call.role() == Role::estimate) input_.anorm = testing::matrix_norm<T>(call.norm, matrix);
  if (call.routine == Routine::stedc && call.compz != Basis::given)
    matrix_ = tridiagonal<T>(input_.d, input_.e);

  const HostView<T> a = input_.a.padded(), b = input_.b.padded();
  testing::fill_with(a, [&](Index i, Index j) { return call.reads(i, j) ? a(i, j) : sentinel<T>(); });
  if (call.has_b()) testing::fill(b.row_block({call.rows_given_in_b(), b.rows()}), sentinel<T>());
  if (call.family() == Family::pencil)
    testing::fill_with(b, [&](Index i, Index j) { return call.in_triangle(i, j) ? b(i, j) : sentinel<T>(); });
}

template <Scalar T>
Problem<T>::Problem(const Call& call, const Matrix<T>& matrix)
    : Problem(call, matrix, overlap_for<T>(call)) {}

template <Scalar T>
Problem<T>::Problem(const Call& call, const testing::Recipe& recipe)
    : Problem(call, matrix_for<T>(call, recipe)) {}

template <Scalar T>
Outcome<T> Problem<T>::run(const Setup& setup) const {
  Trial<T> trial(*this, setup);
  trial.invoke();
  return trial.outcome();
}

template <Scalar T>
std::string Problem<T>::defect_under(const Setup& setup, Index expected_info, Rules rules) const {
  Trial<T> trial(*this, setup);
  if (trial.invoke() < 0 && expected_info >= 0) return std::string("the call failed: ") + tandem_last_error();
  return defect(trial.outcome(), expected_info, rules);
}

template <Scalar T>
Trial<T>::Trial(const Problem<T>& problem, const Setup& setup)
    : call_(problem.call()),
      setup_(setup),
      arrays_(placed(setup.placement, call_, problem.input())),
      numbers_(problem.input()) {}

template <Scalar T>
Index Trial<T>::invoke() {
  const ScopedOptions scope(setup_.options());
  info_ = suite::invoke(call_, operands_of<T>(arrays_, numbers_));
  return info_;
}

template <Scalar T>
Outcome<T> Trial<T>::outcome() const {
  return {{converted<T, Matrix>(arrays_, [](const auto& array) { return array.download(); }), numbers_},
          info_};
}

std::vector<Problem<double>> problems_that_fall_back(Index n, Index nrhs) {
  Matrix<double> a(n, n);
  testing::fill_with(a.view(), [](Index i, Index j) { return i == j ? 1 + 1e-10 : 1; });
  return {{{Routine::mixed_gesv, n, nrhs}, a}, {{Routine::mixed_posv, n, nrhs, n, Uplo::upper}, a}};
}

std::vector<Problem<double>> graded_problems(Index n) {
  using enum Routine;
  const auto graded = [](Index rows, Index cols, Index band) {
    const auto unit = [](Index i, Index of) {
      return std::pow(1e6, static_cast<double>(i) / static_cast<double>(of));
    };
    Matrix<double> a(rows, cols);
    testing::fill_with(a.view(), [&](Index i, Index j) {
      const Index distance = std::abs(i - j);
      return distance > band ? 0 : unit(i, rows) * unit(j, cols) / static_cast<double>(1 + 3 * distance);
    });
    return a;
  };
  std::vector<Problem<double>> problems;
  for (const Call& call :
       std::initializer_list<Call>{{heevd, n},
                                   {.routine = heevx, .n = n, .subset = Range{0, 2}},
                                   {hegvd, n},
                                   {.routine = hegvd, .n = n, .uplo = Uplo::upper, .itype = Pencil::abx_lx},
                                   {gesdd, n},
                                   {gesdd, 2 * n, 0, n},
                                   {gelsd, n, 2, 2 * n},
                                   {gels, n, 2, 2 * n},
                                   {geev, n}})
    problems.emplace_back(call, graded(call.m, call.n, 2 * n));
  for (const Routine routine : {heevd, stedc}) problems.emplace_back(Call{routine, n}, graded(n, n, 1));
  return problems;
}

#define INSTANTIATE(T)       \
  template struct Arrays<T>; \
  template class Problem<T>; \
  template class Trial<T>;
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::suite
