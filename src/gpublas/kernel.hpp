// What all operations are made of.
//
// An operation is a function of a queue. It checks its shapes, declares what it reads and writes, and runs
// kernels, unless it has nothing to do. A kernel is a struct of its arguments, in which shapes agree and no
// output is empty, with two members:
//
//   void launch(const Launch& on) const;   // on a GPU, in the .cu file beside it
//   void reference() const;                // the same result by plain loops, for the simulated device
//
// nvcc reads the operations' headers, so they leave the queues and the host's BLAS to .cpp files.
#pragma once

#include <functional>

#include "core/scalar.hpp"
#include "device/oriented.hpp"
#include "device/stream.hpp"
#include "gpublas/math/arithmetic.hpp"

#ifdef __CUDACC__
#define TANDEM_WITH_CUDA 1
#else
#include "gpublas/config.hpp"
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot have them
#define TANDEM_INSTANTIATE_MEMBER(Kernel, member)          \
  template void Kernel<float>::member const;               \
  template void Kernel<double>::member const;              \
  template void Kernel<std::complex<float>>::member const; \
  template void Kernel<std::complex<double>>::member const;
// NOLINTEND(bugprone-macro-parentheses)
#define TANDEM_INSTANTIATE_LAUNCH(Kernel) TANDEM_INSTANTIATE_MEMBER(Kernel, launch(const Launch&))
#define TANDEM_INSTANTIATE_REFERENCE(Kernel) TANDEM_INSTANTIATE_MEMBER(Kernel, reference())

namespace tandem::gpu {

using core::Given;
using core::require;
using cuda::Hardware;
using cuda::Launch;

class Queue;

inline constexpr bool with_cuda = TANDEM_WITH_CUDA != 0;

/// One of the kernels of an operation, within `Queue::submit`.
template <class Kernel>
void run(Stream& stream, const Kernel& kernel) {
  if constexpr (with_cuda) {
    if (const Launch* on = stream.cuda_launch()) return kernel.launch(*on);
  }
  stream.defer([kernel] { kernel.reference(); });
}

/// `Queue::submit`
void submit(Queue& queue, const Footprint& footprint, const std::function<void(Stream&)>& work);

/// An operation that is one kernel.
template <class Kernel>
void run(Queue& queue, const Footprint& footprint, const Kernel& kernel) {
  submit(queue, footprint, [&kernel](Stream& stream) { run(stream, kernel); });
}

/// Null for the simulated device. Its limits are small and odd, so that small tests reach every level of the
/// recursions above the kernels.
const Hardware* hardware_of(const Queue& queue);

template <class T>
using In = Given<DeviceView<const T>>;
template <class T>
using OrientedIn = Given<Oriented<const T>>;

/// Where kernels leave LAPACK's `info`, in device or pinned memory. The first failure stays.
using InfoView = MatrixView<Index>;

/// How a triangular matrix is stored and applied.
struct Triangular {
  Uplo uplo = Uplo::lower;
  Op op = Op::none;
  Diag diag = Diag::non_unit;

  /// Whether op(A) is lower triangular.
  [[nodiscard]] constexpr bool acts_as_lower() const { return (uplo == Uplo::lower) == (op == Op::none); }
};

template <class Matrix>
bool has_shape(Matrix a, Index rows, Index cols) {
  return a.rows() == rows && a.cols() == cols;
}

/// A complex matrix as a real one of twice the height.
template <class T>
auto parts_of(DeviceView<T> a) {
  using S = std::remove_const_t<T>;
  using R = std::conditional_t<std::is_const_v<T>, const Real<S>, Real<S>>;
  constexpr Index parts = is_complex<S> ? 2 : 1;
  return DeviceView<R>(reinterpret_cast<R*>(a.data()), parts * a.rows(), a.cols(), parts * a.ld());
}

/// Where to halve `size` > `leaf` indices so that all leaves but the last are full.
constexpr Index split_point(Index size, Index leaf) { return core::round_up(core::ceil_div(size, 2), leaf); }

}  // namespace tandem::gpu
