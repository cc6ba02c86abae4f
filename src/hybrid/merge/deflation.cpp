#include "hybrid/merge/deflation.hpp"

#include <algorithm>
#include <cmath>

#include "gpublas/math/householder.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Ends;
using gpu::math::Pole;

Ends times(double a, Ends x) { return {a * x.first, a * x.last}; }

Ends combine(double a, Ends x, double b, Ends y) {
  return {a * x.first + b * y.first, a * x.last + b * y.last};
}

}  // namespace

Deflation::Deflation(gpu::Merge merge, const gpu::MergeTables& tables, Pair* deflated, double norm)
    : merge_(merge),
      tables_(tables),
      deflated_(deflated),
      unit_(gpu::math::power_of_two<double>(gpu::math::exponent(norm))),
      scale_(1 / unit_),
      tolerance_(DBL_EPSILON * (norm * scale_)) {}

void Deflation::keep(const Pair& pair, double sign) {
  tables_.couplings[pair.column] = {0, gpu::Coupling::no_pole, rank_};
  set_aside(pair.value, times(sign, pair.ends), {rank_, rank_, 0, sign});
  ++rank_;
}

void Deflation::add(const Pair& pair, double y) {
  const Pole next{pair.value * scale_, y * y};
  if (poles_ > poles_at_zero_ && joins(next)) {
    const auto [value, weight] = chain_.pole;
    const double shift = (next.value - value) * (next.weight / (weight + next.weight));
    chain_.pole.value = std::min(value + shift, next.value);
    extend_chain((next.value - shift) * unit_, y, pair.ends, -1);
  } else {
    start_chain(next.value, y, pair.ends);
  }
  record(pair.column, y);
}

// These rotations leave the left vectors alone. So the cosine multiplies the value, and must be positive.
void Deflation::add_at_zero(const Pair& pair, double y) {
  if (poles_ > 0) {
    const double weight = chain_.pole.weight;
    extend_chain(pair.value * std::sqrt(weight / (weight + y * y)), y, pair.ends, 1);
  } else {
    start_chain(0, y, pair.ends);
    poles_at_zero_ = 1;
  }
  record(pair.column, y);
}

void Deflation::finish() {
  tables_.pole_count[merge_.begin] = poles_;
  // Only rotations disturb the order.
  const auto below = [](const Pair& a, const Pair& b) { return a.value < b.value; };
  if (!std::is_sorted(deflated_, deflated_ + set_aside_, below))
    std::sort(deflated_, deflated_ + set_aside_, below);
}

/// Whether the rotation that moves both weights into one pole leaves a negligible element between the two.
bool Deflation::joins(Pole next) const {
  const double gap = next.value - chain_.pole.value;
  const double bound = tolerance_ * (chain_.pole.weight + next.weight);
  return gap * gap * (chain_.pole.weight * next.weight) <= bound * bound;
}

void Deflation::start_chain(double pole, double y, Ends ends) {
  chain_ = {{pole, y * y}, times(y, ends), rank_};
  ++poles_;
}

/// The rotation, whose cosine has that sign, leaves a vector without weight. It is set aside with `value`.
void Deflation::extend_chain(double value, double y, Ends ends, double sign) {
  const double weight = chain_.pole.weight;
  const double total = weight + y * y;
  const double earlier = -sign * y / std::sqrt(weight * total);
  const double own = sign * std::sqrt(weight / total);
  set_aside(value, combine(earlier, chain_.ends, own, ends), {chain_.first, rank_, earlier, own});
  chain_.pole.weight = total;
  chain_.ends = combine(1, chain_.ends, y, ends);
}

void Deflation::record(Index row, double y) {
  tables_.couplings[row] = {y, poles_ - 1, rank_++};
  tables_.poles[merge_.begin + poles_ - 1] = chain_.pole;
  tables_.pole_ends[merge_.begin + poles_ - 1] = chain_.ends;
}

/// The number of roots is not known yet, so these columns are counted from the end.
void Deflation::set_aside(double value, Ends ends, gpu::Deflated vector) {
  const Index column = merge_.end - 1 - set_aside_;
  tables_.deflated[column] = vector;
  deflated_[set_aside_++] = {value, column, ends};
}

}  // namespace tandem::hybrid
