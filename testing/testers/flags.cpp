#include "testers/flags.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <stdexcept>

#include "problems/batched.hpp"
#include "tandem/tandem.h"
#include "testers/routing.hpp"
#include "testers/sizes.hpp"

namespace tandem::testing {
namespace {

/// A variable's value as its flag spells it. The library judges it, so that both allow the same.
std::string from_environment(const char* variable) {
  const char* const given = std::getenv(variable);
  std::string value = given != nullptr && *given != '\0' ? given : "auto";
  if (tandem_set_option(variable, value.c_str()) != 0) throw std::invalid_argument(tandem_last_error());
  tandem_set_option(variable, nullptr);
  for (char& c : value) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return value;
}

Flags::List or_environment(const Flags::List& given, const char* variable) {
  return given.empty() ? Flags::List{from_environment(variable)} : given;
}

std::vector<Case> chosen_routines(const Flags& flags) {
  std::vector<Case> chosen;
  for (const std::string& name : flags.routines) {
    const std::size_t before = chosen.size();
    for (const Listing& listed : listings) {
      // Without a precision, symm stands for the complex Hermitian routine too.
      const bool as_symmetric =
          listed.name.starts_with("he") && name == "sy" + std::string(listed.name.substr(2));
      const bool suits_all = flags.batches.empty() || has_batched_form(listed.routine);
      const bool all_precisions =
          name == listed.name || name == listed.real_name || as_symmetric || (name == "all" && suits_all);
      for (const char scalar : scalar_letters) {
        const Case spec{{listed.routine}, scalar, flags.matrix};
        if (!spec.name().empty() && (all_precisions || name == spec.name())) chosen.push_back(spec);
      }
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
  if (shapes.empty() && !flags.batches.empty()) return {{8, 8}, {32, 32}, {128, 128}};
  if (shapes.empty()) return {{1000, 1000}, {2000, 2000}, {4000, 4000}};
  return shapes;
}

/// Replaces each case by one for each value, if its routine takes the parameter.
void vary(std::vector<Case>& cases, bool Takes::* parameter, const Flags::List& values,
          void (*set)(Case&, const std::string&)) {
  std::vector<Case> varied;
  for (const Case& spec : cases) {
    if (parameter != nullptr && !(spec.takes().*parameter)) {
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

void vary_condition(std::vector<Case>& cases, const Flags::List& texts) {
  std::vector<double> conditions;
  for (const std::string& text : texts) {
    for (const double cond : parse_conditions(text)) conditions.push_back(cond);
  }
  std::vector<Case> varied;
  for (const Case& spec : cases) {
    for (const double cond : conditions) {
      varied.emplace_back(spec).matrix.cond = cond;
      if (!has_prescribed_condition(spec.matrix.kind)) break;
    }
  }
  cases = std::move(varied);
}

/// What the routine would need to take this case. Empty if it takes it.
std::string unmet_need(const Case& spec) {
  const Takes& takes = spec.takes();
  const Shapes shapes = spec.description().shapes;
  if (spec.batch > 0 && !has_batched_form(spec.routine)) return "one matrix at a time";
  if (shapes == Shapes::square && spec.m != spec.n) return "square matrices";
  if (shapes == Shapes::tall && spec.m < spec.n) return "matrices with m >= n";
  if (shapes == Shapes::wide && spec.m > spec.n) return "matrices with m <= n";
  if (!takes.depth && spec.k > std::min(spec.m, spec.n)) return "k <= min(m, n)";
  if (const auto* places = std::get_if<Range>(&spec.subset); places != nullptr && places->end > spec.n)
    return "--irange within the order";
  if (spec.active.end > spec.n) return "--active within the order";
  if (spec.jobu == SingularVectors::overwrite && spec.jobvt == spec.jobu) return "one job O";
  const bool both_sides = spec.jobvl == Job::vectors && spec.jobvr == Job::vectors;
  if ((spec.sense == Sense::values || spec.sense == Sense::both) && !both_sides)
    return "-LV -RV with --sense E or B";
  if (takes.unitary && !spec.is_real() && spec.trans == Op::transpose) return "--trans N or C when complex";
  if (takes.symmetric && !spec.is_real() && spec.trans == Op::adjoint) return "--trans N or T when complex";
  return {};
}

void leave_out_impossible(std::vector<Case>& cases, std::set<std::string>& notes) {
  std::string reason;
  std::erase_if(cases, [&](const Case& spec) {
    const std::string need = unmet_need(spec);
    if (need.empty()) return false;
    reason = std::string(listing(spec.routine).name) + " takes only " + need;
    notes.insert(reason + ", so other cases are left out");
    return true;
  });
  if (cases.empty()) throw std::invalid_argument(reason);
}

/// Each has a letter in front that tells its flag.
Flags::List chosen_subsets(const Flags& flags) {
  Flags::List subsets;
  for (const std::string& text : flags.index_ranges) subsets.push_back('I' + text);
  for (const std::string& text : flags.value_ranges) subsets.push_back('V' + text);
  for (const std::string& text : flags.fractions) subsets.push_back('F' + text);
  return subsets.empty() ? Flags::List{"A"} : subsets;
}

void set_subset(Case& spec, const std::string& subset) {
  const std::string text = subset.substr(1);
  if (subset[0] == 'I') spec.subset = parse_places(text);
  if (subset[0] == 'V') spec.subset = parse_interval(text);
  if (subset[0] == 'F') spec.subset = parse_fraction(text, spec.n);
}

using Text = const std::string&;

/// The options of the Hessenberg and bidiagonal reductions and of their drivers.
void vary_two_sided(std::vector<Case>& cases, const Flags& flags) {
  vary(cases, &Takes::active, flags.actives, [](Case& c, Text pair) {
    if (pair != "all") c.active = parse_places(pair);
  });
  vary(cases, &Takes::rcond, flags.rconds, [](Case& c, Text number) { c.rcond = parse_number(number); });
  vary(cases, &Takes::vect, flags.factors,
       [](Case& c, Text letter) { c.vect = BidiagonalFactor{letter[0]}; });
  vary(cases, &Takes::jobu, flags.jobu, [](Case& c, Text letter) { c.jobu = SingularVectors{letter[0]}; });
  vary(cases, &Takes::jobvt, flags.jobvt, [](Case& c, Text letter) { c.jobvt = SingularVectors{letter[0]}; });
  vary(cases, &Takes::balanc, flags.balancings, [](Case& c, Text letter) { c.balanc = Balance{letter[0]}; });
  vary(cases, &Takes::jobvl, flags.jobvl, [](Case& c, Text letter) { c.jobvl = Job{letter[0]}; });
  vary(cases, &Takes::jobvr, flags.jobvr, [](Case& c, Text letter) { c.jobvr = Job{letter[0]}; });
  vary(cases, &Takes::sense, flags.senses, [](Case& c, Text letter) { c.sense = Sense{letter[0]}; });
  vary(cases, &Takes::sorts, flags.sorts, [](Case& c, Text letter) { c.sorts = letter == "S"; });
}

/// -J also says whether stedc has vectors, and then --compz which.
void vary_vectors(std::vector<Case>& cases, const Flags& flags) {
  std::vector<Case> varied;
  for (Case spec : cases) {
    const Takes& takes = spec.takes();
    for (const std::string& job : takes.jobz || takes.compz ? flags.jobs : Flags::List{"V"}) {
      spec.jobz = Job{job[0]};
      for (const std::string& basis : takes.compz&& job == "V" ? flags.bases : Flags::List{"N"}) {
        spec.compz = Basis{basis[0]};
        varied.push_back(spec);
      }
    }
  }
  cases = std::move(varied);
}

/// A number of members, or of megabytes for all of A.
void set_batch(Case& spec, Text text) {
  const bool by_size = text.ends_with("MB");
  const Index number = parse_count(text.substr(0, text.size() - (by_size ? 2 : 0)));
  if (number == 0) throw std::invalid_argument("a batch has at least 1 member");
  const Index bytes = std::max<Index>(1, spec.m * spec.n) * static_cast<Index>(spec.element_size());
  spec.batch = by_size ? std::max<Index>(1, number * 1'000'000 / bytes) : number;
}

std::vector<Case> chosen_cases(const Flags& flags, std::set<std::string>& notes) {
  std::vector<Case> cases;
  const std::vector<Shape> shapes = chosen_shapes(flags);
  for (const Case& spec : chosen_routines(flags)) {
    for (const auto [m, n] : shapes) cases.push_back({{spec.routine, n, 1, m}, spec.scalar, spec.matrix});
  }

  Flags::List triangles;
  if (flags.lower || !flags.upper) triangles.emplace_back("L");
  if (flags.upper) triangles.emplace_back("U");

  vary(cases, nullptr, flags.kinds, [](Case& c, Text name) { c.matrix.kind = kind_named(name); });
  vary_condition(cases, flags.conditions);
  if (!flags.batches.empty()) vary(cases, nullptr, flags.batches, set_batch);
  vary(cases, &Takes::k, flags.reflectors,
       [](Case& c, Text count) { c.k = count == "all" ? std::min(c.m, c.n) : parse_count(count); });
  vary(cases, &Takes::nrhs, flags.nrhs,
       [](Case& c, Text count) { c.nrhs = count == "n" ? c.n : parse_count(count); });
  vary_two_sided(cases, flags);
  vary(cases, &Takes::itype, flags.pencils,
       [](Case& c, Text digit) { c.itype = static_cast<Pencil>(parse_count(digit)); });
  vary_vectors(cases, flags);
  vary(cases, &Takes::subset, chosen_subsets(flags), set_subset);
  vary(cases, &Takes::norm, flags.norms,
       [](Case& c, Text letter) { c.norm = letter == "I" ? Norm::infinity : Norm::one; });
  vary(cases, &Takes::side, flags.sides, [](Case& c, Text letter) { c.side = Side{letter[0]}; });
  vary(cases, &Takes::uplo, triangles, [](Case& c, Text letter) { c.uplo = Uplo{letter[0]}; });
  vary(cases, &Takes::trans, flags.trans, [](Case& c, Text letter) { c.trans = Op{letter[0]}; });
  vary(cases, &Takes::diag, flags.diag, [](Case& c, Text letter) { c.diag = Diag{letter[0]}; });
  leave_out_impossible(cases, notes);
  return cases;
}

std::vector<std::optional<Index>> chosen_blocks(const Flags& flags) {
  std::vector<std::optional<Index>> blocks;
  for (const std::string& text : or_environment(flags.blocks, "TANDEM_BLOCK")) {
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

std::vector<Memory> memories_named(const Flags::List& names) {
  std::vector<Memory> memories;
  for (const std::string& text : names) {
    for (const Memory memory : {Memory::host, Memory::pinned, Memory::device}) {
      if (text == name(memory)) memories.push_back(memory);
    }
  }
  return memories;
}

void check_drop_in(const Plan& plan) {
  if (plan.cases.front().batch > 0) throw std::invalid_argument("the drop-in has no batched routines");
  if (std::ranges::count(plan.memories, Memory::device) > 0)
    throw std::invalid_argument("--drop-in takes no arrays in device memory");
  if (!drop_in_is_preloaded())
    throw std::invalid_argument("--drop-in needs libtandem_lapack.so in LD_PRELOAD, as `tandem run` puts it");
}

}  // namespace

Flags default_flags(const Program& program) {
  Flags flags;
  if (!program.routine.empty()) flags.routines = {program.routine};
  if (program.benchmark) {
    flags.protocol = {.warmup = 1, .iterations = 3};
    for (const PeerOffer& offer : program.peers) flags.peers.push_back(offer.name);
  }
  return flags;
}

Plan make_plan(const Program& program, const Flags& flags) {
  Plan plan;
  plan.cases = chosen_cases(flags, plan.notes);
  plan.memories = memories_named(flags.memories);
  plan.peer_memories = memories_named(flags.peer_memories);
  plan.drop_in = flags.drop_in;
  if (plan.drop_in) check_drop_in(plan);
  plan.panels = or_environment(flags.panels, "TANDEM_PANEL");
  plan.stages = or_environment(flags.stages, "TANDEM_STAGES");
  plan.precisions = or_environment(flags.precisions, "TANDEM_MIXED_PRECISION");
  plan.blocks = chosen_blocks(flags);
  plan.backend = flags.backend.empty() ? from_environment("TANDEM_BACKEND") : flags.backend;
  for (const PeerOffer& offer : program.peers) {
    if (offer.only_with != nullptr && std::none_of(plan.cases.begin(), plan.cases.end(), offer.only_with))
      continue;
    if (std::count(flags.peers.begin(), flags.peers.end(), offer.name) > 0) plan.peers.push_back(offer);
  }
  plan.protocol = flags.protocol;
  plan.protocol.settle = program.benchmark || !plan.peers.empty();
  plan.peak_memory = program.benchmark;
  plan.json = flags.json;
  return plan;
}

}  // namespace tandem::testing
