// Multiplies a member's inner vectors by the reflectors of its reduction. The columns are independent.
#pragma once

#include "gpublas/spectra/member_step.hpp"
#include "gpublas/spectra/scalars.hpp"

namespace tandem::gpu::spectra {

/// Where vectors go: into the columns of the members, or as adjoints into their rows.
template <Scalar T>
struct VectorsOut {
  Members<T> members;
  bool adjoint = false;

  template <class E>
  TANDEM_SHARED void put(Index member, int i, int j, E x) const {
    place<E>(member, i, j) = adjoint ? math::conj(x) : x;
  }

  template <class E>
  [[nodiscard]] TANDEM_SHARED E get(Index member, int i, int j) const {
    const E x = place<E>(member, i, j);
    return adjoint ? math::conj(x) : x;
  }

 private:
  template <class E>
  [[nodiscard]] TANDEM_SHARED E& place(Index member, int i, int j) const {
    return members.template operand<E>(member)(adjoint ? j : i, adjoint ? i : j);
  }
};

/// The first `cols` columns of Q diag(Z, I), which has m rows. Z has the order n.
template <Scalar T>
struct BackTransform {
  using R = Real<T>;
  static constexpr int most_threads = 512;

  int m;
  int n;
  int cols;
  int offset;  ///< reflector k, of n - offset, has its 1 in row k + offset
  Members<T> reflectors;
  Members<T> tau;
  Members<R> real_z;  ///< one of these two is empty
  Members<T> z;
  Members<int> rows;  ///< where each row goes, or empty
  VectorsOut<T> out;
  const Index* info;

  template <class E>
  [[nodiscard]] TANDEM_SHARED E start(Index member, int i, int j) const {
    if (i >= n || j >= n) return from_real<E>(i == j ? 1 : 0);
    return z.empty() ? from_real<E>(real_z.workspace(member)(i, j)) : z.template workspace<E>(member)(i, j);
  }

  [[nodiscard]] TANDEM_SHARED int destination(Index member, int i) const {
    return rows.empty() ? i : rows.workspace(member)(i);
  }

  [[nodiscard]] GroupShape shape() const { return {std::min(32 * cols, +most_threads), 0}; }

  /// In place, for columns that are too long for registers. A warp owns a column, and a thread the same rows
  /// throughout.
  template <class Group>
  TANDEM_SHARED void operator()(Group group, Index member, LocalMemory /*local*/) const {
    using E = ElementOf<Group, T>;
    if (info[member] != 0) return;
    const Columns<E> v = reflectors.template workspace<E>(member);
    for_each_by_parts(group, 32, 0, cols, [&](auto part, int j) {
      const auto get = [&](int i) { return out.template get<E>(member, destination(member, i), j); };
      const auto put = [&](int i, E x) { out.put(member, destination(member, i), j, x); };
      for_each(part, 0, m, [&](int i) { put(i, start<E>(member, i, j)); });
      for (int k = n - offset - 1; k >= 0; --k) {
        const auto element = [&](int i) { return reflector_element(v, i, k); };
        E dot{};
        for_each(part, 0, m, [&](int i) { dot = plus_product(dot, math::conj(element(i)), get(i)); });
        const E weight = -(tau.template workspace<E>(member)(k) * part.sum(dot));
        for_each(part, 0, m, [&](int i) { put(i, plus_product(get(i), weight, element(i))); });
      }
    });
  }

  template <class E>
  [[nodiscard]] TANDEM_SHARED E reflector_element(Columns<E> v, int i, int k) const {
    return i > k + offset && i < m ? v(i, k) : from_real<E>(i == k + offset ? 1 : 0);
  }
};

template <Scalar T>
struct BackTransforms {
  ForEachMember<BackTransform<T>> in_place;

  void launch(const Launch& on) const;
  void reference() const { in_place.reference(); }
};

}  // namespace tandem::gpu::spectra
