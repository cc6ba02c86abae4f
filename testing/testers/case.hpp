// One mathematical problem, apart from where and by whom it is solved.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "support/generate.hpp"

namespace tandem::testing {

struct Case;
class Problem;

/// The parameters that make a difference to a routine, besides n.
struct Parameters {
  bool m = false;
  bool nrhs = false;
  bool uplo = false;
  bool trans = false;
  bool diag = false;
  bool panel = false;
};

struct Routine {
  char precision;           ///< s, d, c or z
  std::string_view family;  ///< such as "getrf"
  Parameters takes;
  std::unique_ptr<Problem> (*make)(const Case&);

  [[nodiscard]] std::string name() const { return precision + std::string(family); }
};

struct Case {
  const Routine* routine = nullptr;
  Index m = 0;
  Index n = 0;
  Index nrhs = 1;
  Uplo uplo = Uplo::lower;
  Op trans = Op::none;
  Diag diag = Diag::non_unit;
  Recipe matrix = {};  ///< the routine chooses the form
};

inline constexpr std::array<std::pair<std::string_view, Kind>, 8> kind_names{{
    {"random", Kind::random},
    {"dominant", Kind::dominant},
    {"min_ij", Kind::min_ij},
    {"ones", Kind::ones},
    {"shifted_ones", Kind::shifted_ones},
    {"arithmetic", Kind::arithmetic},
    {"geometric", Kind::geometric},
    {"clustered", Kind::clustered},
}};

}  // namespace tandem::testing
