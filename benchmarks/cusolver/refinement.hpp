// cuSOLVER's own mixed-precision solvers, cusolverDn<main><low>gesv and gels.
#pragma once

#include <cstdint>

#include "cusolver/task.hpp"

namespace tandem::testing::cuda {

enum class LowPrecision : std::uint8_t { fp32, tf32, fp16 };

/// Where it does not converge it factors A in FP64, and reports a negative count.
class Refinement {
 public:
  /// All on the device. `b` and `x` both have the rows of A.
  struct Arrays {
    Storage a;
    Storage b;
    Storage x;
  };

  static bool exists_for(const Case& spec) {
    const bool solvable = spec.m >= spec.n && spec.n > 0 && spec.nrhs > 0 && spec.trans == Op::none;
    return solvable && (spec.routine == Routine::mixed_gesv || spec.routine == Routine::mixed_gels);
  }

  Refinement(cusolverDnHandle_t solver, LowPrecision low, const Case& spec, Arrays arrays)
      : solver_(solver), low_(low), spec_(spec), arrays_(arrays), pivots_(allocate(spec.n * sizeof(int))) {
    call([&](auto size, auto /*solve*/, auto... problem) {
      check(size(problem..., nullptr, &bytes_), "cusolverDn refinement bufferSize");
    });
    work_ = allocate(bytes_);
  }

  /// Returns the number of iterations. `info` is on the device.
  Index run(int* info) const {
    int iterations = 0;
    call([&](auto /*size*/, auto solve, auto... problem) {
      check(solve(problem..., work_.get(), bytes_, &iterations, info), "cusolverDn refinement");
    });
    return iterations;
  }

 private:
  template <class Function>
  [[nodiscard]] Function* choose(Function* fp32, Function* tf32, Function* fp16) const {
    if (low_ == LowPrecision::fp32) return fp32;
    return low_ == LowPrecision::tf32 ? tf32 : fp16;
  }

  /// Gives `use` the workspace query, the solver, and the arguments that both begin with.
  template <class Use>
  void call(Use use) const {
    const Arrays& on = arrays_;
    const auto gesv = [&](auto size, auto solve) {
      use(size, solve, solver_, narrow(spec_.n), narrow(spec_.nrhs), Elements{on.a.data}, narrow(on.a.ld),
          Elements{pivots_.get()}, Elements{on.b.data}, narrow(on.b.ld), Elements{on.x.data},
          narrow(on.x.ld));
    };
    const auto gels = [&](auto size, auto solve) {
      use(size, solve, solver_, narrow(spec_.m), narrow(spec_.n), narrow(spec_.nrhs), Elements{on.a.data},
          narrow(on.a.ld), Elements{on.b.data}, narrow(on.b.ld), Elements{on.x.data}, narrow(on.x.ld));
    };
    const bool square = spec_.routine == Routine::mixed_gesv;
    if (square && spec_.is_real()) {
      gesv(choose(cusolverDnDSgesv_bufferSize, cusolverDnDXgesv_bufferSize, cusolverDnDHgesv_bufferSize),
           choose(cusolverDnDSgesv, cusolverDnDXgesv, cusolverDnDHgesv));
    } else if (square) {
      gesv(choose(cusolverDnZCgesv_bufferSize, cusolverDnZYgesv_bufferSize, cusolverDnZKgesv_bufferSize),
           choose(cusolverDnZCgesv, cusolverDnZYgesv, cusolverDnZKgesv));
    } else if (spec_.is_real()) {
      gels(choose(cusolverDnDSgels_bufferSize, cusolverDnDXgels_bufferSize, cusolverDnDHgels_bufferSize),
           choose(cusolverDnDSgels, cusolverDnDXgels, cusolverDnDHgels));
    } else {
      gels(choose(cusolverDnZCgels_bufferSize, cusolverDnZYgels_bufferSize, cusolverDnZKgels_bufferSize),
           choose(cusolverDnZCgels, cusolverDnZYgels, cusolverDnZKgels));
    }
  }

  cusolverDnHandle_t solver_;
  LowPrecision low_;
  Case spec_;
  Arrays arrays_;
  Owned<void*> pivots_;
  std::size_t bytes_ = 0;
  Owned<void*> work_;
};

/// The mixed-precision routines return X beside B, so a solver gets a copy of B to work on. `solve` adds its
/// steps, and returns the array in which they leave X.
inline void beside_b(Task& t, const std::function<DeviceArray()>& solve) {
  const Case& spec = t.spec();
  const auto copy_rows = [&t, size = t.element_size(), cols = spec.nrhs](Index rows, DeviceArray from,
                                                                         DeviceArray to) {
    t.add([=] {
      check(cudaMemcpy2DAsync(to.data, to.ld * size, from.data, from.ld * size, rows * size, cols,
                              cudaMemcpyDeviceToDevice),
            "copying right-hand sides");
    });
  };
  const DeviceArray given = t.array("b");
  copy_rows(spec.m, given, t.add_scratch("b", spec.m, spec.nrhs));
  copy_rows(spec.n, solve(), t.array("x"));
}

/// Returns the array that gets X.
inline DeviceArray refine(Task& t, LowPrecision low) {
  const DeviceArray a = t.array("a");
  const DeviceArray x = t.add_scratch("solution", t.spec().m, t.spec().nrhs);
  t.add(
      [&t, a, info = t.new_info(), refinement = Refinement(t.solver(), low, t.spec(), {a, t.array("b"), x})] {
        const Index iterations = refinement.run(info);
        t.workload().iter() = iterations;
        t.wrote("a", iterations >= 0 ? 0 : a.bytes);
      });
  return x;
}

}  // namespace tandem::testing::cuda
