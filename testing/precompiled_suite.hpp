// What the suite's cases all include, parsed once.
#include <functional>
#include <span>
#include <variant>

#include "suite/catch.hpp"
