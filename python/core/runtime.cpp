// nanobind's own code, from wherever it is installed.
#include <nb_combined.cpp>  // NOLINT(bugprone-suspicious-include)
