// A batch as a workload. Its members repeat a few problems, each of which is checked as a single one is.
#include <optional>

#include "problems/batched.hpp"
#include "testers/workload.hpp"

namespace tandem::testing {
namespace {

constexpr Index distinct_members = 32;

template <Scalar T>
class Batched final : public Workload {
 public:
  using Workload::Workload;

  void place(Memory memory) override {
    if (trial_ && memory_ == memory) return;
    trial_.emplace(problems_, spec().batch, BatchLayout{.placement = {memory}, .gap = 0});
    memory_ = memory;
  }

  void restore() override { trial().restore(); }
  [[nodiscard]] Memory memory() const override { return memory_; }

  [[nodiscard]] std::map<std::string_view, Operand> operands() const override {
    std::map<std::string_view, Operand> named;
    const auto add = [&]<class E>(const Members<E>& members, const Argument& argument) {
      const Storage storage{members.first, members.ld, members.stride * spec().batch * Index{sizeof(E)}};
      if (argument.name != nullptr) named[argument.name] = {intent_of(argument), storage, !argument.used};
    };
    for_each_array(add, trial_.value().operands(), problems_.front().arguments());
    return named;
  }

  // On the device the call only queues its work, for which the copy waits.
  Index run_tandem() override {
    checked(trial().invoke());
    Index first_info = 0;
    copy_anywhere(1, 1, sizeof first_info, trial().operands().infos, 1, &first_info, 1);
    return spec().role() == Role::multiply ? 0 : first_info;
  }

  Index run_host_lapack() override {
    Numbers<T> numbers = problems_.front().input();
    for (Index k = 0; k < spec().batch; ++k) {
      const auto member = [k]<class E>(const Members<E>& members, const Matrix<E>& shape) {
        return MatrixView<E>(members.first + k * members.stride, shape.rows(), shape.cols(), members.ld);
      };
      const Operands<T> x{converted<T, MatrixView>(member, trial().operands(), problems_.front().input()),
                          numbers};
      if (const Index info = spec().description().template in<T>().on_host(spec(), x); info != 0) return info;
    }
    return 0;
  }

  /// Of the first and the last member of each problem. Tandem's others must have the same bits.
  [[nodiscard]] double error(Rules rules) override {
    const BatchOutcome<T> outcome = trial().outcome();
    double worst = 0;
    for (Index k = 0; k < std::ssize(problems_); ++k) {
      for (const Index place : {k, spec().batch - 1 - k}) {
        const Outcome<T> member = trial().member(outcome, place);
        const Data<T> result{converted<T, ConstView>([](const auto& array) { return array.view(); }, member),
                             member};
        std::any reference;
        worst = worse(worst,
                      problems_[place % std::ssize(problems_)].errors(result, 0, rules, reference).worst());
        if (rules != Rules::peer && member.info != 0)
          throw std::runtime_error("info " + std::to_string(member.info));
      }
    }
    if (const std::string wrong = rules == Rules::peer ? "" : trial().unevenness(outcome); !wrong.empty())
      throw std::runtime_error(wrong);
    return worst;
  }

  Index& found() override { return unused_.found; }
  Index& iter() override { return unused_.iter; }

 private:
  BatchTrial<T>& trial() { return trial_.value(); }

  std::vector<Problem<T>> problems_ =
      problems_for_batch<T>(spec(), std::min(spec().batch, distinct_members), spec().matrix, Purpose::tester);
  std::optional<BatchTrial<T>> trial_;
  Memory memory_ = Memory::host;
  Numbers<T> unused_;
};

}  // namespace

std::unique_ptr<Workload> Workload::make_batch(const Case& spec) { return in_precision<Batched>(spec); }

}  // namespace tandem::testing
