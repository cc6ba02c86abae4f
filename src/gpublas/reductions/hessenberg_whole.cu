// A whole matrix to Hessenberg form in one cooperative launch, without its leaving the registers
// (with_adjoint.cuh).
//
// H^H A H = A - y v^H - v w^H, where y and w come from A v and A^H v. The blocks exchange both products and
// the next column as packets, once for each step. From these every block works out the next reflector for
// itself, and writes the elements that match its columns.
//
// Two sets of packets take turns. Every block sends in every step, and only after it has read the step
// before, so no packet is overwritten before all have read it. Within a block, each word of shared memory is
// read just after the barrier that follows its writing, and two more barriers pass before it is written
// again.
#include "gpublas/reductions/reductions.hpp"
#include "gpublas/reductions/with_adjoint.cuh"

namespace tandem::gpu {

using namespace cuda;

namespace {

using Packets = StepPackets<2>;

template <class T>
struct Arguments {
  Matrix<T> a;
  T* tau;
  int order;
  WholeExchange<T> exchange;
};

template <class T>
struct Shared {
  SharedColumn<T, WholeShape<T>> column;
  alignas(16) T own_yv[whole_cols<T>][2];
  alignas(16) T own_vw[whole_cols<T>][2];

  T products[2][resident_warps][whole_cols<T>];

  T forms[resident_warps];
  T product_head;
};

template <class T>
class Reducer : WholeShape<T> {
  using Base = WholeShape<T>;
  using Base::rows, Base::row;

 public:
  __device__ Reducer(const Arguments<T>& arguments, Shared<T>& shared) : args_(arguments), shared_(shared) {}

  __device__ void run() {
    const int n = args_.order;
    a_.load(args_.a, n, n, args_.exchange.arrivals, x_);
    for (int j = 0; j + 1 < n; ++j) {
      const math::Reflection<T> h = reflect(j);
      multiply(j);
      write_step(j, h);
      exchange(j, h.tau());
    }
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      if (writes(k)) args_.a(row(k), n - 1) = x_[k];
    }
  }

 private:
  [[nodiscard]] __device__ bool writes(int k) const { return Base::is_own(row(k)) && row(k) < args_.order; }

  /// Makes v from x, the column j. Meanwhile the matrix takes the update of the step before.
  __device__ math::Reflection<T> reflect(int j) {
    shared_.column.put(warp_, j + 1, x_);
    Base::share_own(shared_.own_yv, y_, v_);
    Base::share_own(shared_.own_vw, v_, w_);
    __syncthreads();

    const auto squares = shared_.column.squares(j + 1);
    WithAdjoint<T>::update(a_.plain, a_.adjoint, y_, v_, shared_.own_yv);
    WithAdjoint<T>::update(a_.plain, a_.adjoint, v_, w_, shared_.own_vw);
    args_.exchange.packets.send_column(a_.plain, j + 1, Packets::next_column(j), j + 1);
    const math::Reflection<T> h(shared_.column.alpha, squares.sum, squares.exponent);
    Base::make_reflector(h, j, j + 1, x_, v_);
    return h;
  }

  /// Sends the block's parts of A v and A^H v. In a warp above the reflector v is 0.
  __device__ void multiply(int j) {
    if (Base::reaches(warp_, j + 1)) {
      Base::put_products(a_.adjoint, v_, shared_.products[0][warp_]);
      Base::put_products(a_.plain, v_, shared_.products[1][warp_]);
    }
    __syncthreads();
    if (warp_ + 1 < Base::warps()) return;
#pragma unroll
    for (int side = 0; side < 2; ++side)
      args_.exchange.packets.send_sums(shared_.products[side], j + 1, Packets::products(j) + side, j + 1);
  }

  __device__ void write_step(int j, const math::Reflection<T>& h) const {
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      if (!writes(k)) continue;
      args_.a(row(k), j) = choose(row(k) <= j, x_[k], choose(row(k) == j + 1, from_real<T>(h.beta()), v_[k]));
      if (row(k) == j + 1) args_.tau[j] = h.tau();
    }
  }

  /// Finds y, w and the next x.
  __device__ void exchange(int j, T tau) {
    args_.exchange.packets.receive(0, Packets::next_column(j), j + 1, x_);
    args_.exchange.packets.receive(0, Packets::products(j), j + 1, y_, w_);
    T form{};
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      w_[k] = choose(row(k) > j, w_[k], T{});
      form = form + math::conj(v_[k]) * w_[k];
      if (row(k) == j + 1) shared_.product_head = w_[k];
    }
    form = sum_over_warp(form);
    if (lane_id() == 0) shared_.forms[warp_] = form;
    __syncthreads();

    const int other = lane_id() % resident_warps;
    form = sum_over_warp<resident_warps>(other < Base::warps() ? shared_.forms[other] : T{});
    const T shift = form * -math::squared_modulus(tau);
    const T w_head = tau * shared_.product_head + shift;
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      y_[k] = tau * y_[k];
      w_[k] = tau * w_[k] + v_[k] * shift;
      x_[k] = minus_product(x_[k] + -y_[k], v_[k], math::conj(w_head));
    }
  }

  const Arguments<T>& args_;
  Shared<T>& shared_;
  int warp_ = uniform_warp();
  WithAdjoint<T> a_;
  T x_[rows];
  T v_[rows] = {};
  T y_[rows] = {};
  T w_[rows] = {};
};

}  // namespace

template <Scalar T>
void WholeHessenberg<T>::launch(const Launch& on) const {
  using N = Native<T>;
  const auto n = static_cast<int>(a.rows());
  cuda::launch(on, resident_kernel<Reducer<N>, Shared<N>, Arguments<N>>, WholeShape<N>::side_by_side(n),
               {native(a), native(tau).data, n, {on, n, Packets::columns}});
}

TANDEM_INSTANTIATE_LAUNCH(WholeHessenberg)

}  // namespace tandem::gpu
