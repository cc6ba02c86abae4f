#include "api/support/for_python.hpp"

#include <algorithm>
#include <complex>
#include <memory>
#include <utility>

#include "api/boundary.hpp"
#include "core/blocks.hpp"
#include "device/copy.hpp"
#include "device/lease.hpp"
#include "device/transfer/staged.hpp"
#include "gpublas/elementwise/rearrange.hpp"

namespace tandem::api {
namespace {

constinit thread_local bool insists = false;

/// A arrives in strips as wide as `spare`. Each completes a leading square, whose new columns and rows change
/// places while the next strips travel.
template <Scalar T>
void upload_adjoint(gpu::Context& ctx, HostView<T> a, DeviceView<T> to, DeviceView<T> spare) {
  const bool pinned = gpu::memory_of(gpu::as_bytes(a)) == gpu::Memory::pinned;
  const core::Blocks strips(a.cols(), spare.cols());
  ctx.transfers.reserve(ctx.tuning.transfers);
  for (const Range strip : strips) {
    ctx.transfers.upload({gpu::as_bytes(a.col_block(strip)), gpu::as_bytes(to.col_block(strip)), pinned, {}});
  }

  for (const Range strip : strips) {
    const Range before{0, strip.begin};
    const Range square{0, strip.end};
    const DeviceView<T> columns = spare(square, {0, strip.size()});
    gpu::copy(ctx.update, to(square, strip), columns);
    gpu::copy_oriented<T>(ctx.update, {to(strip, before), Op::adjoint}, {to(before, strip)});
    gpu::copy_oriented<T>(ctx.update, {columns, Op::adjoint}, {to(strip, square)});
  }
  ctx.finish();
}

/// The spare columns follow the matrix in its own memory: a block from the pool would displace those that the
/// factorization is about to use again.
template <Scalar T>
void* uploaded_adjoint(Index n, const void* a, Index lda) {
  const core::Settings& settings = core::settings();
  const gpu::CardId card = gpu::card_for_host_arrays(settings);
  // Declared first, so that after a failure it is freed when the lease has waited for the transfers.
  std::unique_ptr<void, decltype(&tandem_free)> memory(nullptr, tandem_free);
  const gpu::Lease lease(card, settings, "upload");
  const Index spare = std::max<Index>(lease.context().tuning.transfers.strip / 2, 1);
  memory.reset(lease.allocate_for_caller(gpu::Memory::device, n * (n + spare) * Index{sizeof(T)}));
  const DeviceView<T> all(static_cast<T*>(memory.get()), n, n + spare);
  upload_adjoint<T>(lease.context(), {static_cast<T*>(const_cast<void*>(a)), n, n, lda},
                    all.col_block({0, n}), all.col_block({n, n + spare}));
  return memory.release();
}

}  // namespace

bool thread_insists_on_card() { return insists; }

}  // namespace tandem::api

using namespace tandem;

int64_t tandem_private_upload_adjoint(char type, int64_t n, const void* a, int64_t lda, void** adjoint) {
  const auto upload = type == 's'   ? api::uploaded_adjoint<float>
                      : type == 'd' ? api::uploaded_adjoint<double>
                      : type == 'c' ? api::uploaded_adjoint<std::complex<float>>
                                    : api::uploaded_adjoint<std::complex<double>>;
  return api::at_boundary("upload", [&] { *adjoint = upload(n, a, lda); });
}

bool tandem_private_is_on_card(const void* address) {
  return gpu::locate(address).memory != gpu::Memory::pageable;
}

int64_t tandem_private_queue_pass([[maybe_unused]] char type,
                                  [[maybe_unused]] const gpu::stacks::Pass* pass) {
  return api::at_boundary("pass", [&] {
    core::require(gpu::with_cuda, "this build has no kernels");
#if TANDEM_WITH_CUDA
    gpu::Launch on;
    on.stream = static_cast<CUstream_st*>(tandem_get_stream());
    gpu::stacks::launch(on, type, *pass);
#endif
  });
}

bool tandem_private_insist_on_card(bool insist) { return std::exchange(api::insists, insist); }
