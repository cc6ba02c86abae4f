#include "cusolver_peer.hpp"

#include <array>
#include <vector>

#include "cuda_resources.hpp"

namespace tandem::testing {
namespace {

using cuda::check;

/// All three work on the default stream.
struct Handles {
  cuda::Owned<cusolverDnHandle_t> solver =
      cuda::create(cusolverDnCreate, cusolverDnDestroy, "cusolverDnCreate");
  cuda::Owned<cusolverDnParams_t> params =
      cuda::create(cusolverDnCreateParams, cusolverDnDestroyParams, "cusolverDnCreateParams");
  cuda::Owned<cublasHandle_t> blas = cuda::create(cublasCreate, cublasDestroy, "cublasCreate");
};

cudaDataType data_type(char precision) {
  if (precision == 's') return CUDA_R_32F;
  if (precision == 'd') return CUDA_R_64F;
  return precision == 'c' ? CUDA_C_32F : CUDA_C_64F;
}

cublasOperation_t operation(Op trans, cudaDataType type) {
  if (trans == Op::none) return CUBLAS_OP_N;
  const bool complex = type == CUDA_C_32F || type == CUDA_C_64F;
  return trans == Op::adjoint && complex ? CUBLAS_OP_C : CUBLAS_OP_T;
}

/// One problem, with everything allocated that solving it takes.
class Job {
 public:
  Job(Handles handles, const Problem& problem)
      : handles_(std::move(handles)),
        spec_(problem.spec()),
        type_(data_type(spec_.routine->precision)),
        uplo_(spec_.uplo == Uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER),
        trans_(operation(spec_.trans, type_)),
        steps_(steps_of(spec_.routine->family)) {
    for (const auto& [name, operand] : problem.operands()) {
      AnyOperand::Storage& array = arrays_[name] = operand->storage();
      if (problem.memory() == Memory::device) continue;
      const auto bytes = static_cast<std::size_t>(array.bytes);
      staged_.push_back({operand->intent(), array.data, cuda::allocate(bytes), bytes});
      array.data = staged_.back().device.get();
    }
    if (steps_.size_workspace != nullptr) (this->*steps_.size_workspace)();
    device_work_ = cuda::allocate(device_bytes_);
    host_work_.resize(host_bytes_ + 1);
    check(cudaMemset(infos_.get(), 0, sizeof(Infos)), "cudaMemset");
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }

  Index run() {
    for (const Staged& array : staged_) {
      if (array.intent == Intent::out) continue;
      check(cudaMemcpy(array.device.get(), array.host, array.bytes, cudaMemcpyHostToDevice), "copying up");
    }
    if (steps_.factor != nullptr) (this->*steps_.factor)();
    if (steps_.solve != nullptr) (this->*steps_.solve)();
    for (const Staged& array : staged_) {
      if (array.intent == Intent::in) continue;
      check(cudaMemcpy(array.host, array.device.get(), array.bytes, cudaMemcpyDeviceToHost), "copying down");
    }
    // This copy waits for the default stream, and so ends the call.
    Infos infos{};
    check(cudaMemcpy(infos.data(), infos_.get(), sizeof(Infos), cudaMemcpyDeviceToHost), "fetching info");
    return infos[0] != 0 ? infos[0] : infos[1];
  }

 private:
  /// The factorization's and the solve's.
  using Infos = std::array<int, 2>;

  struct Steps {
    void (Job::*size_workspace)() = nullptr;
    void (Job::*factor)() = nullptr;
    void (Job::*solve)() = nullptr;
  };

  struct Staged {
    Intent intent;
    void* host;
    cuda::Owned<void*> device;
    std::size_t bytes;
  };

  // cuSOLVER's own gesv is a mixed-precision iteration, so the drivers are put together here.
  static Steps steps_of(std::string_view family) {
    if (family == "getrf") return {&Job::size_getrf, &Job::getrf};
    if (family == "getrs") return {.solve = &Job::getrs};
    if (family == "gesv") return {&Job::size_getrf, &Job::getrf, &Job::getrs};
    if (family == "potrf") return {&Job::size_potrf, &Job::potrf};
    if (family == "potrs") return {.solve = &Job::potrs};
    if (family == "posv") return {&Job::size_potrf, &Job::potrf, &Job::potrs};
    if (family == "trtrs") return {.solve = &Job::trtrs};
    throw std::runtime_error("no counterpart of " + std::string(family));
  }

  [[nodiscard]] cusolverDnHandle_t solver() const { return handles_.solver.get(); }
  [[nodiscard]] cusolverDnParams_t params() const { return handles_.params.get(); }
  [[nodiscard]] const AnyOperand::Storage& a() const { return arrays_.at("a"); }
  [[nodiscard]] const AnyOperand::Storage& b() const { return arrays_.at("b"); }
  [[nodiscard]] Index* ipiv() const { return static_cast<Index*>(arrays_.at("ipiv").data); }
  [[nodiscard]] int* factor_info() const { return static_cast<int*>(infos_.get()); }
  [[nodiscard]] int* solve_info() const { return factor_info() + 1; }

