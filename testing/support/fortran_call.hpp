// A call of the host's BLAS or LAPACK by its Fortran symbol, put together argument by argument.
#pragma once

#include <array>
#include <complex>
#include <cstring>
#include <memory>
#include <vector>

#include "tandem/view.hpp"

namespace tandem::testing {

template <Scalar T>
using Single = std::conditional_t<is_complex<T>, std::complex<float>, float>;

class FortranCall {
 public:
  FortranCall() = default;
  FortranCall(const FortranCall&) = delete;
  FortranCall& operator=(const FortranCall&) = delete;
  ~FortranCall() = default;

  void array(const void* data) { addresses_.at(count_++) = const_cast<void*>(data); }

  template <class Value>
  void number(Value value) {
    Cell& cell = cells_.at(count_);
    std::memcpy(cell.data(), &value, sizeof value);
    array(cell.data());
  }

  void letter(char option);

  /// Throws std::out_of_range if it is too large for the library.
  void integer(Index value);

  /// The routine gets a narrow copy of input, or room for output, which `run` then widens.
  void integers(const Index* input, Index count);
  void integers(Index* output, Index count);

  template <class Element>
  void workspace(Index length) {
    array(allocate(length, sizeof(Element)));
  }

  /// As long as the routine asks for in a query. If `with_length`, that is the next argument.
  template <class Element>
  void queried_workspace(bool with_length) {
    const auto first_element = [](const Cell& cell) {
      return static_cast<double>(std::real(*reinterpret_cast<const Element*>(cell.data())));
    };
    queried_.push_back({count_, sizeof(Element), first_element, with_length});
    number(Element{});
    if (with_length) integer(-1);
  }

  /// Returns `info`, or 0. Throws std::runtime_error for a null routine.
  Index run(void (*routine)(), bool has_info);

 private:
  static constexpr std::size_t most_arguments = 32;

  struct alignas(double) Cell : std::array<std::byte, sizeof(std::complex<double>)> {};

  struct Queried {
    std::size_t place;
    Index element_size;
    double (*answer)(const Cell&);
    bool with_length;
  };

  struct Output {
    const int* narrow;
    Index* wide;
    Index count;
  };

  void* allocate(Index length, Index element_size);

  std::array<void*, most_arguments> addresses_{};
  std::array<Cell, most_arguments> cells_{};  ///< for the arguments that are single values
  std::size_t count_ = 0;
  std::size_t letters_ = 0;
  std::vector<Queried> queried_;
  std::vector<Output> outputs_;
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace tandem::testing
