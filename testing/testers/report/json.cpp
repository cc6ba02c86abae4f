// The report as JSON. docs/developer/benchmarking.md lists the keys, which scripts rely on.
#include <nlohmann/json.hpp>
#include <sstream>

#include "testers/report/report.hpp"

namespace tandem::testing {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class T>
Json when(bool applies, const T& value) {
  return applies ? Json(value) : Json();
}

std::string letter(auto option) { return {static_cast<char>(option)}; }

Json describe(const Row& row, const Measurement& measurement) {
  Json json;
  json["seconds"] = or_null(measurement.seconds());
  json["samples"] = measurement.samples;
  json["gflops"] = or_null(row.gflops(measurement));
  json["error"] = or_null(measurement.error);
  json["iter"] = or_null(measurement.iter);
  json["failure"] = when(!measurement.ok(), measurement.failure);
  return json;
}

void describe_subset(const Row& row, Json& json) {
  const Subset& subset = row.spec.subset;
  const auto* const places = std::get_if<Range>(&subset);
  const auto* const values = std::get_if<Interval>(&subset);
  json["range"] = when(row.spec.takes().subset, letter("AIV"[subset.index()]));
  json["il"] = places != nullptr ? Json(places->begin + 1) : Json();
  json["iu"] = places != nullptr ? Json(places->end) : Json();
  json["vl"] = values != nullptr ? Json(values->lower) : Json();
  json["vu"] = values != nullptr ? Json(values->upper) : Json();
  json["found"] = when(row.spec.takes().subset, or_null(row.found));
}

void describe_two_sided(const Row& row, Json& json) {
  const Case& spec = row.spec;
  const Takes& takes = spec.takes();
  json["ilo"] = when(takes.active, spec.active.begin + 1);
  json["ihi"] = when(takes.active, spec.active.end);
  json["vect"] = when(takes.vect, letter(spec.vect));
  if (takes.jobu && !takes.jobvt) json["jobz"] = letter(spec.jobu);
  json["jobu"] = when(takes.jobvt, letter(spec.jobu));
  json["jobvt"] = when(takes.jobvt, letter(spec.jobvt));
  json["rcond"] = when(takes.rcond, spec.rcond);
  json["rank"] = when(takes.rcond, or_null(row.found));
  json["balanc"] = when(takes.sense, letter(spec.balanc));
  json["jobvl"] = when(takes.jobvl, letter(spec.jobvl));
  json["jobvr"] = when(takes.jobvl, letter(spec.jobvr));
  json["sense"] = when(takes.sense, letter(spec.sense));
  json["sort"] = when(takes.sorts, std::string(spec.sorts ? "S" : "N"));
  json["sdim"] = when(takes.sorts, or_null(row.found));
}

Json describe(const Plan& plan, const Row& row) {
  const Case& spec = row.spec;
  const Takes& takes = spec.takes();
  Json json;
  json["routine"] = spec.name();
  json["m"] = spec.m;
  json["n"] = spec.n;
  json["batch"] = when(spec.batch > 0, spec.batch);
  json["k"] = when(takes.k, spec.k);
  json["nrhs"] = when(takes.nrhs, spec.nrhs);
  json["itype"] = when(takes.itype, static_cast<int>(spec.itype));
  json["jobz"] = when(takes.jobz && !takes.compz, letter(spec.jobz));
  json["compz"] = when(takes.compz, letter(spec.compz));
  describe_subset(row, json);
  describe_two_sided(row, json);
  json["norm"] = when(takes.norm, letter(spec.norm));
  json["side"] = when(takes.side, letter(spec.side));
  json["uplo"] = when(takes.uplo, letter(spec.uplo));
  json["trans"] = when(takes.trans, letter(spec.trans));
  json["diag"] = when(takes.diag, letter(spec.diag));
  json["matrix"] = name(spec.matrix.kind);
  json["cond"] = when(has_prescribed_condition(spec.matrix.kind), spec.matrix.cond);
  json["seed"] = spec.matrix.seed;
  json["memory"] = name(row.memory);
  json["on"] = plan.backend;
  json["panel"] = when(takes.panels, row.panel);
  json["stages"] = when(spec.has_stages(), row.stages);
  json["precision"] = when(spec.refines(), row.precision);
  json["nb"] = or_null(row.block);
  json["flops"] = row.flops;
  json["ok"] = row.ok();
  json["tandem"] = describe(row, row.tandem);
  json["tandem"]["device_peak_bytes"] = row.peak ? Json(row.peak->device) : Json();
  json["tandem"]["pinned_peak_bytes"] = row.peak ? Json(row.peak->pinned) : Json();
  json["peers"] = Json::object();
  for (const auto& [name, peer] : row.peers) {
    json["peers"][name] = describe(row, peer);
    json["peers"][name]["ratio"] = or_null(row.ratio(peer));
  }
  return json;
}

}  // namespace

JsonReport::JsonReport(const Plan& plan, const Machine& machine) : plan_(plan) {
  Json json;
  json["card"] = or_null(machine.card);
  json["host_threads"] = machine.host_threads;
  json["versions"] = machine.versions;
  json["drop_in"] = plan.drop_in;
  json["warmup"] = plan.protocol.warmup;
  json["niter"] = plan.protocol.iterations;
  json["results"] = Json::array();
  frame_ = json.dump(2) + '\n';
}

void JsonReport::add(const Row& row) {
  if (!rows_.empty()) rows_ += ',';
  std::istringstream lines(describe(plan_, row).dump(2));
  for (std::string line; std::getline(lines, line);) rows_.append("\n    ").append(line);
}

std::string JsonReport::text() const {
  return rows_.empty() ? frame_ : std::string(frame_).insert(frame_.rfind(']'), rows_ + "\n  ");
}

}  // namespace tandem::testing
