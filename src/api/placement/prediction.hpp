// Predicts the time of a call on the host and on a card, from its shape.
#pragma once

#include <cstdint>

#include "api/call.hpp"
#include "core/settings.hpp"
#include "device/lease.hpp"

namespace tandem::api {

struct Work {
  double flops;
  double traffic;  ///< bytes, in both directions
  bool single_precision;
  Index members = 0;  ///< of a batch
};

/// What a call has of the host. Threads that call at once have a share each.
struct Cores {
  double computing;  ///< the host BLAS's threads
  double copying;    ///< the cores that the transfer threads may run on
};

inline constexpr double start_up_seconds = 0.4;

/// For LAPACK's routines, whose slow kinds of flops the routine list counts several times.
inline constexpr double flops_per_core_second = 20e9;

/// The threads that the host BLAS has been given, or else the cores.
int host_threads();

/// For BLAS and for batches. Both err in favour of the host.
double seconds_on_host(Work work, Cores cores);
double seconds_on_card(Work work, Cores cores, gpu::ProductRates rates);

/// One call's prediction. While it lives, other threads' predictions count it among the host's callers.
class Forecast {
 public:
  static constexpr const char* cpu_is_quicker = "the CPU is predicted to be quicker";
  static constexpr const char* card_is_busy = "the GPU is busy with other threads' calls";

  Forecast(const Description& call, const core::Settings& settings);
  Forecast(const Forecast&) = delete;
  Forecast& operator=(const Forecast&) = delete;
  ~Forecast();

  /// Against an idle card. Always false where thresholds or TANDEM_MIN_SIZE decide.
  [[nodiscard]] bool prefers_cpu() const;

  /// Whether the caller's own share of the cores is quicker than its turn on that card.
  [[nodiscard]] bool finds_busy(gpu::CardId card, const core::Settings& settings) const;

  [[nodiscard]] gpu::Demand demand(gpu::CardId card) const;

  /// Whether the card is still the quicker, now that its rates are known. Later predictions use them.
  [[nodiscard]] bool holds_for(gpu::ProductRates rates) const;

 private:
  [[nodiscard]] bool card_wins(gpu::ProductRates rates, double wait) const;
  [[nodiscard]] double card_seconds(gpu::ProductRates rates) const;

  Work work_;
  Index elements_ = 0;
  bool is_counted_;
  bool decides_;
  bool crowded_ = false;
  bool heeds_load_ = false;
  Cores cores_{};
};

}  // namespace tandem::api
