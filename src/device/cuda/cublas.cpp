#include "device/cuda/cublas.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cstdlib>
#include <string_view>

#include "core/error.hpp"
#include "core/scalar.hpp"
#include "core/shared_library.hpp"
#include "device/cuda/even_products.hpp"

namespace tandem::gpu::cuda {
namespace {

using core::Failure;

const core::SharedLibrary& library() {
  static const core::SharedLibrary cublas({
      fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR),
      fmt::format("{}/libcublas.so.{}", TANDEM_CUDA_LIBRARY_DIR, CUBLAS_VER_MAJOR),
  });
  return cublas;
}

/// The function of that name in cublas_api.h, looked up once.
#define TANDEM_CUBLAS(name)                                                  \
  [] {                                                                       \
    static auto* const function = library().function<decltype(name)>(#name); \
    return function;                                                         \
  }()

/// cublasSgemm, cublasDgemm and so on, whose complex types have the layout of ours.
template <Scalar T, class... Args>
auto* typed(const char* name) {
  const auto letter = static_cast<char>(std::toupper(core::prefix<T>));
  return library().function<cublasStatus_t(Args...)>(fmt::format("cublas{}{}", letter, name));
}

void check(cublasStatus_t status, const char* doing, Failure failure = Failure::device) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw core::Error(
      failure, fmt::format("cuBLAS failed to {}: {}", doing, TANDEM_CUBLAS(cublasGetStatusString)(status)));
}

cublasOperation_t to_cublas(Op op) {
  if (op == Op::none) return CUBLAS_OP_N;
  return op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}

/// Variables that a program sets for its own products reach every handle that is not pedantic:
/// NVIDIA_TF32_OVERRIDE and the CUBLAS_EMULATE ones trade digits for speed. That mode is free in single
/// precision. In double it costs up to a quarter, and so is taken only against emulation.
template <Scalar T>
cublasMath_t exact_math() {
  if constexpr (std::same_as<Real<T>, double>) {
    const char* const emulate =
        std::getenv("CUBLAS_EMULATE_DOUBLE_PRECISION");  // NOLINT(concurrency-mt-unsafe)
    if (emulate == nullptr || std::string_view(emulate) == "0") return CUBLAS_DEFAULT_MATH;
  }
  return CUBLAS_PEDANTIC_MATH;
}

}  // namespace

Cublas::Cublas(cudaStream_t stream) {
  check(TANDEM_CUBLAS(cublasCreate_v2)(&handle_), "start", Failure::unavailable);
  check(TANDEM_CUBLAS(cublasSetStream_v2)(handle_, stream), "take a stream", Failure::unavailable);
}

Cublas::~Cublas() { TANDEM_CUBLAS(cublasDestroy_v2)(handle_); }

void Cublas::set_workspace(std::byte* workspace, Index bytes) {
  check(TANDEM_CUBLAS(cublasSetWorkspace_v2)(handle_, workspace, static_cast<std::size_t>(bytes)),
        "take a workspace");
}

void Cublas::set_math(cublasMath_t mode) {
  if (mode != math_) check(TANDEM_CUBLAS(cublasSetMathMode)(handle_, mode), "take a math mode");
  math_ = mode;
}

template <Scalar T>
void Cublas::gemm(const Product<T>& first, Batch batch) {
  set_math(exact_math<T>());
  const auto whole = [&](const Product<T>& product) { gemm_whole(product, batch); };
  if constexpr (std::same_as<T, double>) {
    multiply_evenly(first, batch, {}, whole);
  } else {
    whole(first);
  }
}

template <Scalar T>
void Cublas::gemm_whole(const Product<T>& first, Batch batch) {
  const auto& [op_a, op_b, alpha, a, b, beta, c] = first;
  // cuBLAS's complex scalars are aligned to their whole size.
  alignas(16) const T aligned_alpha = alpha;
  alignas(16) const T aligned_beta = beta;
  const auto call = [&, op_a = op_a, op_b = op_b]<class... Rest>(const char* name, Rest... rest) {
    static auto* const function =
        typed<T, cublasHandle_t, cublasOperation_t, cublasOperation_t, Rest...>(name);
    check(function(handle_, to_cublas(op_a), to_cublas(op_b), rest...), "multiply");
  };
  const Index k = op_a == Op::none ? a.cols() : a.rows();
  if (batch.count == 1) {
    call("gemm_v2_64", c.rows(), c.cols(), k, &aligned_alpha, a.data(), a.ld(), b.data(), b.ld(),
         &aligned_beta, c.data(), c.ld());
  } else {
    call("gemmStridedBatched_64", c.rows(), c.cols(), k, &aligned_alpha, a.data(), a.ld(), batch.a, b.data(),
         b.ld(), batch.b, &aligned_beta, c.data(), c.ld(), batch.c, batch.count);
  }
}

template <class Low>
void Cublas::gemm(const RoundedProduct<Low>& first, Batch batch) {
  constexpr bool half = std::same_as<Low, Half>;
  constexpr cudaDataType type = half ? CUDA_R_16F : CUDA_R_32F;
  const auto& [op_a, op_b, a, b, c, alpha, beta] = first;
  set_math(CUBLAS_DEFAULT_MATH);
  check(TANDEM_CUBLAS(cublasSetPointerMode_v2)(handle_, CUBLAS_POINTER_MODE_DEVICE), "take scalars");
  const cublasStatus_t status = TANDEM_CUBLAS(cublasGemmStridedBatchedEx_64)(
      handle_, to_cublas(op_a), to_cublas(op_b), c.rows(), c.cols(), op_a == Op::none ? a.cols() : a.rows(),
      alpha, a.data(), type, a.ld(), batch.a, b.data(), type, b.ld(), batch.b, beta, c.data(), CUDA_R_32F,
      c.ld(), batch.c, batch.count, half ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_32F_FAST_TF32,
      CUBLAS_GEMM_DEFAULT);
  check(TANDEM_CUBLAS(cublasSetPointerMode_v2)(handle_, CUBLAS_POINTER_MODE_HOST), "take scalars");
  check(status, "multiply");
}

template void Cublas::gemm(const RoundedProduct<Half>&, Batch);
template void Cublas::gemm(const RoundedProduct<float>&, Batch);

#define TANDEM_INSTANTIATE(T) template void Cublas::gemm<T>(const Product<T>&, Batch);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::cuda
