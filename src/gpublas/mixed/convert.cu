// Scaled matrices: their conversion between precisions, their moduli, and the norms of their rows or columns.
//
// For the first two, a thread owns a row of a narrow tile, and reads nothing that another thread writes. For
// the norms each line is cut into chunks: a thread owns a chunk of a row, and a warp one of a column. A
// second launch, which the stream orders after that, adds the chunks of a line in order.
#include <algorithm>

#include "gpublas/cuda/common.cuh"
#include "gpublas/mixed/convert.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int threads = 256;

/// The loads that a thread has in flight.
template <class T>
constexpr int batch = sizeof(T) > sizeof(double) ? 4 : 8;

struct Span {
  Index begin;
  Index end;
};

struct Powers {
  const int* values;
  int sign;

  explicit Powers(Exponents each)
      : values(each.values.empty() ? nullptr : each.values.data()), sign(each.sign) {}

  __device__ int operator[](Index line) const { return values == nullptr ? 0 : sign * values[line]; }
};

/// ldexp itself has more instructions than there is time for at the speed of memory.
__device__ double scaled_by(double x, int exponent) {
  constexpr int bias = 1023;
  constexpr int fraction_bits_in_high_word = 20;
  const int biased = exponent + bias;
  if (static_cast<unsigned>(biased - 1) >= 2 * bias) [[unlikely]]
    return ldexp(x, exponent);
  return x * __hiloint2double(biased << fraction_bits_in_high_word, 0);
}

/// A `Scaled` as lines that are walked along: its rows, or its columns.
template <class T>
struct Source {
  Strided<const T> a;  ///< by line and position
  Index lines;
  Index length;
  Powers of_line;
  Powers of_position;
  int of_all;
  bool ends_at_diagonal;
  bool starts_at_diagonal;

  /// The positions of that chunk of a line that count.
  [[nodiscard]] __device__ Span span(Index line, Index chunk, Index chunk_size) const {
    return {max(chunk * chunk_size, starts_at_diagonal ? line : Index{0}),
            min((chunk + 1) * chunk_size, ends_at_diagonal ? line + 1 : length)};
  }

  /// Calls use(position, scaled element in double precision) for every `Step`-th position.
  template <Index Step, class Use>
  __device__ void walk(Index line, Span span, Use use) const {
    const int own = of_line[line] + of_all;
    Index first = span.begin;
    for (; first + (batch<T> - 1) * Step < span.end; first += batch<T> * Step)
      take<batch<T>, Step>(line, own, first, use);
#pragma unroll 1
    for (; first < span.end; first += Step) take<1, Step>(line, own, first, use);
  }

  /// No load waits for another, nor for a branch.
  template <int Count, Index Step, class Use>
  __device__ void take(Index line, int own, Index first, Use use) const {
    T values[Count];
    int exponents[Count] = {};
#pragma unroll
    for (int k = 0; k < Count; ++k) values[k] = a(line, first + k * Step);
    if (of_position.values != nullptr) {
#pragma unroll
      for (int k = 0; k < Count; ++k) exponents[k] = of_position.values[first + k * Step];
    }
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      const Index position = first + k * Step;
      use(position, scaled(values[k], own + of_position.sign * exponents[k], position == line));
    }
  }

  [[nodiscard]] __device__ auto scaled(T x, int exponent, bool on_diagonal) const {
    if constexpr (math::is_real<T>) {
      return scaled_by(x, exponent);
    } else {
      const bool real = on_diagonal && (starts_at_diagonal || ends_at_diagonal);
      return Complex<double>{scaled_by(x.re, exponent), scaled_by(real ? 0 : x.im, exponent)};
    }
  }
};

template <class T>
Source<Native<T>> source(Lines lines, const Scaled<T>& a) {
  const auto stored = native(a.stored).strided();
  const Powers rows(a.by.rows);
  const Powers cols(a.by.cols);
  const bool lower = a.triangle == Uplo::lower;
  const bool upper = a.triangle == Uplo::upper;
  if (lines == Lines::rows)
    return {stored, a.stored.rows(), a.stored.cols(), rows, cols, a.by.all, lower, upper};
  return {stored.transposed(), a.stored.cols(), a.stored.rows(), cols, rows, a.by.all, upper, lower};
}

/// Which line and which chunk of it a group of threads owns. Neighbours own neighbouring lines.
struct Place {
  Index line;
  Index chunk;
};

template <int Group>
__device__ Place place(Index lines) {
  constexpr int per_block = threads / Group;
  const auto across = static_cast<unsigned>((lines + per_block - 1) / per_block);
  return {Index{blockIdx.x % across} * per_block + threadIdx.x / Group, blockIdx.x / across};
}

template <int Group>
Shape shape(Index lines, Index chunks) {
  return {static_cast<unsigned>(ceil_div(lines, threads / Group) * chunks), threads};
}

constexpr Index tile_cols = 32;

template <class To, class Double>
__device__ To rounded(Double x) {
  using R = math::RealOf<To>;
  if constexpr (math::is_real<To>) {
    return static_cast<R>(x);
  } else {
    return {static_cast<R>(x.re), static_cast<R>(x.im)};
  }
}

