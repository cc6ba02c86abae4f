// Columns are contiguous, so a reflector from the right is a loop over vectors. From the left it would be one
// over scalars. So several are gathered into a small matrix, whose columns are then the vectors.
#include <cmath>
#include <limits>

#include "cpu/schur/window.hpp"

namespace tandem::cpu {
namespace {

/// Without the standard product's care for infinities.
template <Scalar T>
T times(T a, T b) {
  if constexpr (is_complex<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

template <Scalar T>
Real<T> square(T x) {
  return std::real(times(x, conjugate(x)));
}

/// Finds the P = I - tau v v^H with v[0] = 1 and P^H x = beta e_0. x becomes beta and the rest of v.
template <Scalar T>
T make_reflector(T* x, Index count) {
  using R = Real<T>;
  using Limits = std::numeric_limits<R>;
  if (std::all_of(x + 1, x + count, [](T each) { return each == T{}; })) return 0;
  const auto sum_of_squares = [&] {
    R sum = 0;
    for (Index i = 0; i < count; ++i) sum += square(x[i]);
    return sum;
  };
  constexpr R least = Limits::min() / Limits::epsilon();
  R sum = sum_of_squares();
  R unit = 1;
  if (!(sum > least && sum < 1 / least)) [[unlikely]] {
    // One power of two brings every such vector into the range, from the subnormal numbers too.
    constexpr R far = sizeof(R) == sizeof(float) ? 0x1p100 : 0x1p600;
    unit = sum > 1 ? far : 1 / far;
    for (Index i = 0; i < count; ++i) x[i] *= 1 / unit;
    sum = sum_of_squares();
  }
  const R beta = -std::copysign(std::sqrt(sum), std::real(x[0]));
  const T pivot = x[0] - beta;
  for (Index i = 1; i < count; ++i)
    x[i] = is_complex<T> ? times(x[i], conjugate(pivot) / square(pivot)) : x[i] / std::real(pivot);
  x[0] = beta * unit;
  return -pivot / beta;
}

/// I - tau v v^H, with v = (1, v1, v2).
template <Scalar T>
struct Reflector {
  T tau;
  T v1;
  T v2;

  [[nodiscard]] Reflector adjoint() const { return {conjugate(tau), v1, v2}; }

  /// x = P x
  void reflect(T* x) const {
    const T sum = times(tau, x[0] + times(conjugate(v1), x[1]) + times(conjugate(v2), x[2]));
    x[0] -= sum;
    x[1] -= times(v1, sum);
    x[2] -= times(v2, sum);
  }
};

/// A multiple of the first column of (H - s0) (H - s1), or of H - s0 if H has two rows.
template <Scalar T>
std::array<T, 3> first_column(HostView<const T> h, const ShiftPair<T>& shifts) {
  using C = std::complex<Real<T>>;
  const auto narrowed = [](C x) -> T {
    if constexpr (is_complex<T>) {
      return x;
    } else {
      return x.real();
    }
  };
  const C first = h(0, 0) - shifts[0];
  if (h.rows() == 2) return {narrowed(first), h(1, 0), 0};
  const C second = h(0, 0) - shifts[1];
  const Real<T> scale = magnitude(second) + magnitude(h(1, 0));
  if (scale == 0) return {};
  const T below = h(1, 0) / scale;
  return {narrowed(times(first, second / scale)) + times(h(0, 1), below),
          times(below, narrowed(first + (h(1, 1) - shifts[1]))), times(below, h(2, 1))};
}

template <Scalar T, int Bytes>
class Similarities {
 public:
  explicit Similarities(Window<T> window) : h_(window.h), u_(window.u), n_(window.order()) {}

  void chase_bulge(Range block, Range steps, const ShiftPair<T>& shifts) const {
    const auto take_bulge = [&](Index k, Index rows) -> Reflector<T> {
      std::array<T, 3> x{};
      if (k == block.begin) {
        x = first_column<T>({&h_(k, k), rows, rows, h_.ld()}, shifts);
      } else {
        x = {h_(k, k - 1), std::exchange(h_(k + 1, k - 1), 0),
             rows == 3 ? std::exchange(h_(k + 2, k - 1), 0) : 0};
      }
      const T tau = make_reflector(x.data(), 3);
      if (k > 0) h_(k, k - 1) = k != block.begin ? x[0] : times(T{1} - conjugate(tau), h_(k, k - 1));
      return {tau, x[1], x[2]};
    };

    const Index last = block.end - 2;
    for (Index first = steps.begin; first < std::min(steps.end, last); first += patch - 2) {
      const Index count = std::min({patch - 2, steps.end - first, last - first});
      const Index patch_end = first + count + 2;
      std::array<Reflector<T>, patch - 2> adjoints;
      for (Index k = first; k < first + count; ++k) {
        const Reflector<T> p = take_bulge(k, 3);
        const Reflector<T> adjoint = adjoints[k - first] = p.adjoint();
        for (Index j = k; j < patch_end; ++j) adjoint.reflect(&h_(k, j));
        reflect_columns<Wide>(p, &h_(0, k), h_.ld(), k + 4);
        reflect_columns<Wide>(p, &u_(0, k), u_.ld(), n_);
      }
      if (patch_end == n_) continue;
      Square<patch> product = identity<patch>();
      for (Index k = count - 1; k >= 0; --k)
        reflect_columns<Within<patch>>(adjoints[k], &product[k * patch], patch, patch);
      multiply_rows<patch>(product, first, patch_end);
    }

    if (steps.begin <= last && last < steps.end) {
      const Reflector<T> p = take_bulge(last, 2);
      const T below = -times(p.tau, p.v1);
      const std::array<T, 4> q{T{1} - p.tau, below, -times(p.tau, conjugate(p.v1)),
                               T{1} + times(below, conjugate(p.v1))};
      rotate<2>(last, {q.data(), 2, 2});
    }
  }

  template <Index Order>
  void rotate(Index first, HostView<const T> q) const {
    Square<largest_rotation> adjoint = identity<largest_rotation>();
    for (Index j = 0; j < Order; ++j) {
      for (Index i = 0; i < Order; ++i) adjoint[i + j * largest_rotation] = conjugate(q(j, i));
    }
    multiply_rows<largest_rotation>(adjoint, first, first);
    multiply_columns<Order>(q, &h_(0, first), h_.ld(), first + Order);
    multiply_columns<Order>(q, &u_(0, first), u_.ld(), n_);
  }

  void restore_hessenberg(Index order, T* v) const {
    const Index padded = core::round_up(order, Wide::size);
    std::fill_n(v, padded, T{});
    for (Index k = 1; k + 1 < order; ++k) {
      T* const column = &h_(0, k - 1);
      const T tau = make_reflector(column + k, order - k);
      v[k - 1] = 0;
      v[k] = 1;
      for (Index i = k + 1; i < order; ++i) v[i] = std::exchange(column[i], 0);
      if (tau == T{}) continue;

      const Index top = k / Wide::size * Wide::size;
      for (Index j = k; j < n_; ++j) {
        T* const x = &h_(0, j);
        const T factor = -times(conjugate(tau), Wide::dot(v + top, x + top, padded - top));
        for (Index i = top; i < padded; i += Wide::size) {
          Wide sum = Wide::load(x + i);
          sum.add(Wide::load(v + i), factor);
          sum.store(x + i);
        }
      }
      for (const HostView<T> a : {h_({0, order}, {k, order}), u_.col_block({k, order})}) {
        Index row = 0;
        for (; row + 3 * Wide::size < a.rows(); row += 4 * Wide::size) reflect_rows<4>(tau, v + k, a, row);
        for (; row < a.rows(); row += Wide::size) reflect_rows<1>(tau, v + k, a, row);
      }
    }
  }

 private:
  /// The order of the matrix that gathers a bulge's reflectors.
  static constexpr Index patch = 8;

  using Wide = Pack<T, Bytes>;
  template <Index Order>
  using Within = Pack<T, std::min<int>(Bytes, Order * sizeof(T))>;
  template <Index Order>
  using Square = std::array<T, Order * Order>;

  template <Index Order>
  static Square<Order> identity() {
    static constexpr Square<Order> known = [] {
      Square<Order> a{};
      for (Index i = 0; i < Order; ++i) a[i * (Order + 1)] = 1;
      return a;
    }();
    return known;
  }

  /// A = A P, for three columns.
  template <class P>
  static void reflect_columns(Reflector<T> p, T* a, Index ld, Index rows) {
    const T t1 = -times(p.tau, conjugate(p.v1));
    const T t2 = -times(p.tau, conjugate(p.v2));
    for (T* const end = a + rows; a < end; a += P::size) {
      P x0 = P::load(a);
      P x1 = P::load(a + ld);
      P x2 = P::load(a + 2 * ld);
      P sum = x0;
      sum.add(x1, p.v1);
      sum.add(x2, p.v2);
      x0.add(sum, -p.tau);
      x1.add(sum, t1);
      x2.add(sum, t2);
      x0.store(a);
      x1.store(a + ld);
      x2.store(a + 2 * ld);
    }
  }

  /// A = A (I - tau v v^H), for that many packs of rows.
  template <Index Packs>
  static void reflect_rows(T tau, const T* v, HostView<T> a, Index row) {
    std::array<Wide, Packs> sums{};
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index p = 0; p < Packs; ++p) sums[p].add(Wide::load(&a(row + p * Wide::size, j)), v[j]);
    }
    for (Index j = 0; j < a.cols(); ++j) {
      const T factor = -times(tau, conjugate(v[j]));
      for (Index p = 0; p < Packs; ++p) {
        Wide x = Wide::load(&a(row + p * Wide::size, j));
        x.add(sums[p], factor);
        x.store(&a(row + p * Wide::size, j));
      }
    }
  }

  /// A = A Q
  template <Index Order>
  static void multiply_columns(HostView<const T> q, T* a, Index ld, Index rows) {
    Square<Order> factors;
    for (Index j = 0; j < Order; ++j) std::copy_n(&q(0, j), Order, &factors[j * Order]);
    for (T* const end = a + rows; a < end; a += Wide::size) {
      std::array<Wide, Order> sums{};
      for (Index i = 0; i < Order; ++i) {
        for (Index j = 0; j < Order; ++j) sums[j].add(Wide::load(a + i * ld), factors[i + j * Order]);
      }
      for (Index j = 0; j < Order; ++j) sums[j].store(a + j * ld);
    }
  }

  /// Multiplies H from the left, from that corner on.
  template <Index Order>
  void multiply_rows(const Square<Order>& g, Index row, Index col) const {
    using P = Within<Order>;
    constexpr Index packs = Order / P::size;
    std::array<P, Order * packs> columns;
    for (Index p = 0; p < Order * packs; ++p) columns[p] = P::load(&g[p * P::size]);
    const HostView<T> h = h_;
    for (const Index end = n_; col < end; ++col) {
      T* const x = &h(row, col);
      std::array<P, packs> sums{};
      for (Index i = 0; i < Order; ++i) {
        for (Index p = 0; p < packs; ++p) sums[p].add(columns[i * packs + p], x[i]);
      }
      for (Index p = 0; p < packs; ++p) sums[p].store(x + p * P::size);
    }
  }

  HostView<T> h_;
  HostView<T> u_;
  Index n_;
};

}  // namespace

template <Scalar T>
Index start_of_sweep(HostView<const T> h, Range block, const ShiftPair<T>& shifts) {
  const Real<T> top = magnitude(h(block.begin, block.begin)) + magnitude(h(block.begin + 1, block.begin));
  for (Index k = block.end - (is_complex<T> ? 2 : 3); k > block.begin; --k) {
    const Real<T> left = magnitude(h(k, k - 1));
    const Real<T> before = std::min(top, magnitude(h(k - 1, k - 1)));
    if (!(magnitude(h(k, k)) > cliff * (before + left))) continue;
    const Range rows{k, std::min(k + 3, block.end)};
    const std::array<T, 3> x = first_column(h(rows, rows), shifts);
    const Real<T> fill = left * ((magnitude(x[1]) + magnitude(x[2])) / magnitude(x[0]));
    if (fill <= std::numeric_limits<Real<T>>::epsilon() * magnitude(h(k, k))) return k;
  }
  return block.begin;
}

template <Scalar T>
void open_window(Window<T> window, Index subdiagonals) {
  const Index n = window.order();
  const Index rows = window_stride<T>(n);
  for (Index j = 0; j < n; ++j) {
    T* const column = &window.h(0, j);
    std::fill(column + std::min(n, j + subdiagonals + 1), column + rows, T{});
    std::fill_n(&window.u(0, j), rows, T{});
    window.u(j, j) = 1;
  }
}

template <Scalar T>
void chase_bulge(Window<T> window, Range block, Range steps, const ShiftPair<T>& shifts) {
  vectorized([&]<int Bytes>() { Similarities<T, Bytes>(window).chase_bulge(block, steps, shifts); });
}

template <Scalar T>
void rotate(Window<T> window, Index first, core::Given<HostView<const T>> q) {
  vectorized([&]<int Bytes>() {
    const Similarities<T, Bytes> similarities(window);
    if constexpr (!is_complex<T>) {
      if (q.rows() == 4) return similarities.template rotate<4>(first, q);
      if (q.rows() == 3) return similarities.template rotate<3>(first, q);
    }
    similarities.template rotate<2>(first, q);
  });
}

template <Scalar T>
void restore_hessenberg(Window<T> window, Index order, T* work) {
  vectorized([&]<int Bytes>() { Similarities<T, Bytes>(window).restore_hessenberg(order, work); });
}

#define TANDEM_INSTANTIATE(T)                                                 \
  template decltype(start_of_sweep<T>) start_of_sweep<T>;                     \
  template void open_window<T>(Window<T>, Index);                             \
  template void chase_bulge<T>(Window<T>, Range, Range, const ShiftPair<T>&); \
  template void rotate<T>(Window<T>, Index, HostView<const T>);               \
  template void restore_hessenberg<T>(Window<T>, Index, T*);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::cpu
