// QR and LQ: the factorizations, their Q, and least squares.
#include <algorithm>
#include <vector>

#include "core/blocks.hpp"
#include "cpu/lapack.hpp"
#include "cpu/library/lapacke_call.hpp"

namespace tandem::cpu {
namespace {

/// How reflectors lie: as QR leaves them, as LQ does, or as QL does, ending at a diagonal through the last
/// row.
enum class Stored : std::uint8_t { columns, rows, columns_upwards };

template <Scalar T>
constexpr char letter_for(Op trans) {
  if (trans == Op::none) return 'N';
  return is_complex<T> ? 'C' : 'T';
}

template <Scalar T, class Name>
Info factor(Name name, Index across, HostView<T> matrix, HostView<T> tau) {
  if (matrix.empty()) return {};
  require_room_for_blocks(std::min(matrix.rows(), matrix.cols()), across);
  const Operand a(matrix);
  return lapacke_with_workspace<T>(across, name, a.rows(), a.cols(), a.data(), a.ld(), tau.data());
}

/// Copies the part `reached` of the reflectors `group` to the start of `scratch`.
template <Scalar T>
HostView<T> copy_reflectors(Stored stored, HostView<const T> a, Range group, Range reached, T* scratch) {
  const HostView<const T> from = stored == Stored::rows ? a(group, reached) : a(reached, group);
  const HostView<T> to(scratch, from.rows(), from.cols());
  for (Index j = 0; j < from.cols(); ++j) std::copy_n(&from(0, j), from.rows(), &to(0, j));
  return to;
}

/// LAPACK writes to the reflectors for a moment, and they may be shared or read-only. So it gets a copy of
/// one group at a time, and to keep its workspace short, one slab of C at a time.
template <Scalar T, class Name>
Info multiply(Name name, Stored stored, Side side, Op trans, HostView<const T> a, HostView<const T> tau,
              HostView<T> matrix) {
  constexpr Index group_size = 64;
  constexpr Index slab_size = Index{1} << 16;
  if (matrix.empty() || tau.empty()) return {};

  const Operand whole(matrix);
  const HostView<T> c(whole.data(), whole.rows(), whole.cols(), whole.ld());
  const bool left = side == Side::left;
  const Index k = tau.rows();
  const Index order = left ? c.rows() : c.cols();
  const Index across = left ? c.cols() : c.rows();
  std::vector<T> scratch(
      static_cast<std::size_t>(order * std::min(k, group_size) + padding_after<T>(group_size)));

  const auto reach = [&](Range group) {
    return stored == Stored::columns_upwards ? Range{0, order - k + group.end} : Range{group.begin, order};
  };
  const auto routine = [&](HostView<const T> v, Range group, Range slab) {
    const HostView<T> part = left ? c(reach(group), slab) : c(slab, reach(group));
    return [=](T* work, Int lwork) {
      return lapacke<T>(name, static_cast<char>(side), letter_for<T>(trans), narrow(part.rows()),
                        narrow(part.cols()), narrow(group.size()), v.data(), narrow(v.ld()),
                        tau.data() + group.begin, part.data(), narrow(part.ld()), work, lwork);
    };
  };
  const Range largest_group = Range{}.following(group_size, k);
  const Range largest_slab = Range{}.following(slab_size, across);
  const HostView<const T> shape(scratch.data(), stored == Stored::rows ? largest_group.size() : order, 1);
  Workspace<T> work(largest_slab.size(), routine(shape, largest_group, largest_slab));

  // QR's Q is H(1) ... H(k), and the others have their factors in the opposite order.
  const bool adjoint_product = (trans != Op::none) == (stored == Stored::columns);
  const bool ascending = left == adjoint_product;
  const Index groups = core::ceil_div(k, group_size);
  for (Index step = 0; step < groups; ++step) {
    const Index first = (ascending ? step : groups - 1 - step) * group_size;
    const Range group{first, std::min(first + group_size, k)};
    const HostView<const T> v = copy_reflectors(stored, a, group, reach(group), scratch.data());
    for (const Range slab : core::Blocks(across, slab_size)) (void)work.lend_to(routine(v, group, slab));
  }
  return {};
}

}  // namespace

template <Scalar T>
Info geqrf(HostView<T> a, HostView<T> tau) {
  return factor([] { return "geqrf_work"; }, a.cols(), a, tau);
}

template <Scalar T>
Info gelqf(HostView<T> a, HostView<T> tau) {
  return factor([] { return "gelqf_work"; }, a.rows(), a, tau);
}

template <Scalar T>
Info unmqr(Side side, Op trans, Given<HostView<const T>> a, Given<HostView<const T>> tau, HostView<T> c) {
  const auto name = [] { return is_complex<T> ? "unmqr_work" : "ormqr_work"; };
  return multiply(name, Stored::columns, side, trans, a, tau, c);
}

template <Scalar T>
Info unmlq(Side side, Op trans, Given<HostView<const T>> a, Given<HostView<const T>> tau, HostView<T> c) {
  const auto name = [] { return is_complex<T> ? "unmlq_work" : "ormlq_work"; };
  return multiply(name, Stored::rows, side, trans, a, tau, c);
}

template <Scalar T>
Info unmtr(Side side, Uplo uplo, Op trans, Given<HostView<const T>> a, Given<HostView<const T>> tau,
           HostView<T> c) {
  const Range head{0, a.rows() - 1};
  const Range tail{1, a.rows()};
  const auto part = [&](Range reached) {
    return side == Side::left ? c.row_block(reached) : c.col_block(reached);
  };
  if (uplo == Uplo::lower) return unmqr(side, trans, a(tail, head), tau, part(tail));
  const auto name = [] { return is_complex<T> ? "unmql_work" : "ormql_work"; };
  return multiply(name, Stored::columns_upwards, side, trans, a(head, tail), tau, part(head));
}

template <Scalar T>
Info gels(Op trans, HostView<T> a, HostView<T> b) {
  if (b.empty()) return {};
  const Index reflectors = std::min(a.rows(), a.cols());
  const Index across = std::max(reflectors, b.cols());
  require_room_for_blocks(reflectors, across);
  const Operand factors(a);
  const Operand x(b);
  return lapacke_with_workspace<T>(
      reflectors + across, [] { return "gels_work"; }, letter_for<T>(trans), factors.rows(), factors.cols(),
      x.cols(), factors.data(), factors.ld(), x.data(), x.ld());
}

TANDEM_INSTANTIATE_ROUTINE(geqrf)
TANDEM_INSTANTIATE_ROUTINE(gelqf)
TANDEM_INSTANTIATE_ROUTINE(unmqr)
TANDEM_INSTANTIATE_ROUTINE(unmlq)
TANDEM_INSTANTIATE_ROUTINE(unmtr)
TANDEM_INSTANTIATE_ROUTINE(gels)

}  // namespace tandem::cpu
