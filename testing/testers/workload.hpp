// A case's problem in any precision, with working arrays that can move between kinds of memory.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>

#include "problems/description.hpp"
#include "support/array.hpp"
#include "testers/case.hpp"

namespace tandem::testing {

/// A `consumed` array is an input that a routine may leave in any state.
enum class Intent : std::uint8_t { in, out, inout, consumed };

Intent intent_of(const Argument& argument);

/// ld x cols elements in one block, or those of each member of a batch in turn.
struct Storage {
  void* data;
  Index ld;
  Index bytes;
};

struct Operand {
  Intent intent;
  Storage storage;
  bool empty;
};

class Workload {
 public:
  /// Poses the problem, which may call Tandem.
  static std::unique_ptr<Workload> make(const Case& spec);
  static std::unique_ptr<Workload> make_batch(const Case& spec);

  explicit Workload(const Case& spec) : spec_(spec) {}
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  [[nodiscard]] const Case& spec() const { return spec_; }

  /// Makes the working arrays. They are ready for a run only after `restore`.
  virtual void place(Memory memory) = 0;
  virtual void restore() = 0;
  [[nodiscard]] virtual Memory memory() const = 0;

  /// By LAPACK's name for the argument.
  [[nodiscard]] virtual std::map<std::string_view, Operand> operands() const = 0;

  // Both return `info`. For the second, the arrays must not be on the device.
  virtual Index run_tandem() = 0;
  virtual Index run_host_lapack() = 0;

  /// The worst error of the latest run, as checks/residual.hpp scales it.
  [[nodiscard]] virtual double error(Rules rules) = 0;

  // As in Numbers, of the latest run.
  [[nodiscard]] virtual Index& found() = 0;
  [[nodiscard]] virtual Index& iter() = 0;

 private:
  template <template <Scalar> class Kind>
  static std::unique_ptr<Workload> in_precision(const Case& spec) {
    if (spec.scalar == 's') return std::make_unique<Kind<float>>(spec);
    if (spec.scalar == 'd') return std::make_unique<Kind<double>>(spec);
    if (spec.scalar == 'c') return std::make_unique<Kind<std::complex<float>>>(spec);
    return std::make_unique<Kind<std::complex<double>>>(spec);
  }

  Case spec_;
};

}  // namespace tandem::testing
