// Sizes and subsets as a command line spells them. Mistakes throw std::invalid_argument.
#pragma once

#include <string_view>
#include <vector>

#include "tandem/eigen.hpp"

namespace tandem::testing {

struct Shape {
  Index m = 0;
  Index n = 0;
};

/// A finite real number.
double parse_number(std::string_view text);

/// A whole number that is not negative.
Index parse_count(std::string_view text);

/// "N", "FIRST:LAST:STEP" or "FIRST:LAST:xFACTOR".
std::vector<Index> parse_range(std::string_view text);

/// The same for real numbers from 1 up, such as 1e2:1e14:x100.
std::vector<double> parse_conditions(std::string_view text);

/// "M,N", where either may be a range. Two ranges advance together.
std::vector<Shape> parse_shapes(std::string_view text);

/// "IL,IU", counted from 1.
Range parse_places(std::string_view text);

/// "VL,VU".
Interval parse_interval(std::string_view text);

/// "HIGH" or "LOW,HIGH", as shares of n places. The result is empty only if n is 0.
Range parse_fraction(std::string_view text, Index n);

}  // namespace tandem::testing
