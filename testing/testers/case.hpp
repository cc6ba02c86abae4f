// One mathematical problem, apart from where and by whom it is solved.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "problems/call.hpp"
#include "support/generate.hpp"

namespace tandem::testing {

inline constexpr std::string_view scalar_letters = "sdcz";

struct Case : Call {
  char scalar = 'd';   ///< one of scalar_letters
  Recipe matrix = {};  ///< the routine chooses the form
  Index batch = 0;     ///< the members, or 0 for the single routine

  [[nodiscard]] bool is_real() const { return scalar == 's' || scalar == 'd'; }

  [[nodiscard]] std::size_t element_size() const {
    return (scalar == 's' || scalar == 'c' ? sizeof(float) : sizeof(double)) * (is_real() ? 1 : 2);
  }

  /// Such as "dorgqr" or "dorgqr_batched". Empty if the routine lacks this precision.
  [[nodiscard]] std::string name() const {
    return std::string(listing(routine).names.at(scalar_letters.find(scalar))) +
           (batch > 0 ? "_batched" : "");
  }
};

inline constexpr std::array<std::pair<std::string_view, Kind>, 25> kind_names{{
    {"random", Kind::random},
    {"dominant", Kind::dominant},
    {"min_ij", Kind::min_ij},
    {"ones", Kind::ones},
    {"shifted_ones", Kind::shifted_ones},
    {"scaled", Kind::scaled},
    {"unbalanced", Kind::unbalanced},
    {"positive", Kind::positive},
    {"half_rank", Kind::half_rank},
    {"repeated", Kind::repeated},
    {"graded", Kind::graded},
    {"arithmetic", Kind::arithmetic},
    {"geometric", Kind::geometric},
    {"clustered", Kind::clustered},
    {"staircase", Kind::staircase},
    {"low_rank", Kind::low_rank},
    {"non_normal", Kind::non_normal},
    {"defective", Kind::defective},
    {"cyclic", Kind::cyclic},
    {"nearly_cyclic", Kind::nearly_cyclic},
    {"diagonal", Kind::diagonal},
    {"tridiagonal", Kind::tridiagonal},
    {"laplacian", Kind::laplacian},
    {"wilkinson", Kind::wilkinson},
    {"glued_wilkinson", Kind::glued_wilkinson},
}};

}  // namespace tandem::testing