template <class From, class To>
__global__ void __launch_bounds__(threads)
    convert_kernel(math::RealOf<To> alpha, const Source<From> from, math::RealOf<To> beta, Matrix<To> to) {
  const Place mine = place<1>(from.lines);
  if (mine.line >= from.lines) return;
  from.template walk<1>(mine.line, from.span(mine.line, mine.chunk, tile_cols), [&](Index col, auto value) {
    To result = rounded<To>(value) * alpha;
    if (beta != 0) result = result + to(mine.line, col) * beta;
    to(mine.line, col) = result;
  });
}

template <class T>
__global__ void __launch_bounds__(threads)
    moduli_kernel(const Source<T> from, Matrix<double> to, bool divided) {
  const Place mine = place<1>(from.lines);
  if (mine.line >= from.lines) return;
  from.template walk<1>(mine.line, from.span(mine.line, mine.chunk, tile_cols), [&](Index col, auto value) {
    const double size = math::modulus(value);
    to(mine.line, col) = divided && size != 0 ? size / to(mine.line, col) : size;
  });
}

struct Norms {
  double largest = 0;
  double sum = 0;

  __device__ void add(Norms other) {
    largest = fmax(largest, other.largest);
    sum += other.sum;
  }

  /// fmax drops a NaN, but the sum keeps it.
  __device__ void store(Matrix<double> to, Index line, Index chunk) const {
    to(line, chunk * line_norm_count + largest_modulus) = isnan(sum) ? sum : largest;
    to(line, chunk * line_norm_count + sum_of_moduli) = sum;
  }
};

template <class T, int Group>
__global__ void __launch_bounds__(threads)
    chunk_norms(const Source<T> a, Index chunk_size, Matrix<double> parts) {
  const Place mine = place<Group>(a.lines);
  if (mine.line >= a.lines) return;
  const Span span = a.span(mine.line, mine.chunk, chunk_size);
  const int share = static_cast<int>(threadIdx.x) % Group;
  Norms norms;
  a.template walk<Group>(mine.line, {span.begin + share, span.end}, [&](Index, auto value) {
    const double size = math::modulus(value);
    norms.add({size, size});
  });
#pragma unroll
  for (int distance = Group / 2; distance > 0; distance /= 2)
    norms.add({from_lane(norms.largest, share ^ distance), from_lane(norms.sum, share ^ distance)});
  if (share == 0) norms.store(parts, mine.line, mine.chunk);
}

__global__ void __launch_bounds__(threads)
    add_chunks(Matrix<double> parts, Index lines, Index chunks, Matrix<double> norms) {
  const Index line = Index{blockIdx.x} * threads + threadIdx.x;
  if (line >= lines) return;
  Norms total;
#pragma unroll 8
  for (Index col = 0; col < chunks * line_norm_count; col += line_norm_count)
    total.add({parts(line, col + largest_modulus), parts(line, col + sum_of_moduli)});
  total.store(norms, line, 0);
}

template <int Group, class T>
void launch_line_norms(const Launch& on, const Source<T>& a, Matrix<double> norms) {
  constexpr Index granule = Group == 1 ? 128 : 1024;
  constexpr Index most_chunks = 256;
  const Index room = Launch::scratch_bytes / (a.lines * static_cast<Index>(sizeof(Norms)));
  const Index chunk_size =
      core::round_up(ceil_div(a.length, std::clamp<Index>(room, 1, most_chunks)), granule);
  const Index chunks = ceil_div(a.length, chunk_size);
  const Matrix<double> parts =
      chunks == 1 ? norms : Matrix<double>{reinterpret_cast<double*>(on.scratch), a.lines};
  launch(on, chunk_norms<T, Group>, shape<Group>(a.lines, chunks), a, chunk_size, parts);
  if (chunks > 1) launch(on, add_chunks, shape<1>(a.lines, 1), parts, a.lines, chunks, norms);
}

}  // namespace

template <Scalar From, Scalar To>
void Conversion<From, To>::launch(const Launch& on) const {
  const auto rows = source(Lines::rows, from);
  cuda::launch(on, convert_kernel<Native<From>, Native<To>>,
               shape<1>(rows.lines, ceil_div(rows.length, tile_cols)), alpha, rows, beta, native(to));
}

template <Scalar T>
void Moduli<T>::launch(const Launch& on) const {
  const auto rows = source(Lines::rows, from);
  cuda::launch(on, moduli_kernel<Native<T>>, shape<1>(rows.lines, ceil_div(rows.length, tile_cols)), rows,
               native(to), divided == Divided::yes);
}

template <Scalar T>
void LineNorms<T>::launch(const Launch& on) const {
  if (lines == Lines::rows) {
    launch_line_norms<1>(on, source(lines, a), native(norms));
  } else {
    launch_line_norms<warp_size>(on, source(lines, a), native(norms));
  }
}

TANDEM_INSTANTIATE_LAUNCH(Moduli)
TANDEM_INSTANTIATE_LAUNCH(LineNorms)

#define TANDEM_INSTANTIATE(T) template void Conversion<T, T>::launch(const Launch&) const;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)
template void Conversion<double, float>::launch(const Launch&) const;
template void Conversion<float, double>::launch(const Launch&) const;
template void Conversion<std::complex<double>, std::complex<float>>::launch(const Launch&) const;
template void Conversion<std::complex<float>, std::complex<double>>::launch(const Launch&) const;

}  // namespace tandem::gpu
