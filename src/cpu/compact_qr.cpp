// QR with a triangle T for each block of reflectors.
#include "cpu/lapack.hpp"
#include "cpu/library/lapacke_call.hpp"

namespace tandem::cpu {
namespace {

/// LAPACK works in `across` rows of a block's width, and counts them in its own integers.
template <Scalar T>
Scratch<T> workspace(Index across, Index width) {
  return Scratch<T>(narrow(across * width) + padding_after<T>(across));
}

}  // namespace

template <Scalar T>
Info geqrt(HostView<T> a, HostView<T> t) {
  const Scratch<T> work = workspace<T>(a.cols(), t.rows());
  const Operand factors(a);
  const Operand triangles(t);
  return lapacke<T>([] { return "geqrt_work"; }, factors.rows(), factors.cols(), triangles.rows(),
                    factors.data(), factors.ld(), triangles.data(), triangles.ld(), work.data());
}

template <Scalar T>
Info gemqrt(Side side, Op trans, Given<HostView<const T>> v, Given<HostView<const T>> t, HostView<T> c) {
  const Scratch<T> work = workspace<T>(side == Side::left ? c.cols() : c.rows(), t.rows());
  const Operand reflectors(v);
  const Operand triangles(t);
  const Operand product(c);
  return lapacke<T>([] { return "gemqrt_work"; }, static_cast<char>(side), static_cast<char>(trans),
                    product.rows(), product.cols(), triangles.cols(), triangles.rows(), reflectors.data(),
                    reflectors.ld(), triangles.data(), triangles.ld(), product.data(), product.ld(),
                    work.data());
}

TANDEM_INSTANTIATE_ROUTINE(geqrt)
TANDEM_INSTANTIATE_ROUTINE(gemqrt)

}  // namespace tandem::cpu
