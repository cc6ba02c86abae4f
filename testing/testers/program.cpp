#include "testers/program.hpp"

#include <exception>
#include <fstream>
#include <iostream>
#include <sstream>

#include "support/host_lapack.hpp"
#include "tandem/tandem.h"
#include "testers/report/progress.hpp"
#include "testers/routing.hpp"
#include "testers/sweep.hpp"

namespace tandem::testing {
namespace {

void note(const Program& program, const std::string& text) {
  std::cerr << program.name << ": " << text << '\n';
}

/// Empty if there is a GPU. Starts it, which keeps most of that cost out of the first row.
std::string why_no_gpu() {
  force_backend("cuda");
  void* probe = nullptr;
  const Index result = tandem_malloc_device(&probe, 1);
  if (result == TANDEM_ERROR_UNAVAILABLE) return tandem_last_error();
  checked(result);
  checked(tandem_free(probe));
  return {};
}

/// Settles the back end, and trims the plan to what it can do. False if it insists on a GPU in vain.
bool choose_backend(const Program& program, Plan& plan) {
  if (plan.backend == "auto" || plan.backend == "cuda") {
    const std::string reason = why_no_gpu();
    if (!reason.empty()) note(program, "there is no GPU to use: " + reason);
    if (!reason.empty() && plan.backend == "cuda") return false;
    plan.backend = reason.empty() ? "cuda" : "cpu";
  }
  force_backend(plan.backend);

  if (plan.backend == "cpu") {
    note(program, "Tandem hands every call to the host LAPACK, and all arrays are in host memory");
    plan.memories = {Memory::host};
  }
  std::erase_if(plan.peers, [&](const PeerOffer& offer) {
    const bool unusable = offer.needs_gpu && plan.backend != "cuda";
    if (unusable) note(program, offer.name + " is left out, as it runs only beside the cuda back end");
    return unusable;
  });
  return true;
}

std::optional<std::string> card_in_use() {
  constexpr std::string_view key = "gpu: ";
  std::istringstream description(tandem_describe());
  for (std::string line; std::getline(description, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return std::nullopt;
}

Machine describe_machine(const Plan& plan, const Peers& peers) {
  Machine machine{
      .card = plan.backend == "cpu" ? std::nullopt : card_in_use(),
      .host_threads = host::threads(),
      .versions = {{"tandem", tandem_version()}},
  };
  for (const auto& [name, peer] : peers) machine.versions.merge(peer->versions());
  return machine;
}

void write_file(const std::string& path, const std::string& text) {
  std::ofstream file(path);
  if (!(file << text << std::flush)) throw std::runtime_error("cannot write " + path);
}

ExitStatus carry_out(const Program& program, Plan plan) {
  for (const std::string& text : plan.notes) note(program, text);
  if (!choose_backend(program, plan)) return exit_no_gpu;
  Peers peers;
  for (const PeerOffer& offer : plan.peers) peers[offer.name] = offer.start();
  const Machine machine = describe_machine(plan, peers);

  const bool table = plan.json != "-";
  JsonReport json(plan, machine);
  Index rows = 0;
  Index failures = 0;
  // After every row, so that a run that is cut short keeps what it has measured.
  const auto save = [&] {
    if (table && !plan.json.empty()) write_file(plan.json, json.text());
  };
  save();
  if (table) std::cout << table_heading(plan, machine) << std::flush;
  Progress progress(program.name, plan.cases.size());
  for (const Case& spec : plan.cases) {
    progress.begin(spec);
    sweep(plan, peers, spec, [&](const Row& row) {
      ++rows;
      if (!row.ok()) ++failures;
      if (!plan.json.empty()) json.add(row);
      progress.hide();
      if (table) std::cout << table_line(plan, row) << std::flush;
      progress.show();
      save();
    });
  }
  progress.hide();
  if (!table) std::cout << json.text();

  if (failures == 0) return exit_passed;
  note(program, std::to_string(failures) + " of " + std::to_string(rows) + " rows failed");
  return exit_failed;
}

}  // namespace

ExitStatus run_program(const Program& program, int argc, const char* const* argv) {
  try {
    auto parsed = parse_command_line(program, argc, argv);
    if (const auto* status = std::get_if<ExitStatus>(&parsed)) return *status;
    return carry_out(program, std::get<Plan>(std::move(parsed)));
  } catch (const std::exception& error) {
    note(program, error.what());
    return exit_failed;
  }
}

}  // namespace tandem::testing
