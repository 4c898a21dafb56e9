// The record of what a command measured and checked, from which every output format is generated. No struct
// stores a verdict: see reports/analysis/verdict.h. A default-initialised record does not pass.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pairbench::reports {

inline constexpr int kSchemaVersion = 1;

enum class ErrorKind { Input, Device };

/// The cause of aborted work.
struct Error {
  ErrorKind kind = ErrorKind::Device;
  std::string message;
};

/// A record with checks passes if none is Failed and at least one is Passed.
enum class Outcome { Passed, Warning, NotChecked, Failed };

struct Check {
  std::string name;  // "forces", "energy_coulomb", "kernel_rate"
  Outcome outcome = Outcome::Failed;
  std::string detail;           // display text: the finding, or the reason for NotChecked
  std::optional<double> value;  // a non-finite value fails the check, regardless of `outcome`
  std::optional<double> limit;
  std::string unit;
  std::string host;  // the node that an overall check of merged results concerns; otherwise empty
};

struct DeviceRecord {
  std::string id;       // "cuda:0", "reference"
  std::string name;     // the device model
  std::string kind;     // "gpu", "cpu", "other"
  std::string backend;  // "cuda", "opencl", "reference"
  std::string driver;
  std::string uuid, pciAddress;  // empty if unknown
  std::int64_t memoryBytes = 0;
};

inline constexpr const char* kShortRangeTerms = "short-range";

struct SystemRecord {
  std::string name;      // as the user gave it
  std::string checksum;  // of the untiled system and its frames
  std::array<int, 3> tile{1, 1, 1};
  std::string physics;  // every parameter, after overrides; part of makeWorkloadKey()
  // These repeat parts of `physics`, for scripts and tables.
  std::string terms = kShortRangeTerms;  // as --terms takes them
  std::optional<double> cutoffNm;        // the longer one
  std::string pmeGrid, ljPmeGrid;        // "52x52x64"; empty if that mesh is not computed
  std::optional<int> pmeOrder, ljPmeOrder;
};

// Verification

struct AtomError {
  std::int64_t atom = 0;
  std::array<double, 3> force{}, expected{};  // kJ/mol/nm
  double error = 0;                           // |force - expected|
  double tolerance = 0;
  std::optional<std::int64_t> partner;  // the other atom of the pair that explains the error
  std::string note;                     // "pair at 0.990 nm is missing"
};

/// Atom counts by force error / tolerance. counts[i] covers (upperEdges[i - 1], upperEdges[i]]. The last
/// count is the overflow bin, which includes NaN.
struct Histogram {
  std::vector<double> upperEdges;
  std::vector<std::int64_t> counts;
};

/// One frame's or step's forces, compared with expected forces.
struct Verification {
  SystemRecord system;
  std::optional<DeviceRecord> device;  // empty if the subject is a file
  std::string subject;                 // "cuda:0", or a file name
  std::string against;                 // "reference", "stored", a file or a device
  std::int64_t atoms = 0;
  std::optional<std::int64_t> frame, step, listAge;
  double toleranceScale = 1;
  std::optional<double> relativeRmsError;      // RMS force error over RMS force
  std::optional<double> meshRelativeRmsError;  // the same for the reciprocal term alone
  std::optional<double> discretizationError;   // of the PME grids: RMS, over the RMS of the whole force
  std::vector<Check> checks;
  std::vector<AtomError> worstAtoms;  // worst first
  Histogram errorHistogram;
  std::optional<Error> error;
  std::string host;  // empty: that of the enclosing record
};

// Timed runs

/// The effective settings. Strings use the values of the command-line options.
struct Configuration {
  SystemRecord system;
  std::vector<DeviceRecord> devices;
  int domains = 1;
  int ranks = 1;
  std::string streams, search, data, motion;
  std::string halo;  // empty with one domain
  bool deterministic = false;
  bool vectorAtomics = true;
  int energyInterval = 0;             // 0: never
  std::optional<double> bufferNm;     // empty: automatic
  std::optional<int> searchInterval;  // empty: automatic
  std::string kernel;                 // the force kernel that ran

