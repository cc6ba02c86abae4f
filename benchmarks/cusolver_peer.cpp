#include "cusolver_peer.hpp"

#include <array>
#include <cstring>
#include <utility>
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

/// For the routines that have no 64-bit form.
int narrow(Index value) {
  if (!std::in_range<int>(value)) throw std::out_of_range("too large for cuSOLVER's integers");
  return static_cast<int>(value);
}

/// An address that takes whichever element type a routine asks for.
struct Elements {
  void* address;

  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }  // NOLINT(google-explicit-constructor)
};

/// One problem, with everything allocated that solving it takes.
class Job {
 public:
  Job(Handles handles, const Problem& problem)
      : handles_(std::move(handles)),
        spec_(problem.spec()),
        type_(data_type(spec_.routine->precision)),
        uplo_(spec_.uplo == Uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER),
        trans_(operation(spec_.trans, type_)),
        diag_(spec_.diag == Diag::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT),
        steps_(steps_of(spec_)) {
    for (const auto& [name, operand] : problem.operands()) {
      AnyOperand::Storage& array = arrays_[name] = operand->storage();
      if (problem.memory() == Memory::device) continue;
      const auto bytes = static_cast<std::size_t>(array.bytes);
      staged_.push_back({operand->intent(), array.data, cuda::allocate(bytes), bytes});
      array.data = staged_.back().device.get();
    }
    if (steps_.prepare != nullptr) (this->*steps_.prepare)();
    device_work_ = cuda::allocate(device_bytes_);
    host_work_.resize(host_bytes_ + 1);
    check(cudaMemset(infos_.get(), 0, sizeof(Infos)), "cudaMemset");
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }

  static bool exists_for(const Case& spec) { return steps_of(spec).first != nullptr; }

  Index run() {
    for (const Staged& array : staged_) {
      if (array.intent == Intent::out) continue;
      check(cudaMemcpy(array.device.get(), array.host, array.bytes, cudaMemcpyHostToDevice), "copying up");
    }
    if (steps_.first != nullptr) (this->*steps_.first)();
    if (steps_.second != nullptr) (this->*steps_.second)();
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
    void (Job::*prepare)() = nullptr;  ///< sizes the workspace and makes scratch arrays; not timed
    void (Job::*first)() = nullptr;
    void (Job::*second)() = nullptr;
  };

  /// The m x n matrix C, and how k reflectors apply to it.
  struct Product {
    cublasSideMode_t side;
    cublasOperation_t trans;
    Index m;
    Index n;
    Index k;
    AnyOperand::Storage c;
  };

  struct Staged {
    Intent intent;
    void* host;
    cuda::Owned<void*> device;
    std::size_t bytes;
  };

  // cuSOLVER's own gesv and gels are mixed-precision iterations, so the drivers are put together here.
  static Steps steps_of(const Case& spec) {
    const std::string_view family = spec.routine->family;
    if (family == "getrf") return {&Job::size_getrf, &Job::getrf};
    if (family == "getrs") return {nullptr, &Job::getrs};
    if (family == "gesv") return {&Job::size_getrf, &Job::getrf, &Job::getrs};
    if (family == "potrf") return {&Job::size_potrf, &Job::potrf};
    if (family == "potrs") return {nullptr, &Job::potrs};
    if (family == "posv") return {&Job::size_potrf, &Job::potrf, &Job::potrs};
    if (family == "trtrs") return {nullptr, &Job::trtrs};
    if (family == "geqrf") return {&Job::size_geqrf, &Job::geqrf};
    if (family == "ungqr") return {&Job::size_ungqr, &Job::ungqr};
    if (family == "unmqr") return {&Job::size_unmqr, &Job::unmqr};
    if (family == "gels" && spec.m >= spec.n && spec.trans == Op::none)
      return {&Job::prepare_gels, &Job::geqrf, &Job::finish_gels};
    if (family == "getri") return {&Job::prepare_getri, &Job::getri};
    if (family == "trtri") return {&Job::size_trtri, &Job::trtri};
    if (family == "lauum") return {&Job::size_lauum, &Job::lauum};
    if (family == "potri") return {&Job::size_potri, &Job::potri};
    return {};
  }

  /// Passes `arguments` to the one of four routines that has this problem's precision.
  auto typed(auto s, auto d, auto c, auto z) const {
    return [=, this](const char* what, auto... arguments) {
      if (type_ == CUDA_R_32F) check(s(arguments...), what);
      if (type_ == CUDA_R_64F) check(d(arguments...), what);
      if (type_ == CUDA_C_32F) check(c(arguments...), what);
      if (type_ == CUDA_C_64F) check(z(arguments...), what);
    };
  }

  [[nodiscard]] std::size_t element_size() const {
    if (type_ == CUDA_R_32F) return sizeof(float);
    return type_ == CUDA_C_64F ? sizeof(cuDoubleComplex) : sizeof(double);
  }

