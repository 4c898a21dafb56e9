// The JSON fields of each record, listed once for the writer, the reader and the schema. A visitor `v` has
//
//     operator()(name, member, description)       required, unless the member is a std::optional
//     visitDefaulted(name, member, description)   keeps its default if it is missing
//     visitDerived(name, function, description)   written for scripts, and never read
//
// Stored files must always open, so a field that is added after a release must use visitDefaulted().
#pragma once

#include <array>
#include <set>
#include <string_view>

#include "reports/analysis/node_verdicts.h"
#include "reports/analysis/verdict.h"
#include "reports/record/derived.h"
#include "reports/record/format.h"

namespace pairbench::reports {

constexpr auto getEnumNames(ErrorKind /*type*/) {
  return std::to_array<std::string_view>({"input", "device"});
}
constexpr auto getEnumNames(Activity /*type*/) {
  return std::to_array<std::string_view>({"kernel", "copy", "host"});
}
constexpr auto getEnumNames(Outcome /*type*/) {
  return std::to_array<std::string_view>({"passed", "warning", "not_checked", "failed"});
}
template <class Enum>
std::string getEnumName(Enum value) {
  return std::string(getEnumNames(value).at(static_cast<std::size_t>(value)));
}

/// The input format for other programs' timings.
struct MinimalRecord {
  std::string host, version, command, started;
  bool passed = false;
  std::vector<Timing> timings;
};

template <class T>
concept OptionalType = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept VectorType = std::same_as<T, std::vector<typename T::value_type>>;
template <class T>
concept TripleType = std::same_as<T, std::array<typename T::value_type, 3>>;
template <class T>
concept ScalarType = std::integral<T> || std::same_as<T, std::string>;

/// `Self` is `Record`, or const `Record` when it is written.
template <class Self, class Record>
concept SameRecord = std::same_as<std::remove_const_t<Self>, Record>;

void visitVerdictFields(auto& v, const auto& r) {
  v.visitDerived(
      "passed", [&] { return evaluateVerdict(r).passed; }, "");
  v.visitDerived(
      "reason", [&] { return evaluateVerdict(r).reason; }, "The first failure, or any warnings");
}

/// The distinct values of `member` over a result's devices or systems, separated by commas.
template <class Record>
std::string joinDistinctValues(const Result& result, std::string Record::*member) {
  std::set<std::string> values;
  const auto addValue = [&]<class Other>(const Other& record) {
    if constexpr (std::same_as<Other, Record>) values.insert(record.*member);
  };
  for (const Run& run : result.runs) {
    addValue(run.configuration.system);
    for (const DeviceRecord& device : run.configuration.devices) addValue(device);
  }
  for (const Verification& verification : result.verifications) {
    addValue(verification.system);
    if (verification.device) addValue(*verification.device);
  }
  for (const Acceptance& acceptance : result.acceptances) {
    addValue(acceptance.device);
    if (acceptance.verification) addValue(acceptance.verification->system);
  }
  std::string list;
  for (const std::string& value : values) appendItem(list, value);
  return list;
}

// clang-format off
void visitFields(auto& v, SameRecord<Error> auto& r) {
  v("kind", r.kind, "input gives exit status 2, and device 3");
  v("message", r.message, "");
}

/// Writes the effective outcome, getOutcome(), and reads into the stored one.
void visitOutcomeField(auto& v, auto& r) {
  if constexpr (std::is_const_v<std::remove_reference_t<decltype(r)>>) {
    v("outcome", getOutcome(r), "");
  } else {
    v("outcome", r.outcome, "");
  }
}

void visitFields(auto& v, SameRecord<Check> auto& r) {
  v("name", r.name, "");
  visitOutcomeField(v, r);
  v("value", r.value, "");
  v("limit", r.limit, "");
  v("unit", r.unit, "");
  v("detail", r.detail, "");
  v.visitDefaulted("host", r.host, "The node that an overall check of merged results concerns; otherwise empty");
}

void visitFields(auto& v, SameRecord<DeviceRecord> auto& r) {
  v("id", r.id, "As --device takes it");
  v("name", r.name, "The model");
  v("kind", r.kind, "gpu, cpu or other");
  v("backend", r.backend, "cuda, opencl or reference");
  v("driver", r.driver, "");
  v("uuid", r.uuid, "Empty if unknown");
  v("pci_address", r.pciAddress, "Empty if unknown");
  v("memory_bytes", r.memoryBytes, "");
}

void visitFields(auto& v, SameRecord<SystemRecord> auto& r) {
  v("name", r.name, "");
  v("checksum", r.checksum, "Of the system before tiling");
  v("tile", r.tile, "Copies along each box vector");
  v("physics", r.physics, "After any overrides, with the terms and grids unless the terms are short-range");
  v.visitDefaulted("terms", r.terms, "The force terms that were summed, as --terms takes them");
  v.visitDefaulted("cutoff_nm", r.cutoffNm, "The longer cut-off");
  v.visitDefaulted("pme_grid", r.pmeGrid, "NxNxN; empty without a Coulomb mesh");
  v.visitDefaulted("pme_order", r.pmeOrder, "");
  v.visitDefaulted("lj_pme_grid", r.ljPmeGrid, "NxNxN; empty without a dispersion mesh");
  v.visitDefaulted("lj_pme_order", r.ljPmeOrder, "");
}

void visitFields(auto& v, SameRecord<AtomError> auto& r) {
  v("atom", r.atom, "Zero-based index");
  v("force", r.force, "kJ/mol/nm");
  v("expected", r.expected, "kJ/mol/nm");
  v("error", r.error, "The norm of force - expected");
  v("tolerance", r.tolerance, "");
  v("partner", r.partner, "The other atom of the pair that explains the error");
  v("note", r.note, "");
}

void visitFields(auto& v, SameRecord<Histogram> auto& r) {
  v("upper_edges", r.upperEdges, "Force error over tolerance");
  v("counts", r.counts, "Atoms in each bin; the last is the overflow bin");
}

void visitFields(auto& v, SameRecord<Verification> auto& r) {
  visitVerdictFields(v, r);
  v.visitDefaulted("host", r.host, "Empty if it is that of the enclosing record");
  v("system", r.system, "");
  v("device", r.device, "Null if the subject is a file");
  v("subject", r.subject, "The device or file that was verified");
  v("against", r.against, "reference, stored, a file or a device");
  v("atoms", r.atoms, "");
  v("frame", r.frame, "");
  v("step", r.step, "");
  v("list_age", r.listAge, "Steps since the search");
  v("tolerance_scale", r.toleranceScale, "The value of --tolerance");
  v("relative_rms_error", r.relativeRmsError, "RMS force error over RMS force");
  v.visitDefaulted("mesh_relative_rms_error", r.meshRelativeRmsError, "The same for the reciprocal term alone");
  v.visitDefaulted("discretization_error", r.discretizationError, "RMS error of the PME grids against the converged Ewald sum, over the RMS of the whole force");
  v("checks", r.checks, "");
  v("worst_atoms", r.worstAtoms, "Worst first");
  v("error_histogram", r.errorHistogram, "");
  v("error", r.error, "The error that aborted the work");
}

void visitFields(auto& v, SameRecord<Configuration> auto& r) {
  v("system", r.system, "");
  v("devices", r.devices, "");
  v("domains", r.domains, "");
  v("ranks", r.ranks, "MPI ranks");
  v("streams", r.streams, "");
  v("search", r.search, "");
  v("data", r.data, "");
  v("motion", r.motion, "");
  v.visitDefaulted("halo", r.halo, "host or device; empty with one domain");
  v("deterministic", r.deterministic, "");
  v("vector_atomics", r.vectorAtomics, "");
  v("energy_interval", r.energyInterval, "0 is never");
  v("buffer_nm", r.bufferNm, "Null is automatic");
  v("search_interval", r.searchInterval, "Null is automatic");
  v("kernel", r.kernel, "The force kernel that ran");
}

void visitFields(auto& v, SameRecord<PhaseTiming> auto& r) {
  v("name", r.name, "");
  v("domain", r.domain, "");
  v("locality", r.locality, "local or nonlocal");
  v.visitDefaulted("stream", r.stream, "local, nonlocal, pme or host; empty if the phase did not occur");
  v("activity", r.activity, "");
  v("count", r.count, "0 if the phase did not occur");
  v("total_us", r.totalUs, "");
  v("median_us", r.medianUs, "");
  v("spread_us", r.spreadUs, "Interquartile range");
  v("bytes", r.bytes, "Total over all copies");
  v.visitDerived("gb_per_s", [&] { return computeGbPerSecond(r); }, "");
}

void visitFields(auto& v, SameRecord<StepBudget> auto& r) {
  v("kernel_us", r.kernelUs, "");
  v("copy_us", r.copyUs, "");
  v("host_us", r.hostUs, "");
  v("overlap_us", r.overlapUs, "");
  v("idle_us", r.idleUs, "");
  v("step_us", r.stepUs, "kernel + copy + host - overlap + idle");
}

void visitFields(auto& v, SameRecord<Span> auto& r) {
  v("name", r.name, "");
  v("domain", r.domain, "");
  v("stream", r.stream, "");
  v("activity", r.activity, "");
  v("step", r.step, "");
  v("start_us", r.startUs, "From any origin");
  v("duration_us", r.durationUs, "");
  v("bytes", r.bytes, "");
}

void visitFields(auto& v, SameRecord<Run> auto& r) {
  visitVerdictFields(v, r);
  v("host", r.host, "Empty if it is the result's");
  v.visitDefaulted("version", r.version, "Empty if it is the result's");
  v("configuration", r.configuration, "The effective settings");
  v("atoms", r.atoms, "");
  v("steps", r.steps, "Steps timed for step_us, without phase timers");
  v("search_steps", r.searchSteps, "Timed steps that searched");
  v("prune_steps", r.pruneSteps, "Timed steps that pruned");
  v("replayed_steps", r.replayedSteps, "Steps repeated because a pair list had become invalid");
  v("profiled_steps", r.profiledSteps, "Steps timed for phases and budget");
  v("step_us", r.stepUs, "Wall time, mean over all steps");
  v("device_us", r.deviceUs, "Kernel time, mean over all steps, with pruning and search");
  v("step_noise", r.stepNoise, "Standard error of step_us, as a fraction of it");
  v("device_noise", r.deviceNoise, "Standard error of device_us, as a fraction of it");
  v("pairs_in_range", r.pairsInRange, "In one step");
  v("pairs_evaluated", r.pairsEvaluated, "In one step");
  v("pairs_per_second", r.pairsPerSecond, "Pairs in range");
  v("ns_per_day", r.nsPerDay, "If step_us, which covers the system's terms, were the whole MD step");
  v.visitDefaulted("time_step_ps", r.timeStepPs, "The time step behind ns_per_day");
  v.visitDefaulted("power_w", r.powerW, "Mean power of the devices while they run steps");
  v.visitDefaulted("energy_per_step_j", r.energyPerStepJ, "Electrical energy that the devices use in a mean step");
  v.visitDefaulted("total_force_error", r.totalForceError, "From sweep: RMS error of the cut-offs and PME grids against converged forces, over their RMS");
  v("inner_buffer_nm", r.innerBufferNm, "At the latest search");
  v("outer_buffer_nm", r.outerBufferNm, "At the latest search");
  v("device_bytes", r.deviceBytes, "Device memory in use");
  v.visitDefaulted("halo_transport", r.haloTransport, "The transports that ran between domains, joined by +");
  v("cluster_pairs", r.clusterPairs, "In the outer lists");
  v("pinned_h2d_gb_per_s", r.pinnedH2dGbPerS, "Bandwidth of large pinned copies to the device");
  v("pinned_d2h_gb_per_s", r.pinnedD2hGbPerS, "Bandwidth of large pinned copies from the device");
  v("verified_steps", r.verifiedSteps, "");
  v("verification", r.verification, "A failed step, or else the one with the largest error");
  v("phases", r.phases, "");
  v("budget", r.budget, "The mean profiled step by activity");
  v.visitDefaulted("timeline", r.timeline, "A few consecutive profiled steps");
  v.visitDefaulted("notes", r.notes, "");
  v("error", r.error, "The error that aborted the work");
}

void visitFields(auto& v, SameRecord<Measurement> auto& r) {
  v("name", r.name, "");
  v("work", r.work, "The workload. Measurements are compared if name, work, unit and device model are equal");
  v("value", r.value, "");
  v("unit", r.unit, "");
  v("higher_is_better", r.higherIsBetter, "True for a rate, false for a time");
  v.visitDefaulted("noise", r.noise, "Standard error, as a fraction of the value");
}

void visitFields(auto& v, SameRecord<HealthReading> auto& r) {
  v("name", r.name, "");
  v("value", r.value, "Null is unknown");
}

void visitFields(auto& v, SameRecord<Series> auto& r) {
  v("name", r.name, "");
  v("unit", r.unit, "");
  v("seconds", r.seconds, "Since the test began");
  v("values", r.values, "");
}

void visitFields(auto& v, SameRecord<PeerCopy> auto& r) {
  v("to", r.to, "The receiving device's id");
  v("gb_per_s", r.gbPerSecond, "Null without peer access");
  v("corrupt_words", r.corruptWordCount, "Null if the data was not checked");
}

void visitFields(auto& v, SameRecord<Acceptance> auto& r) {
  visitVerdictFields(v, r);
  v("host", r.host, "");
  v("device", r.device, "");
  v("level", r.level, "");
  v("seconds", r.seconds, "How long the test ran");
  v("complete", r.complete, "Every stage finished");
  v("checks", r.checks, "");
  v("verification", r.verification, "");
  v("measurements", r.measurements, "");
  v.visitDefaulted("peer_copies", r.peerCopies, "This device's row of the node's peer-to-peer matrix");
  v("health", r.health, "");
  v.visitDefaulted("telemetry", r.telemetry, "");
  v("error", r.error, "The error that aborted the work");
}

void visitFields(auto& v, SameRecord<Timing> auto& r) {
  v.visitDefaulted("host", r.host, "Empty if it is the result's");
  v("device", r.device, "The model");
  visitFields(v, r.measurement);
}

void visitFields(auto& v, SameRecord<Comparison> auto& r) {
  visitOutcomeField(v, r);
  v("host", r.host, "");
  v("device", r.device, "");
  v("model", r.model, "");
  v("label", r.label, "The workload, as display text");
  visitFields(v, r.measurement);
  v("against", r.against, "baseline, fleet or fastest quartile");
  v("expected", r.expected, "");
  v("slowdown_percent", r.slowdownPercent, "The increase in time over the expected value");
  v("limit_percent", r.limitPercent, "The slowdown limit, widened by noise to at most twice its value");
  v("detail", r.detail, "");
}

void visitFields(auto& v, SameRecord<RelativeMeasurement> auto& r) {
  visitFields(v, r.measurement);
  v("speedup", r.speedup, "Over the first entry with the same work; above 1 is better");
}

void visitFields(auto& v, SameRecord<ModelResult> auto& r) {
  v("work", r.work, "The workload of runs, or else the kind of record");
  v("label", r.label, "The workload, as display text");
  v("model", r.model, "");
  v("version", r.version, "");
  v("terms", r.terms, "The force terms of runs");
  v("time_step_ps", r.timeStepPs, "The time step behind ns_per_day");
  v("samples", r.samples, "The values are their medians");
  v("measurements", r.measurements, "");
  v("phases", r.phases, "Microseconds per step, summed over domains and localities");
}

void visitFields(auto& v, SameRecord<DeviceGroup> auto& r) {
  v("model", r.model, "");
  v("driver", r.driver, "");
  v("vbios", r.vbios, "Empty if unknown");
  v("power_limit", r.powerLimit, "Empty if unknown");
  v("devices", r.deviceCount, "");
  v("hosts", r.hostCount, "");
}

void visitFields(auto& v, SameRecord<NodeVerdict> auto& r) {
  v("host", r.host, "");
  v("outcome", r.outcome, "");
  v("cause", r.cause, "The first failure, or else the first warning");
}

void visitFields(auto& v, SameRecord<Source> auto& r) {
  v("file", r.file, "");
  v("host", r.host, "");
  v("version", r.version, "");
  v("command", r.command, "");
  v("started", r.started, "");
}

void visitSchemaVersion(auto& v) {
  v.visitDerived("schema_version", [] { return kSchemaVersion; }, "");
}

void visitFields(auto& v, SameRecord<Result> auto& r) {
  visitSchemaVersion(v);
  visitVerdictFields(v, r);
  v.visitDerived("exit_status", [&] { return getExitStatus(r); }, "");
  v("complete", r.complete, "The command finished");
  v("version", r.version, "Of pairbench");
  v("command", r.command, "");
  v("host", r.host, "");
  v("started", r.started, "UTC, ISO 8601");
  v.visitDerived("device", [&] { return joinDistinctValues(r, &DeviceRecord::name); }, "Each model used");
  v.visitDerived("driver", [&] { return joinDistinctValues(r, &DeviceRecord::driver); }, "Each driver used");
  v.visitDerived("system_checksum", [&] { return joinDistinctValues(r, &SystemRecord::checksum); }, "Of each system used");
  v.visitDerived("nodes", [&] { return evaluateFleet(r); }, "The verdict on each node; null unless the result is a fleet's");
  v("runs", r.runs, "");
  v("verifications", r.verifications, "Those outside any run");
  v("acceptances", r.acceptances, "One for each device");
  v.visitDefaulted("timings", r.timings, "Measurements by other programs");
  v("comparisons", r.comparisons, "");
  v.visitDefaulted("side_by_side", r.sideBySide, "The same work on different models, back ends or versions");
  v("checks", r.checks, "Overall checks, such as the number of devices");
  v.visitDefaulted("device_groups", r.deviceGroups, "The devices of merged results");
  v.visitDefaulted("expected_hosts", r.expectedHosts, "");
  v.visitDefaulted("sources", r.sources, "The results that this one was made from");
  v.visitDefaulted("notes", r.notes, "");
  v("error", r.error, "The error that aborted the work");
}

void visitFields(auto& v, SameRecord<MinimalRecord> auto& r) {
  visitSchemaVersion(v);
  v("passed", r.passed, "Whether the program's own checks passed");
  v.visitDefaulted("host", r.host, "");
  v.visitDefaulted("version", r.version, "");
  v.visitDefaulted("command", r.command, "");
  v.visitDefaulted("started", r.started, "ISO 8601");
  v("timings", r.timings, "");
}

void visitFields(auto& v, SameRecord<BaselineEntry> auto& r) {
  v("model", r.model, "The device's name and its back end");
  visitFields(v, r.measurement);
  v("samples", r.samples, "The value is their median");
}

void visitFields(auto& v, SameRecord<Baseline> auto& r) {
  visitSchemaVersion(v);
  v("version", r.version, "Of pairbench");
  v("created", r.created, "UTC, ISO 8601");
  v("baseline", r.entries, "");
}
// clang-format on

}  // namespace pairbench::reports
