#include "testers/workload.hpp"

#include <optional>

#include "problems/problem.hpp"

namespace tandem::testing {
namespace {

/// All three are empty for an array that the routine does not take.
template <class E>
struct Working {
  std::optional<Array<E>> array;
  std::optional<Array<E>> spare;      ///< the input on the device, where restoring is 100 times quicker
  std::optional<Matrix<E>> download;  ///< kept, because first touching its pages costs more than a download

  [[nodiscard]] MatrixView<E> view() const { return array ? array->view() : MatrixView<E>(); }

  /// On the host. Valid until the next run.
  HostView<const E> result() {
    if (!array || array->memory() != Memory::device) return host_view(view());
    if (!download) download.emplace(array->rows(), array->cols(), array->ld() - array->rows());
    array->download(*download);
    return *download;
  }
};

template <Scalar T>
class Typed final : public Workload {
 public:
  using Workload::Workload;

  void place(Memory memory) override {
    if (memory_ == memory) return;
    memory_.reset();  // an allocation may fail halfway
    work_ = {};
    const auto place_one = [memory](auto& work, const auto& input, const Argument& argument) {
      if (argument.name == nullptr) return;
      work.array.emplace(memory, input.rows(), input.cols(), input.ld() - input.rows());
      if (!argument.written) {
        work.array->assign(input);
      } else if (memory == Memory::device) {
        work.spare.emplace(memory, input);
      }
    };
    for_each_array(place_one, work_, problem_.input(), problem_.arguments());
    static_cast<ArraySet<T, MatrixView>&>(operands_) = operands_of<T>(work_, numbers_);
    memory_ = memory;
  }

  void restore() override {
    numbers_ = problem_.input();
    const auto restore_one = [](auto& work, const auto& input, const Argument& argument) {
      if (work.spare) {
        work.array->assign(*work.spare);
      } else if (argument.written) {
        work.array->assign(input);
      }
    };
    for_each_array(restore_one, work_, problem_.input(), problem_.arguments());
  }

  [[nodiscard]] Memory memory() const override { return memory_.value(); }

  [[nodiscard]] std::map<std::string_view, Operand> operands() const override {
    std::map<std::string_view, Operand> named;
    const auto add = [&]<class E>(MatrixView<E> view, const Argument& argument) {
      const Storage storage{view.data(), view.ld(), view.ld() * view.cols() * Index{sizeof(E)}};
      if (argument.name != nullptr) named[argument.name] = {intent_of(argument), storage, view.empty()};
    };
    for_each_array(add, operands_, problem_.arguments());
    return named;
  }

  Index run_tandem() override { return invoke_in_cpp(spec(), operands_); }
  Index run_host_lapack() override {
    return spec().description().template in<T>().on_host(spec(), operands_);
  }

  [[nodiscard]] double error(Rules rules) override {
    const Argument& a = problem_.arguments().a;
    const auto fetch = [&](auto& work, const Argument& argument) {
      const bool unwanted = &argument == &a && (!a.written || a.destroyed);
      return unwanted ? decltype(work.result())() : work.result();
    };
    const Data<T> result{converted<T, ConstView>(fetch, work_, problem_.arguments()), numbers_};
    return problem_.errors(result, 0, rules, reference_).worst();
  }

  Index& found() override { return numbers_.found; }
  Index& iter() override { return numbers_.iter; }

 private:
  Problem<T> problem_{spec(), spec().matrix, Purpose::tester};
  std::any reference_;
  std::optional<Memory> memory_;
  ArraySet<T, Working> work_;
  Numbers<T> numbers_;
  Operands<T> operands_{{}, numbers_};
};

}  // namespace

Intent intent_of(const Argument& argument) {
  if (!argument.written) return Intent::in;
  if (argument.destroyed) return Intent::consumed;
  return argument.given ? Intent::inout : Intent::out;
}

std::unique_ptr<Workload> Workload::make(const Case& spec) { return in_precision<Typed>(spec); }

}  // namespace tandem::testing
