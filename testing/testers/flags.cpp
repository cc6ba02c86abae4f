#include "testers/flags.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "testers/routines.hpp"
#include "testers/sizes.hpp"

namespace tandem::testing {
namespace {

std::string from_environment(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : "auto";
}

std::vector<const Routine*> chosen_routines(const Flags& flags) {
  std::vector<const Routine*> chosen;
  for (const std::string& name : flags.routines) {
    const std::size_t before = chosen.size();
    for (const Routine& routine : routines()) {
      if (name == routine.name() || name == routine.family || name == "all") chosen.push_back(&routine);
    }
    if (chosen.size() == before) throw std::invalid_argument("there is no routine '" + name + "'");
  }
  return chosen;
}

std::vector<Shape> chosen_shapes(const Flags& flags) {
  std::vector<Shape> shapes;
  for (const std::string& text : flags.orders) {
    for (const Index n : parse_range(text)) shapes.push_back({n, n});
  }
  for (const std::string& text : flags.shapes) {
    for (const Shape shape : parse_shapes(text)) shapes.push_back(shape);
  }
  if (shapes.empty()) return {{1000, 1000}, {2000, 2000}, {4000, 4000}};
  return shapes;
}

/// Replaces each case by one for each value, if its routine takes the parameter.
void vary(std::vector<Case>& cases, bool Parameters::* parameter, const Flags::List& values,
          void (*set)(Case&, const std::string&)) {
  std::vector<Case> varied;
  for (const Case& spec : cases) {
    if (parameter != nullptr && !(spec.routine->takes.*parameter)) {
      varied.push_back(spec);
    } else {
      for (const std::string& value : values) set(varied.emplace_back(spec), value);
    }
  }
  cases = std::move(varied);
}

Kind kind_named(const std::string& name) {
  for (const auto& [known, kind] : kind_names) {
    if (known == name) return kind;
  }
  throw std::invalid_argument("there is no kind of matrix '" + name + "'");
}

std::vector<Case> chosen_cases(const Flags& flags) {
  std::vector<Case> cases;
  const std::vector<Shape> shapes = chosen_shapes(flags);
  for (const Routine* routine : chosen_routines(flags)) {
    for (const auto [m, n] : shapes) {
      if (m == n || routine->takes.m)
        cases.push_back({.routine = routine, .m = m, .n = n, .matrix = flags.matrix});
    }
  }
  if (cases.empty()) throw std::invalid_argument("these routines take only square matrices");

  Flags::List triangles;
  if (flags.lower || !flags.upper) triangles.emplace_back("L");
  if (flags.upper) triangles.emplace_back("U");

  using Text = const std::string&;
  vary(cases, nullptr, flags.kinds, [](Case& c, Text name) { c.matrix.kind = kind_named(name); });
  vary(cases, &Parameters::nrhs, flags.nrhs,
       [](Case& c, Text count) { c.nrhs = count == "n" ? c.n : parse_count(count); });
  vary(cases, &Parameters::uplo, triangles, [](Case& c, Text letter) { c.uplo = Uplo{letter[0]}; });
  vary(cases, &Parameters::trans, flags.trans, [](Case& c, Text letter) { c.trans = Op{letter[0]}; });
  vary(cases, &Parameters::diag, flags.diag, [](Case& c, Text letter) { c.diag = Diag{letter[0]}; });
  return cases;
}

std::vector<std::optional<Index>> chosen_blocks(const Flags& flags) {
  std::vector<std::optional<Index>> blocks;
  for (const std::string& given : flags.blocks) {
    // A thread cannot unset TANDEM_BLOCK, so that is the size which "auto" gets.
    const std::string text = given == "auto" ? from_environment("TANDEM_BLOCK") : given;
    if (text == "auto") {
      blocks.emplace_back();
      continue;
    }
    for (const Index block : parse_range(text)) {
      if (block == 0) throw std::invalid_argument("a block size is at least 1");
      blocks.emplace_back(block);
    }
  }
  return blocks;
}

}  // namespace

Flags default_flags(const Program& program) {
  Flags flags;
  if (!program.routine.empty()) flags.routines = {program.routine};
  flags.backend = from_environment("TANDEM_BACKEND");
  flags.panels = {from_environment("TANDEM_PANEL")};
  if (program.benchmark) {
    flags.protocol = {.warmup = 1, .iterations = 3};
    for (const PeerOffer& offer : program.peers) flags.peers.push_back(offer.name);
  }
  return flags;
}

Plan make_plan(const Program& program, const Flags& flags) {
  Plan plan;
  plan.cases = chosen_cases(flags);
  for (const std::string& text : flags.memories) {
    for (const Memory memory : {Memory::host, Memory::pinned, Memory::device}) {
      if (text == name(memory)) plan.memories.push_back(memory);
    }
  }
  plan.panels = flags.panels;
  plan.blocks = chosen_blocks(flags);
  plan.backend = flags.backend;
  for (const PeerOffer& offer : program.peers) {
    if (std::count(flags.peers.begin(), flags.peers.end(), offer.name) > 0) plan.peers.push_back(offer);
  }
  plan.protocol = flags.protocol;
  plan.protocol.settle = program.benchmark || !plan.peers.empty();
  plan.peak_memory = program.benchmark;
  plan.json = flags.json;
  return plan;
}

}  // namespace tandem::testing
