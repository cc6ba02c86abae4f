#include "call.hpp"

#include <array>
#include <ostream>

#include "support/scalar.hpp"
#include "tandem/tandem.h"

namespace tandem::suite {

bool Call::factors() const {
  return routine != Routine::getrs && routine != Routine::potrs && routine != Routine::trtrs;
}

bool Call::solves() const { return routine != Routine::getrf && routine != Routine::potrf; }

bool Call::has_pivots() const {
  return routine == Routine::getrf || routine == Routine::getrs || routine == Routine::gesv;
}

bool Call::refers_to(Index i, Index j) const {
  if (i >= m) return false;
  if (has_pivots()) return true;
  if (i == j) return diag == Diag::non_unit;
  return uplo == Uplo::lower ? i > j : i < j;
}

std::vector<Call> every_variant(Index n, Index nrhs) {
  constexpr std::array ops{Op::none, Op::transpose, Op::adjoint};
  std::vector<Call> calls{{Routine::getrf, n}, {Routine::gesv, n, nrhs}};
  for (const Op trans : ops)
    calls.push_back({.routine = Routine::getrs, .n = n, .nrhs = nrhs, .trans = trans});
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    calls.push_back({Routine::potrf, n, 0, n, uplo});
    calls.push_back({Routine::potrs, n, nrhs, n, uplo});
    calls.push_back({Routine::posv, n, nrhs, n, uplo});
    for (const Op trans : ops) {
      calls.push_back({Routine::trtrs, n, nrhs, n, uplo, trans, Diag::non_unit});
      calls.push_back({Routine::trtrs, n, nrhs, n, uplo, trans, Diag::unit});
    }
  }
  return calls;
}

std::vector<Call> every_routine(Index n, Index nrhs) {
  std::vector<Call> calls = every_variant(n, nrhs);
  std::erase_if(calls, [](const Call& call) {
    return call.trans != Op::none || call.diag == Diag::unit || (call.uplo == Uplo::upper && !call.factors());
  });
  return calls;
}

std::vector<Setup> setups(const Call& call, const std::vector<std::optional<Index>>& blocks,
                          const std::vector<Placement>& placements) {
  std::vector<Setup> all;
  for (const std::optional<Index> block : blocks) {
    for (const Placement placement : placements) {
      all.push_back({block, Panel::gpu, placement});
      if (call.factors()) all.push_back({block, Panel::cpu, placement});
    }
  }
  return all;
}

#define C_FUNCTION(name) testing::pick<T>(tandem_s##name, tandem_d##name, tandem_c##name, tandem_z##name)

template <Scalar T>
Index invoke(const Call& call, MatrixView<T> a, Index* ipiv, MatrixView<T> b) {
  const auto uplo = static_cast<char>(call.uplo);
  const auto trans = static_cast<char>(call.trans);
  const auto diag = static_cast<char>(call.diag);
  const Index n = call.n, nrhs = call.nrhs;
  switch (call.routine) {
    case Routine::getrf:
      return C_FUNCTION(getrf)(call.m, n, a.data(), a.ld(), ipiv);
    case Routine::getrs:
      return C_FUNCTION(getrs)(trans, n, nrhs, a.data(), a.ld(), ipiv, b.data(), b.ld());
    case Routine::gesv:
      return C_FUNCTION(gesv)(n, nrhs, a.data(), a.ld(), ipiv, b.data(), b.ld());
    case Routine::potrf:
      return C_FUNCTION(potrf)(uplo, n, a.data(), a.ld());
    case Routine::potrs:
      return C_FUNCTION(potrs)(uplo, n, nrhs, a.data(), a.ld(), b.data(), b.ld());
    case Routine::posv:
      return C_FUNCTION(posv)(uplo, n, nrhs, a.data(), a.ld(), b.data(), b.ld());
    case Routine::trtrs:
      return C_FUNCTION(trtrs)(uplo, trans, diag, n, nrhs, a.data(), a.ld(), b.data(), b.ld());
  }
  throw std::logic_error("no such routine");
}

#define INSTANTIATE(T) template Index invoke(const Call&, MatrixView<T>, Index*, MatrixView<T>);
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

std::ostream& operator<<(std::ostream& out, const Call& call) {
  constexpr std::array names{"getrf", "getrs", "gesv", "potrf", "potrs", "posv", "trtrs"};
  return out << names.at(static_cast<std::size_t>(call.routine)) << " m=" << call.m << " n=" << call.n
             << " nrhs=" << call.nrhs << " uplo=" << static_cast<char>(call.uplo)
             << " trans=" << static_cast<char>(call.trans) << " diag=" << static_cast<char>(call.diag);
}

std::ostream& operator<<(std::ostream& out, const Setup& setup) {
  constexpr std::array panels{"auto", "cpu", "gpu"};
  return out << "block=" << (setup.block ? std::to_string(*setup.block) : "tuned")
             << " panel=" << panels.at(static_cast<std::size_t>(setup.panel))
             << " a=" << name(setup.placement.a) << " ipiv=" << name(setup.placement.ipiv)
             << " b=" << name(setup.placement.b);
}

}  // namespace tandem::suite
