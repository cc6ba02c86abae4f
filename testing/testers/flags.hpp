// A command line's values as they were typed, and the plan that they stand for.
#pragma once

#include <string>
#include <vector>

#include "testers/command_line.hpp"

namespace tandem::testing {

struct Flags {
  using List = std::vector<std::string>;

  List routines;
  List orders;
  List shapes;
  List batches;
  List reflectors{"all"};
  List nrhs{"1"};
  List actives{"all"};
  List rconds{"-1"};
  List factors{"Q"};
  List jobu{"S"};
  List jobvt{"S"};
  List balancings{"B"};
  List jobvl{"N"};
  List jobvr{"V"};
  List senses{"N"};
  List sorts{"N"};
  List pencils{"1"};
  List jobs{"V"};
  List bases{"I"};
  List index_ranges;
  List value_ranges;
  List fractions;
  List norms{"O"};
  List sides{"L"};
  bool lower = false;
  bool upper = false;
  List trans{"N"};
  List diag{"N"};
  List kinds{"random"};
  List conditions{"1000"};
  Recipe matrix;
  List memories{"host"};
  List panels;          ///< empty for the environment's
  List stages;          ///< empty for the environment's
  List precisions;      ///< empty for the environment's
  List blocks;          ///< empty for the environment's
  std::string backend;  ///< empty for the environment's
  bool drop_in = false;
  List peers;
  List peer_memories{"host", "pinned", "device"};
  Protocol protocol;
  std::string json;
};

/// The values before the command line is read: the program's own, and the environment's.
Flags default_flags(const Program& program);

/// Throws std::invalid_argument if the flags make no sense.
Plan make_plan(const Program& program, const Flags& flags);

}  // namespace tandem::testing
