#include "testers/command_line.hpp"

#include <CLI/CLI.hpp>
#include <iostream>
#include <stdexcept>

#include "tandem/tandem.h"
#include "testers/flags.hpp"

namespace tandem::testing {
namespace {

/// One word each time it is given, so that it cannot swallow the name of a routine.
CLI::Option* add_list(CLI::App& app, const std::string& name, Flags::List& values, const std::string& help) {
  return app.add_option(name, values, help)->delimiter(',')->allow_extra_args(false)->type_name("LIST");
}

/// Values end up spelled as in `choices`.
CLI::Option* add_choices(CLI::App& app, const std::string& name, Flags::List& values,
                         const Flags::List& choices, const std::string& help) {
  return add_list(app, name, values, help)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

/// The comma belongs to the value, so a second value needs the flag again.
void add_pairs(CLI::App& app, const std::string& name, Flags::List& values, const std::string& form,
               const std::string& help) {
  add_list(app, name, values, help)->delimiter('\0')->type_name(form);
}

void add_routines(CLI::App& app, Flags& flags) {
  std::string families;
  for (const Listing& listed : listings) families += ' ' + std::string(listed.real_name);
  app.add_option("routines", flags.routines,
                 "Such as dgetrf; getrf for all four precisions; or all. Known:" + families)
      ->delimiter(',')
      ->type_name("LIST")
      ->required();
}

void add_problem_flags(CLI::App& app, Flags& flags) {
  Flags::List kinds;
  for (const auto& [name, kind] : kind_names) kinds.emplace_back(name);

  app.option_defaults()->group("Problems");
  add_list(app, "-n", flags.orders,
           "Orders: N, FIRST:LAST:STEP or FIRST:LAST:xFACTOR (default: 1000,2000,4000)");
  add_pairs(app, "-N", flags.shapes, "M,N", "A shape; either side may be a range");
  add_list(app, "--batch", flags.batches,
           "Run the batched routine on that many matrices, or on so many bytes of them, as in 200MB");
  add_list(
      app, "-k", flags.reflectors,
      "The reflectors that make up Q, or a product's depth: a number, or all for min(M, N) (default: all)");
  add_list(app, "--nrhs", flags.nrhs,
           "Right-hand sides, or the vectors that Q or a square A multiplies: a number, or n (default: 1)");
  add_choices(app, "--norm", flags.norms, {"1", "O", "I"},
              "The 1-norm (1 or O) or the infinity norm (default: 1)");
  add_choices(app, "--side", flags.sides, {"L", "R"},
              "Multiply by Q or A from the left or the right (default: L)");
  app.add_flag("-L,--lower", flags.lower, "The lower triangle (default)");
  app.add_flag("-U,--upper", flags.upper, "The upper triangle; with -L, both in turn");
  add_choices(app, "--trans", flags.trans, {"N", "T", "C"},
              "Use A or Q, its transpose or its adjoint (default: N)");
  add_choices(app, "--diag", flags.diag, {"N", "U"}, "A stored or a unit diagonal (default: N)");
  add_choices(app, "-J", flags.jobs, {"V", "N"},
              "-JV or -JN: eigenvectors or none; with both, each in turn (default: V)");
  add_choices(app, "--compz", flags.bases, {"I", "V"},
              "stedc's and hseqr's vectors are their matrix's own, or are multiplied by a Q (default: I)");
  add_choices(app, "--itype", flags.pencils, {"1", "2", "3"},
              "A x = w B x, A B x = w x or B A x = w x (default: 1)");
  add_pairs(app, "--irange", flags.index_ranges, "IL,IU",
            "A subset: eigenvalues IL to IU, counted from 1 (default: all eigenvalues)");
  add_pairs(app, "--vrange", flags.value_ranges, "VL,VU", "A subset: the eigenvalues above VL, up to VU");
  add_pairs(app, "--fraction", flags.fractions, "[LOW,]HIGH",
            "A subset: the eigenvalues after the first LOW n, up to number HIGH n");
  add_choices(app, "--matrix", flags.kinds, kinds, "The kind of matrix (default: random)");
  add_list(app, "--cond", flags.conditions,
           "Condition numbers or gradings, or ranges of them, for kinds that have one (default: 1000)");
  app.add_option("--seed", flags.matrix.seed, "Chooses the random entries (default: 1)");
}

void add_two_sided_flags(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("The SVD and general eigenproblems");
  add_choices(
      app, "--jobu", flags.jobu, {"N", "S", "O", "A"},
      "No left singular vectors, the thin ones, those in A's place, or all; gesdd's one job (default: S)");
  add_choices(app, "--jobv,--jobvt", flags.jobvt, {"N", "S", "O", "A"},
              "The same for gesvd's right ones (default: S)");
  add_choices(app, "--vect", flags.factors, {"Q", "P"}, "Which of gebrd's factors (default: Q)");
  add_list(app, "--rcond", flags.rconds,
           "gelsd drops singular values up to this share of the largest (default: -1, for the roundoff)");
  add_pairs(app, "--active", flags.actives, "ILO,IHI",
            "The rows and columns that gehrd and hseqr work on, or all (default: all)");
  add_choices(app, "--jobvl", flags.jobvl, {"V", "N"},
              "Also -LV or -LN: left eigenvectors or none (default: N)");
  add_choices(app, "-R,--jobvr", flags.jobvr, {"V", "N"},
              "-RV or -RN: right eigenvectors or none (default: V)");
  add_choices(app, "--balanc", flags.balancings, {"N", "P", "S", "B"},
              "geevx does not balance, permutes, scales, or does both (default: B)");
  add_choices(
      app, "--sense", flags.senses, {"N", "E", "V", "B"},
      "geevx finds no condition numbers, those of the eigenvalues, of the vectors, or both (default: N)");
  add_choices(app, "--sort", flags.sorts, {"N", "S"},
              "gees does not sort, or puts the left half-plane first (default: N)");
}

/// The arguments in reverse order, as CLI11 takes them, with -LV and -LN spelled out. Before a shape, -LN is
/// -L -N.
std::vector<std::string> reversed_arguments(int argc, const char* const* argv) {
  std::vector<std::string> words;
  for (int i = argc - 1; i > 0; --i) {
    const std::string word = argv[i];
    const bool before_shape = !words.empty() && words.back().find_first_of("0123456789") == 0;
    words.push_back(word == "-LV" || (word == "-LN" && !before_shape) ? "--jobvl=" + word.substr(2) : word);
  }
  return words;
}

void add_tandem_flags(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Tandem");
  app.add_option("--backend", flags.backend,
                 "Where every call runs. auto: cuda if there is a GPU, else cpu (default: TANDEM_BACKEND)")
      ->transform(CLI::IsMember({"auto", "cuda", "sim", "cpu"}, CLI::ignore_case));
  add_choices(app, "--memory", flags.memories, {"host", "pinned", "device"},
              "Where the arrays live (default: host)");
  app.add_flag("--drop-in", flags.drop_in,
               "Run LAPACK's symbols through the preloaded drop-in, which keeps its thresholds");
  add_choices(app, "--panel", flags.panels, {"auto", "cpu", "gpu"},
              "Where panels are factored (default: TANDEM_PANEL)");
  add_choices(app, "--stages", flags.stages, {"auto", "1", "2"},
              "In how many a Hermitian eigensolver reaches tridiagonal form (default: TANDEM_STAGES)");
  add_choices(app, "--precision", flags.precisions, {"auto", "fp64", "fp32", "tf32", "fp16", "split_fp16"},
              "What the mixed-precision solvers factor in (default: TANDEM_MIXED_PRECISION)");
  add_list(app, "--nb", flags.blocks, "Block sizes, ranges of them, or auto (default: TANDEM_BLOCK)");
}

void add_measurement_flags(CLI::App& app, const Program& program, Flags& flags) {
  constexpr int most_rounds = 1'000'000;
  Flags::List peers;
  for (const PeerOffer& offer : program.peers) peers.push_back(offer.name);
  peers.emplace_back("none");

  app.option_defaults()->group("Measurement");
  app.add_option("--niter", flags.protocol.iterations, "Timed runs; the median is reported")
      ->capture_default_str()
      ->check(CLI::Range(1, most_rounds).description(""));
  app.add_option("--warmup", flags.protocol.warmup, "Untimed runs before them")
      ->capture_default_str()
      ->check(CLI::Range(0, most_rounds).description(""));
  app.add_flag("-c,--check,!--no-check", flags.protocol.check, "Check the last result (default), or do not");
  add_choices(
      app, "--peers", flags.peers, peers,
      program.benchmark ? "Who runs beside Tandem (default: all)" : "Who runs beside Tandem (default: none)");
  add_choices(app, "--peer-memory", flags.peer_memories, {"host", "pinned", "device"},
              "The memories in which the GPU's peers run too (default: all)");
  app.add_option("--peer-once", flags.protocol.peer_once,
                 "A peer's call that takes longer is its only one, even as a warm-up")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->type_name("SECONDS");
  app.add_flag("-l,--lapack")->description("Add the host LAPACK to the peers");
  app.add_option("--json", flags.json,
                 "Also write JSON to FILE; without FILE, print it in place of the table")
      ->expected(0, 1)
      ->type_name("[FILE]");
}

}  // namespace

std::variant<Plan, ExitStatus> parse_command_line(const Program& program, int argc, const char* const* argv) {
  Flags flags = default_flags(program);
  CLI::App app(program.purpose, program.name);
  app.footer(
      "A LIST has commas between its values, and every combination of values runs.\n"
      "Exit status: 0 passed, 1 failed, 2 a mistake in the command line, 77 no GPU for --backend cuda.");
  app.set_version_flag("--version", tandem_version());
  if (program.routine.empty()) add_routines(app, flags);
  add_problem_flags(app, flags);
  add_two_sided_flags(app, flags);
  add_tandem_flags(app, flags);
  add_measurement_flags(app, program, flags);

  try {
    app.parse(reversed_arguments(argc, argv));
    if (app.count("--lapack") > 0) flags.peers.emplace_back("lapack");
    if (app.count("--json") > 0 && flags.json.empty()) flags.json = "-";
    return make_plan(program, flags);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_passed : exit_usage;
  } catch (const std::invalid_argument& error) {
    std::cerr << program.name << ": " << error.what() << '\n';
    return exit_usage;
  }
}

}  // namespace tandem::testing
