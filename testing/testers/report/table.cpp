// The report as text. Lines that are not results start with #.
#include <fmt/core.h>

#include <cmath>

#include "testers/report/report.hpp"

namespace tandem::testing {
namespace {

struct Cell {
  std::string title;
  int width;
  std::string text;
};

std::string fixed(std::optional<double> value, int decimals, double unit = 1) {
  return value ? fmt::format("{:.{}f}", *value / unit, decimals) : "-";
}

std::string milliseconds(const Measurement& measurement) { return fixed(measurement.seconds(), 3, 1e-3); }

std::string count(std::optional<Index> value) { return value ? std::to_string(*value) : "-"; }

std::string letters(const Case& spec) {
  const Takes& takes = spec.takes();
  std::string text;
  if (takes.vect) text += static_cast<char>(spec.vect);
  if (takes.jobu) text += static_cast<char>(spec.jobu);
  if (takes.jobvt) text += static_cast<char>(spec.jobvt);
  if (takes.sense) text += static_cast<char>(spec.balanc);
  if (takes.jobvl) text += {static_cast<char>(spec.jobvl), static_cast<char>(spec.jobvr)};
  if (takes.sense) text += static_cast<char>(spec.sense);
  if (takes.itype) text += std::to_string(static_cast<int>(spec.itype));
  if (takes.jobz || takes.compz)
    text += takes.compz ? static_cast<char>(spec.compz) : static_cast<char>(spec.jobz);
  if (takes.norm) text += static_cast<char>(spec.norm);
  if (takes.side) text += static_cast<char>(spec.side);
  if (takes.uplo) text += static_cast<char>(spec.uplo);
  if (takes.trans) text += static_cast<char>(spec.trans);
  if (takes.diag) text += static_cast<char>(spec.diag);
  return text.empty() ? "-" : text;
}

std::string places_text(Range places) { return fmt::format("{}:{}", places.begin + 1, places.end); }

std::string subset_text(const Case& spec) {
  if (const auto* places = std::get_if<Range>(&spec.subset)) return places_text(*places);
  if (const auto* values = std::get_if<Interval>(&spec.subset))
    return fmt::format("({},{}]", values->lower, values->upper);
  return spec.takes().subset ? "all" : "-";
}

std::vector<Cell> cells(const Plan& plan, const Row& row) {
  const Case& spec = row.spec;
  const Takes& takes = spec.takes();
  const auto any_case = [&](auto holds) { return std::any_of(plan.cases.begin(), plan.cases.end(), holds); };
  const bool long_name = any_case([](const Case& c) { return c.name().size() > 9; });
  std::vector<Cell> line{
      {"# routine",
       spec.batch > 0 ? 14
       : long_name    ? 13
                      : 9,
       spec.name()},
      {"m", 7, std::to_string(spec.m)},
      {"n", 7, std::to_string(spec.n)},
  };
  if (spec.batch > 0) line.push_back({"batch", 8, std::to_string(spec.batch)});
  if (any_case([](const Case& c) { return c.takes().k; })) {
    line.push_back({"k", 5, takes.k ? std::to_string(spec.k) : "-"});
  }
  line.push_back({"nrhs", 5, takes.nrhs ? std::to_string(spec.nrhs) : "-"});
  line.push_back({"opts", 4, letters(spec)});
  if (any_case([](const Case& c) { return c.takes().subset; })) {
    line.push_back({"subset", 11, subset_text(spec)});
    line.push_back({"found", 5, takes.subset ? count(row.found) : "-"});
  }
  if (any_case([](const Case& c) { return c.active.size() != c.n; })) {
    line.push_back({"active", 11, takes.active ? places_text(spec.active) : "-"});
  }
  if (any_case([](const Case& c) { return c.takes().rcond; })) {
    line.push_back({"rcond", 7, takes.rcond ? fmt::format("{:.3g}", spec.rcond) : "-"});
    line.push_back({"rank", 5, takes.rcond ? count(row.found) : "-"});
  }
  if (any_case([](const Case& c) { return c.sorts; }))
    line.push_back({"sdim", 5, spec.sorts ? count(row.found) : "-"});
  if (any_case([](const Case& c) { return c.matrix.kind != Kind::random; })) {
    const bool wide = any_case([](const Case& c) { return name(c.matrix.kind).size() > 12; });
    line.push_back({"matrix", wide ? 15 : 12, std::string(name(spec.matrix.kind))});
  }
  if (any_case([](const Case& c) { return has_prescribed_condition(c.matrix.kind); })) {
    const bool applies = has_prescribed_condition(spec.matrix.kind);
    line.push_back({"cond", 7, applies ? fmt::format("{:.3g}", spec.matrix.cond) : "-"});
  }
  line.push_back({"memory", 6, std::string(name(row.memory))});
  line.push_back({"on", 4, plan.backend});
  line.push_back({"panel", 5, takes.panels ? row.panel : "-"});
  if (any_case([](const Case& c) { return c.has_stages(); })) {
    line.push_back({"stages", 6, spec.has_stages() ? row.stages : "-"});
  }
  line.push_back({"nb", 4, row.block ? std::to_string(*row.block) : "auto"});
  const bool mixed = plan.has_mixed_case();
  if (mixed) {
    line.push_back({"precision", 10, spec.refines() ? row.precision : "-"});
    line.push_back({"iter", 4, count(row.tandem.iter)});
  }
  line.push_back({"ms", 10, milliseconds(row.tandem)});
  line.push_back({"GFLOP/s", 8, fixed(row.gflops(row.tandem), 1)});
  line.push_back({"error", 8, row.tandem.error ? fmt::format("{:.2g}", *row.tandem.error) : "-"});
  if (plan.peak_memory) {
    const auto mebibytes = [&](Index PeakMemory::* kind) {
      return row.peak ? fixed(static_cast<double>(*row.peak.*kind), 0, 1 << 20) : "-";
    };
    line.push_back({"dev_MiB", 7, mebibytes(&PeakMemory::device)});
    line.push_back({"pin_MiB", 7, mebibytes(&PeakMemory::pinned)});
  }
  for (const PeerOffer& offer : plan.peers) {
    const auto found = row.peers.find(offer.name);
    const Measurement peer = found != row.peers.end() ? found->second : Measurement{};
    const std::string title = offer.name + "_ms";
    line.push_back({title, std::max(11, static_cast<int>(title.size())), milliseconds(peer)});
    line.push_back({"ratio", 6, fixed(row.ratio(peer), 2)});
    if (mixed) line.push_back({"steps", 5, count(peer.iter)});
  }
  return line;
}

std::string join(const std::vector<Cell>& line, std::string Cell::* part) {
  std::string text = fmt::format("{:<{}}", line[0].*part, line[0].width);
  for (std::size_t i = 1; i < line.size(); ++i) text += fmt::format(" {:>{}}", line[i].*part, line[i].width);
  return text;
}

std::string status(const Plan& plan, const Row& row) {
  std::string text = "failed";
  if (row.ok()) text = plan.protocol.check ? "ok" : "unchecked";
  if (!row.tandem.ok()) text += fmt::format(" ({})", row.tandem.failure);
  for (const auto& [name, peer] : row.peers) {
    if (!peer.ok()) text += fmt::format(" ({}: {})", name, peer.failure);
  }
  return text;
}

}  // namespace

std::string table_heading(const Plan& plan, const Machine& machine) {
  std::string text =
      fmt::format("# card: {}; host threads: {}\n#", machine.card.value_or("none"), machine.host_threads);
  for (const auto& [name, version] : machine.versions) text += fmt::format(" {}: {};", name, version);
  text.back() = '\n';
  const Protocol& protocol = plan.protocol;
  text += fmt::format("# median of {} after {} to warm up", protocol.iterations, protocol.warmup);
  if (plan.drop_in) text += "; through the drop-in";
  if (std::isfinite(protocol.peer_once))
    text += fmt::format("; a peer stops at a call of over {} s", protocol.peer_once);
  text += plan.peers.empty() ? "\n" : "; ratio: the peer's time over Tandem's\n";
  const Row blank{.spec = plan.cases.front(), .panel = {}};
  return text + join(cells(plan, blank), &Cell::title) + "  status\n";
}

std::string table_line(const Plan& plan, const Row& row) {
  return join(cells(plan, row), &Cell::text) + "  " + status(plan, row) + '\n';
}

}  // namespace tandem::testing