  /// In host memory. The real part comes first, so a complex 1 is a real one too.
  [[nodiscard]] void* one() {
    return type_ == CUDA_R_32F || type_ == CUDA_C_32F ? static_cast<void*>(&single_one_) : &double_one_;
  }

  void add_scratch(std::string_view name, Index rows, Index cols) {
    const Index ld = std::max<Index>(rows, 1);
    const std::size_t bytes = ld * cols * element_size();
    arrays_[name] = {scratch_.emplace_back(cuda::allocate(bytes)).get(), ld, static_cast<Index>(bytes)};
  }

  /// Takes the answer of a 32-bit query, which counts elements and can wrap around.
  void reserve_lwork() {
    if (lwork_ < 0) throw std::runtime_error("the workspace is too large for cuSOLVER's integers");
    device_bytes_ = std::max(device_bytes_, lwork_ * element_size());
  }

  [[nodiscard]] cusolverDnHandle_t solver() const { return handles_.solver.get(); }
  [[nodiscard]] cusolverDnParams_t params() const { return handles_.params.get(); }
  [[nodiscard]] const AnyOperand::Storage& a() const { return arrays_.at("a"); }
  [[nodiscard]] const AnyOperand::Storage& b() const { return arrays_.at("b"); }
  [[nodiscard]] void* tau() const { return arrays_.at("tau").data; }
  [[nodiscard]] Elements work() const { return {device_work_.get()}; }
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

  void getrs() { solve_with_lu(spec_.nrhs); }

