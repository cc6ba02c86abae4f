// The vocabulary of Tandem's C++ interface: scalars, options, index ranges and matrix views.
#pragma once

#include <algorithm>
#include <complex>
#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

namespace tandem {

using Index = std::int64_t;

template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, std::complex<float>> ||
                 std::same_as<T, std::complex<double>>;

/// The type of the real part of T.
template <Scalar T>
using Real = decltype(std::real(T{}));

template <Scalar T>
inline constexpr bool is_complex = !std::same_as<T, Real<T>>;

// Each value is LAPACK's character for it.
enum class Uplo : char { lower = 'L', upper = 'U' };
enum class Op : char { none = 'N', transpose = 'T', adjoint = 'C' };
enum class Diag : char { non_unit = 'N', unit = 'U' };
enum class Side : char { left = 'L', right = 'R' };
enum class Norm : char { one = 'O', infinity = 'I' };

/// The indices begin, ..., end - 1, counted from 0.
struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] constexpr Index size() const { return end - begin; }
  [[nodiscard]] constexpr bool empty() const { return end <= begin; }

  /// The `count` indices after these, or as many of them as lie below `limit`.
  [[nodiscard]] constexpr Range following(Index count, Index limit) const {
    return {end, end + std::max<Index>(0, std::min(count, limit - end))};
  }

  friend constexpr bool operator==(Range, Range) = default;
};

/// Where a view's elements live, as far as its type says.
enum class Space : std::uint8_t { host, device, any };

/// A column-major matrix that someone else owns. Only a host view can be indexed.
template <class T, Space S>
class View {
 public:
  using Element = T;

  constexpr View() = default;
  constexpr View(T* data, Index rows, Index cols, Index ld)
      : data_(data), rows_(rows), cols_(cols), ld_(ld) {}
  constexpr View(T* data, Index rows, Index cols) : View(data, rows, cols, std::max<Index>(rows, 1)) {}

  /// A view converts to one that promises less: const elements, or any space.
  template <class U, Space From>
    requires(std::same_as<T, U> || std::same_as<T, const U>) && (S == From || S == Space::any)
  constexpr View(View<U, From> other)  // NOLINT(google-explicit-constructor)
      : View(other.data(), other.rows(), other.cols(), other.ld()) {}

  [[nodiscard]] constexpr T* data() const { return data_; }
  [[nodiscard]] constexpr Index rows() const { return rows_; }
  [[nodiscard]] constexpr Index cols() const { return cols_; }
  [[nodiscard]] constexpr Index ld() const { return ld_; }
  [[nodiscard]] constexpr bool empty() const { return rows_ == 0 || cols_ == 0; }

  constexpr T& operator()(Index row, Index col) const
    requires(S == Space::host)
  {
    return data_[row + col * ld_];
  }

  /// A block. Throws std::out_of_range if it does not lie inside this view.
  constexpr View operator()(Range rows, Range cols) const {
    if (!within(rows, rows_) || !within(cols, cols_)) {
      throw std::out_of_range("tandem: the block lies outside the matrix");
    }
    T* const corner = rows.empty() || cols.empty() ? data_ : data_ + rows.begin + cols.begin * ld_;
    return {corner, rows.size(), cols.size(), ld_};
  }

  [[nodiscard]] constexpr View row_block(Range rows) const { return (*this)(rows, Range{0, cols_}); }
  [[nodiscard]] constexpr View col_block(Range cols) const { return (*this)(Range{0, rows_}, cols); }
  /// The main diagonal, as a row.
  [[nodiscard]] constexpr View diagonal() const { return {data_, 1, std::min(rows_, cols_), ld_ + 1}; }

 private:
  static constexpr bool within(Range range, Index size) {
    return 0 <= range.begin && range.begin <= range.end && range.end <= size;
  }

  T* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index ld_ = 1;
};

template <class T>
using HostView = View<T, Space::host>;
template <class T>
using DeviceView = View<T, Space::device>;
/// A matrix in pageable, pinned, managed or device memory; the library finds out which.
template <class T>
using MatrixView = View<T, Space::any>;

}  // namespace tandem
