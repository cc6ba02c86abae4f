// Which kernel, ours or cuBLAS's, serves each request.
#pragma once

#include "device/cuda/cublas.hpp"
#include "gpublas/cuda/band_kernels.hpp"
#include "gpublas/cuda/convert_kernels.hpp"
#include "gpublas/cuda/graded_kernels.hpp"
#include "gpublas/cuda/hermitian_kernels.hpp"
#include "gpublas/cuda/launch.hpp"
#include "gpublas/cuda/merge_kernels.hpp"
#include "gpublas/cuda/reduction_kernels.hpp"
#include "gpublas/cuda/reflector_kernels.hpp"
#include "gpublas/cuda/schur_kernels.hpp"

namespace tandem::gpu::cuda {

/// What the kernels of one stream share.
struct Executor {
  explicit Executor(const Launch& on) : launch(on), cublas(on.stream) {}

  Launch launch;
  Cublas cublas;
};

template <class T>
class CudaKernels final : public Kernels<T> {
 public:
  explicit CudaKernels(Executor& executor)
      : on_(executor.launch), cublas_(executor.cublas), reflectors_(on_, cublas_) {}

  [[nodiscard]] Limits limits() const override {
    return {.trsm_leaf = leaf_size<T>, .trsv_columns = 16, .herk_tile = 256, .cholesky_leaf = leaf_size<T>};
  }

  [[nodiscard]] MergeKernels<T>& merges() override { return merges_; }
  [[nodiscard]] ReflectorKernels<T>& reflectors() override { return reflectors_; }
  [[nodiscard]] HermitianKernels<T>& hermitian() override { return hermitian_; }
  [[nodiscard]] ConvertKernels<T>& conversions() override { return conversions_; }
  [[nodiscard]] ReductionKernels<T>& reductions() override { return reductions_; }
  [[nodiscard]] SchurKernels<T>& schur() override { return schur_; }
  [[nodiscard]] BandKernels<T>& band() override { return band_; }
  [[nodiscard]] GradedKernels<T>& graded() override { return graded_; }

  [[nodiscard]] Index lu_strip_width(Index rows) const override {
    return rows <= lu_strip_rows(on_.hardware) ? lu_strip_cols<T> : lu_tall_cols;
  }

  void copy_triangle(Uplo uplo, MatrixView<const T> from, DeviceView<T> to) override {
    cuda::copy_triangle(on_, uplo, from, to);
  }

  void fill(std::optional<Uplo> triangle, T off_diagonal, T diagonal, DeviceView<T> a) override {
    cuda::fill(on_, triangle, off_diagonal, diagonal, a);
  }

  void scale(Real<T> factor, DeviceView<T> a) override { cuda::scale(on_, factor, a); }

  void permute_columns(DeviceView<const Index> sources, DeviceView<T> a) override {
    cuda::permute_columns(on_, sources, a);
  }

  void largest_magnitude(DeviceView<const T> a, DeviceView<Real<T>> result) override {
    cuda::largest_magnitude(on_, a, result);
  }

  void triangle_one_norm(Triangular form, Real<T> factor, DeviceView<const T> a,
                         DeviceView<Real<T>> result) override {
    cuda::triangle_one_norm(on_, form, factor, a, result);
  }

  void gemm(const Product<T>& first, Batch batch) override { cublas_.gemm(first, batch); }

  // GEMM would write the other triangle too, so the products go through scratch memory.
  void herk_diagonal(Uplo uplo, const Product<T>& first, Batch batch) override {
    const Index n = first.c.rows();
    const DeviceView<T> tile(reinterpret_cast<T*>(on_.scratch), n, n);
    const Index at_once = Launch::scratch_bytes / (n * n * static_cast<Index>(sizeof(T)));
    for (Index done = 0; done < batch.count; done += at_once) {
      const Index count = std::min(at_once, batch.count - done);
      cublas_.gemm<T>({first.op_a, first.op_b, first.alpha, advanced(first.a, done * batch.a),
                       advanced(first.b, done * batch.b), 0, tile},
                      {count, batch.a, batch.b, n * n});
      add_triangles<T>(on_, uplo, tile, advanced(first.c, done * batch.c), {count, n * n, 0, batch.c});
    }
  }

  void triangle_product(Uplo uplo, DeviceView<const T> a, DeviceView<T> c) override {
    cuda::triangle_product(on_, uplo, a, c);
  }

  void mend_trmm(Side side, Triangular form, Index tile, DeviceView<const T> a, DeviceView<const T> b,
                 DeviceView<T> c) override {
    cuda::mend_trmm(on_, side, form, tile, a, b, c);
  }

  void trsm_leaf(Side side, Triangular form, DeviceView<const T> a, DeviceView<T> b) override {
    cuda::trsm_leaf(on_, side, form, a, b);
  }

  void trsv(Triangular form, DeviceView<const T> a, DeviceView<T> b) override { cuda::trsv(on_, form, a, b); }

  void swap_rows(DeviceView<T> a, ConstPivots pivots, Direction direction, Range except_cols) override {
    cuda::swap_rows(on_, a, pivots, direction, except_cols);
  }

  void lu_strip(DeviceView<T> panel, Range strip, Pivots pivots, InfoView info) override {
    if (panel.rows() <= lu_strip_rows(on_.hardware)) {
      cuda::lu_strip(on_, panel.col_block(strip), pivots, info);
      swap_rows(panel, pivots, Direction::forward, {});
    } else {
      lu_tall(on_, panel.col_block(strip), pivots, info);
      swap_rows(panel, pivots, Direction::forward, strip);
    }
  }

  void cholesky_panel(Uplo uplo, DeviceView<T> a, Index origin, InfoView info) override {
    if (a.rows() == a.cols() && a.rows() <= leaf_size<T>) {
      cuda::cholesky_leaf(on_, uplo, a, origin, info);
    } else {
      cuda::cholesky_panel(on_, uplo, a, origin, info);
    }
  }

  void find_zero_diagonal(DeviceView<const T> a, InfoView info) override {
    cuda::find_zero_diagonal(on_, a, info);
  }

  void inspect_triangle(Uplo uplo, Diag diag, DeviceView<const T> a, InfoView info,
                        InfoView not_finite) override {
    cuda::inspect_triangle(on_, uplo, diag, a, info, not_finite);
  }

 private:
  template <class U>
  static DeviceView<U> advanced(DeviceView<U> a, Index elements) {
    return {a.data() + elements, a.rows(), a.cols(), a.ld()};
  }

  const Launch& on_;
  Cublas& cublas_;
  CudaMergeKernels<T> merges_{on_};
  CudaReflectorKernels<T> reflectors_;
  CudaHermitianKernels<T> hermitian_{on_};
  CudaConvertKernels<T> conversions_{on_};
  CudaReductionKernels<T> reductions_{on_};
  CudaSchurKernels<T> schur_{on_};
  CudaBandKernels<T> band_{on_};
  CudaGradedKernels<T> graded_{on_};
};

}  // namespace tandem::gpu::cuda
