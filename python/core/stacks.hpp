// The passes over a stack: queued where it is on a GPU, and otherwise shared out among threads here.
#pragma once

#include <algorithm>
#include <atomic>

#include "api/support/for_python.hpp"
#include "core/threads.hpp"
#include "define.hpp"
#include "gpublas/stacks/passes.hpp"

namespace tandem::python {

/// The team of a pass on the host.
struct OneLane {
  static constexpr int loads_in_flight = 1;
  static constexpr int size = 1, rows = 1, cols = 1, lane = 0, row = 0, col = 0;
  static constexpr bool leads = true;

  static auto sum_down(auto x) { return x; }
  static auto largest(auto x) { return x; }
  static auto least(auto x) { return x; }
  static unsigned any(unsigned bits) { return bits; }
  static void add_bits(Index& word, Index bits) {
    const std::atomic_ref shared(word);
    if ((bits & ~shared.load(std::memory_order_relaxed)) != 0) shared |= bits;
  }
};

/// `infos` is the first row of the report, and `typed` has the scalar type, or is absent.
template <class Pass>
void run_pass(Pass pass, In infos, In typed) {
  pass.report = {infos.data<Index>(), infos.count()};
  const auto run = [&]<class T>(T) {
    if (!infos.on_host() && tandem_private_is_on_card(pass.report.words)) {
      const gpu::stacks::Pass any = pass;
      detail::checked(tandem_private_queue_pass(letter_of<T>, &any));
      return;
    }
    constexpr Index elements_worth_a_thread = 1 << 16;
    constexpr Index enough_to_saturate_memory = 16;
    const Index elements = typed.rows() * typed.cols() + 4;
    const Index width = std::max<Index>(elements_worth_a_thread / elements, 1);
    const Index threads =
        infos.count() < 2 * width ? 1 : std::min<Index>(core::cores(), enough_to_saturate_memory);
    core::ThreadPool().for_blocks(infos.count(), width, threads, [&](Range members, Index /*thread*/) {
      const Pass own = pass;  // which no store to a member can alias
      for (Index member = members.begin; member < members.end; ++member)
        own.template apply<T>(OneLane{}, member);
    });
  };
  typed.absent() ? run(0.0) : with_scalar(typed, run);
}

inline void define_stacks(nb::module_& m) {
  using namespace gpu::stacks;
  m.def("stack", Operand::stack, nb::keep_alive<0, 1>());
  m.def("is_on_card", [](std::uintptr_t address) {
    return tandem_private_is_on_card(reinterpret_cast<void*>(address));  // NOLINT(performance-no-int-to-ptr)
  });
  define(m, "copy_members",
         [](In infos, In from, In to, char triangle, bool mirrored, bool opens_report, bool checks,
            bool measures, bool finds_structure, bool finds_zero_pivot) {
           require(from.count() == infos.count() &&
                       (to.absent() || (to.count() == from.count() && to.rows() == from.rows() &&
                                        to.cols() >= from.cols() && to.members().row_stride == 1)),
                   "copy_members: the shapes do not agree");
           run_pass(Copy{{},
                         from.members(),
                         to.members(),
                         triangle,
                         mirrored,
                         opens_report,
                         checks,
                         measures,
                         finds_structure,
                         finds_zero_pivot},
                    infos, from);
         });
  define(m, "judge_members", [](In infos, In result, int first_probe, double limit, bool spoils) {
    run_pass(Verdict{{}, result.members(), first_probe, limit, spoils}, infos, result);
  });
  define(m, "determinants", [](In infos, In lu, In pivots, In value, In logarithm) {
    run_pass(Determinant{{}, lu.members(), pivots.members(), value.members(), logarithm.members()}, infos,
             lu);
  });
}

}  // namespace tandem::python