  void size_getrf() {
    check(cusolverDnXgetrf_bufferSize(solver(), params(), spec_.m, spec_.n, type_, a().data, a().ld, type_,
                                      &device_bytes_, &host_bytes_),
          "cusolverDnXgetrf_bufferSize");
  }

  void getrf() {
    check(cusolverDnXgetrf(solver(), params(), spec_.m, spec_.n, type_, a().data, a().ld, ipiv(), type_,
                           device_work_.get(), device_bytes_, host_work_.data(), host_bytes_, factor_info()),
          "cusolverDnXgetrf");
  }

  void getrs() {
    check(cusolverDnXgetrs(solver(), params(), trans_, spec_.n, spec_.nrhs, type_, a().data, a().ld, ipiv(),
                           type_, b().data, b().ld, solve_info()),
          "cusolverDnXgetrs");
  }

  void size_potrf() {
    check(cusolverDnXpotrf_bufferSize(solver(), params(), uplo_, spec_.n, type_, a().data, a().ld, type_,
                                      &device_bytes_, &host_bytes_),
          "cusolverDnXpotrf_bufferSize");
  }

  void potrf() {
    check(cusolverDnXpotrf(solver(), params(), uplo_, spec_.n, type_, a().data, a().ld, type_,
                           device_work_.get(), device_bytes_, host_work_.data(), host_bytes_, factor_info()),
          "cusolverDnXpotrf");
  }

  void potrs() {
    check(cusolverDnXpotrs(solver(), params(), uplo_, spec_.n, spec_.nrhs, type_, a().data, a().ld, type_,
                           b().data, b().ld, solve_info()),
          "cusolverDnXpotrs");
  }

  void trtrs() {
    if (type_ == CUDA_R_32F) trsm(cublasStrsm_64, 1.0F);
    if (type_ == CUDA_R_64F) trsm(cublasDtrsm_64, 1.0);
    if (type_ == CUDA_C_32F) trsm(cublasCtrsm_64, make_cuComplex(1, 0));
    if (type_ == CUDA_C_64F) trsm(cublasZtrsm_64, make_cuDoubleComplex(1, 0));
  }

  template <class T>
  void trsm(auto routine, T one) {
    const cublasDiagType_t diag = spec_.diag == Diag::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    check(routine(handles_.blas.get(), CUBLAS_SIDE_LEFT, uplo_, trans_, diag, spec_.n, spec_.nrhs, &one,
                  static_cast<const T*>(a().data), a().ld, static_cast<T*>(b().data), b().ld),
          "cublas trsm");
  }

  Handles handles_;
  Case spec_;
  cudaDataType type_;
  cublasFillMode_t uplo_;
  cublasOperation_t trans_;
  Steps steps_;
  std::map<std::string_view, AnyOperand::Storage> arrays_;  ///< all on the device
  std::vector<Staged> staged_;
  std::size_t device_bytes_ = 0;
  std::size_t host_bytes_ = 0;
  cuda::Owned<void*> device_work_;
  std::vector<std::byte> host_work_;
  cuda::Owned<void*> infos_ = cuda::allocate(sizeof(Infos));
};

std::string library_version(auto get_property) {
  std::string text;
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int value = 0;
    check(get_property(part, &value), "asking for a version");
    text += (text.empty() ? "" : ".") + std::to_string(value);
  }
  return text;
}

std::string cuda_version(cudaError_t (*get_version)(int*)) {
  int value = 0;
  check(get_version(&value), "asking for a version");
  return std::to_string(value / 1000) + '.' + std::to_string(value % 1000 / 10);
}

class Cusolver final : public Peer {
 public:
  [[nodiscard]] Versions versions() const override {
    return {
        {"cusolver", library_version(cusolverGetProperty)},
        {"cublas", library_version(cublasGetProperty)},
        {"cuda_runtime", cuda_version(cudaRuntimeGetVersion)},
        {"cuda_driver", cuda_version(cudaDriverGetVersion)},
    };
  }

  [[nodiscard]] bool host_only() const override { return false; }

  Call prepare(Problem& problem) override {
    return [job = std::make_shared<Job>(handles_, problem)] { return job->run(); };
  }

 private:
  Handles handles_;
};

/// On the card that Tandem uses, which TANDEM_GPU may have chosen.
std::unique_ptr<Peer> start() {
  const Array<float> probe(Memory::device, 1, 1);
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, probe.data()), "cudaPointerGetAttributes");
  check(cudaSetDevice(attributes.device), "cudaSetDevice");
  return std::make_unique<Cusolver>();
}

}  // namespace

PeerOffer cusolver_peer() { return {.name = "cusolver", .needs_gpu = true, .start = start}; }

}  // namespace tandem::testing
