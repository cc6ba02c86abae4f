// A whole matrix to bidiagonal form in one cooperative launch, without its leaving the registers
// (with_adjoint.cuh).
//
// The steps take reflectors for A and for A^H in turn. With M for either, the blocks exchange M^H v and the
// next column of M^H as packets, once for each step. From these every block works out the next reflector for
// itself, and writes the elements that match its columns.
//
// Two sets of packets take turns. A block sends in a step only after it has read the step before, and it
// reads a step only if all will wait for it in the next, so no packet is overwritten before all have read it.
// Within a block, each word of shared memory is read just after the barrier that follows its writing, and
// another barrier passes before it is written again. Warps and blocks leave when their part of the matrix is
// finished.
#include "gpublas/reductions/reductions.hpp"
#include "gpublas/reductions/with_adjoint.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

using math::RealOf;

using Packets = StepPackets<1>;

/// The row in which a step's reflector has its 1.
__device__ int top_of(int step) { return (step + 1) / 2; }

/// Where the reflectors of A or A^H go.
template <class T>
struct Factor {
  Strided<T> vectors;
  int length;
  RealOf<T>* betas;
  T* tau;
};

template <class T>
struct Arguments {
  Matrix<T> a;
  Factor<T> left;
  Factor<T> right;
  WholeExchange<T> exchange;
};

template <class T>
struct Shared {
  SharedColumn<T, WholeShape<T>> column;
  alignas(16) T own_vy[whole_cols<T>][2];

  T products[resident_warps][whole_cols<T>];
};

template <class T>
class Reducer : WholeShape<T> {
  using Base = WholeShape<T>;
  using Copy = typename WithAdjoint<T>::Copy;
  using Base::cols, Base::rows, Base::row;

 public:
  __device__ Reducer(const Arguments<T>& arguments, Shared<T>& shared) : args_(arguments), shared_(shared) {}

  __device__ void run() {
    const int n = args_.right.length;
    a_.load(args_.a, args_.left.length, n, args_.exchange.arrivals, x_);
    if (blockIdx.x == 0 && row(0) == 0) args_.right.tau[n - 1] = T{};
    for (int step = 0;; step += 2) {
      if (!take<true>(step, a_.plain, a_.adjoint) || !take<false>(step + 1, a_.adjoint, a_.plain)) return;
    }
  }

 private:
  /// M = H^H M for the H that x gives. Returns whether this warp has a part in a further step.
  template <bool Left>
  __device__ bool take(int step, Copy& m, Copy& adjoint) {
    const auto& packets = args_.exchange.packets;
    const int top = top_of(step);
    const int next_top = top_of(step + 1);
    shared_.column.put(warp_, top, x_);
    Base::share_own(shared_.own_vy, v_, y_);
    __syncthreads();

    const auto squares = shared_.column.squares(top);
    WithAdjoint<T>::update(adjoint, m, v_, y_, shared_.own_vy);  // That of the step before.
    packets.send_column(adjoint, top, Packets::next_column(step), step + 1);
    const math::Reflection<T> h(shared_.column.alpha, squares.sum, squares.exponent);
    Base::make_reflector(h, step / 2, top, x_, v_);
    Base::put_products(m, v_, shared_.products[warp_]);
    __syncthreads();

    if (warp_ + 1 == Base::warps())
      packets.send_sums(shared_.products, top, Packets::products(step), step + 1);
    write<Left>(step / 2, top, h);
    if (step == 2 * args_.right.length - 2 || next_top >= Base::first_col() + cols) return false;
    if (!Base::reaches(warp_, next_top)) return false;

    packets.receive(next_top, Packets::next_column(step), step + 1, x_);
    packets.receive(next_top, Packets::products(step), step + 1, y_);
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      y_[k] = h.tau() * y_[k];
      x_[k] = x_[k] + -y_[k];
    }
    return true;
  }

  template <bool Left>
  __device__ void write(int j, int top, const math::Reflection<T>& h) const {
    const Factor<T>& factor = Left ? args_.left : args_.right;
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      if (!Base::is_own(row(k)) || row(k) < top || row(k) >= factor.length) continue;
      factor.vectors(row(k), j) =
          choose(row(k) == top, from_real<T>(h.beta()), choose(Left, v_[k], math::conj(v_[k])));
      if (row(k) != top) continue;
      factor.betas[j] = h.beta();
      factor.tau[j] = h.tau();
    }
  }

  const Arguments<T>& args_;
  Shared<T>& shared_;
  int warp_ = uniform_warp();
  WithAdjoint<T> a_;
  T x_[rows];
  T v_[rows] = {};
  T y_[rows] = {};
};

}  // namespace

template <Scalar T>
void WholeBidiagonal<T>::launch(const Launch& on) const {
  using N = Native<T>;
  const auto m = static_cast<int>(a.rows());
  const auto n = static_cast<int>(a.cols());
  const Matrix<N> matrix = native(a);
  cuda::launch(on, resident_kernel<Reducer<N>, Shared<N>, Arguments<N>>, WholeShape<N>::side_by_side(m),
               {matrix,
                {matrix.strided(), m, d.data(), native(tauq).data},
                {matrix.strided().transposed(), n, e.data(), native(taup).data},
                {on, m, Packets::columns}});
}

TANDEM_INSTANTIATE_LAUNCH(WholeBidiagonal)

}  // namespace tandem::gpu
