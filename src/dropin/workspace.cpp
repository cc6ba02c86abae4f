#include "dropin/workspace.hpp"

#include <algorithm>
#include <bit>

namespace tandem::api::dropin {
namespace {

/// For positive numbers. The drop-in does not link the C library's mathematics.
float next_up(float value) { return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) + 1); }

float round_up(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest < value ? next_up(nearest) : nearest;
}

}  // namespace

BadArgument Workspace::check() const {
  return static_cast<double>(length_) < std::min(lengths_.least, longest()) ? if_short_ : BadArgument{};
}

void Workspace::answer(bool after_lapack) const {
  const double wanted = after_lapack ? load() : lengths_.least;
  const double needed = std::max(lengths_.least, after_lapack ? lengths_.enough : 0);
  const bool wrapped = after_lapack && (wanted < 0 || lengths_.best > longest());
  store(wrapped ? longest() : std::min(std::max(needed, wanted), longest()));
}

/// The longest that survives the caller's conversion to an integer: as a float, INT_MAX would round up past
/// it.
double Workspace::longest() const {
  if (wide_) return 0x1p62;
  return element_ == Element::float32 ? 0x1p31 - 128 : 0x1p31 - 1;
}

double Workspace::load() const {
  if (element_ == Element::int32) return *static_cast<const std::int32_t*>(work_);
  if (element_ == Element::int64) return static_cast<double>(*static_cast<const std::int64_t*>(work_));
  if (element_ == Element::float64) return *static_cast<const double*>(work_);
  return *static_cast<const float*>(work_);
}

void Workspace::store(double length) const {
  const auto put = [&]<class Part>(Part value) {
    auto* const parts = static_cast<Part*>(work_);
    parts[0] = value;
    if (complex_) parts[1] = 0;
  };
  if (element_ == Element::int32) put(static_cast<std::int32_t>(length));
  if (element_ == Element::int64) put(static_cast<std::int64_t>(length));
  if (element_ == Element::float64) put(length);
  if (element_ == Element::float32) put(round_up(length));
}

}  // namespace tandem::api::dropin
