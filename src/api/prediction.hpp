// Predicts the time of a BLAS call on the host and on a card, from its shape.
#pragma once

#include <cstdint>

#include "api/call.hpp"
#include "core/settings.hpp"
#include "device/runtime.hpp"

namespace tandem::api {

struct Work {
  double flops;
  double traffic;  ///< bytes, in both directions
  bool single_precision;
};

/// What a call has of the host. Threads that call at once have a share each.
struct Cores {
  double computing;  ///< the host BLAS's threads
  double copying;    ///< the cores that the transfer threads may run on
};

/// Both err in favour of the host.
double seconds_on_host(Work work, Cores cores);
double seconds_on_card(Work work, Cores cores, gpu::ProductRates rates);

/// One call's prediction. While it lives, other threads' predictions count it among the host's callers.
class Forecast {
 public:
  static constexpr const char* cpu_is_quicker = "the CPU is predicted to be quicker";
  static constexpr const char* card_is_busy = "the GPU is busy with other threads' calls";

  /// While it lives, other threads' predictions count the call's time as a wait for the card.
  class Turn {
   public:
    explicit Turn(const Forecast& forecast);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    std::int64_t nanoseconds_;
  };

  Forecast(const Description& call, const core::Settings& settings);
  Forecast(const Forecast&) = delete;
  Forecast& operator=(const Forecast&) = delete;
  ~Forecast();

  /// One of the two above, or null. Always null where thresholds or TANDEM_MIN_SIZE decide.
  [[nodiscard]] const char* reason_for_cpu() const;

  /// Whether the card is still the quicker, now that its rates are known. Later predictions use them.
  [[nodiscard]] bool holds_for(gpu::ProductRates rates) const;

 private:
  [[nodiscard]] bool card_wins(gpu::ProductRates rates, double wait) const;

  Work work_;
  bool decides_;
  bool crowded_ = false;
  bool heeds_load_ = false;
  Cores cores_{};
};

}  // namespace tandem::api
