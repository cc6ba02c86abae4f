// What LAPACKE does around a Fortran routine: it scans the input for NaN, and works on column-major copies of
// row-major matrices. Both wait until a call is bound for a device, as the program's LAPACKE does its own.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "dropin/received.hpp"

namespace tandem::api::dropin {

/// Of a matrix.
enum class Part : std::uint8_t { none, whole, upper, lower };

constexpr Part triangle(char uplo) { return upper_case(uplo) == 'U' ? Part::upper : Part::lower; }

class LapackeArrays {
 public:
  explicit LapackeArrays(const Received& received)
      : row_major_(received.is_lapacke() &&
                   layout_of(*static_cast<Word*>(received.given[0])) == Layout::row_major),
        scanned_(received.interface == Interface::lapacke && received.target.function != nullptr) {}
  LapackeArrays(const LapackeArrays&) = delete;
  LapackeArrays& operator=(const LapackeArrays&) = delete;
  ~LapackeArrays();

  /// A row-major one is replaced by room for its copy, or gets a leading dimension that no routine accepts.
  template <class T>
  void add_matrix(T*& data, Index& ld, Index rows, Index cols, Part input, Part output) {
    data = static_cast<T*>(redirect(add(data, rows, cols, ld, input, output), ld));
  }

  /// For a routine with one triangular or Hermitian matrix, whose transpose serves as well as a copy.
  template <class T>
  void add_only_triangle(char& uplo, T* data, Index ld, Index n) {
    if (row_major_ && is_one_of(uplo, "UL")) uplo = upper_case(uplo) == 'U' ? 'L' : 'U';
    add(data, n, n, ld, triangle(uplo), Part::none);
  }

  template <class T>
  void add_input_vector(T* data, Index length) {
    add(data, length, 1, length, Part::whole, Part::none);
  }

  /// Why the copies have no room, or null.
  [[nodiscard]] const char* obstacle() const { return obstacle_; }

  /// Fills the copies. Returns why the call is one for the program's LAPACKE after all, or null.
  [[nodiscard]] const char* prepare() const;

  /// For a call that has been prepared and run.
  void deliver() const;

 private:
  struct Operand {
    std::byte* data;
    Index rows;
    Index cols;
    Index ld;
    Index element_bytes;
    bool single;  ///< whether its real numbers are floats
    Part input;
    Part output;
    std::byte* copy;
  };

  template <class T>
  Operand& add(T* data, Index rows, Index cols, Index ld, Part input, Part output) {
    using Element = std::remove_const_t<T>;
    auto* const bytes = reinterpret_cast<std::byte*>(const_cast<Element*>(data));
    const bool single = std::is_same_v<Real<Element>, float>;
    return operands_[count_++] = {bytes, rows, cols, ld, sizeof(T), single, input, output, nullptr};
  }

  void* redirect(Operand& operand, Index& ld);
  static bool has_nan(const Operand& operand);
  static void transpose(const Operand& operand, Part part, bool into_copy);

  bool row_major_;
  bool scanned_;
  const char* obstacle_ = nullptr;
  std::size_t count_ = 0;
  std::array<Operand, 4> operands_{};
};

}  // namespace tandem::api::dropin
