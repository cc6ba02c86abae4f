// Inspects a Hermitian member, and reduces it to tridiagonal form unless it is graded or not finite.
//
// In each step one pass over the working copy both applies the last reflector and multiplies by the next.
// While the copy is in global memory, a warp owns strips of columns of its lower triangle. It moves to local
// memory as soon as what is left of it fits. There it has both triangles, and a thread owns every few entries
// of a row. A barrier stands between the writing of each vector and its use.
#pragma once

#include "gpublas/spectra/member_step.hpp"
#include "gpublas/spectra/scalars.hpp"

namespace tandem::gpu::spectra {

/// The `info` of a graded member, until Jacobi's method has solved it.
inline constexpr Index left_to_jacobi = -1;

template <Scalar T>
struct Tridiagonalize {
  using R = Real<T>;
  static constexpr int most_threads = 512;

  int n;
  bool lower;
  Members<T> a;
  Members<T> reflectors;  ///< as hetrd leaves them in a lower triangle
  Members<T> tau;
  Members<R> d;
  Members<R> e;  ///< its last element is the power of two by which the matrix was divided
  Index* info;
  bool skips_failed;  ///< leaves the members whose `info` is not 0 already
  int local_order;    ///< of the last part of the working copy

  static int threads_for(int n) {
    constexpr int entries_each = 64;
    return n <= 32 ? group_size(n)
                   : std::min(group_size(n) * power_of_two_from((n + entries_each - 1) / entries_each),
                              +most_threads);
  }

  static Index bytes_for(int n, int local_order) {
    return bytes_of<T> * (3 * n + std::max(n, threads_for(n)) + (local_order | 1) * local_order);
  }

  /// A member that does not fit whole leaves room for a second.
  static int local_order_within(Index limit, int n) {
    if (n <= 32 || bytes_for(n, n) <= limit) return n;
    int order = n;
    while (order > 0 && bytes_for(n, order) > limit / 2) --order;
    return order;
  }

  [[nodiscard]] GroupShape shape() const { return {threads_for(n), bytes_for(n, local_order)}; }

  template <class Group>
  TANDEM_SHARED void operator()(Group group, Index member, LocalMemory local) const;
};

template <class Group, Scalar Stored>
class Tridiagonalization {
  using T = ElementOf<Group, Stored>;
  using R = Real<Stored>;
  static constexpr int strip_cols = sizeof(T) > 8 ? 4 : 8;

 public:
  TANDEM_SHARED Tridiagonalization(Group group, const Tridiagonalize<Stored>& step, Index member,
                                   LocalMemory local)
      : group_(group),
        n_(step.n),
        first_local_(n_ - step.local_order),
        reflectors_(step.reflectors.template workspace<T>(member)),
        last_(local.take<Pair<T>>(n_)),
        next_(local.take<T>(n_)),
        partial_sums_(local.take<T>(larger(n_, group.size()))),
        local_{local.take<T>(0), step.local_order | 1} {}

  /// Returns the size of the largest entry.
  TANDEM_SHARED R load(Columns<T, Index> a, bool lower) const {
    const Columns<T> copy = from(0);
    R largest = 0;
    for_each_entry(group_, n_, n_, [&](int i, int j) {
      if (lower ? i < j : i > j) return;
      const T x = hermitian_entry(a, lower, i, j);
      largest = larger(largest, largest_part(x));
      copy(j, i) = math::conj(x);
      copy(i, j) = x;
    });
    group_.sync();
    return group_.max(largest);
  }

  /// In D C D with a dense C, row i has the size d(i) max(d), and the eigenvalue that belongs to it d(i)^2.
  /// The size of a row says little if few of its entries come near it, so then only its diagonal is trusted.
  [[nodiscard]] TANDEM_SHARED bool is_graded(R largest) const {
    constexpr R spread = 64;
    constexpr int few = 3;
    const Columns<T> copy = from(0);
    int graded = 0;
    for_each(group_, 0, n_, [&](int i) {
      if (largest_part(copy(i, i)) * spread >= largest) return;
      R size = 0;
      for (int j = 0; j < n_; ++j) size = larger(size, largest_part(copy(i, j)));
      int counted = 0;
      int faint = 0;
      for (int j = 0; j < n_; ++j) {
        const R entry = largest_part(copy(i, j));
        counted += entry * spread >= size ? 1 : 0;
        faint += entry > 0 && entry * spread < size ? 1 : 0;
      }
      const bool thin = (counted <= few && n_ > few + 1) || faint > counted;
      if (size > 0 && (thin || size * std::sqrt(spread) < largest)) graded = 1;
    });
    return group_.max(graded) != 0;
  }

