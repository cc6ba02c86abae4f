#include "api/dispatch.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <optional>
#include <utility>

#include "api/array_checks.hpp"
#include "api/boundary.hpp"
#include "api/calls.hpp"
#include "api/placement/placement.hpp"
#include "api/placement/prediction.hpp"
#include "api/statistics.hpp"
#include "api/support/options.hpp"
#include "core/inside_tandem.hpp"
#include "core/log.hpp"
#include "core/process.hpp"
#include "core/settings.hpp"
#include "device/context.hpp"
#include "device/lease.hpp"
#include "tandem/tandem.h"

namespace tandem::api {
namespace {

using core::InsideTandem;

/// The calls that have a card. The host LAPACK may be working for them on threads of its own, whose calls
/// must not wait for that card.
constinit std::atomic<int> calls_on_device = 0;

struct OnDevice {
  OnDevice() { ++calls_on_device; }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { --calls_on_device; }
};

Place place_of(gpu::CardId card) { return card.backend == core::Backend::sim ? Place::sim : Place::cuda; }

/// One call on its way, and what the log says about it afterwards.
class Dispatcher {
 public:
  Dispatcher(const Call& call, const core::Reading& reading, std::optional<dropin::ProgramLapack> dropin)
      : call_(call), settings_(reading.settings), complaint_(reading.complaint), dropin_(dropin) {}

  Index run_and_report() {
    const bool logged = settings_.log;  // a function of the program may change the settings
    const Stopwatch stopwatch(logged);
    const Index info = at_boundary(entries.at(call_.entry).name, [&] { return sorted(run()); });
    counted_.finish(call_.entry, place_, reason_);
    if (logged) log(info, stopwatch.nanoseconds());
    return info;
  }

 private:
  Index run() {
    try {
      if (!complaint_.empty()) throw core::Error(core::Failure::setting, complaint_);
      return check_and_place();
    } catch (const core::Error& error) {
      // A mistyped variable should not end a long run that the program's own LAPACK can finish.
      if (error.failure() != core::Failure::setting || !program_has_lapack() || device_is_required(settings_))
        throw;
      static constinit std::atomic<bool> warned = false;
      if (!warned.exchange(true)) core::print_line(error.what(), "; using the program's own LAPACK");
      return on_cpu(error.what());
    }
  }

  Index sorted(Index info) {
    if (info != 0 || !call_.sort || call_.empty || forwarded()) return info;
    reordered_ = true;
    counted_.let_program_in();
    const InsideTandem outside(false);  // a longjmp must not leave the thread marked
    return call_.sort().value;
  }

  Index check_and_place() {
    try {
      if (call_.bad_argument) throw ArgumentError(call_.bad_argument.position, call_.bad_argument.why);
      if (!call_.empty) check_not_null(call_.arrays);
      check_results(call_.arrays);
      if (call_.empty) return quick_return();
      if (call_.find_members) call_.find_members();
      if (call_.refuse_norm) call_.refuse_norm();
      if (call_.home) return at_home(*call_.home);
      if (const auto card = dropin_ ? std::nullopt : card_of(call_.arrays)) return on_device_arrays(*card);
      check_pivots(call_.arrays);
    } catch (const ArgumentError& error) {
      // LAPACK makes fewer checks than we do, and the program gets what it would have got without us.
      if (!program_has_lapack()) throw;
      return on_cpu(error.what());
    }
    const Index info = on_host_arrays();
    if (info > 0 && !forwarded() && call_.refuse_nan) call_.refuse_nan();
    return info;
  }

  Index quick_return() {
    place_ = Place::cpu;
    reason_ = "nothing to do";
    call_.quick_return();
    return 0;
  }

  Index at_home(Home home) {
    if (!home.card) return on_cpu("the solver is on the CPU");
    const std::optional<gpu::CardId> card = card_of(call_.arrays);
    if (!card) return on_device(*home.card, gpu::Lease(*home.card, settings_, call_.title()));
    if (card != home.card)
      throw core::Error(core::Failure::unsupported, "the solver and its arrays are on two cards");
    return on_device_arrays(*card);
  }

  Index on_device_arrays(gpu::CardId card) {
    if (call_.on_stream) {
      place_ = place_of(card);
      if (call_.on_stream(card)) return 0;
      place_ = Place::none;
    }
    gpu::Demand demand = Forecast(call_, settings_).demand(card);
    const bool left_queued =
        thread_queues_on_stream() && entries.at(call_.entry).is_blas && all_on_device(call_.arrays);
    // A solver object is shared by the threads that use it.
    if (left_queued || call_.home) demand.elements.reset();
    const gpu::Lease lease(card, settings_, call_.title(), demand);
    lease.start_after(tandem_get_stream());
    check_pivots(call_.arrays, lease);
    return on_device(card, lease, left_queued);
  }

