// A problem on cuSOLVER's side: its arrays on the device, its workspace, and the steps that solve it.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "cuda_resources.hpp"
#include "testers/measure.hpp"

/// The four routines cusolverDn[SD]real and cusolverDn[CZ]complex, as one that has the task's precision.
#define CUSOLVER_TYPED(task, real, complex) \
  (task).typed(cusolverDnS##real, cusolverDnD##real, cusolverDnC##complex, cusolverDnZ##complex)

// The first three arguments of Task::add_32 and Task::add_64: a name, the workspace query and the routine.
#define CUSOLVER_32(task, real, complex)                                                 \
  "cusolverDn " #complex, CUSOLVER_TYPED(task, real##_bufferSize, complex##_bufferSize), \
      CUSOLVER_TYPED(task, real, complex)
#define CUSOLVER_64(name) "cusolverDnX" #name, cusolverDnX##name##_bufferSize, cusolverDnX##name

namespace tandem::testing::cuda {

/// All three work on the default stream.
struct Handles {
  Owned<cusolverDnHandle_t> solver = create(cusolverDnCreate, cusolverDnDestroy, "cusolverDnCreate");
  Owned<cusolverDnParams_t> params =
      create(cusolverDnCreateParams, cusolverDnDestroyParams, "cusolverDnCreateParams");
  Owned<cublasHandle_t> blas = create(cublasCreate, cublasDestroy, "cublasCreate");
};

inline cudaDataType data_type(char precision) {
  if (precision == 's') return CUDA_R_32F;
  if (precision == 'd') return CUDA_R_64F;
  return precision == 'c' ? CUDA_C_32F : CUDA_C_64F;
}

inline cusolverEigMode_t eigen_mode(bool vectors) {
  return vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

struct DeviceArray : Storage {
  [[nodiscard]] Elements elements() const { return {data}; }
};

class Task;

/// Adds the steps of a routine to a task. This is not timed. Each family's header has a function that gives
/// the one for a case, or null.
using Setup = void (*)(Task&);

class Task {
 public:
  Task(Handles handles, Workload& workload, const std::function<void(Task&)>& setup)
      : handles_(std::move(handles)), workload_(workload) {
    for (const auto& [name, operand] : workload.operands()) {
      DeviceArray& array = arrays_[name] = {operand.storage};
      if (workload.memory() == Memory::device) continue;
      const auto bytes = static_cast<std::size_t>(array.bytes);
      staged_.push_back({name, operand.intent, array.data, allocate(bytes), bytes});
      array.data = staged_.back().device.get();
    }
    setup(*this);
    device_work_ = allocate(device_bytes_);
    if (host_bytes_ > 0) host_work_ = allocate_pinned(host_bytes_);
    check(cudaMemset(infos_.get(), 0, sizeof(Infos)), "cudaMemset");
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }

  // The steps refer to the task.
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() = default;

  Index run() {
    for (const Staged& array : staged_) {
      if (array.intent == Intent::out) continue;
      check(cudaMemcpy(array.device.get(), array.host, array.bytes, cudaMemcpyHostToDevice), "copying up");
    }
    for (const std::function<void()>& step : steps_) step();
    for (const Staged& array : staged_) {
      if (array.intent == Intent::in || array.intent == Intent::consumed) continue;
      const auto part = written_.find(array.name);
      const std::size_t bytes = part != written_.end() ? part->second : array.bytes;
      if (bytes > 0)
        check(cudaMemcpy(array.host, array.device.get(), bytes, cudaMemcpyDeviceToHost), "copying down");
    }
    // This copy waits for the default stream, and so ends the call.
    Infos infos{};
    check(cudaMemcpy(infos.data(), infos_.get(), sizeof(Infos), cudaMemcpyDeviceToHost), "fetching info");
    return infos[0] != 0 ? infos[0] : infos[1];
  }

  [[nodiscard]] Workload& workload() const { return workload_; }
  [[nodiscard]] const Case& spec() const { return workload_.spec(); }
  [[nodiscard]] cusolverDnHandle_t solver() const { return handles_.solver.get(); }
  [[nodiscard]] cusolverDnParams_t params() const { return handles_.params.get(); }
  [[nodiscard]] cublasHandle_t blas() const { return handles_.blas.get(); }

  [[nodiscard]] cudaDataType type() const { return data_type(spec().scalar); }
  [[nodiscard]] cudaDataType real_type() const { return single() ? CUDA_R_32F : CUDA_R_64F; }
  [[nodiscard]] std::size_t element_size() const { return spec().element_size(); }
  [[nodiscard]] cublasFillMode_t uplo() const { return fill_mode(spec().uplo); }
  [[nodiscard]] cublasDiagType_t diag() const {
    return spec().diag == Diag::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  }
  [[nodiscard]] cublasOperation_t operation(Op op) const {
    if (op == Op::none) return CUBLAS_OP_N;
    return op == Op::adjoint && !spec().is_real() ? CUBLAS_OP_C : CUBLAS_OP_T;
  }

  /// By LAPACK's name for it.
  [[nodiscard]] DeviceArray array(std::string_view name) const { return arrays_.at(name); }

  /// An array of the task's type, which from now on has this name.
  DeviceArray add_scratch(std::string_view name, Index rows, Index cols) {
    const Index ld = std::max<Index>(rows, 1);
    const std::size_t bytes = ld * cols * element_size();
    return arrays_[name] = {{kept_.emplace_back(allocate(bytes)).get(), ld, static_cast<Index>(bytes)}};
  }

  /// A place on the host that lives as long as the task.
  template <class T>
  T* keep(T value) {
    return static_cast<T*>(kept_.emplace_back(std::make_shared<T>(std::move(value))).get());
  }

  /// A number for a routine that takes it by address. The real part comes first, so it serves real types too.
  Elements number(double value) {
    if (single()) return {keep(cuComplex{static_cast<float>(value), 0})};
    return {keep(cuDoubleComplex{value, 0})};
  }

  /// The one of four routines that has this task's precision.
  [[nodiscard]] auto typed(auto s, auto d, auto c, auto z) const {
    return [=, precision = spec().scalar](auto... arguments) {
      if (precision == 's') return s(arguments...);
      if (precision == 'd') return d(arguments...);
      return precision == 'c' ? c(arguments...) : z(arguments...);
    };
  }

  /// On the device. The first that is not 0 is the task's. A batch has one for each member, and is judged
  /// by its results alone.
  int* new_info() {
    if (spec().batch > 0) return static_cast<int*>(keep(allocate(sizeof(int) * spec().batch))->get());
    if (infos_used_ == std::tuple_size_v<Infos>) throw std::logic_error("too many steps have an info");
    return static_cast<int*>(infos_.get()) + infos_used_++;
  }

  /// Says that this run has written only the first `bytes` of an output, so that no more are copied down.
  void wrote(std::string_view name, std::size_t bytes) { written_[name] = bytes; }

  void add(std::function<void()> step) { steps_.push_back(std::move(step)); }

  /// Adds routine(arguments...), which returns a status.
  void add_call(const char* what, auto routine, auto... arguments) {
    add([=] { check(routine(arguments...), what); });
  }

  /// Adds routine(solver, arguments..., work, lwork, info), with the workspace that `query` counts in
  /// elements.
  void add_32(const char* what, auto query, auto routine, auto... arguments) {
    int lwork = 0;
    check(query(solver(), arguments..., &lwork), what);
    if (lwork < 0) throw std::runtime_error("the workspace is too large for cuSOLVER's integers");
    device_bytes_ = std::max(device_bytes_, lwork * element_size());
    add([=, this, info = new_info()] {
      check(routine(solver(), arguments..., Elements{device_work_.get()}, lwork, info), what);
    });
  }

  /// The same for the 64-bit interface, whose workspaces on the device and on the host are counted in bytes.
  void add_64(const char* what, auto query, auto routine, auto... arguments) {
    std::size_t on_device = 0;
    std::size_t on_host = 0;
    check(query(solver(), arguments..., &on_device, &on_host), what);
    device_bytes_ = std::max(device_bytes_, on_device);
    host_bytes_ = std::max(host_bytes_, on_host);
    add([=, this, info = new_info()] {
      check(routine(solver(), arguments..., device_work_.get(), on_device, host_work_.get(), on_host, info),
            what);
    });
  }

  /// Puts the last run's results in LAPACK's form, where a program could use them as they are.
  std::function<void()> before_check = [] {};

 private:
  /// A factorization's and a solve's.
  using Infos = std::array<int, 2>;

  struct Staged {
    std::string_view name;
    Intent intent;
    void* host;
    Owned<void*> device;
    std::size_t bytes;
  };

  [[nodiscard]] bool single() const { return type() == CUDA_R_32F || type() == CUDA_C_32F; }

  Handles handles_;
  Workload& workload_;
  std::map<std::string_view, DeviceArray> arrays_;
  std::map<std::string_view, std::size_t> written_;
  std::vector<Staged> staged_;
  std::vector<std::shared_ptr<void>> kept_;
  std::vector<std::function<void()>> steps_;
  std::size_t device_bytes_ = 0;
  std::size_t host_bytes_ = 0;
  Owned<void*> device_work_;
  /// Pinned if it is used, as NVIDIA advises for speed. Never null.
  std::shared_ptr<void> host_work_ = std::make_shared<std::byte>();
  Owned<void*> infos_ = allocate(sizeof(Infos));
  std::size_t infos_used_ = 0;
};

inline Run run_of(const std::shared_ptr<Task>& task) {
  return {[task] { return task->run(); }, [task] { task->before_check(); }};
}

/// Several steps in turn.
template <Setup... Steps>
void in_turn(Task& task) {
  (Steps(task), ...);
}

}  // namespace tandem::testing::cuda
