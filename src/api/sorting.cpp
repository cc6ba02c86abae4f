#include "api/sorting.hpp"

#include <limits>

#include "api/boundary.hpp"
#include "api/support/memory.hpp"
#include "cpu/schur/reordering.hpp"
#include "device/lease.hpp"
#include "device/queue.hpp"

namespace tandem::api {
namespace {

/// A caller's array where the host LAPACK can work on it: in place, or else in a copy.
template <Scalar T>
class OnHost {
 public:
  OnHost(T* data, Index rows, Index cols, Index ld)
      : theirs_(data, rows, cols, ld), ours_(data, rows, cols, ld) {
    if (theirs_.empty()) {
      ours_ = {};
    } else if (gpu::locate(data).memory == gpu::Memory::device || ld > std::numeric_limits<cpu::Int>::max()) {
      copy_ = std::make_unique_for_overwrite<std::byte[]>(sizeof(T) * static_cast<std::size_t>(rows * cols));
      ours_ = {reinterpret_cast<T*>(copy_.get()), rows, cols};
    }
  }

  [[nodiscard]] HostView<T> view() const { return ours_; }

  void fetch() const { copy(theirs_, ours_); }
  void deliver() const { copy(ours_, theirs_); }

 private:
  void copy(MatrixView<T> from, MatrixView<T> to) const try {
    if (copy_) copy_bytes(gpu::as_bytes(from), gpu::as_bytes(to));
  } catch (const std::exception& error) {
    // Any other code would promise that no array has been written.
    throw core::Error(core::Failure::device, sentence_for(error));
  }

  MatrixView<T> theirs_;
  HostView<T> ours_;
  std::unique_ptr<std::byte[]> copy_;
};

template <Scalar T>
class SchurSorting final : public Sorting {
 public:
  explicit SchurSorting(const Gees<T>& call)
      : call_(call),
        n_(call.n),
        t_(call.a, n_, n_, call.lda),
        z_(call.vs, upper_case(call.jobvs) == 'V' ? n_ : 0, n_, call.ldvs),
        w_(call.w, n_, 1, n_),
        wi_(call.wi, is_complex<T> ? 0 : n_, 1, n_),
        reordering_(n_) {}

  core::Info sort() override {
    w_.fetch();
    wi_.fetch();
    const Choice before = choose();
    call_.sdim.set(0, before.count);
    if (before.leads) return {};

    t_.fetch();
    z_.fetch();
    const bool moved = reordering_.move_to_front(t_.view(), w_.view(), wi_.view(), z_.view());
    for (const OnHost<T>* array : {&t_, &z_, &w_}) array->deliver();
    wi_.deliver();
    if (!moved) return {n_ + 1};
    if (is_complex<T>) return {};

    // An exchange of real blocks rounds their eigenvalues anew, and may split a pair.
    const Choice after = choose();
    call_.sdim.set(0, after.count);
    return {after.leads ? 0 : n_ + 2};
  }

 private:
  struct Choice {
    Index count = 0;
    bool leads = true;  ///< whether no other eigenvalue comes before one of them
  };

  Choice choose() {
    Choice choice;
    for (Range block; block.end < n_;) {
      const bool pair = !is_complex<T> && block.end + 1 < n_ && wi_.view()(block.end, 0) != 0;
      block = {block.end, block.end + (pair ? 2 : 1)};
      bool selected = false;
      for (Index i = block.begin; i < block.end; ++i) selected |= is_selected(i);
      reordering_.mark(block, selected);
      if (!selected) continue;
      choice.leads &= choice.count == block.begin;
      choice.count += block.size();
    }
    return choice;
  }

  [[nodiscard]] bool is_selected(Index i) const {
    return in_program([&] {
      if constexpr (is_complex<T>) {
        return call_.select(&w_.view()(i, 0)) != 0;
      } else {
        return call_.select(&w_.view()(i, 0), &wi_.view()(i, 0)) != 0;
      }
    });
  }

  const Gees<T>& call_;
  Index n_;
  OnHost<T> t_;
  OnHost<T> z_;
  OnHost<T> w_;
  OnHost<Real<T>> wi_;
  cpu::Reordering<T> reordering_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<Sorting> sorting_for(const Gees<T>& call) {
  return std::make_unique<SchurSorting<T>>(call);
}

#define TANDEM_INSTANTIATE(T) template std::unique_ptr<Sorting> sorting_for(const Gees<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::api
