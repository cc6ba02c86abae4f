#include "testers/sizes.hpp"

#include <charconv>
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

}  // namespace tandem::testing
