#include "problems/batched.hpp"

#include <cstring>
#include <ostream>

#include "problems/sentinels.hpp"

namespace tandem::testing {
namespace {

template <class E>
bool same_entries(const E* x, const E* y, Index count) {
  return count == 0 || std::memcmp(x, y, sizeof(E) * static_cast<std::size_t>(count)) == 0;
}

template <class E>
E* column(const Matrix<E>& stack, Index k) {
  return const_cast<E*>(stack.data()) + k * stack.ld();
}

template <Scalar T>
BatchOutcome<T> stacked(const std::vector<Problem<T>>& problems, Index count, Index gap) {
  const auto make_room = [&]<class E>(const Matrix<E>& member, const Argument& argument) {
    if (argument.name == nullptr) return Matrix<E>();
    return sentinels<E>(argument.is_vector && gap == 0 ? member.rows() : member.ld() * member.cols(), count,
                        gap);
  };
  const Problem<T>& first = problems.front();
  BatchOutcome<T> input{converted<T, Matrix>(make_room, first.input(), first.arguments()),
                        sentinels<Index>(count, 1, 1)};
  for (Index k = 0; k < count; ++k) {
    const auto put = [k](const auto& stack, const auto& member) {
      if (stack.rows() > 0) std::copy_n(member.data(), stack.rows(), column(stack, k));
    };
    for_each_array(put, input.stacks, problems[k % std::ssize(problems)].input());
  }
  return input;
}

template <class E>
std::shared_ptr<void> pointers_to(const Members<E>& members, Index count, Memory memory) {
  std::vector<E*> pointers(static_cast<std::size_t>(count));
  for (Index k = 0; k < count; ++k) pointers[k] = members.first + k * members.stride;
  const auto array = allocate(memory, count * Index{sizeof(E*)}, 0);
  copy_anywhere(count, 1, sizeof(E*), pointers.data(), count, array.get(), count);
  return array;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const BatchLayout& layout) {
  out << "a=" << name(layout.placement.a) << " columns=" << name(layout.placement.column)
      << " b=" << name(layout.placement.b) << " infos=" << name(layout.infos) << " gap=" << layout.gap;
  if (layout.pointers) out << " pointers=" << name(*layout.pointers);
  return out << (layout.shares_a ? " one A" : "");
}

template <Scalar T>
std::vector<Problem<T>> problems_for_batch(const Call& call, Index count, Recipe recipe, Purpose purpose) {
  std::vector<Problem<T>> problems;
  for (Index k = 0; k < count; ++k, recipe.seed += 10) problems.emplace_back(call, recipe, purpose);
  return problems;
}

template <Scalar T>
bool BatchOutcome<T>::operator==(const BatchOutcome& other) const {
  bool same = same_bits(infos.padded(), other.infos.padded());
  const auto compare = [&](const auto& x, const auto& y) {
    same = same && same_bits(x.padded(), y.padded());
  };
  for_each_array(compare, stacks, other.stacks);
  return same;
}

template <Scalar T>
BatchTrial<T>::BatchTrial(const std::vector<Problem<T>>& problems, Index count, const BatchLayout& layout)
    : problems_(problems),
      input_(stacked(problems, count, layout.gap)),
      arrays_(placed(problems.front(), input_.stacks, layout.placement)),
      infos_(layout.infos, input_.infos),
      operands_{{}, problems.front().input(), infos_.data(), count, layout.pointers.has_value()} {
  const auto describe = [](auto& members, const auto& stack, const auto& member) {
    members = {stack.data(), member.ld(), stack.ld()};
  };
  for_each_array(describe, operands_, arrays_, problems.front().input());
  if (layout.shares_a) operands_.a.stride = operands_.ipiv.stride = 0;
  if (!layout.pointers) return;

  const auto point = [&]<class E>(Members<E>& members, std::shared_ptr<void>& array,
                                  const Argument& argument) {
    if (argument.name == nullptr) return;
    array = pointers_to(members, count, *layout.pointers);
    members.pointers = static_cast<E* const*>(array.get());
  };
  for_each_array(point, operands_, pointers_, problems.front().arguments());
}

template <Scalar T>
void BatchTrial<T>::restore() {
  const auto put_back = [](auto& array, const auto& stack, const Argument& argument) {
    if (argument.written) array.assign(stack);
  };
  for_each_array(put_back, arrays_, input_.stacks, problems_.front().arguments());
  infos_.assign(input_.infos);
}

template <Scalar T>
BatchOutcome<T> BatchTrial<T>::outcome() const {
  return {converted<T, Matrix>([](const auto& array) { return array.download(); }, arrays_),
          infos_.download()};
}

template <Scalar T>
Outcome<T> BatchTrial<T>::member(const BatchOutcome<T>& outcome, Index k) const {
  const Problem<T>& problem = problems_[k % std::ssize(problems_)];
  const bool has_info = problem.call().role() != Role::multiply;
  Outcome<T> result{problem.input(), has_info ? outcome.infos(k, 0) : 0};
  const auto take = [k](auto& member, const auto& stack) {
    if (stack.rows() > 0) std::copy_n(column(stack, k), stack.rows(), member.data());
  };
  for_each_array(take, result, outcome.stacks);
  return result;
}

template <Scalar T>
std::string BatchTrial<T>::unevenness(const BatchOutcome<T>& result) const {
  const Index count = operands_.count, distinct = std::ssize(problems_);
  if (result.infos(count, 0) != input_.infos(count, 0)) return "an info was written past the last";
  for (Index k = 0; k < count; ++k) {
    std::string wrong;
    const auto look = [&](const auto& after, const auto& before, const Argument& argument) {
      if (argument.name == nullptr) return;
      const Index span = after.rows();
      if (!same_entries(column(after, k) + span, column(before, k) + span, after.ld() - span))
        wrong += std::string("the gap after ") + argument.name + " was written. ";
      if (!same_entries(column(after, k), column(after, k % distinct), span))
        wrong += std::string("the bits of ") + argument.name + " differ from those of an equal member. ";
    };
    for_each_array(look, result.stacks, input_.stacks, problems_.front().arguments());
    if (result.infos(k, 0) != result.infos(k % distinct, 0))
      wrong += "info differs from that of an equal member. ";
    if (!wrong.empty()) return "member " + std::to_string(k) + ": " + wrong;
  }
  return "";
}

template <Scalar T>
std::string BatchTrial<T>::defect(const std::vector<Index>& expected_infos, Rules rules) const {
  const BatchOutcome<T> result = outcome();
  for (Index k = 0; k < std::min(operands_.count, std::ssize(problems_)); ++k) {
    const Index expected = expected_infos.empty() ? 0 : expected_infos.at(k);
    const std::string wrong = problems_[k].defect(member(result, k), expected, rules);
    if (!wrong.empty()) return "member " + std::to_string(k) + ": " + wrong;
  }
  return unevenness(result);
}

#define INSTANTIATE(T)                                                                      \
  template std::vector<Problem<T>> problems_for_batch(const Call&, Index, Recipe, Purpose); \
  template struct BatchOutcome<T>;                                                          \
  template class BatchTrial<T>;
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