  Index on_host_arrays() {
    const Forecast forecast(call_, settings_);
    if (const char* const reason = reason_to_stay_on_cpu(call_, forecast, settings_, dropin_.has_value()))
      return on_cpu(reason);

    std::optional<gpu::Lease> lease;
    std::string obstacle;
    try {
      const gpu::CardId card = gpu::card_for_host_arrays(settings_);
      if (forecast.finds_busy(card, settings_)) {
        obstacle = Forecast::card_is_busy;
      } else if (const char* const reason =
                     program_has_lapack() ? dropin_->prepare(dropin_->closure) : nullptr) {
        obstacle = reason;
      } else {
        lease.emplace(card, settings_, call_.title(), forecast.demand(card));
        if (forecast.holds_for(lease->properties().product_rates)) return on_device(card, *lease);
        obstacle = Forecast::cpu_is_quicker;
      }
    } catch (const std::exception& error) {
      const bool wrote =
          (lease && lease->wrote_caller_arrays()) || (call_.wrote_arrays && *call_.wrote_arrays);
      if (wrote || !may_fall_back(error, settings_)) throw;
      obstacle = sentence_for(error);
    }
    lease.reset();
    return on_cpu(std::move(obstacle));
  }

  Index on_device(gpu::CardId card, const gpu::Lease& lease, bool left_queued = false) {
    gpu::Context& ctx = lease.context();  // may still refuse the call, which then has no place
    place_ = place_of(card);
    panel_ = lease.panel();
    const OnDevice counted;
    const core::Info info = call_.on_device(card, lease);
    left_queued ? lease.leave_queued_on(tandem_get_stream()) : ctx.finish();
    return info.value;
  }

  Index on_cpu(std::string reason) {
    place_ = Place::cpu;
    reason_ = std::move(reason);
    if (!program_has_lapack()) return call_.on_cpu().value;
    if (!call_.sort) return (*dropin_)();
    counted_.let_program_in();
    const InsideTandem outside(false);
    return in_program(*dropin_);
  }

  [[nodiscard]] bool program_has_lapack() const { return dropin_ && *dropin_; }
  [[nodiscard]] bool forwarded() const { return place_ == Place::cpu && program_has_lapack(); }

  void log(Index info, std::int64_t nanoseconds) const try {
    const bool on_a_device = place_ == Place::cuda || place_ == Place::sim;
    std::string line = fmt::format("{} on={}", call_.title(), name_of(place_));
    if (on_a_device && entries.at(call_.entry).factors_panels)
      line += fmt::format(" panel={}", name_of(panel_));
    line += fmt::format(" info={}", info);
    if (info >= 0 && call_.outcome) line += ' ' + call_.outcome();
    line += fmt::format(" time={:.3f}ms", static_cast<double>(nanoseconds) / 1e6);
    if (on_a_device && reordered_) line += " reorder=cpu";
    if (place_ == Place::cpu) line += fmt::format(" reason=\"{}\"", reason_);
    if (info < 0) line += fmt::format(" error=\"{}\"", tandem_last_error());
    core::print_line(line);
  } catch (const std::bad_alloc&) {
    core::print_line(entries.at(call_.entry).name, " on=", name_of(place_));
  }

  const Call& call_;
  const core::Settings& settings_;
  const std::string& complaint_;
  std::optional<dropin::ProgramLapack> dropin_;  ///< empty for the C interface
  Place place_ = Place::none;
  core::Panel panel_ = core::Panel::automatic;
  std::string reason_;  ///< why the CPU
  bool reordered_ = false;
  CountedCall counted_{/*may_use_device=*/true};
};

Index run_inside(const Call& call, std::optional<dropin::ProgramLapack> dropin) {
  const InsideTandem inside;
  return Dispatcher(call, core::thread_reading(), dropin).run_and_report();
}

/// The drop-in forwards small calls by itself, unless the environment changes the thresholds. Those that come
/// here only to be logged or counted must fare the same: blind to overrides, and with steps that may reach a
/// device.
Index run_or_watch(const Call& call, dropin::ProgramLapack lapack) {
  const core::Reading& environment = core::environment_reading();
  const bool only_watched =
      lapack && !call.over_threshold && !environment.settings.min_size && !environment.settings.tuning;
  return only_watched ? Dispatcher(call, environment, lapack).run_and_report() : run_inside(call, lapack);
}

/// What the program's own function throws is not ours to keep from it.
template <class Body>
Index towards_program(Body body) {
  try {
    return at_boundary(body);
  } catch (const ProgramsException& passing) {
    std::rethrow_exception(passing.thrown);
  }
}

}  // namespace

Index dispatch(const Call& call) {
  return towards_program([&] {
    const core::CallBeforeExit under_way;
    return run_inside(call, std::nullopt);
  });
}

Index dispatch_for_dropin(const Call& call, dropin::ProgramLapack lapack) {
  if (lapack && (InsideTandem::holds() || (calls_on_device > 0 && lapack.is_step(lapack.closure))))
    return lapack();

  const Index info = towards_program([&] { return run_or_watch(call, lapack); });
  const bool fatal = info <= TANDEM_ERROR_SETTING;
  if (fatal || (info < 0 && !lapack)) core::print_line(tandem_last_error());
  if (fatal) std::abort();
  return info;
}

}  // namespace tandem::api
