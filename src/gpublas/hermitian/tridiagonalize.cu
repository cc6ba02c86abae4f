// A whole matrix to tridiagonal form in one cooperative launch, without its leaving the registers
// (resident.cuh).
//
// A block's columns have both triangles. So A v needs no sum over blocks: its element c is the product of
// column c with v. The blocks exchange those elements and the next column as packets, once for each step.
// From these every block works out all of w and the next reflector for itself, with the same bits.
//
// Two sets of packets take turns. A block sends in a step only after it has read the step before, and it
// reads a step only if it will send in the next, so no packet is overwritten before all have read it. Within
// a block, each word of shared memory is read just after the barrier that follows its writing, and two more
// barriers pass before it is written again. Warps and blocks leave when their part of the matrix is finished.
#include "gpublas/cuda/resident.cuh"
#include "gpublas/hermitian/hermitian.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

using math::RealOf;

using Packets = StepPackets<1>;

template <class T>
struct Arguments {
  Matrix<T> a;
  RealOf<T>* d;
  RealOf<T>* e;
  T* tau;
  int order;
  PacketColumns<T> packets;
};

template <class T>
struct Shared {
  SharedColumn<T> column;
  alignas(16) T own_vw[Resident<T>::cols][2];

  T products[resident_warps][Resident<T>::cols];

  RealOf<T> forms[resident_warps];
  T product_head;
};

template <class T>
class Reducer : Resident<T> {
  using R = RealOf<T>;
  using Base = Resident<T>;
  using Base::cols, Base::rows, Base::row, Base::first_col;

 public:
  __device__ Reducer(const Arguments<T>& arguments, Shared<T>& shared) : args_(arguments), shared_(shared) {}

  __device__ void run() {
    load();
    for (int j = 0; j + 1 < args_.order && takes_part(warp_, j); ++j) {
      const math::Reflection<T> h = reflect(j);
      multiply(j);
      if (j + 2 >= first_col() + cols && !writes_results()) return;
      exchange(j, h);
    }
  }

 private:
  /// The last block stays to the end.
  [[nodiscard]] __device__ static bool writes_results() { return blockIdx.x + 1 == gridDim.x; }

  [[nodiscard]] __device__ static bool takes_part(int warp, int j) { return Base::reaches(warp, j + 1); }

  [[nodiscard]] __device__ T element(int i, int j) const {
    if (max(i, j) >= args_.order) return T{};
    const T stored = args_.a(max(i, j), min(i, j));
    return i == j ? from_real<T>(math::real(stored)) : choose(i > j, stored, math::conj(stored));
  }

  __device__ void load() {
#pragma unroll
    for (int k = 0; k < rows; ++k) {
#pragma unroll
      for (int c = 0; c < cols; ++c) a_[k][c] = element(row(k), first_col() + c);
      x_[k] = row(k) > 0 ? element(row(k), 0) : T{};
      v_[k] = w_[k] = T{};
    }
    if (blockIdx.x == 0 && row(0) == 0) write_diagonal(0, a_[0][0]);
  }

  /// Makes v from x, the column j. Meanwhile the matrix takes the update of the step before.
  __device__ math::Reflection<T> reflect(int j) {
    shared_.column.put(warp_, j + 1, x_);
    Base::share_own(shared_.own_vw, v_, w_);
    __syncthreads();

    const Squares<R> all = shared_.column.squares(j + 1);
#pragma unroll
    for (int c = 0; c < cols; ++c) {
      const T v = math::conj(shared_.own_vw[c][0]);
      const T w = math::conj(shared_.own_vw[c][1]);
#pragma unroll
      for (int k = 0; k < rows; ++k) a_[k][c] = minus_product(minus_product(a_[k][c], v_[k], w), w_[k], v);
    }
    args_.packets.send_column(a_, j + 1, Packets::next_column(j), j + 1);
    const math::Reflection<T> h(shared_.column.alpha, all.sum, all.exponent);
    Base::make_reflector(h, j, j + 1, x_, v_);
    return h;
  }

  /// Sends the block's part of A v.
  __device__ void multiply(int j) {
    Base::put_products(a_, v_, shared_.products[warp_]);
    __syncthreads();
    if (warp_ + 1 == Base::warps())
      args_.packets.send_sums(shared_.products, j + 1, Packets::products(j), j + 1);
  }

  /// Finds w, and the next x.
  __device__ void exchange(int j, const math::Reflection<T>& h) {
    args_.packets.receive(j + 1, Packets::next_column(j), j + 1, x_);
    args_.packets.receive(j + 1, Packets::products(j), j + 1, w_);
    R form = 0;
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      form += math::real(math::conj(v_[k]) * w_[k]);
      if (row(k) == j + 1) shared_.product_head = w_[k];
    }
    form = sum_over_warp(form);
    if (lane_id() == 0) shared_.forms[warp_] = form;
    __syncthreads();

    const int other = lane_id() % resident_warps;
    form = sum_over_warp<resident_warps>(takes_part(other, j) ? shared_.forms[other] : 0);
    const R shift = math::squared_modulus(h.tau()) * form * R{-0.5};
    const T w_head = h.tau() * shared_.product_head + from_real<T>(shift);
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      w_[k] = h.tau() * w_[k] + v_[k] * shift;
      x_[k] = minus_product(x_[k], v_[k], math::conj(w_head)) + -w_[k];
    }
    if (writes_results()) write_step(j, h);
  }

  __device__ void write_diagonal(int j, T value) const {
    args_.d[j] = math::real(value);
    args_.a(j, j) = from_real<T>(math::real(value));
  }

  /// Every block has sent a packet by now, and so has read its part of A.
  __device__ void write_step(int j, const math::Reflection<T>& h) const {
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      if (j + 1 < row(k) && row(k) < args_.order) args_.a(row(k), j) = v_[k];
      if (row(k) != j + 1) continue;
      args_.a(j + 1, j) = from_real<T>(h.beta());
      args_.e[j] = h.beta();
      args_.tau[j] = h.tau();
      write_diagonal(j + 1, x_[k]);
    }
  }

  const Arguments<T>& args_;
  Shared<T>& shared_;
  int warp_ = uniform_warp();
  T a_[rows][cols];
  T x_[rows];
  T v_[rows];
  T w_[rows];
};

}  // namespace

template <Scalar T>
Index Tridiagonalization<T>::most_rows(const Hardware& hardware) {
  const int side_by_side = hardware.cooperative ? hardware.multiprocessors * Resident<Native<T>>::cols : 0;
  return std::min(resident_rows<T>, side_by_side);
}

template <Scalar T>
void Tridiagonalization<T>::launch(const Launch& on) const {
  using N = Native<T>;
  const Index n = a.rows();
  const PacketColumns<N> packets(on.scratch, n);
  check(cudaMemsetAsync(on.scratch, 0, packets.bytes(Packets::columns), on.stream), "clear memory");
  cuda::launch(on, resident_kernel<Reducer<N>, Shared<N>, Arguments<N>>, Resident<N>::side_by_side(n),
               {native(a), d.data(), e.data(), native(tau).data, static_cast<int>(n), packets});
}

TANDEM_INSTANTIATE_LAUNCH(Tridiagonalization)
#define TANDEM_INSTANTIATE(T) template Index Tridiagonalization<T>::most_rows(const Hardware&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
