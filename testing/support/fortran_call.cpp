#include "support/fortran_call.hpp"

#include <stdexcept>
#include <tuple>
#include <utility>

#include "support/matrix.hpp"

namespace tandem::testing {
namespace {

int narrow(Index value) {
  if (!std::in_range<int>(value)) throw std::out_of_range("too large for the host LAPACK's integers");
  return static_cast<int>(value);
}

}  // namespace

void FortranCall::letter(char option) {
  number(option);
  ++letters_;
}

void FortranCall::integer(Index value) { number(narrow(value)); }

void FortranCall::integers(const Index* input, Index count) {
  auto* const copy = static_cast<int*>(allocate(count, sizeof(int)));
  std::transform(input, input + count, copy, narrow);
  array(copy);
}

void FortranCall::integers(Index* output, Index count) {
  auto* const room = static_cast<int*>(allocate(count, sizeof(int)));
  std::fill_n(room, count, 0);
  outputs_.push_back({room, output, count});
  array(room);
}

/// The padding is for OpenBLAS, which reads up to a column past a matrix that LAPACK keeps there.
void* FortranCall::allocate(Index length, Index element_size) {
  const Index bytes = std::max<Index>(length, 1) * element_size;
  return memory_.emplace_back(allocate_on_host(bytes, bytes)).get();
}

Index FortranCall::run(void (*routine)(), bool has_info) {
  if (routine == nullptr) throw std::runtime_error("the host library has no such routine");
  int info = 0;
  if (has_info) array(&info);
  // The lengths of the letters come last, by value. A routine ignores the arguments after its own.
  for (std::size_t k = 0; k < letters_; ++k) array(reinterpret_cast<void*>(std::size_t{1}));
  const auto call = [routine](auto... all) { reinterpret_cast<void (*)(decltype(all)...)>(routine)(all...); };

  if (!queried_.empty()) std::apply(call, addresses_);
  if (info != 0) return info;
  for (const Queried& work : queried_) {
    // A length that came through a float may have been rounded down.
    const int length = narrow(static_cast<Index>(work.answer(cells_[work.place]) * 1.001) + 1);
    addresses_[work.place] = allocate(length, work.element_size);
    if (work.with_length) std::memcpy(addresses_[work.place + 1], &length, sizeof length);
  }
  std::apply(call, addresses_);
  for (const Output& output : outputs_) std::copy_n(output.narrow, output.count, output.wide);
  return info;
}

}  // namespace tandem::testing
