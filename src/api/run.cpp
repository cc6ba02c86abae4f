#include "api/run.hpp"

#include <string>
#include <string_view>

#include "device/context.hpp"

namespace tandem::api {

Index run(const Description& description, const Actions& actions, const dropin::ProgramLapack* lapack) {
  std::unique_ptr<Sorting> sorting;
  const auto reserve = [&] {
    if (actions.sorting != nullptr && !sorting) sorting = actions.sorting(actions.arguments);
  };

  Call call{description};
  call.quick_return = [&] { actions.quick_return(actions.arguments); };
  call.on_cpu = [&] {
    reserve();
    return actions.on_cpu(actions.arguments);
  };
  call.on_device = [&](gpu::CardId, const gpu::Lease& lease) {
    reserve();
    if (sorting) lease.context().transfers.reserve(lease.context().tuning.transfers);
    return actions.on_device(lease.context(), actions.arguments);
  };
  if (actions.iter != nullptr) call.outcome = [&] { return "iter=" + std::to_string(actions.iter->get(0)); };
  if (actions.refuse_norm != nullptr) call.refuse_norm = [&] { actions.refuse_norm(actions.arguments); };
  if (lapack != nullptr && actions.refuse_nan != nullptr)
    call.refuse_nan = [&] { actions.refuse_nan(actions.arguments); };
  if (actions.sorting != nullptr) call.sort = [&] { return sorting->sort(); };
  return lapack != nullptr ? dispatch_for_dropin(call, *lapack) : dispatch(call);
}

}  // namespace tandem::api

// libtandem.so's end of the drop-in's protocol.
const tandem::api::dropin::Runner* tandem_private_runners(const char* version) {
  return std::string_view(version) == TANDEM_VERSION ? tandem::api::dropin_runners.data() : nullptr;
}
