// The one-screen table of `pairbench` without a command.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reports/record/derived.h"
#include "reports/record/format.h"
#include "reports/text/tables.h"

namespace pairbench::reports {
namespace {

enum class PhaseGroup {
  Decomposition,
  Search,
  Prune,
  LocalForce,
  NonLocalForce,
  Mesh,
  OneFour,
  BufferOperations,
  Upload,
  Download,
  Halo,
  Other
};

constexpr std::array kPhaseGroupNames = {
    "Domain decomposition", "Pair search",    "Pair-list pruning", "Nonbonded, local",
    "Nonbonded, non-local", "PME mesh",       "1-4 pairs",         "Buffer operations",
    "Copies to device",     "Copies to host", "Halo exchange",     "Other"};

PhaseGroup classifyPhase(const PhaseTiming& phase) {
  using enum PhaseGroup;
  const std::string& name = phase.name;
  if (name == "partition") return Decomposition;
  if (name == "search" || name == "clear") return Search;
  if (name == "prune") return Prune;
  if (name.starts_with("force")) return phase.locality == "local" ? LocalForce : NonLocalForce;
  if (name.starts_with("pme_") || name.starts_with("mesh_") || name == "exclusion_correction") return Mesh;
  if (name == "one_four") return OneFour;
  if (name == "x_convert" || name == "f_reduce") return BufferOperations;
  if (name.starts_with("halo")) return Halo;
  if (name.ends_with("_h2d")) return Upload;
  return name.ends_with("_d2h") ? Download : Other;
}

std::string formatTimeAndShare(double us, const Run& run) {
  return fmt::format("{} {:3.0f} %", us < 999.95 ? fmt::format("{:.1f}", us) : formatNumber(us),
                     100 * us / run.stepUs);
}

std::string formatGroupTime(const Run& run, PhaseGroup group) {
  std::optional<double> us;
  for (const PhaseTiming& phase : run.phases) {
    if (phase.count > 0 && !isHostMotion(phase) && classifyPhase(phase) == group)
      us = us.value_or(0) + computeUsPerStep(phase, run);
  }
  return us ? formatTimeAndShare(*us, run) : "";
}

}  // namespace

Section makeOverviewSection(const Result& result) {
  const Run& first = result.runs.at(0);
  Section section{.title = formatRunTitle(first), .columns = {{"µs and % of step"}}};
  std::set<std::string> notes;
  double maxError = 0;
  for (const Run& run : result.runs) {
    section.columns.push_back({formatCount(run.configuration.domains, "domain"), ColumnKind::Number});
    notes.insert(run.notes.begin(), run.notes.end());
    maxError = std::max(maxError, run.verification.relativeRmsError.value_or(0));
  }
  const auto addRow = [&](std::string heading, const auto& formatCell) {
    Row row{std::move(heading)};
    for (const Run& run : result.runs) row.push_back(formatCell(run));
    if (std::ranges::count(row, "") < std::ssize(result.runs)) section.rows.push_back(std::move(row));
  };
  addRow("Search runs on", [](const Run& run) { return run.configuration.search; });
  addRow("Force terms", [](const Run& run) { return run.configuration.system.terms; });
  for (std::size_t group = 0; group < kPhaseGroupNames.size(); ++group) {
    addRow(kPhaseGroupNames.at(group),
           [&](const Run& run) { return formatGroupTime(run, static_cast<PhaseGroup>(group)); });
  }
  addRow("Step, wall time", [](const Run& run) { return formatTimeAndShare(run.stepUs, run); });
  addRow("ns/day at " + formatTimeStep(getTimeStepPs(first)),
         [](const Run& run) { return formatNumber(run.nsPerDay); });
  addRow("Energy per step", [](const Run& run) { return formatEnergy(run.energyPerStepJ); });
  section.notes = {
      "Phases overlap. ns/day covers these force terms only. --verbose shows more.",
      "Forces match the reference, with an RMS error of at most " + formatNumber(maxError) + "."};
  section.notes.insert(section.notes.end(), notes.begin(), notes.end());
  return section;
}

}  // namespace pairbench::reports
