#include "problem.hpp"

namespace tandem::suite {
namespace {

using testing::listings;
using testing::with_every_option;

bool is_plain(const Call& call) {
  const Call plain;
  return call.trans == plain.trans && call.diag == plain.diag && call.side == plain.side &&
         call.norm == plain.norm && call.itype == plain.itype && call.jobz == plain.jobz &&
         call.compz == plain.compz && call.vect == plain.vect && call.jobvl == plain.jobvl &&
         call.jobvr == plain.jobvr && (call.uplo == plain.uplo || call.writes_a());
}

}  // namespace

Calls every_variant(Index n, Index nrhs) {
  Calls calls;
  for (const auto& listed : listings)
    calls = std::move(calls) + listed.description->variants(listed.routine, n, nrhs);
  return calls;
}

Calls every_routine(Index n, Index nrhs) {
  Calls calls;
  for (const auto& listed : listings) {
    const testing::Description& described = *listed.description;
    calls = std::move(calls) + (described.samples != nullptr
                                    ? described.samples(listed.routine, n, nrhs)
                                    : only(is_plain, described.variants(listed.routine, n, nrhs)));
  }
  return calls;
}

Calls every_algorithm(Index n, Index nrhs) {
  return only([](const Call& call) { return call.description().own_algorithm; }, every_routine(n, nrhs));
}

Calls every_reflector_variant(Index m, Index n, Index nrhs) {
  using enum Routine;
  Calls calls;
  for (const Routine routine : {geqrf, ungqr, unmqr, gels}) calls.push_back({routine, n, nrhs, m});
  for (const Routine routine : {gelqf, unglq, unmlq}) calls.push_back({routine, m, nrhs, n});
  if (m > n) calls.push_back({gels, m, nrhs, n});
  return with_every_option(calls);
}

Calls every_mixed_variant(Index m, Index n, Index nrhs, Precision precision) {
  using enum Routine;
  Calls calls{{mixed_gesv, n, nrhs}, {mixed_posv, n, nrhs}, {mixed_gels, n, nrhs, m}};
  if (m > n) calls.push_back({mixed_gels, m, nrhs, n});
  for (Call& call : calls) call.precision = precision;
  return with_every_option(calls);
}

std::vector<Setup> setups(const Call& call, const std::vector<std::optional<Index>>& blocks,
                          const std::vector<Placement>& placements) {
  std::vector<Setup> all;
  for (const std::optional<Index> block : blocks) {
    for (const Placement placement : placements) {
      all.push_back({block, Panel::gpu, placement});
      if (call.has_panels()) all.push_back({block, Panel::cpu, placement});
      if (call.has_stages()) all.push_back({block, Panel::gpu, placement, Stages::two});
    }
  }
  return all;
}

std::vector<Setup> setups_for_sweep(const Call& call, Index block, const std::vector<Placement>& placements) {
  if (!call.refines()) return setups(call, {block}, placements);
  std::vector<Setup> some;
  bool on_cpu = call.uplo == Uplo::upper || call.m < call.n;
  for (const Placement placement : placements) {
    some.push_back({block, on_cpu ? Panel::cpu : Panel::gpu, placement});
    on_cpu = !on_cpu;
  }
  return some;
}

std::vector<Problem<double>> problems_that_fall_back(Index n, Index nrhs) {
  Matrix<double> a(n, n);
  testing::fill_with(a.view(), [](Index i, Index j) { return i == j ? 1 + 1e-10 : 1; });
  return {{{Routine::mixed_gesv, n, nrhs}, a}, {{Routine::mixed_posv, n, nrhs, n, Uplo::upper}, a}};
}

std::vector<Problem<double>> graded_problems(Index n) {
  using enum Routine;
  const auto graded = [](Index rows, Index cols, Index band) {
    const auto unit = [](Index i, Index of) {
      return std::pow(1e6, static_cast<double>(i) / static_cast<double>(of));
    };
    Matrix<double> a(rows, cols);
    testing::fill_with(a.view(), [&](Index i, Index j) {
      const Index distance = std::abs(i - j);
      return distance > band ? 0 : unit(i, rows) * unit(j, cols) / static_cast<double>(1 + 3 * distance);
    });
    return a;
  };
  std::vector<Problem<double>> problems;
  for (const Call& call :
       std::initializer_list<Call>{{heevd, n},
                                   {.routine = heevx, .n = n, .subset = Range{0, 2}},
                                   {hegvd, n},
                                   {.routine = hegvd, .n = n, .uplo = Uplo::upper, .itype = Pencil::abx_lx},
                                   {gesdd, n},
                                   {gesdd, 2 * n, 0, n},
                                   {gelsd, n, 2, 2 * n},
                                   {gels, n, 2, 2 * n},
                                   {geev, n}})
    problems.emplace_back(call, graded(call.m, call.n, 2 * n));
  for (const Routine routine : {heevd, stedc}) problems.emplace_back(Call{routine, n}, graded(n, n, 1));
  return problems;
}

}  // namespace tandem::suite