  void solve_with_lu(Index nrhs) {
    check(cusolverDnXgetrs(solver(), params(), trans_, spec_.n, nrhs, type_, a().data, a().ld, ipiv(), type_,
                           b().data, b().ld, solve_info()),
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

  void trtrs() { trsm(uplo_, diag_); }

  void trsm(cublasFillMode_t uplo, cublasDiagType_t diag) {
    typed(cublasStrsm_64, cublasDtrsm_64, cublasCtrsm_64, cublasZtrsm_64)(
        "cublas trsm", handles_.blas.get(), CUBLAS_SIDE_LEFT, uplo, trans_, diag, spec_.n, spec_.nrhs,
        Elements{one()}, Elements{a().data}, a().ld, Elements{b().data}, b().ld);
  }

  void size_geqrf() {
    check(cusolverDnXgeqrf_bufferSize(solver(), params(), spec_.m, spec_.n, type_, a().data, a().ld, type_,
                                      tau(), type_, &device_bytes_, &host_bytes_),
          "cusolverDnXgeqrf_bufferSize");
  }

  void geqrf() {
    check(cusolverDnXgeqrf(solver(), params(), spec_.m, spec_.n, type_, a().data, a().ld, type_, tau(), type_,
                           device_work_.get(), device_bytes_, host_work_.data(), host_bytes_, factor_info()),
          "cusolverDnXgeqrf");
  }

  void size_ungqr() {
    typed(cusolverDnSorgqr_bufferSize, cusolverDnDorgqr_bufferSize, cusolverDnCungqr_bufferSize,
          cusolverDnZungqr_bufferSize)("cusolverDn ungqr_bufferSize", solver(), narrow(spec_.m),
                                       narrow(spec_.n), narrow(spec_.k), Elements{a().data}, narrow(a().ld),
                                       Elements{tau()}, &lwork_);
    reserve_lwork();
  }

  void ungqr() {
    typed(cusolverDnSorgqr, cusolverDnDorgqr, cusolverDnCungqr, cusolverDnZungqr)(
        "cusolverDn ungqr", solver(), narrow(spec_.m), narrow(spec_.n), narrow(spec_.k), Elements{a().data},
        narrow(a().ld), Elements{tau()}, work(), lwork_, factor_info());
  }

  [[nodiscard]] Product product_of_unmqr() const {
    if (spec_.side == Side::left)
      return {CUBLAS_SIDE_LEFT, trans_, spec_.m, spec_.nrhs, spec_.k, arrays_.at("c")};
    return {CUBLAS_SIDE_RIGHT, trans_, spec_.nrhs, spec_.m, spec_.k, arrays_.at("c")};
  }

  [[nodiscard]] Product product_of_gels() const {
    return {CUBLAS_SIDE_LEFT, operation(Op::adjoint, type_), spec_.m, spec_.nrhs, spec_.n, b()};
  }

  void size_product(const Product& p) {
    typed(cusolverDnSormqr_bufferSize, cusolverDnDormqr_bufferSize, cusolverDnCunmqr_bufferSize,
          cusolverDnZunmqr_bufferSize)("cusolverDn unmqr_bufferSize", solver(), p.side, p.trans, narrow(p.m),
                                       narrow(p.n), narrow(p.k), Elements{a().data}, narrow(a().ld),
                                       Elements{tau()}, Elements{p.c.data}, narrow(p.c.ld), &lwork_);
    reserve_lwork();
  }

  void multiply(const Product& p) {
    typed(cusolverDnSormqr, cusolverDnDormqr, cusolverDnCunmqr, cusolverDnZunmqr)(
        "cusolverDn unmqr", solver(), p.side, p.trans, narrow(p.m), narrow(p.n), narrow(p.k),
        Elements{a().data}, narrow(a().ld), Elements{tau()}, Elements{p.c.data}, narrow(p.c.ld), work(),
        lwork_, solve_info());
  }

  void size_unmqr() { size_product(product_of_unmqr()); }
  void unmqr() { multiply(product_of_unmqr()); }

  void prepare_gels() {
    add_scratch("tau", spec_.n, 1);
    size_geqrf();
    size_product(product_of_gels());
  }

  void finish_gels() {
    multiply(product_of_gels());
    trsm(CUBLAS_FILL_MODE_UPPER, CUBLAS_DIAG_NON_UNIT);
  }

  void prepare_getri() {
    add_scratch("b", spec_.n, spec_.n);
    add_scratch("ones", spec_.n, 1);
    const std::size_t size = element_size();
    std::vector<std::byte> ones(spec_.n * size);
    for (Index i = 0; i < spec_.n; ++i) std::memcpy(&ones[i * size], one(), size);
    check(cudaMemcpy(arrays_.at("ones").data, ones.data(), ones.size(), cudaMemcpyHostToDevice),
          "copying ones");
  }

  /// Solves for the identity, and leaves the result in place of the factors.
  void getri() {
    const std::size_t size = element_size();
    check(cudaMemsetAsync(b().data, 0, b().bytes), "cudaMemsetAsync");
    check(cudaMemcpy2DAsync(b().data, (b().ld + 1) * size, arrays_.at("ones").data, size, size, spec_.n,
                            cudaMemcpyDeviceToDevice),
          "setting the diagonal");
    solve_with_lu(spec_.n);
    check(cudaMemcpyAsync(a().data, b().data, b().bytes, cudaMemcpyDeviceToDevice), "copying the inverse");
  }

  void size_trtri() {
    check(cusolverDnXtrtri_bufferSize(solver(), uplo_, diag_, spec_.n, type_, a().data, a().ld,
                                      &device_bytes_, &host_bytes_),
          "cusolverDnXtrtri_bufferSize");
  }

  void trtri() {
    check(cusolverDnXtrtri(solver(), uplo_, diag_, spec_.n, type_, a().data, a().ld, device_work_.get(),
                           device_bytes_, host_work_.data(), host_bytes_, factor_info()),
          "cusolverDnXtrtri");
  }

  void size_lauum() {
    typed(cusolverDnSlauum_bufferSize, cusolverDnDlauum_bufferSize, cusolverDnClauum_bufferSize,
          cusolverDnZlauum_bufferSize)("cusolverDn lauum_bufferSize", solver(), uplo_, narrow(spec_.n),
                                       Elements{a().data}, narrow(a().ld), &lwork_);
    reserve_lwork();
  }

  void lauum() {
    typed(cusolverDnSlauum, cusolverDnDlauum, cusolverDnClauum, cusolverDnZlauum)(
        "cusolverDn lauum", solver(), uplo_, narrow(spec_.n), Elements{a().data}, narrow(a().ld), work(),
        lwork_, factor_info());
  }

  void size_potri() {
    typed(cusolverDnSpotri_bufferSize, cusolverDnDpotri_bufferSize, cusolverDnCpotri_bufferSize,
          cusolverDnZpotri_bufferSize)("cusolverDn potri_bufferSize", solver(), uplo_, narrow(spec_.n),
                                       Elements{a().data}, narrow(a().ld), &lwork_);
    reserve_lwork();
  }

  void potri() {
    typed(cusolverDnSpotri, cusolverDnDpotri, cusolverDnCpotri, cusolverDnZpotri)(
        "cusolverDn potri", solver(), uplo_, narrow(spec_.n), Elements{a().data}, narrow(a().ld), work(),
        lwork_, factor_info());
  }

  Handles handles_;
  Case spec_;
  cudaDataType type_;
  cublasFillMode_t uplo_;
  cublasOperation_t trans_;
  cublasDiagType_t diag_;
  cuComplex single_one_{1, 0};
  cuDoubleComplex double_one_{1, 0};
  Steps steps_;
  std::map<std::string_view, AnyOperand::Storage> arrays_;  ///< all on the device
  std::vector<Staged> staged_;
  std::vector<cuda::Owned<void*>> scratch_;
  int lwork_ = 0;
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
    if (!text.empty()) text += '.';
    text += std::to_string(value);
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
  [[nodiscard]] bool solves(const Case& spec) const override { return Job::exists_for(spec); }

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
