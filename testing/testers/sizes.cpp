#include "testers/sizes.hpp"

#include <charconv>
#include <cmath>
#include <stdexcept>
#include <string>

namespace tandem::testing {
namespace {

[[noreturn]] void reject(std::string_view text, const std::string& expected) {
  throw std::invalid_argument("'" + std::string(text) + "' is not " + expected);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

}  // namespace

double parse_number(std::string_view text) {
  double value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
    reject(text, "a finite number");
  return value;
}

Index parse_count(std::string_view text) {
  // The bytes of a matrix with two such dimensions still fit in an Index.
  constexpr Index largest = 500'000'000;
  Index value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc() || end != text.data() + text.size() || value < 0 || value > largest) {
    reject(text, "a whole number from 0 to " + std::to_string(largest));
  }
  return value;
}

std::vector<Index> parse_range(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() == 1) return {parse_count(text)};
  if (parts.size() != 3) reject(text, "N, FIRST:LAST:STEP or FIRST:LAST:xFACTOR");

  const bool geometric = parts[2].starts_with('x');
  const Index first = parse_count(parts[0]);
  const Index last = parse_count(parts[1]);
  const Index step = parse_count(parts[2].substr(geometric ? 1 : 0));
  const auto after = [=](Index size) { return geometric ? size * step : size + step; };
  if (first > last || after(first) <= first) reject(text, "a rising range");

  std::vector<Index> sizes;
  for (Index size = first; size <= last; size = after(size)) sizes.push_back(size);
  return sizes;
}

std::vector<double> parse_conditions(std::string_view text) {
  constexpr std::size_t most = 1000;
  constexpr double rounding = 1e-12;  // must not cost a range its last value
  const std::vector<std::string_view> parts = split(text, ':');
  const double first = parse_number(parts[0]);
  if (first < 1) reject(parts[0], "a condition number, which is at least 1");
  if (parts.size() == 1) return {first};
  if (parts.size() != 3) reject(text, "C, FIRST:LAST:STEP or FIRST:LAST:xFACTOR");

  const bool geometric = parts[2].starts_with('x');
  const double last = parse_number(parts[1]);
  const double step = parse_number(parts[2].substr(geometric ? 1 : 0));
  const auto after = [=](double cond) { return geometric ? cond * step : cond + step; };
  if (first > last || after(first) <= first) reject(text, "a rising range");

  std::vector<double> conditions{first};
  while (after(conditions.back()) / last <= 1 + rounding) {
    if (conditions.size() == most) reject(text, "a range of at most " + std::to_string(most) + " values");
    conditions.push_back(after(conditions.back()));
  }
  return conditions;
}

std::vector<Shape> parse_shapes(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ',');
  if (parts.size() > 2) reject(text, "M,N");
  std::vector<Index> rows = parse_range(parts.front());
  std::vector<Index> cols = parse_range(parts.back());
  if (rows.size() == 1) rows = std::vector(cols.size(), rows[0]);
  if (cols.size() == 1) cols = std::vector(rows.size(), cols[0]);
  if (rows.size() != cols.size()) reject(text, "two ranges of equal length");

  std::vector<Shape> shapes(rows.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) shapes[i] = {rows[i], cols[i]};
  return shapes;
}

Range parse_places(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ',');
  if (parts.size() != 2) reject(text, "IL,IU");
  const Range places{parse_count(parts[0]) - 1, parse_count(parts[1])};
  if (places.begin < 0 || places.empty()) reject(text, "IL,IU with 1 <= IL <= IU");
  return places;
}

Interval parse_interval(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ',');
  if (parts.size() != 2) reject(text, "VL,VU");
  const Interval interval{parse_number(parts[0]), parse_number(parts[1])};
  if (interval.lower >= interval.upper) reject(text, "VL,VU with VL < VU");
  return interval;
}

Range parse_fraction(std::string_view text, Index n) {
  const std::vector<std::string_view> parts = split(text, ',');
  const double low = parts.size() == 2 ? parse_number(parts[0]) : 0;
  const double high = parse_number(parts.back());
  if (parts.size() > 2 || low < 0 || low >= high || high > 1)
    reject(text, "[LOW,]HIGH with 0 <= LOW < HIGH <= 1");
  if (n == 0) return {};
  const auto place = [n](double share) -> Index { return std::llround(share * static_cast<double>(n)); };
  const Index begin = std::min(place(low), n - 1);
  return {begin, std::max(place(high), begin + 1)};
}

}  // namespace tandem::testing
