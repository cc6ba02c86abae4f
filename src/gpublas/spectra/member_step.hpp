// The kernels of this folder are written once, for a group of threads that owns one member of a batch. Each
// is a struct of its arguments, with
//
//   GroupShape shape() const;
//   void operator()(Group group, Index member, LocalMemory local) const;
//
// On a GPU the group is a block or part of a warp (member_step.cuh), and on the simulated device one thread.
// Unlike those of math/group.hpp, its size is chosen at run time. It has
//
//   size(), rank()
//   sum(x), max(x), min(x)   the same bits for all its threads; they order no memory
//   sum_among(count, x)      a cheaper sum, for the first `count` threads, if the others have 0
//   sync()                   orders its accesses to memory
//   part(lanes)              the group of this thread's neighbours; `lanes` is a power of two up to 32
//   sum_in_parts(lanes, x)   each such part's sum, for a call that all parts make together
//   warp()                   this thread's warp, if the group `has_warps`. Its use_sums(terms, use) sums each
//                            element of an array, and calls use(place, sum) in one thread.
#pragma once

#include <bit>
#include <vector>

#include "device/batch_view.hpp"
#include "gpublas/kernel.hpp"
#include "gpublas/math/householder.hpp"

#ifdef __CUDA_ARCH__
#define TANDEM_UNROLL _Pragma("unroll")
#define TANDEM_ROLLED _Pragma("unroll 1")
#else
#define TANDEM_UNROLL
#define TANDEM_ROLLED
#endif

namespace tandem::gpu::spectra {

struct SerialGroup {
  template <class T>
  using Element = T;

  static constexpr bool has_warps = true;

  static int size() { return 1; }
  static int rank() { return 0; }
  static void sync() {}
  static auto sum(auto x) { return x; }
  static auto sum_among(int /*count*/, auto x) { return x; }
  static auto sum_in_parts(int /*lanes*/, auto x) { return x; }
  static auto max(auto x) { return x; }
  static auto min(auto x) { return x; }
  static SerialGroup part(int /*lanes*/) { return {}; }
  static SerialGroup warp() { return {}; }

  template <class T, int Count, class Use>
  static void use_sums(const T (&terms)[Count], Use use) {
    for (int place = 0; place < Count; ++place) use(place, terms[place]);
  }
};

/// The type in which a group computes with T.
template <class Group, class T>
using ElementOf = typename Group::template Element<T>;

struct GroupShape {
  int threads;
  Index local_bytes;
};

inline int power_of_two_from(int least) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(least)));
}

/// The least group with that many threads: a power of two within a warp, or whole warps.
inline int group_size(int threads) {
  constexpr int warp = 32;
  return threads <= warp ? power_of_two_from(threads) : static_cast<int>(core::round_up(threads, warp));
}

/// The most local memory for one group. A block's reductions need a little besides.
inline Index local_limit(const Hardware* hardware) {
  return hardware == nullptr ? 6001 : static_cast<Index>(hardware->shared_bytes) - 1024;
}

template <class... Ts>
inline constexpr Index bytes_of = (Index{sizeof(Ts)} + ...);

/// A group's shared memory. Arrays are taken in descending order of alignment.
class LocalMemory {
 public:
  TANDEM_SHARED explicit LocalMemory(void* memory) : next_(static_cast<char*>(memory)) {}

  template <class T>
  [[nodiscard]] TANDEM_SHARED T* take(int count) {
    T* const taken = reinterpret_cast<T*>(next_);
    next_ += count * sizeof(T);
    return taken;
  }

 private:
  char* next_;
};

/// A column-major matrix. Workspace and local memory are small enough for offsets of type int.
template <class T, class Offset = int>
struct Columns {
  T* data;
  Offset ld;

  TANDEM_SHARED T& operator()(int row, int col = 0) const { return data[row + col * ld]; }
};

/// A batch as a kernel's argument.
template <class T>
class Members {
 public:
  Members() = default;
  Members(BatchView<T> a)  // NOLINT(google-explicit-constructor)
      : data_(a.empty() ? nullptr : a.first.data()), ld_(a.ld()), stride_(a.stride) {}

  [[nodiscard]] TANDEM_SHARED bool empty() const { return data_ == nullptr; }

  /// A member of the caller's, whose elements have the layout of E.
  template <class E = T>
  [[nodiscard]] TANDEM_SHARED Columns<E, Index> operand(Index member) const {
    return {reinterpret_cast<E*>(data_ + member * stride_), ld_};
  }

  template <class E = T>
  [[nodiscard]] TANDEM_SHARED Columns<E> workspace(Index member) const {
    return {operand<E>(member).data, static_cast<int>(ld_)};
  }

 private:
  T* data_ = nullptr;
  Index ld_ = 0;
  Index stride_ = 0;
};

template <class Step>
struct ForEachMember {
  Step step;
  Index count;

  void launch(const Launch& on) const;
  void reference() const {
    std::vector<char> local(step.shape().local_bytes);
    for (Index member = 0; member < count; ++member) step(SerialGroup{}, member, LocalMemory(local.data()));
  }
};

template <class Group, class Body>
TANDEM_SHARED void for_each(Group group, int begin, int end, Body body) {
  TANDEM_ROLLED
  for (int i = begin + group.rank(); i < end; i += group.size()) body(i);
}

/// Neighbouring threads get neighbouring rows.
template <class Group, class Body>
TANDEM_SHARED void for_each_entry(Group group, int rows, int cols, Body body) {
  for_each(group, 0, rows * cols, [&](int place) { body(place % rows, place / rows); });
}

/// `body(part, i)`, by a part of the group for each i.
template <class Group, class Body>
TANDEM_SHARED void for_each_by_parts(Group group, int lanes, int begin, int end, Body body) {
  const auto part = group.part(lanes);
  const int parts = group.size() / part.size();
  TANDEM_ROLLED
  for (int i = begin + group.rank() / part.size(); i < end; i += parts) body(part, i);
}

/// `use(i, load(i))`, with several loads in flight. The compiler would move none of them past a store.
template <int InFlight, class Load, class Use>
TANDEM_SHARED void for_each_loaded(int begin, int end, int step, Load load, Use use) {
  int i = begin;
  TANDEM_ROLLED
  for (; i + (InFlight - 1) * step < end; i += InFlight * step) {
    decltype(load(i)) loaded[InFlight];
    TANDEM_UNROLL
    for (int k = 0; k < InFlight; ++k) loaded[k] = load(i + k * step);
    TANDEM_UNROLL
    for (int k = 0; k < InFlight; ++k) use(i + k * step, loaded[k]);
  }
  TANDEM_ROLLED
  for (; i < end; i += step) use(i, load(i));
}

/// The place of `key(i)` among those from `begin` to `end` in ascending order. Equal keys keep their order.
template <class Key>
TANDEM_SHARED int sorted_place(int i, int begin, int end, Key key) {
  const auto own = key(i);
  int place = begin;
  for (int k = begin; k < end; ++k) {
    const auto other = key(k);
    if (other < own || (other == own && k < i)) ++place;
  }
  return place;
}

/// The first place at which `size`, which is never negative, is largest.
template <class Group, class Size>
TANDEM_SHARED int place_of_largest(Group group, int begin, int end, Size size) {
  decltype(size(begin)) largest = -1;
  int place = begin;
  for_each(group, begin, end, [&](int i) {
    if (const auto own = size(i); own > largest) {
      largest = own;
      place = i;
    }
  });
  return group.min(group.max(largest) == largest ? place : end - 1);
}

}  // namespace tandem::gpu::spectra
