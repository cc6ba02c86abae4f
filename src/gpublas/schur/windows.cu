// The device's part of the QR iteration: windows travel to and from pinned memory, and their strips are
// multiplied in place.
//
// In the copies a thread owns one element. In the product a block owns 32 lines of one strip: columns after
// the window, or rows before it or of Z. It holds them in shared memory, and one barrier parts all its reads
// of them from its writes. A warp then owns four lines, and a lane every 32nd element of those. Each sum runs
// in order, so its bits do not depend on the strip that it is part of.
#include "gpublas/cuda/common.cuh"
#include "gpublas/schur/windows.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int threads = 256;
constexpr int warps = threads / warp_size;

/// A thread's element of its window.
struct Element {
  __device__ explicit Element(Windows windows)
      : window(windows[blockIdx.z]),
        row(Index{blockIdx.x} * warp_size + lane_id()),
        col(Index{blockIdx.y} * warps + warp_id()),
        first_packed(windows.packed(blockIdx.z).begin) {}

  static Shape shape(Windows windows) {
    return {dim3(block_count(windows.order, warp_size), block_count(windows.order, warps),
                 block_count(windows.count(), 1)),
            threads};
  }

  __device__ bool exists() const { return max(row, col) < window.end - window.begin; }
  __device__ bool travels() const { return row <= col + bulge_depth; }

  Range window;
  Index row;
  Index col;
  Index first_packed;
};

template <class T>
__global__ void __launch_bounds__(threads)
    fetch_kernel(Windows windows, Matrix<const T> h, Matrix<T> packed) {
  const Element e(windows);
  if (e.exists() && e.travels())
    packed(e.row, e.first_packed + e.col) = h(e.window.begin + e.row, e.window.begin + e.col);
}

template <class T>
__global__ void __launch_bounds__(threads)
    return_kernel(Windows windows, Matrix<const T> packed, Matrix<const T> u, Matrix<T> h,
                  Matrix<T> transposes) {
  const Element e(windows);
  if (!e.exists()) return;
  // Both reads cross the bus before either is waited for.
  const T of_u = u(e.row, e.first_packed + e.col);
  if (e.travels()) h(e.window.begin + e.row, e.window.begin + e.col) = packed(e.row, e.first_packed + e.col);
  transposes(e.col, e.first_packed + e.row) = of_u;
}

/// Double complex has half as many, so that the largest window fits every card's shared memory.
template <class T>
constexpr int warp_lines = sizeof(T) > sizeof(double) ? 2 : 4;
template <class T>
constexpr int block_lines = warps * warp_lines<T>;

/// Element k of each line. The padding spreads one line over the banks.
template <class T>
struct alignas(16) Across {
  T lines[block_lines<T>];
  char padding[16];
};

/// The blocks of a grid's row take the columns, then the rows, and then Z.
template <class T>
struct StripBlocks {
  Matrix<T> h;
  Matrix<T> z;
  Range cols;
  Range rows;
  Index z_rows;
  unsigned first_of_rows;
  unsigned first_of_z;
};

template <class T>
__global__ void __launch_bounds__(threads)
    transform_kernel(Windows windows, Matrix<const T> transposes, StripBlocks<T> strips) {
  constexpr int lines = block_lines<T>;
  constexpr int lane_elements = 3;
  Across<T>* const old = &dynamic_shared<Across<T>>();

  const Range window = windows[blockIdx.y];
  const auto order = static_cast<int>(window.end - window.begin);
  const bool left = blockIdx.x < strips.first_of_rows;
  const bool in_z = blockIdx.x >= strips.first_of_z;
  const Range all =
      left ? after(window, strips.cols) : (in_z ? Range{0, strips.z_rows} : before(window, strips.rows));
  const unsigned first_block = left ? 0 : (in_z ? strips.first_of_z : strips.first_of_rows);
  const Index first = all.begin + Index{blockIdx.x - first_block} * lines;
  if (first >= all.end) return;
  const auto count = static_cast<int>(min(all.end - first, Index{lines}));

  // U^H x is the conjugate of U^T conj(x), so a conjugated column is multiplied as a row is.
  const Matrix<T> matrix = in_z ? strips.z : strips.h;
  const Strided<T> strip = left ? Strided<T>{&matrix(window.begin, first), matrix.ld, 1}
                                : Strided<T>{&matrix(first, window.begin), 1, matrix.ld};
#pragma unroll 4
  for (int i = static_cast<int>(threadIdx.x); i < lines * order; i += threads) {
    const int line = left ? i / order : i % lines;
    const int k = left ? i % order : i / lines;
    const T x = line < count ? strip(line, k) : T{};
    old[k].lines[line] = left ? -math::conj(x) : -x;
  }
  __syncthreads();

  const int my_line = warp_id() * warp_lines<T>;
  const T* const u = &transposes(0, windows.packed(blockIdx.y).begin);
  for (int j = lane_id(); j < order; j += lane_elements * warp_size) {
    T sums[lane_elements][warp_lines<T>] = {};
#pragma unroll 8
    for (int k = 0; k < order; ++k) {
#pragma unroll
      for (int e = 0; e < lane_elements; ++e) {
        const T factor = u[k * transposes.ld + min(j + e * warp_size, order - 1)];
#pragma unroll
        for (int l = 0; l < warp_lines<T>; ++l)
          sums[e][l] = minus_product(sums[e][l], old[k].lines[my_line + l], factor);
      }
    }
#pragma unroll
    for (int e = 0; e < lane_elements; ++e) {
#pragma unroll
      for (int l = 0; l < warp_lines<T>; ++l) {
        if (j + e * warp_size < order && my_line + l < count)
          strip(my_line + l, j + e * warp_size) = left ? math::conj(sums[e][l]) : sums[e][l];
      }
    }
  }
}

}  // namespace

template <Scalar T>
void FetchWindows<T>::launch(const Launch& on) const {
  cuda::launch(on, fetch_kernel<Native<T>>, Element::shape(windows), windows, native(h), native(packed));
}

template <Scalar T>
void ReturnWindows<T>::launch(const Launch& on) const {
  cuda::launch(on, return_kernel<Native<T>>, Element::shape(windows), windows, native(packed), native(u),
               native(h), native(transposes));
}

template <Scalar T>
void TransformStrips<T>::launch(const Launch& on) const {
  using N = Native<T>;
  const auto blocks = [](Index lines) { return block_count(lines, block_lines<N>); };
  const Index z_rows = strips.z.empty() ? 0 : strips.z.rows();
  const unsigned first_of_rows = blocks(after(windows[0], strips.cols).size());
  const unsigned first_of_z =
      first_of_rows + blocks(before(windows[windows.count() - 1], strips.rows).size());
  const Shape shape{dim3(first_of_z + blocks(z_rows), block_count(windows.count(), 1)), threads,
                    static_cast<std::size_t>(windows.order) * sizeof(Across<N>)};
  cuda::launch(on, transform_kernel<N>, shape, windows, native(transposes),
               StripBlocks<N>{native(strips.h), native(strips.z), strips.cols, strips.rows, z_rows,
                              first_of_rows, first_of_z});
}

TANDEM_INSTANTIATE_LAUNCH(FetchWindows)
TANDEM_INSTANTIATE_LAUNCH(ReturnWindows)
TANDEM_INSTANTIATE_LAUNCH(TransformStrips)

}  // namespace tandem::gpu
