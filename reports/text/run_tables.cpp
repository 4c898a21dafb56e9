// The tables of timed runs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "reports/record/derived.h"
#include "reports/record/format.h"
#include "reports/record/keys.h"
#include "reports/text/tables.h"
#include "support/strings.h"

namespace pairbench::reports {
namespace {

std::vector<std::string> formatSummaryLines(const Run& run) {
  std::vector<std::string> lines{formatSettings(run.configuration)};
  if (run.steps > 0) {
    lines.push_back(fmt::format("Step: {} µs ± {} of wall time (mean of {}, {} with a search)",
                                formatNumber(run.stepUs), formatPercent(run.stepNoise),
                                formatCount(run.steps, "step"), formatInteger(run.searchSteps)));
  }
  if (run.deviceUs && *run.deviceUs > 0) {
    lines.push_back(fmt::format("Kernels: {} µs ± {} per step, with pruning and search",
                                formatNumber(run.deviceUs), formatPercent(run.deviceNoise)));
  }
  if (!run.haloTransport.empty()) lines.push_back("Halo transport: " + run.haloTransport);
  std::string rates;
  if (run.pairsPerSecond)
    appendItem(rates, formatNumber(*run.pairsPerSecond / 1e9) + " billion useful pairs/s");
  if (run.nsPerDay) {
    appendItem(
        rates,
        fmt::format("{} ns/day at {}, if {} were the whole MD step", formatNumber(run.nsPerDay),
                    formatTimeStep(getTimeStepPs(run)), formatTermCoverage(run.configuration.system.terms)),
        "; ");
  }
  if (!rates.empty()) lines.push_back("Rate: " + rates);
  if (run.energyPerStepJ) {
    lines.push_back(fmt::format("Energy: {} per step, at {}", formatEnergy(run.energyPerStepJ),
                                formatQuantity(run.powerW, "W")));
  }

  if (run.totalForceError) {
    lines.push_back("Total force error of the cut-off and grid: " + formatNumber(run.totalForceError) +
                    " of the RMS force");
  }

  std::string pairLists;
  if (run.innerBufferNm && run.outerBufferNm) {
    pairLists = fmt::format("buffers of {:.3g} and {:.3g} nm", *run.innerBufferNm, *run.outerBufferNm);
  }
  if (run.pairsEvaluated && run.pairsInRange.value_or(0) > 0) {
    appendItem(pairLists, formatNumber(*run.pairsEvaluated / run.pairsInRange.value_or(0)) +
                              " pairs evaluated per pair in range");
  }
  if (run.pruneSteps > 0) appendItem(pairLists, formatCount(run.pruneSteps, "prune"));
  if (run.replayedSteps > 0) appendItem(pairLists, formatCount(run.replayedSteps, "step") + " replayed");
  if (run.deviceBytes)
    appendItem(pairLists, formatByteSize(static_cast<double>(*run.deviceBytes)) + " on the device");
  if (!pairLists.empty()) lines.push_back("Pair lists: " + pairLists);

  if (run.error) {
    lines.push_back("Error: " + run.error->message);
    return lines;
  }
  const Verdict verdict = evaluateVerdict(run);
  std::string verificationLine = "Verification: " + formatOutcome(verdict.passed);
  if (verdict.passed && run.verifiedSteps > 0)
    verificationLine += " on " + formatCount(run.verifiedSteps, "step");
  if (run.verification.relativeRmsError) {
    appendItem(verificationLine,
               "RMS force error " + formatNumber(run.verification.relativeRmsError) + " of the RMS force");
  }
  appendItem(verificationLine, verdict.reason, "; ");
  lines.push_back(verificationLine);
  return lines;
}

/// Clears each of the first settingCount columns that is equal in all rows, and returns their values as text.
std::string extractCommonSettings(Section& section, std::size_t settingCount) {
  std::string common;
  for (std::size_t column = 0; column < settingCount && !section.rows.empty(); ++column) {
    const std::string value = section.rows[0][column];
    if (value.empty() ||
        std::ranges::any_of(section.rows, [&](const Row& row) { return row[column] != value; }))
      continue;
    std::string heading = toLowercase(section.columns[column].heading);
    if (heading != "device" && heading != "model") appendItem(common, heading.append(" ").append(value));
    for (Row& row : section.rows) row[column].clear();
  }
  return common;
}

}  // namespace

std::string formatRunTitle(const Run& run) {
  std::string title = formatLabel(run.configuration.system);
  if (run.atoms > 0 || !run.error) title += " (" + formatCount(run.atoms, "atom") + ")";
  appendItem(title, formatDevices(run.configuration), " on ");
  return title;
}

Section makeBreakdownSection(const Run& run) {
  using enum ColumnKind;
  const Configuration& configuration = run.configuration;
  Section section{.title = formatRunTitle(run),
                  .lines = formatSummaryLines(run),
                  .columns = {{"Domain", Number},
                              {"Locality"},
                              {"Stream"},
                              {"Phase"},
                              {"Kind"},
                              {"µs/step", Number},
                              {"% of step", Number},
                              {"Count", Number},
                              {"Total ms", Number},
                              {"Median µs", Number},
                              {"IQR µs", Number},
                              {"Size", Number},
                              {"GB/s", Number}}};
  std::vector<PhaseTiming> phases = run.phases;
  std::ranges::stable_sort(
      phases, {}, [](const PhaseTiming& p) { return std::tuple(p.domain, isOnPmeStream(p), p.locality); });
  const bool showsStreams = std::ranges::any_of(phases, isOnPmeStream);
  std::set<std::string> absent;
  for (const PhaseTiming& phase : phases) absent.insert(phase.name);
  for (const PhaseTiming& phase : phases) {
    if (phase.count <= 0) continue;
    absent.erase(phase.name);
    constexpr std::array kKinds = {"kernel", "copy", "host"};
    section.rows.push_back(
        {configuration.domains > 1 ? std::to_string(phase.domain) : "", phase.locality,
         showsStreams ? phase.stream : "", phase.name, kKinds.at(static_cast<std::size_t>(phase.activity)),
         fmt::format("{:.1f}", computeUsPerStep(phase, run)),
         isHostMotion(phase) ? "" : fmt::format("{:.1f}", 100 * computeUsPerStep(phase, run) / run.stepUs),
         formatInteger(phase.count), fmt::format("{:.2f}", phase.totalUs / 1e3),
         fmt::format("{:.1f}", phase.medianUs), fmt::format("{:.1f}", phase.spreadUs),
         phase.bytes > 0 ? formatByteSize(static_cast<double>(phase.bytes) / static_cast<double>(phase.count))
                         : "",
         formatNumber(computeGbPerSecond(phase))});
  }
  if (const auto& budget = run.budget) {
    section.notes.push_back(
        fmt::format("Kernels {:.1f} + copies {:.1f} + host {:.1f} - overlap {:.1f} + idle {:.1f} = {:.1f} µs "
                    "per step, over {} with phase timers",
                    budget->kernelUs, budget->copyUs, budget->hostUs, budget->overlapUs, budget->idleUs,
                    budget->stepUs, formatCount(run.profiledSteps, "step")));
  }
  if (std::ranges::any_of(phases, isHostMotion)) {
    section.notes.emplace_back(
        "Host motion substitutes for an integrator, and is excluded from the step time");
  }
  if (run.pinnedH2dGbPerS && run.pinnedD2hGbPerS) {
    section.notes.push_back(fmt::format("Pinned copy bandwidth: {} GB/s H2D, {} GB/s D2H",
                                        formatNumber(run.pinnedH2dGbPerS),
                                        formatNumber(run.pinnedD2hGbPerS)));
  }
  if (!absent.empty() && !section.rows.empty())
    section.notes.push_back(fmt::format("Did not occur: {}", fmt::join(absent, ", ")));
  if (!configuration.kernel.empty()) section.notes.push_back("Force kernel: " + configuration.kernel);
  section.notes.insert(section.notes.end(), run.notes.begin(), run.notes.end());
  return section;
}

Section makeRunsSection(const Result& result) {
  using enum ColumnKind;
  Section section{.title = "Runs compared",
                  .columns = {{"Host"},
                              {"System"},
                              {"Atoms", Number},
                              {"Terms"},
                              {"Cut-off", Number},
                              {"Grid"},
                              {"Device"},
                              {"Model"},
                              {"Version"},
                              {"Domains", Number},
                              {"Ranks", Number},
                              {"Streams"},
                              {"Search"},
                              {"Data"},
                              {"Halo"},
                              {"Motion"},
                              {"Buffer", Number},
                              {"nstlist", Number},
                              {"nstcalcenergy", Number},
                              {"Deterministic"},
                              {"Vector atomics"},
                              {"Time step", Number}}};
  const std::size_t settingCount = section.columns.size();
  section.columns.insert(section.columns.end(), {{"Step µs", Number},
                                                 {"Noise", Number},
                                                 {"Force error", Number},
                                                 {"Kernels µs", Number},
                                                 {"Gpairs/s", Number},
                                                 {"ns/day", Number},
                                                 {"Energy/step", Number},
                                                 {"Verdict", Outcome},
                                                 {"Reason"}});
  std::set<std::string> devices;
  std::set<std::string> notes;
  for (const Run& run : result.runs) {
    const Configuration& c = run.configuration;
    for (const DeviceRecord& device : c.devices) devices.insert(formatLabel(device));
    notes.insert(run.notes.begin(), run.notes.end());
    const Verdict verdict = evaluateVerdict(run);
    const bool timed = run.steps > 0;
    section.rows.push_back({run.host,
                            formatLabel(c.system),
                            run.atoms == 0 && run.error ? "" : formatInteger(run.atoms),
                            c.system.terms,
                            c.system.cutoffNm ? fmt::format("{:g} nm", *c.system.cutoffNm) : "",
                            formatPmeGrids(c.system),
                            makeDeviceKey(c),
                            makeModelKey(c),
                            run.version,
                            std::to_string(c.domains),
                            c.ranks > 1 ? std::to_string(c.ranks) : "",
                            c.streams,
                            c.search,
                            c.data,
                            run.haloTransport,
                            c.motion,
                            formatNumber(c.bufferNm),
                            c.searchInterval ? formatInteger(*c.searchInterval) : "",
                            c.energyInterval > 0 ? formatInteger(c.energyInterval) : "",
                            c.deterministic ? "yes" : "",
                            c.vectorAtomics ? "" : "no",
                            formatTimeStep(getTimeStepPs(run)),
                            timed ? formatNumber(run.stepUs) : "",
                            timed ? formatPercent(run.stepNoise) : "",
                            formatNumber(run.totalForceError),
                            formatNumber(run.deviceUs),
                            run.pairsPerSecond ? formatNumber(*run.pairsPerSecond / 1e9) : "",
                            formatNumber(run.nsPerDay),
                            formatEnergy(run.energyPerStepJ),
                            formatOutcome(verdict.passed),
                            verdict.reason});
  }
  const std::string common = extractCommonSettings(section, settingCount);
  if (!devices.empty()) section.lines.push_back(fmt::format("On {}", fmt::join(devices, "; ")));
  if (!common.empty()) section.lines.push_back("All with " + common);
  section.notes = {"Times and ns/day cover the named terms, and no other part of an MD step"};
  section.notes.insert(section.notes.end(), notes.begin(), notes.end());
  return section;
}

}  // namespace pairbench::reports