  TANDEM_SHARED void reduce(R scale, T* tau, R* d, R* e) const {
    const Columns<T> copy = from(0);
    group_.sync();
    for_each(group_, 0, n_, [&](int i) { last_[i] = {}; });
    for_each_loaded<4>(
        group_.rank(), copy.ld * n_, group_.size(), [&](int place) { return copy.data[place]; },
        [&](int place, T x) { copy.data[place] = x * scale; });
    group_.sync();

    for (int k = 0; k < n_; ++k) {
      if (Group::has_warps && k == first_local_ && k > 0) move_to_local();
      const R squares = update_column(k);
      if (group_.rank() == 0) d[k] = math::real(next_[k]);
      if (k + 1 == n_) break;
      const math::Reflection<T> h = make_reflector(k, squares);
      if (group_.rank() == 0) {
        e[k] = h.beta();
        tau[k] = h.tau();
      }
      find_update(k + 1, h.tau(), pass(k + 1));
    }
  }

 private:
  /// The working copy, from row and column k on.
  [[nodiscard]] TANDEM_SHARED Columns<T> from(int k) const {
    const bool is_local = k >= first_local_;
    const Columns<T> whole = is_local ? local_ : reflectors_;
    const int corner = is_local ? k - first_local_ : k;
    return {&whole(corner, corner), whole.ld};
  }

  TANDEM_SHARED void move_to_local() const {
    const int order = n_ - first_local_;
    const Columns<T> rest{&reflectors_(first_local_, first_local_), reflectors_.ld};
    for_each_entry(group_, order, order,
                   [&](int i, int j) { local_(i, j) = hermitian_entry(rest, true, i, j); });
    group_.sync();
  }

  /// An entry of A - v w^H - w v^H, given v and w at its row and its column.
  TANDEM_SHARED static T updated(T x, Pair<T> row, Pair<T> col) {
    return plus_product(plus_product(x, -row.first, math::conj(col.second)), -row.second,
                        math::conj(col.first));
  }

  /// Returns the sum of the squares below the subdiagonal.
  [[nodiscard]] TANDEM_SHARED R update_column(int k) const {
    const Columns<T> rest = from(k);
    R squares = 0;
    for_each(group_, k, n_, [&](int i) {
      const T x = next_[i] = updated(rest(i - k), last_[i], last_[k]);
      if (i > k + 1) squares += math::squared_modulus(x);
    });
    group_.sync();
    return group_.sum_among(n_ - k, squares);
  }

  /// Only for the threads that own a row of it. The matrix is scaled, so squares that underflow are
  /// negligible.
  [[nodiscard]] TANDEM_SHARED math::Reflection<T> make_reflector(int k, R squares) const {
    const bool negligible = squares < Format<R>::smallest / Format<R>::epsilon;
    const T alpha = next_[k + 1];
    group_.sync();
    math::Reflection<T> h{};
    if (k + 1 + group_.rank() < n_)
      h = {alpha, negligible ? 0 : squares, negligible ? math::least_exponent<R> : 0};
    for_each(group_, k + 1, n_, [&](int i) {
      const T element = negligible ? T{} : h.element(next_[i], i, k);
      reflectors_(i, k) = next_[i] = i == k + 1 ? from_real<T>(1) : element;
    });
    group_.sync();
    return h;
  }

  /// How many partial sums each row has, and how far apart.
  struct Shares {
    int count;
    int stride;
  };

  [[nodiscard]] TANDEM_SHARED Shares pass(int top) const {
    if constexpr (Group::has_warps) {
      if (top <= first_local_) return pass_over_triangle(top);
    }
    return pass_over_square(top);
  }

  [[nodiscard]] TANDEM_SHARED Shares pass_over_square(int top) const {
    constexpr int most_shares = 8;
    const int order = n_ - top;
    Shares shares{1, group_.size()};
    while (shares.count < most_shares && shares.stride >= 2 * order && shares.stride % 16 == 0)
      shares = {2 * shares.count, shares.stride / 2};
    int share = 0;
    int first = group_.rank();
    for (; first >= shares.stride; first -= shares.stride) ++share;

    const Columns<T> rest{&local_(top - first_local_, top - first_local_), local_.ld};
    TANDEM_ROLLED
    for (int i = first; i < order; i += shares.stride) {
      const Pair<T> own = last_[top + i];
      T sum{};
      for_each_loaded<4>(
          share, order, shares.count,
          [&](int j) {
            const T x = updated(rest(i, j), own, last_[top + j]);
            sum = plus_product(sum, x, next_[top + j]);
            return x;
          },
          [&](int j, T x) { rest(i, j) = x; });
      partial_sums_[i + share * shares.stride] = sum;
    }
    group_.sync();
    return shares;
  }