  /// Whether `halo` differs from the default for `data`.
  [[nodiscard]] bool overridesHalo() const {
    return domains > 1 && !halo.empty() && (halo == "device") != (data == "resident");
  }
};

enum class Activity { Kernel, Copy, Host };

/// One phase of one domain and locality, over the profiled steps. GB/s is derived from bytes and totalUs.
struct PhaseTiming {
  std::string name;
  int domain = 0;
  std::string locality = "local";  // or "nonlocal"
  Activity activity = Activity::Kernel;
  std::int64_t count = 0;
  double totalUs = 0, medianUs = 0;
  double spreadUs = 0;     // interquartile range
  std::int64_t bytes = 0;  // of all `count` copies
  std::string stream;      // as in Span; empty if the phase did not occur or the file predates this field
};

/// The mean profiled step by activity: kernel + copy + host - overlap + idle = step.
struct StepBudget {
  double kernelUs = 0, copyUs = 0, hostUs = 0, overlapUs = 0, idleUs = 0, stepUs = 0;
};

/// One interval on the timeline. The time origin is arbitrary.
struct Span {
  std::string name;
  int domain = 0;
  std::string stream;  // "local", "nonlocal", "pme", "host"
  Activity activity = Activity::Kernel;
  std::int64_t step = 0;
  double startUs = 0, durationUs = 0;
  std::int64_t bytes = 0;
};

struct Run {
  std::string host, version;  // empty: those of the Result
  Configuration configuration;
  std::int64_t atoms = 0;
  std::int64_t steps = 0, searchSteps = 0;  // timed for stepUs, without phase timers
  std::int64_t pruneSteps = 0;              // the timed steps that pruned
  std::int64_t replayedSteps = 0;
  std::int64_t profiledSteps = 0;                      // timed for phases and budget
  double stepUs = 0;                                   // wall time, mean
  std::optional<double> deviceUs;                      // kernel time, mean, with pruning and search
  double stepNoise = 0;                                // standard error of stepUs, over stepUs
  double deviceNoise = 0;                              // standard error of deviceUs, over deviceUs
  std::optional<double> pairsInRange, pairsEvaluated;  // in one step
  std::optional<double> pairsPerSecond, nsPerDay;
  std::optional<double> timeStepPs;              // behind nsPerDay
  std::optional<double> powerW, energyPerStepJ;  // means, summed over the devices
  std::optional<double> totalForceError;         // of the cut-offs and PME grids: RMS, over the RMS force
  std::optional<double> innerBufferNm, outerBufferNm;  // at the latest search
  std::optional<std::int64_t> clusterPairs;            // in the outer lists
  std::optional<std::int64_t> deviceBytes;
  std::string haloTransport;  // those that really ran, joined by '+'; empty if no data passed between domains
  std::optional<double> pinnedH2dGbPerS, pinnedD2hGbPerS;  // bandwidth of large pinned copies
  Verification verification;  // a failed step, or else the one with the largest error
  std::int64_t verifiedSteps = 0;
  std::vector<PhaseTiming> phases;
  std::optional<StepBudget> budget;
  std::vector<Span> timeline;      // a few consecutive profiled steps, for the HTML report and the trace
  std::vector<std::string> notes;  // "this device has no stream priorities"
  std::optional<Error> error;
};

// Acceptance

/// A time or a rate. See MeasurementKey for which ones are comparable.
struct Measurement {
  std::string name;  // "kernel_rate", "h2d_bandwidth"
  std::string work;  // the workload: "water 5x5x5 deterministic", "256 MiB pinned"
  double value = 0;
  std::string unit;  // "Gpairs/s", "GB/s", "us"
  bool higherIsBetter = true;
  double noise = 0;  // standard error over value
};

