#include "cpu/schur/window_qr.hpp"

#include <cmath>

#include "cpu/library/lapacke_call.hpp"

namespace tandem::cpu {
namespace {

template <class R>
constexpr R precision = std::numeric_limits<R>::epsilon();

/// Below this, rounding is no longer relative.
template <class R>
constexpr R tiny = std::numeric_limits<R>::min() / precision<R>;

/// The eigenvalues of the 2 x 2 block that ends with row k, the one nearer to H(k, k) first. Of two real ones
/// a real matrix takes that one twice. So does any matrix if they are far apart in size, since a sweep with
/// both would mix a large entry into the small ones.
template <Scalar T>
ShiftPair<T> trailing_shifts(HostView<const T> h, Index k) {
  using C = std::complex<Real<T>>;
  const T half_gap = (h(k - 1, k - 1) - h(k, k)) / Real<T>{2};
  const Real<T> mean = imaginary_part(magnitude(h(k - 1, k)), magnitude(h(k, k - 1)));
  const auto pair = [](C nearer, C other) -> ShiftPair<T> {
    const bool alike =
        magnitude(nearer) <= cliff * magnitude(other) && magnitude(other) <= cliff * magnitude(nearer);
    return {nearer, is_complex<T> && alike ? other : nearer};
  };
  if (mean == 0) return pair(h(k, k), h(k - 1, k - 1));
  const Real<T> scale = magnitude(half_gap) + mean;
  const T gap = half_gap / scale;
  // Either entry alone may be beyond the range when it is divided by the scale.
  const auto balanced = [&](T entry) { return entry / magnitude(entry) * (mean / scale); };
  const T coupling = balanced(h(k - 1, k)) * balanced(h(k, k - 1));
  C root = std::sqrt(C(gap * gap + coupling));
  if (!is_complex<T> && root.imag() != 0) {
    const C shift = h(k, k) + half_gap + scale * root;
    return {shift, std::conj(shift)};
  }
  if (std::real(conjugate(gap) * root) < 0) root = -root;
  return pair(h(k, k) - scale * (coupling / (gap + root)), h(k, k) + scale * (gap + root));
}

/// Gives a real 2 x 2 block LAPACK's standard form.
template <class R>
void standardize(Window<R> window, Index k) {
  const HostView<R> h = window.h({k, k + 2}, {k, k + 2});
  R a = h(0, 0);
  R b = h(0, 1);
  R c = h(1, 0);
  R d = h(1, 1);
  std::array<R, 4> values{};
  R cosine = 1;
  R sine = 0;
  call<void, R>(
      "", [] { return "lanv2_"; }, &a, &b, &c, &d, values.data(), &values[1], &values[2], &values[3], &cosine,
      &sine);
  const std::array<R, 4> q{cosine, sine, -sine, cosine};
  rotate(window, k, {q.data(), 2, 2});
  h(0, 0) = a;
  h(0, 1) = b;
  h(1, 0) = c;
  h(1, 1) = d;
}

/// Where entries span most of the range, a bulge can underflow on its way, and the iteration stands still.
/// Dropping the least subdiagonal entry is then backward stable, if it is below the rounding of the largest.
template <Scalar T>
bool split_by_norm(HostView<T> h) {
  Real<T> largest = 0;
  T* least = &h(1, 0);
  for (Index j = 0; j < h.cols(); ++j) {
    for (Index i = 0; i < std::min(j + 2, h.rows()); ++i) largest = std::max(largest, magnitude(h(i, j)));
    if (j > 0 && magnitude(h(j, j - 1)) < magnitude(*least)) least = &h(j, j - 1);
  }
  if (!(magnitude(*least) <= precision<Real<T>> * largest)) return false;
  *least = 0;
  return true;
}

/// Exchanges two adjacent diagonal blocks of a Schur form, unless that would be inaccurate. LAPACK does it on
/// a copy of the two, since its own updates of the rest are slow.
template <Scalar T>
bool exchange(Window<T> window, Range upper, Range lower) {
  constexpr Int ld = largest_rotation;
  const Range both{upper.begin, lower.end};
  const HostView<T> h = window.h(both, both);
  const Int n = narrow(both.size());
  std::array<T, largest_rotation * largest_rotation> t{};
  std::array<T, largest_rotation * largest_rotation> q{};
  for (Index j = 0; j < n; ++j) {
    std::copy_n(&h(0, j), n, &t[j * ld]);
    q[j * (ld + 1)] = 1;
  }
  const auto trexc = [&](auto... rest) {
    return lapacke<T>([] { return "trexc_work"; }, 'V', n, t.data(), ld, q.data(), ld, rest...);
  };
  Int from = narrow(upper.size()) + 1;
  Int to = 1;
  if constexpr (is_complex<T>) {
    (void)trexc(from, to);
  } else {
    std::array<T, largest_rotation> work{};
    if (!trexc(&from, &to, work.data()).ok()) return false;
  }
  rotate(window, both.begin, {q.data(), n, n, ld});
  for (Index j = 0; j < n; ++j) std::copy_n(&t[j * ld], n, &h(0, j));
  return true;
}

/// The diagonal block of a Schur form that ends before that row.
template <Scalar T>
Range block_before(HostView<T> t, Index end) {
  return {end >= 2 && t(end - 1, end - 2) != T{} ? end - 2 : end - 1, end};
}

/// Moves a diagonal block down until it ends before that row, if it can.
template <Scalar T>
bool sink(Window<T> window, Range block, Index end) {
  while (block.end < end) {
    const bool pair = block.end + 1 < end && window.h(block.end + 1, block.end) != T{};
    const Range next = block.following(pair ? 2 : 1, end);
    if (!exchange(window, block, next)) return false;
    block = {block.begin + next.size(), next.end};
  }
  return true;
}

/// Whether a block's part of the spike, which is `coupling` times row 1 of U, is below the rounding of its
/// eigenvalues.
template <Scalar T>
bool has_converged(Window<T> window, Range block, T coupling) {
  using R = Real<T>;
  const Index first = block.begin;
  const Index last = block.end - 1;
  R size = std::min(magnitude(window.h(first, first)), magnitude(window.h(last, last)));
  if (first != last)
    size += imaginary_part(magnitude(window.h(first, last)), magnitude(window.h(last, first)));
  if (size == 0) size = magnitude(coupling);
  const R spike = magnitude(coupling) * std::max(magnitude(window.u(1, first)), magnitude(window.u(1, last)));
  return spike <= std::max(tiny<R>, precision<R> * size);
}

}  // namespace

template <Scalar T>
bool is_negligible(HostView<const T> h, Index k) {
  using R = Real<T>;
  const R below = magnitude(h(k, k - 1));
  if (below <= tiny<R>) return true;
  R neighbours = magnitude(h(k - 1, k - 1)) + magnitude(h(k, k));
  if (neighbours == 0) {
    if (k >= 2) neighbours += magnitude(h(k - 1, k - 2));
    if (k + 1 < h.rows()) neighbours += magnitude(h(k + 1, k));
  }
  if (!(below <= precision<R> * neighbours)) return false;

  // The eigenvalue near H(k, k) moves by about below * above / gap. The products are scaled into the range.
  const R above = magnitude(h(k - 1, k));
  const R value = magnitude(h(k, k));
  const R gap = magnitude(h(k - 1, k - 1) - h(k, k));
  const R scale = std::max({below, above, value, gap});
  const auto product = [scale](R a, R b) { return std::min(a, b) * (std::max(a, b) / scale); };
  return product(below, above) <= std::max(tiny<R>, precision<R> * product(value, gap));
}

template <Scalar T>
ShiftPair<T> exceptional_shifts(HostView<const T> h, Index k) {
  using C = std::complex<Real<T>>;
  const Real<T> radius = magnitude(h(k, k - 1)) + (k >= 2 ? magnitude(h(k - 1, k - 2)) : 0);
  const C offset = radius * C(0.75F, 0.66F);
  return {h(k, k) + offset, h(k, k) + std::conj(offset)};
}

template <Scalar T>
bool triangularize(Window<T> window, Index first) {
  constexpr Index exceptional_period = 10;
  const HostView<T> h = window.h;
  const Index most_sweeps = 30 * std::max<Index>(10, window.order());
  Index sweeps = 0;
  for (Index end = window.order(); end > first;) {
    Range block{end - 1, end};
    while (block.begin > first && !is_negligible<T>(h, block.begin)) --block.begin;
    if (block.begin > first) h(block.begin, block.begin - 1) = 0;

    if (block.size() <= (is_complex<T> ? 1 : 2)) {
      if constexpr (!is_complex<T>) {
        if (block.size() == 2) standardize(window, block.begin);
      }
      end = block.begin;
      sweeps = 0;
      continue;
    }
    if (++sweeps > most_sweeps) return false;
    if (sweeps > 4 * exceptional_period && split_by_norm(h(block, block))) continue;
    // Exceptional shifts come from either end in turn.
    const Index source = sweeps % (2 * exceptional_period) == 0 ? 1 : block.size() - 1;
    const ShiftPair<T> shifts = sweeps % exceptional_period == 0
                                    ? exceptional_shifts<T>(h(block, block), source)
                                    : trailing_shifts<T>(h, end - 1);
    const Index start = start_of_sweep<T>(h, block, shifts);
    chase_bulge(window, {start, end}, {start, end - 1}, shifts);
  }
  return true;
}

template <Scalar T>
EarlyDeflation<T>::EarlyDeflation(Index largest_order, Index misses)
    : misses_(misses), work_(window_stride<T>(largest_order)) {
  shifts_.reserve(largest_order);
}

template <Scalar T>
std::optional<Index> EarlyDeflation<T>::deflate(Window<T> window) {
  const HostView<T> h = window.h;
  const T coupling = std::exchange(h(1, 0), 0);
  if (!triangularize(window, 1)) return {};
  shifts_.clear();
  unpaired_.reset();

  // The iteration tends to find the converged eigenvalues first, so they lie near the end. Each block is
  // tried there, below those that have failed.
  Index end = window.order();
  Index untried = end;
  for (Index misses = 0; untried > 1 && misses < misses_;) {
    const Range block = block_before(h, untried);
    untried = block.begin;
    if (!sink(window, block, end)) break;
    const Range last{end - block.size(), end};
    if (has_converged(window, last, coupling)) {
      end = last.begin;
      misses = 0;
    } else {
      keep_as_shifts(h(last, last));
      ++misses;
    }
  }
  while (untried > 1) {
    const Range block = block_before(h, untried);
    keep_as_shifts(h(block, block));
    untried = block.begin;
  }

  if (end == window.order()) return 0;
  for (Index i = 1; i < end; ++i) h(i, 0) = coupling * conjugate(window.u(1, i));
  restore_hessenberg(window, end, work_.data());
  return window.order() - end;
}

template <Scalar T>
void EarlyDeflation<T>::keep_as_shifts(HostView<const T> block) {
  if (block.rows() == 2) {
    shifts_.push_back(trailing_shifts(block, 1));
  } else if (unpaired_) {
    shifts_.push_back({*unpaired_, block(0, 0)});
    unpaired_.reset();
  } else {
    unpaired_ = block(0, 0);
  }
}

#define TANDEM_INSTANTIATE(T)                                            \
  template bool is_negligible<T>(HostView<const T>, Index);              \
  template ShiftPair<T> exceptional_shifts<T>(HostView<const T>, Index); \
  template bool triangularize<T>(Window<T>, Index);                      \
  template class EarlyDeflation<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::cpu
