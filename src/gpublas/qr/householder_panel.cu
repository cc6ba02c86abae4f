// Householder QR of a short panel in one launch, without its leaving the registers (resident.cuh).
//
// A block applies the reflectors of the blocks before it as their packets arrive. Then it factors its own
// columns, which takes no exchange, and sends their reflectors on. Blocks take their columns by ticket, so
// each waits only for blocks that are running already. No packet is used twice. Two sets of partial products
// take turns in shared memory, so that one barrier is enough to apply a reflector.
#include "gpublas/cuda/oriented.cuh"
#include "gpublas/cuda/resident.cuh"
#include "gpublas/qr/householder.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

template <class T>
struct Panel {
  Strided<T> a;
  int rows;
  int cols;
  bool conjugated;
  T* tau;
  unsigned* tickets;
  PacketColumns<T> reflectors;  ///< with tau in the place of the 1
};

template <class T>
struct Shared {
  T products[2][resident_warps][Resident<T>::summed_cols];
  T taus[2];
  Squares<math::RealOf<T>> squares[resident_warps];
  T alpha;
  int first_col;
};

template <class T>
class Factorer : Resident<T> {
  using Base = Resident<T>;
  using Base::cols, Base::rows, Base::row, Base::summed_cols, Base::warps;
  static constexpr unsigned sent = 1;

 public:
  __device__ Factorer(const Panel<T>& panel, Shared<T>& shared) : panel_(panel), shared_(shared) {}

  __device__ void run() {
    if (threadIdx.x == 0) shared_.first_col = static_cast<int>(atomicAdd(panel_.tickets, 1)) * cols;
    __syncthreads();
    const int first = shared_.first_col;
#pragma unroll
    for (int k = 0; k < rows; ++k) {
#pragma unroll
      for (int c = 0; c < cols; ++c)
        a_[k][c] = row(k) < panel_.rows && first + c < panel_.cols ? panel_.a(row(k), first + c) : T{};
    }

    for (int j = 0; j < first; ++j) {
      receive(j);
      apply<0>(j);
    }
    for (int j = first; j < min(first + cols, panel_.cols); ++j) {
      reflect(j, first + cols < panel_.cols);
      apply<1>(j);
    }
  }

 private:
  __device__ void receive(int j) {
    panel_.reflectors.receive(j, j, sent, v_);
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      if (row(k) != j) continue;
      shared_.taus[j % 2] = v_[k];
      v_[k] = from_real<T>(1);
    }
  }

  /// Finishes the first column in the registers, which is column j.
  __device__ void reflect(int j, bool awaited) {
    T x[rows];
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      x[k] = a_[k][0];
      if (row(k) == j) shared_.alpha = x[k];
    }
    const auto of_warp = Base::squares_below(j, x);
    if (lane_id() == 0) shared_.squares[warp_id()] = of_warp;
    __syncthreads();

    const auto all = (lane_id() < warps() ? shared_.squares[lane_id()] : of_warp.none()).over_warp();
    const math::Reflection<T> h(shared_.alpha, all.sum, all.exponent);
    Base::make_reflector(h, j, j, x, v_);
#pragma unroll
    for (int k = 0; k < rows; ++k) {
      const int i = row(k);
      if (i >= panel_.rows) continue;
      if (awaited && i >= j) panel_.reflectors.send(i, j, choose(i == j, h.tau(), v_[k]), sent);
      panel_.a(i, j) = choose(i < j, x[k], choose(i == j, from_real<T>(h.beta()), v_[k]));
    }
    if (threadIdx.x != 0) return;
    shared_.taus[j % 2] = h.tau();
    panel_.tau[j] = panel_.conjugated ? math::conj(h.tau()) : h.tau();
  }

  /// A -= v (tau A^H v)^H. On the way the columns move left, in place of so many `Finished` ones.
  template <int Finished>
  __device__ void apply(int j) {
    auto& products = shared_.products[j % 2];
    const T of_warp = Base::products(a_, v_);
    if (lane_id() < summed_cols) products[warp_id()][lane_id()] = of_warp;
    __syncthreads();

    constexpr int groups = warp_size / summed_cols;
    T parts[resident_warps / groups];
#pragma unroll
    for (int k = 0; k < resident_warps / groups; ++k) {
      const int warp = groups * k + lane_id() / summed_cols;
      parts[k] = warp < warps() ? products[warp][lane_id() % summed_cols] : T{};
    }
    const T weights = math::conj(shared_.taus[j % 2] * sum_over_groups<summed_cols>(total(parts)));
#pragma unroll
    for (int c = Finished; c < cols; ++c) {
      const T weight = from_lane(weights, c);
#pragma unroll
      for (int k = 0; k < rows; ++k) a_[k][c - Finished] = minus_product(a_[k][c], v_[k], weight);
    }
  }

  const Panel<T>& panel_;
  Shared<T>& shared_;
  T a_[rows][cols];
  T v_[rows];
};

}  // namespace

// The kernel factors the transpose of a stored adjoint as it is. That conjugates every result, which is right
// for all but tau.
template <Scalar T>
void HouseholderPanel<T>::launch(const Launch& on) const {
  using N = Native<T>;
  constexpr std::size_t ticket_bytes = 256;
  static_assert(ticket_bytes + sizeof(Packet<N>) * resident_rows<N> * householder_panel_cols <=
                Launch::scratch_bytes);
  const PacketColumns<N> reflectors(on.scratch + ticket_bytes, a.rows());
  check(cudaMemsetAsync(on.scratch, 0, ticket_bytes + reflectors.bytes(a.cols()), on.stream), "clear memory");
  cuda::launch(on, resident_kernel<Factorer<N>, Shared<N>, Panel<N>>,
               {block_count(a.cols(), Resident<N>::cols), Resident<N>::threads_for(a.rows())},
               {native(a).stored, static_cast<int>(a.rows()), static_cast<int>(a.cols()), !a.plain(),
                native(tau).data, reinterpret_cast<unsigned*>(on.scratch), reflectors});
}

TANDEM_INSTANTIATE_LAUNCH(HouseholderPanel)

}  // namespace tandem::gpu