struct HealthReading {
  std::string name;                  // "pcie_link", "ecc_uncorrected"
  std::optional<std::string> value;  // empty: unknown
};

/// One quantity over time. A quantity that the device cannot report has no series.
struct Series {
  std::string name;  // "temperature", "sm_clock", "power", "kernel_rate"
  std::string unit;
  std::vector<double> seconds, values;  // seconds since the test began; at most a few hundred points
};

/// Direct copies from the tested device to another device of its node.
struct PeerCopy {
  std::string to;                                // the receiver's DeviceRecord::id
  std::optional<double> gbPerSecond;             // empty without peer access
  std::optional<std::int64_t> corruptWordCount;  // empty if the data was not checked
};

/// The test of one device. Everything that affects the verdict belongs in `checks`.
struct Acceptance {
  std::string host;
  DeviceRecord device;
  std::string level;
  double seconds = 0;
  bool complete = false;  // every stage finished
  std::vector<Check> checks;
  std::optional<Verification> verification;
  std::vector<Measurement> measurements;
  std::vector<HealthReading> health;
  std::vector<Series> telemetry;
  std::optional<Error> error;
  std::vector<PeerCopy> peerCopies;
};

/// A measurement and its expected value, from a baseline or from the other devices of the fleet.
struct Comparison {
  std::string host, device, model;
  std::string label;  // the workload, as display text
  Measurement measurement;
  std::string against;  // "baseline", "fleet", "fastest quartile"
  std::optional<double> expected, slowdownPercent, limitPercent;
  Outcome outcome = Outcome::Failed;
  std::string detail;
};

/// A measurement by another program.
struct Timing {
  std::string device;  // the model
  Measurement measurement;
  std::string host;  // empty: Result::host
};

/// A measurement relative to that of the first ModelResult of its workload.
struct RelativeMeasurement {
  Measurement measurement;        // `work` is empty if it is the ModelResult's
  std::optional<double> speedup;  // above 1 is better; empty if the first ModelResult lacks the measurement
};

/// The medians of one workload on one device model, back end and version.
struct ModelResult {
  std::string work;   // makeWorkloadKey() of runs, or else the kind of record
  std::string label;  // the workload, as display text
  std::string model, version;
  std::string terms;  // of runs; otherwise empty
  std::optional<double> timeStepPs;
  int samples = 0;
  std::vector<RelativeMeasurement> measurements;
  std::vector<RelativeMeasurement> phases;  // µs per step, summed over domains and localities
};

/// The devices that have the same model, driver and firmware settings. Unknown values are empty.
struct DeviceGroup {
  std::string model, driver, vbios, powerLimit;
  std::int64_t deviceCount = 0, hostCount = 0;
};

/// A result that this one was made from.
struct Source {
  std::string file, host, version, command, started;
};

struct Result {
  std::string version, command, host;
  std::string started;    // UTC, ISO 8601
  bool complete = false;  // set when the command has finished
  std::vector<Run> runs;
  std::vector<Verification> verifications;  // those outside any run
  std::vector<Acceptance> acceptances;
  std::vector<Timing> timings;
  std::vector<Comparison> comparisons;
  std::vector<ModelResult> sideBySide;    // entries of one workload are consecutive
  std::vector<DeviceGroup> deviceGroups;  // of merged results, largest first
  std::vector<std::string> expectedHosts;
  std::vector<Source> sources;
  std::vector<Check> checks;  // overall checks: "device_count", a missing host
  std::vector<std::string> notes;
  std::optional<Error> error;
};

struct StoredResult {
  std::string file;
  Result result;
};

struct BaselineEntry {
  std::string model;        // see makeModelKey()
  Measurement measurement;  // the median of the samples
  int samples = 1;
};

struct Baseline {
  std::string version, created;
  std::vector<BaselineEntry> entries;
};

/// An empty result with this program's version, this host and the time.
Result startResult(std::string command);
DeviceRecord makeReferenceDeviceRecord();

}  // namespace pairbench::reports