  /// Each warp has partial sums of its own, which overflow into the room of the local copy. The strips are
  /// dealt to and fro, as they grow shorter.
  [[nodiscard]] TANDEM_SHARED Shares pass_over_triangle(int top) const {
    const auto warp = group_.warp();
    const int order = n_ - top;
    const int room = n_ + local_.ld * (n_ - first_local_);
    const int warps = smaller(group_.size() / warp.size(), room / order);
    if (const int own = group_.rank() / warp.size(); own < warps) {
      T* const sums = partial_sums_ + own * order;
      for_each(warp, 0, order, [&](int i) { sums[i] = T{}; });
      warp.sync();
      TANDEM_ROLLED
      for (int deal = 0;; ++deal) {
        const int strip = deal * warps + (deal % 2 == 0 ? own : warps - 1 - own);
        if (strip * strip_cols >= order) break;
        pass_over_strip(warp, top, top + strip * strip_cols, sums);
      }
    }
    group_.sync();
    return {warps, order};
  }

  template <class Warp>
  TANDEM_SHARED void pass_over_strip(Warp warp, int top, int first, T* sums) const {
    T of_cols[strip_cols] = {};
    for_each(warp, first, n_, [&](int i) {
      // Entries beyond the diagonal count as zeros, in the last column that there is.
      const auto col = [&](int c) { return smaller(first + c, n_ - 1); };
      T* const row = &reflectors_(i, first);
      T x[strip_cols];
      TANDEM_UNROLL
      for (int c = 0; c < strip_cols; ++c) x[c] = first + c <= i ? row[c * reflectors_.ld] : T{};
      const Pair<T> own = last_[i];
      const T own_next = next_[i];
      T sum = sums[i - top];
      TANDEM_UNROLL
      for (int c = 0; c < strip_cols; ++c) {
        const T entry = updated(x[c], own, last_[col(c)]);
        x[c] = first + c <= i ? entry : T{};
        sum = plus_product(sum, x[c], next_[col(c)]);
        if (first + c < i) of_cols[c] = plus_product(of_cols[c], math::conj(entry), own_next);
      }
      TANDEM_UNROLL
      for (int c = 0; c < strip_cols; ++c) {
        if (first + c <= i) row[c * reflectors_.ld] = x[c];
      }
      sums[i - top] = sum;
    });
    warp.sync();
    warp.use_sums(of_cols, [&](int c, T sum) {
      if (first + c < n_) sums[first + c - top] = sums[first + c - top] + sum;
    });
    warp.sync();
  }

  /// H^H A H = A - v w^H - w v^H, for w = p - (tau p^H v / 2) v and p = tau A v.
  TANDEM_SHARED void find_update(int top, T tau, Shares shares) const {
    R dot = 0;
    for_each(group_, top, n_, [&](int i) {
      T sum{};
      for (int share = 0; share < shares.count; ++share)
        sum = sum + partial_sums_[i - top + share * shares.stride];
      const T p = last_[i].second = tau * sum;
      dot += math::real(tau * math::conj(p) * next_[i]);
    });
    dot = group_.sum_among(n_ - top, dot);
    for_each(group_, top, n_, [&](int i) { last_[i] = {next_[i], last_[i].second + next_[i] * (-dot / 2)}; });
    group_.sync();
  }

  Group group_;
  int n_;
  int first_local_;
  Columns<T> reflectors_;  ///< and the working copy, until that is local
  Pair<T>* last_;          ///< v and w of the reflector that is still to be applied
  T* next_;
  T* partial_sums_;
  Columns<T> local_;
};

template <Scalar T>
template <class Group>
TANDEM_SHARED void Tridiagonalize<T>::operator()(Group group, Index member, LocalMemory local) const {
  using E = ElementOf<Group, T>;
  if (skips_failed && info[member] != 0) return;
  const Tridiagonalization<Group, T> reduction(group, *this, member, local);
  const R largest = reduction.load(a.template operand<E>(member), lower);
  const Index verdict =
      !std::isfinite(largest) ? not_finite : (reduction.is_graded(largest) ? left_to_jacobi : 0);
  if (group.rank() == 0) info[member] = verdict;
  if (verdict != 0) return;

  const int exponent = math::exponent(largest);
  R* const beside = e.workspace(member).data;
  if (group.rank() == 0) beside[n - 1] = math::power_of_two<R>(exponent);
  reduction.reduce(math::power_of_two<R>(-exponent), tau.template workspace<E>(member).data,
                   d.operand(member).data, beside);
}

}  // namespace tandem::gpu::spectra
