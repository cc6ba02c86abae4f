#include "dropin/lapacke_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>
#include <utility>

#include "dropin/shared_copy.hpp"

namespace tandem::api::dropin {
namespace {

Range rows_in(Part part, Index rows, Index col) {
  if (part == Part::none) return {};
  if (part == Part::upper) return {0, std::min(col + 1, rows)};
  return {part == Part::lower ? std::min(col, rows) : 0, rows};
}

template <class R>
bool any_nan(const std::byte* first, Index bytes) {
  const std::span values(reinterpret_cast<const R*>(first), static_cast<std::size_t>(bytes) / sizeof(R));
  return std::ranges::any_of(values, [](R value) { return std::isnan(value); });
}

}  // namespace

LapackeArrays::~LapackeArrays() {
  for (const Operand& operand : std::span(operands_).first(count_)) std::free(operand.copy);
}

void* LapackeArrays::redirect(Operand& operand, Index& ld) {
  if (!row_major_) return operand.data;
  ld = ld < std::max<Index>(1, operand.cols) ? 0 : std::max<Index>(1, operand.rows);
  if (ld == 0 || operand.data == nullptr || operand.rows <= 0 || operand.cols <= 0) return operand.data;

  // OpenBLAS may read a column past the end.
  operand.copy =
      static_cast<std::byte*>(reallocarray(nullptr, ld, (operand.cols + 1) * operand.element_bytes));
  if (operand.copy == nullptr) obstacle_ = "there is no memory for a column-major copy";
  return operand.copy;
}

bool LapackeArrays::has_nan(const Operand& operand) {
  const std::byte* const data = operand.copy != nullptr ? operand.copy : operand.data;
  const Index ld = operand.copy != nullptr ? operand.rows : operand.ld;
  const auto scan = operand.single ? any_nan<float> : any_nan<double>;
  for (Index j = 0; j < operand.cols; ++j) {
    const Range rows = rows_in(operand.input, operand.rows, j);
    if (scan(data + (rows.begin + j * ld) * operand.element_bytes, rows.size() * operand.element_bytes))
      return true;
  }
  return false;
}

void LapackeArrays::transpose(const Operand& operand, Part part, bool into_copy) {
  if (operand.copy == nullptr || part == Part::none) return;
  const bool shared = operand.rows >= least_shared_length && start_copy_threads();
  for (Index j = 0; j < operand.cols; ++j) {
    const Range rows = rows_in(part, operand.rows, j);
    Copy column{rows.size(), operand.data + (rows.begin * operand.ld + j) * operand.element_bytes,
                operand.ld,  operand.copy + (rows.begin + j * operand.rows) * operand.element_bytes,
                1,           operand.element_bytes};
    if (!into_copy) {
      std::swap(column.x, column.y);
      std::swap(column.incx, column.incy);
    }
    if (!shared || !copy_on_threads(column)) copy_alone(column);
  }
}

// Output is copied in too, so that what the routine leaves alone comes back as it was.
const char* LapackeArrays::prepare() const {
  for (const Operand& operand : std::span(operands_).first(count_)) {
    transpose(operand, operand.output != Part::none ? operand.output : operand.input, true);
    if (scanned_ && has_nan(operand)) return "LAPACKE may refuse a NaN in the input";
  }
  return nullptr;
}

void LapackeArrays::deliver() const {
  for (const Operand& operand : std::span(operands_).first(count_)) transpose(operand, operand.output, false);
}

}  // namespace tandem::api::dropin
