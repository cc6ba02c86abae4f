#include "problems/problem.hpp"

#include <cstring>
#include <ostream>

#include "problems/sentinels.hpp"
#include "tandem/tandem.h"

namespace tandem::testing {
namespace {

template <class E>
bool is_unset(const Matrix<E>& array) {
  return array.data() == nullptr;
}

/// A vector has a spare entry, since a peer may take e or tau to be as long as d.
template <class E>
void make_room(Matrix<E>& array, const Argument& argument, Index cols) {
  array = sentinels<E>(argument.rows, cols, argument.is_vector ? padding_of_column : 0);
}

template <class E>
void keep_only(Matrix<E>& array, auto is_input) {
  const E other = sentinel<E>();
  fill_with(array.view(), [&](Index i, Index j) { return is_input(i, j) ? array(i, j) : other; });
}

template <Scalar T>
Data<T> data_of(const Arrays<T>& arrays) {
  return {converted<T, ConstView>([](const auto& array) { return array.view(); }, arrays), arrays};
}

/// The first entry that has changed outside a region, as text.
template <class E>
std::string change_outside(const Region& region, const Matrix<E>& before, const Matrix<E>& after) {
  for (Index j = 0; j < before.cols(); ++j) {
    for (Index i = 0; i < before.ld(); ++i) {
      if (std::memcmp(&before(i, j), &after(i, j), sizeof(E)) == 0) continue;
      if (i >= before.rows() || !region || !region(i, j))
        return "(" + std::to_string(i) + ", " + std::to_string(j) + ")";
    }
  }
  return "";
}

}  // namespace

template <Scalar T>
ArraySet<T, Array> placed(const Problem<T>& problem, const ArraySet<T, Matrix>& arrays, const Placement& in) {
  const Takes& takes = problem.call().takes();
  const ForEach<Memory>::Array memories{.a = in.a,
                                        .ipiv = in.column,
                                        .tau = in.column,
                                        .b = takes.increments ? in.column : in.b,
                                        .d = in.column,
                                        .e = in.b,
                                        .z = takes.a ? in.b : in.a,
                                        .ifail = in.column,
                                        .taup = in.b,
                                        .w = in.column,
                                        .u = in.column,
                                        .rconde = in.b,
                                        .rcondv = in.a};
  // An array that the routine does not take stays on the host, where it costs nothing.
  const auto place = []<class E>(const Matrix<E>& array, const Argument& argument, Memory memory) {
    return Array<E>(argument.name != nullptr ? memory : Memory::host, array);
  };
  return converted<T, Array>(place, arrays, problem.arguments(), memories);
}

void Errors::add(const char* what, double error) {
  worst_ = worse(worst_, error);
  if (!passes(error)) text_ += std::string("The error of ") + what + " is " + std::to_string(error) + ". ";
}

bool Errors::require(const char* what, bool holds) {
  if (!holds) add(what, std::numeric_limits<double>::infinity());
  return holds;
}

template <Scalar T>
void run_step(Purpose purpose, const Call& call, Arrays<T>& arrays) {
  const Arguments arguments = arguments_of(call, is_complex<T>);
  const auto view_of = [](auto& array, const Argument& argument) {
    const Index cols = argument.used ? argument.cols : 0;
    if (argument.name != nullptr && is_unset(array)) make_room(array, argument, cols);
    return array.view()({0, argument.rows}, {0, cols});
  };
  const Operands<T> operands{converted<T, MatrixView>(view_of, arrays, arguments), arrays};
  if (operands.a.empty()) return;
  if (purpose == Purpose::suite) {
    invoke_on_host(call, operands);  // a test may ask for the factors of a singular matrix
  } else if (const Index info = checked(invoke(call, operands)); info != 0) {
    throw std::runtime_error(std::string(listing(call.routine).name) + " gave info " + std::to_string(info));
  }
}

template <Scalar T>
bool Arrays<T>::operator==(const Arrays& other) const {
  bool same = this->found == other.found && this->iter == other.iter && this->ilo == other.ilo &&
              this->ihi == other.ihi && std::memcmp(&this->anorm, &other.anorm, sizeof other.anorm) == 0 &&
              std::memcmp(&this->rcond, &other.rcond, sizeof other.rcond) == 0;
  const auto compare = [&](const auto& x, const auto& y) {
    same = same && same_bits(x.padded(), y.padded());
  };
  for_each_array(compare, *this, other);
  return same;
}

Regions writable(const Call& call, bool complex, const Ending& ending) {
  const auto allow = [](Region& region, const Argument& argument) {
    if (!argument.written || !argument.used) return;
    region = [rows = argument.rows, cols = argument.cols](Index i, Index j) { return i < rows && j < cols; };
  };
  const Arguments arguments = arguments_of(call, complex);
  Regions may;
  for_each_array(allow, may, arguments);
  may.a = nullptr;
  if (call.writes_a()) may.a = [&call](Index i, Index j) { return call.refers_to(i, j); };
  call.description().limit_writes(call, ending, may);
  return may;
}

template <Scalar T>
Problem<T>::Problem(const Call& call, const Recipe& recipe, Purpose purpose)
    : call_(call), recipe_(recipe), purpose_(purpose) {
  recipe_.form = call.description().form;
  pose(call.description().template in<T>().matrix(call, recipe_), {});
}

template <Scalar T>
Problem<T>::Problem(const Call& call, const Matrix<T>& matrix) : call_(call) {
  pose(matrix, {});
}

template <Scalar T>
Problem<T>::Problem(const Call& call, const Matrix<T>& matrix, const Matrix<T>& overlap) : call_(call) {
  pose(matrix, overlap);
}

template <Scalar T>
void Problem<T>::pose(Matrix<T> matrix, Matrix<T> overlap) {
  Draft<T> draft{Arrays<T>(), call_, recipe_, purpose_, arguments_of(call_, is_complex<T>), {}};
  draft.a = std::move(matrix);
  draft.b = std::move(overlap);
  call_.description().template in<T>().pose(draft);

  const bool for_suite = purpose_ == Purpose::suite;
  const auto finish = [for_suite](auto& array, Argument& argument) {
    if (argument.name == nullptr || !(for_suite || argument.in_cpp)) {
      argument = {};
      array = {};
    } else if (is_unset(array)) {
      make_room(array, argument, argument.used || for_suite ? argument.cols : 0);
    } else {
      argument.given = true;
    }
  };
  for_each_array(finish, draft, draft.arguments);
  arguments_ = draft.arguments;
  if (!is_unset(draft.matrix)) matrix_ = std::move(draft.matrix);
  input_ = std::move(draft);
  if (for_suite) surround_with_sentinels();
}

template <Scalar T>
void Problem<T>::surround_with_sentinels() {
  if (!matrix_) matrix_ = input_.a;
  if (call_.family() == Family::pencil) overlap_ = input_.b;

  ForEach<Index>::Array paddings{.a = padding_of_a, .b = padding_of_b, .z = padding_of_z, .u = padding_of_u};
  if (call_.takes().increments) {
    paddings.b = std::abs(call_.incx) - 1;
    paddings.z = std::abs(call_.incy) - 1;
  }
  const auto pad = [](auto& array, const Argument& argument, Index padding) {
    if (argument.name != nullptr) array = embedded(array, std::max(padding, padding_of_column));
  };
  for_each_array(pad, input_, arguments_, paddings);
  const Description& description = call_.description();
  keep_only(input_.a, [&](Index i, Index j) { return description.reads(call_, i, j); });
  keep_only(input_.b, [&](Index i, Index j) { return description.reads_b(call_, i, j); });
}

template <Scalar T>
Errors Problem<T>::errors(const Data<T>& result, Index info, Rules rules, std::any& reference) const {
  const Description& description = call_.description();
  Errors errors;
  if (info < 0 || (info > 0 && !description.checks_failures)) return errors;

  Data<T> out = result;
  for_each_array(
      [](auto& view, const Argument& argument) {
        if (!argument.used) view = {};
      },
      out, arguments_);
  description.in<T>().check({call_, recipe_, purpose_, rules, info, matrix_ ? *matrix_ : input_.a,
                             overlap_ ? *overlap_ : input_.b, data_of(input_), out, reference},
                            errors);
  return errors;
}

template <Scalar T>
std::string Problem<T>::stray_write(const Outcome<T>& outcome, Rules rules) const {
  std::string writes;
  const auto look = [&](const Argument& argument, const Region& region, const auto& before,
                        const auto& after) {
    const std::string place = change_outside(region, before, after);
    if (!place.empty())
      writes += "entry " + place + " of " + argument.name + " was written, and must not be. ";
  };
  const Regions regions = writable(call_, is_complex<T>, {outcome.info, outcome.found, outcome.iter, rules});
  for_each_array(look, arguments_, regions, input_, outcome);
  return writes;
}

template <Scalar T>
std::string Problem<T>::defect(const Outcome<T>& outcome, Index expected_info, Rules rules) const {
  if (outcome.info != expected_info)
    return "info is " + std::to_string(outcome.info) + ", not " + std::to_string(expected_info);
  if (std::string write = stray_write(outcome, rules); !write.empty()) return write;
  std::any reference;
  return errors(data_of<T>(outcome), outcome.info, rules, reference).text();
}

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
      arrays_(placed(problem, problem.input(), setup.placement)),
      numbers_(problem.input()) {}

template <Scalar T>
Index Trial<T>::invoke() {
  const ScopedOptions scope(setup_.options());
  info_ = testing::invoke(call_, operands_of<T>(arrays_, numbers_));
  return info_;
}

template <Scalar T>
Outcome<T> Trial<T>::outcome() const {
  return {{converted<T, Matrix>([](const auto& array) { return array.download(); }, arrays_), numbers_},
          info_};
}

std::ostream& operator<<(std::ostream& out, const Setup& setup) {
  constexpr std::array panels{"auto", "cpu", "gpu"};
  constexpr std::array stages{"auto", "1", "2"};
  return out << "block=" << (setup.block ? std::to_string(*setup.block) : "tuned")
             << " panel=" << panels.at(static_cast<std::size_t>(setup.panel))
             << " stages=" << stages.at(static_cast<std::size_t>(setup.stages))
             << " a=" << name(setup.placement.a) << " columns=" << name(setup.placement.column)
             << " b=" << name(setup.placement.b);
}

#define INSTANTIATE(T)                                      \
  template void run_step(Purpose, const Call&, Arrays<T>&); \
  template struct Arrays<T>;                                \
  template class Problem<T>;                                \
  template class Trial<T>;                                  \
  template decltype(placed<T>) placed<T>;
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
