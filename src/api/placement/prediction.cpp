#include "api/placement/prediction.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>

#include "api/placement/thresholds.hpp"
#include "core/loaded_libraries.hpp"
#include "core/per_thread.hpp"
#include "core/threads.hpp"
#include "device/discovery/ranks.hpp"

namespace tandem::api {
namespace {

/// A core with AVX-512, in double precision.
constexpr double product_flops_per_core_second = 50e9;

/// A thin product also waits for its operands.
constexpr double host_bytes_per_second = 100e9;

/// Through the pinned ring. Hosts whose cores have the rate above reach 30e9 to 40e9 with PCIe 5.
constexpr double bytes_per_second = 22e9;
constexpr double bytes_per_core_second = 3e9;

/// Nothing hides the first block's way up and the last one's way down, each of which takes one thread.
constexpr double unhidden_bytes = 3e6;
constexpr double seconds_per_call = 150e-6;

/// Where other calls' threads crowd the cores, ours wait for the scheduler's time slices.
constexpr double seconds_per_crowded_call = 5e-3;

constexpr double safety_factor = 1.2;

/// Rough figures for LAPACK's routines, which only a busy card keeps on the CPU above their thresholds.
constexpr double lapack_flops_per_second = 5e12;
constexpr double lapack_seconds_per_call = 2e-3;

/// Rough figures for a member of a batch. On a core, a small one spends its time on short loops, whose number
/// goes as its elements, and so as its flops to the power 2/3.
constexpr double seconds_per_member = 0.1e-6;
constexpr double seconds_per_element = 8e-9;
/// The share of the card's rate for products that a whole batch reaches, and that one member does.
constexpr double share_for_batch = 0.05;
constexpr double share_for_member = 0.0005;

constinit std::atomic<int> callers = 0;

/// Those of the last card that a call has had.
constinit std::atomic<double> single_rate = gpu::ProductRates{}.single_precision;
constinit std::atomic<double> double_rate = gpu::ProductRates{}.double_precision;

/// The host BLAS's threads, or 0 if the environment does not say.
int threads_asked_for() {
  constexpr std::array mkl{"*libmkl_*"};
  const char* const own = core::any_library_matches(mkl) ? "MKL_NUM_THREADS" : "OPENBLAS_NUM_THREADS";
  for (const char* const variable : {own, "OMP_NUM_THREADS"}) {
    const char* const value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
    const long threads = value != nullptr ? std::strtol(value, nullptr, 10) : 0;
    if (threads > 0) return static_cast<int>(std::min<long>(threads, core::cores()));
  }
  return 0;
}

/// What a thread finds at its first prediction.
struct Surroundings {
  Surroundings() {
    cores.copying = core::cores();
    static constinit std::atomic<int> asked_for = -1;  // too slow to find on every short-lived thread
    if (asked_for < 0) asked_for = threads_asked_for();
    const int threads = asked_for;
    cores.computing = threads > 0 ? threads : cores.copying;
  }

  Cores cores{};
  bool under_launcher = gpu::local_rank().has_value();
};

}  // namespace

int host_threads() { return static_cast<int>(core::per_thread<Surroundings>().cores.computing); }

double seconds_on_host(Work work, Cores cores) {
  if (const auto members = static_cast<double>(work.members); members > 0) {
    const double flops = work.flops / members;
    const double each = seconds_per_member + seconds_per_element * std::cbrt(flops * flops) +
                        flops / product_flops_per_core_second;
    return each * std::ceil(members / cores.computing);
  }
  return work.flops / (product_flops_per_core_second * (work.single_precision ? 2 : 1) * cores.computing) +
         work.traffic / host_bytes_per_second;
}

double seconds_on_card(Work work, Cores cores, gpu::ProductRates rates) {
  const double copy_rate = std::min(bytes_per_second, bytes_per_core_second * cores.copying);
  const double unhidden = std::min(work.traffic, unhidden_bytes);
  const double copies = unhidden / bytes_per_core_second + (work.traffic - unhidden) / copy_rate;
  const double products =
      work.flops / (work.single_precision ? rates.single_precision : rates.double_precision);
  if (work.members == 0) return seconds_per_call + copies + products;
  const double one_member = products / static_cast<double>(work.members) / share_for_member;
  return seconds_per_call + copies + products / share_for_batch +
         std::min(one_member, lapack_seconds_per_call);
}

Forecast::Forecast(const Description& call, const core::Settings& settings)
    : work_{call.flops, call.traffic, call.single_precision, call.members},
      is_counted_(!settings.min_size && is_over_threshold(call, settings)),
      decides_(is_counted_ && call.traffic > 0) {
  for (const Array& array : call.arrays) elements_ += array.rows * array.cols;
  elements_ *= std::max<Index>(call.members, 1);
  if (!is_counted_) return;
  const auto& found = core::per_thread<Surroundings>();
  // Ranks that compute the same thing must get the same bits, and so may a program that names its device.
  heeds_load_ = settings.backend != core::Backend::cuda && !found.under_launcher;
  const int all = ++callers;
  const double share = std::max(1.0, found.cores.copying / all);
  const bool shares = heeds_load_ && all > 1;
  cores_ = shares ? Cores{std::min(found.cores.computing, share), share} : found.cores;
  crowded_ = shares && all * found.cores.computing >= found.cores.copying;
}

Forecast::~Forecast() {
  if (is_counted_) --callers;
}

bool Forecast::prefers_cpu() const { return decides_ && !card_wins({single_rate, double_rate}, 0); }

bool Forecast::finds_busy(gpu::CardId card, const core::Settings& settings) const {
  if (!heeds_load_) return false;
  const double wait = gpu::Lease::expected_wait(card, settings, demand(card));
  return wait > 0 && !card_wins({single_rate, double_rate}, wait);
}

gpu::Demand Forecast::demand(gpu::CardId card) const {
  const bool starts_cuda = card.backend == core::Backend::cuda && !gpu::cuda_started();
  return {elements_, card_seconds({single_rate, double_rate}) + (starts_cuda ? start_up_seconds : 0)};
}

bool Forecast::holds_for(gpu::ProductRates rates) const {
  single_rate = rates.single_precision;
  double_rate = rates.double_precision;
  return !decides_ || card_wins(rates, 0);
}

bool Forecast::card_wins(gpu::ProductRates rates, double wait) const {
  if (!decides_) return wait + card_seconds(rates) < work_.flops / (flops_per_core_second * cores_.computing);
  if (crowded_) wait += seconds_per_crowded_call;
  return safety_factor * (wait + card_seconds(rates)) < seconds_on_host(work_, cores_);
}

double Forecast::card_seconds(gpu::ProductRates rates) const {
  return decides_ ? seconds_on_card(work_, cores_, rates)
                  : lapack_seconds_per_call + work_.flops / lapack_flops_per_second;
}

}  // namespace tandem::api
