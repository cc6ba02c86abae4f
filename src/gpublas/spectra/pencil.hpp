// The steps around a batch of generalized eigenproblems that move entries. A thread owns an entry.
//
// The standard form keeps the small eigenvalues of a graded pencil only if each variable is mixed with
// smaller ones alone. So the variables are sorted, and B is factored a second time in that order.
#pragma once

#include "gpublas/spectra/member_step.hpp"
#include "gpublas/spectra/scalars.hpp"

namespace tandem::gpu::spectra {

template <Scalar T>
struct SortedPencil {
  int n;
  bool lower;
  Members<T> a;
  Members<T> b;
  Members<T> sorted_a;  ///< both triangles
  Members<T> sorted_b;  ///< the lower triangle, with zeros above it
  Members<int> order;   ///< the variable in each place
  Index* info;          ///< at first that of B's factorization
  Index* info_of_sorted;
};

enum class PencilStage : std::uint8_t {
  sort_quotient,  ///< finds the order for inv(L) A inv(L)^H, and copies B
  sort_product,   ///< likewise for L^H A L
  copy_a,         ///< once both are factored; it completes `info`
  deliver,        ///< the vectors, from `sorted_a` to A
};

template <Scalar T>
struct MovePencil : SortedPencil<T> {
  static constexpr int most_threads = 256;

  PencilStage stage;

  [[nodiscard]] GroupShape shape() const {
    return {std::min(group_size(std::max(this->n * this->n / 4, 1)), +most_threads), bytes_of<int> * this->n};
  }

  template <class Group>
  TANDEM_SHARED void operator()(Group group, Index member, LocalMemory local) const;
};

template <class Group, Scalar Stored>
class PencilMover {
  using T = ElementOf<Group, Stored>;

 public:
  TANDEM_SHARED PencilMover(Group group, const SortedPencil<Stored>& pencil, Index member)
      : group_(group),
        n_(pencil.n),
        lower_(pencil.lower),
        a_(pencil.a.template operand<T>(member)),
        b_(pencil.b.template operand<T>(member)),
        sorted_a_(pencil.sorted_a.template workspace<T>(member)),
        sorted_b_(pencil.sorted_b.template workspace<T>(member)),
        order_(pencil.order.workspace(member).data) {}

  /// A quotient mixes a variable with those before it, and a product with those after it.
  TANDEM_SHARED void sort(bool quotient, int* keys) const {
    for_each(group_, 0, n_, [&](int i) {
      const int of_a = math::exponent(math::real(a_(i, i)));
      const int of_b = math::exponent(math::real(b_(i, i)));
      keys[i] = quotient ? of_a - of_b : -of_a - of_b;
    });
    group_.sync();
    for_each(group_, 0, n_,
             [&](int i) { order_[sorted_place(i, 0, n_, [&](int k) { return keys[k]; })] = i; });
    group_.sync();
    copy_b();
  }

  /// Cholesky notices every NaN and infinity in B but one on the diagonal.
  [[nodiscard]] TANDEM_SHARED bool factor_is_finite() const {
    int finite = 1;
    for_each(group_, 0, n_, [&](int i) { finite = math::is_finite(math::real(b_(i, i))) ? finite : 0; });
    return group_.min(finite) != 0;
  }

  /// For a B so nearly singular that only its own order has a factor.
  TANDEM_SHARED void unsort() const {
    for_each(group_, 0, n_, [&](int i) { order_[i] = i; });
    group_.sync();
    copy_b();
  }

  TANDEM_SHARED void copy_a() const {
    for_each_entry(group_, n_, n_, [&](int i, int j) {
      sorted_a_(i, j) = hermitian_entry(a_, lower_, order_[i], order_[j]);
    });
  }

  TANDEM_SHARED void deliver() const {
    for_each_entry(group_, n_, n_, [&](int i, int j) { a_(order_[i], j) = sorted_a_(i, j); });
  }

 private:
  TANDEM_SHARED void copy_b() const {
    for_each_entry(group_, n_, n_, [&](int i, int j) {
      sorted_b_(i, j) = i < j ? T{} : hermitian_entry(b_, lower_, order_[i], order_[j]);
    });
  }

  Group group_;
  int n_;
  bool lower_;
  Columns<T, Index> a_;
  Columns<T, Index> b_;
  Columns<T> sorted_a_;
  Columns<T> sorted_b_;
  int* order_;
};

template <Scalar T>
template <class Group>
TANDEM_SHARED void MovePencil<T>::operator()(Group group, Index member, LocalMemory local) const {
  const PencilMover<Group, T> mover(group, *this, member);
  Index& info = this->info[member];
  if (stage == PencilStage::deliver) {
    if (info == 0) mover.deliver();
  } else if (stage == PencilStage::copy_a) {
    const Index of_b = info;
    const bool finite = mover.factor_is_finite();
    if (this->info_of_sorted[member] != 0) mover.unsort();
    mover.copy_a();
    group.sync();
    if (group.rank() == 0) info = of_b != 0 ? this->n + of_b : (finite ? 0 : not_finite);
  } else {
    mover.sort(stage == PencilStage::sort_quotient, local.take<int>(this->n));
  }
}

}  // namespace tandem::gpu::spectra
