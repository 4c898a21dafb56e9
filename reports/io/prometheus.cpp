#include "reports/io/prometheus.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "reports/analysis/node_verdicts.h"
#include "reports/record/derived.h"
#include "reports/record/format.h"
#include "reports/record/keys.h"
#include "reports/record/parse.h"

namespace pairbench::reports {
namespace {

/// Label pairs in the text format, each with a leading comma.
class MetricLabels {
 public:
  [[nodiscard]] MetricLabels withLabel(std::string_view name, std::string_view value) const {
    MetricLabels extended = *this;
    extended.text_ += fmt::format(",{}=\"", name);
    for (const char c : sanitizeText(value)) {
      if (c == '"' || c == '\\') extended.text_ += '\\';
      extended.text_ += c;
    }
    extended.text_ += '"';
    return extended;
  }
  [[nodiscard]] const std::string& getText() const { return text_; }

 private:
  std::string text_;
};

/// Prometheus names a metric after its base unit.
struct BaseUnit {
  std::string_view unit, suffix;
  double factor;
};
constexpr std::array<BaseUnit, 13> kBaseUnits = {{{"", "", 1},
                                                  {"us", "_seconds", 1e-6},
                                                  {"ms", "_seconds", 1e-3},
                                                  {"s", "_seconds", 1},
                                                  {"GB/s", "_bytes_per_second", 1e9},
                                                  {"Gpairs/s", "_pairs_per_second", 1e9},
                                                  {"%", "_ratio", 1e-2},
                                                  {"°C", "_celsius", 1},
                                                  {"W", "_watts", 1},
                                                  {"J", "_joules", 1},
                                                  {"MHz", "_hertz", 1e6},
                                                  {"MiB", "_bytes", 0x1p20},
                                                  {"GiB", "_bytes", 0x1p30}}};

/// Gauges by name. The format allows one sample for each name and set of labels.
class GaugeSet {
 public:
  explicit GaugeSet(const std::string& path)
      : reportLabel_(MetricLabels()
                         .withLabel("report", std::filesystem::path(path).stem().string())
                         .getText()
                         .substr(1)) {}

  /// A repeated series keeps its last value. An empty `value` adds nothing.
  void setValue(const std::string& name, const char* help, const MetricLabels& labels,
                std::optional<double> value) {
    if (value) getSamples(name, help)[labels.getText()] = *value;
  }
  /// A repeated series is 1 only if all its repetitions passed.
  void setPassed(const std::string& name, const char* help, const MetricLabels& labels, bool passed) {
    double& value = getSamples(name, help).try_emplace(labels.getText(), 1).first->second;
    if (!passed) value = 0;
  }
  /// Converts to a base unit, which extends `name`. Any other unit becomes a label of `name`_other.
  void setQuantity(const std::string& name, const char* help, const MetricLabels& labels,
                   const Quantity& quantity) {
    const auto* base = std::ranges::find(kBaseUnits, quantity.unit, &BaseUnit::unit);
    if (base == kBaseUnits.end()) {
      setValue(name + "_other", help, labels.withLabel("unit", quantity.unit), quantity.value);
    } else {
      setValue(name + std::string(base->suffix), help, labels, quantity.value * base->factor);
    }
  }

  [[nodiscard]] std::string formatText() const {
    std::string text;
    for (const auto& [name, family] : families_) {
      text += fmt::format("# HELP pairbench_{0} {1}\n# TYPE pairbench_{0} gauge\n", name, family.help);
      for (const auto& [labels, value] : family.samples)
        text +=
            fmt::format("pairbench_{}{{{}{}}} {}\n", name, reportLabel_, labels, formatSampleValue(value));
    }
    return text;
  }

 private:
  using Samples = std::map<std::string, double>;  // by label text
  struct Family {
    const char* help;
    Samples samples;
  };

  static std::string formatSampleValue(double value) {
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
    return fmt::format("{:.15g}", value);
  }
  Samples& getSamples(const std::string& name, const char* help) {
    return families_.try_emplace(name, Family{help}).first->second.samples;
  }

  std::string reportLabel_;
  std::map<std::string, Family> families_;
};

MetricLabels makeDeviceLabels(const std::string& host, const std::string& device, const std::string& model) {
  return MetricLabels().withLabel("host", host).withLabel("device", device).withLabel("model", model);
}

std::optional<double> scaleOptional(std::optional<double> value, double factor) {
  return value ? std::optional(*value * factor) : std::nullopt;
}

void addCheckGauges(GaugeSet& gauges, const MetricLabels& labels, const std::vector<Check>& checks) {
  for (const Check& check : checks) {
    const Outcome outcome = getOutcome(check);
    if (outcome == Outcome::NotChecked) continue;
    const MetricLabels checkLabels = labels.withLabel("check", check.name);
    gauges.setPassed("device_check_passed", "0 if the check failed, 1 if it passed or warned.", checkLabels,
                     outcome != Outcome::Failed);
    if (outcome == Outcome::Warning)
      gauges.setValue("device_check_warning", "1 for each check that warned.", checkLabels, 1);
  }
}

void addMeasurementGauge(GaugeSet& gauges, const MetricLabels& labels, const Measurement& measurement) {
  gauges.setQuantity("measurement", "A measurement of an acceptance test or of another program.",
                     labels.withLabel("name", measurement.name).withLabel("workload", measurement.work),
                     {measurement.value, measurement.unit});
}

void addDeviceInfoGauge(GaugeSet& gauges, const MetricLabels& labels, const DeviceRecord& device,
                        const std::string& serialNumber, const std::string& vbios) {
  gauges.setValue("device_info", "Always 1. The labels identify the device.",
                  labels.withLabel("driver", device.driver)
                      .withLabel("uuid", device.uuid)
                      .withLabel("pci_address", device.pciAddress)
                      .withLabel("serial_number", serialNumber)
                      .withLabel("vbios", vbios),
                  1);
}

void addAcceptanceGauges(GaugeSet& gauges, const Acceptance& test) {
  const MetricLabels labels = makeDeviceLabels(test.host, test.device.id, makeModelKey(test.device));
  gauges.setPassed("device_passed", "1 if the device passed its acceptance test.", labels,
                   evaluateVerdict(test).passed);
  addDeviceInfoGauge(gauges, labels, test.device, findHealthValue(test, "serial_number"),
                     findHealthValue(test, "vbios"));
  addCheckGauges(gauges, labels, test.checks);
  for (const Measurement& measurement : test.measurements) addMeasurementGauge(gauges, labels, measurement);
  for (const auto& [name, text] : test.health) {
    const std::optional<Quantity> quantity = parseQuantity(text.value_or(""));
    if (quantity && name != "serial_number" && name != "vbios")
      gauges.setQuantity("device_health", "A health reading.", labels.withLabel("name", name), *quantity);
  }
}

void addRunGauges(GaugeSet& gauges, const Run& run, const std::string& host) {
  const Configuration& configuration = run.configuration;
  const MetricLabels labels =
      makeDeviceLabels(host, makeDeviceKey(configuration), makeModelKey(configuration))
          .withLabel("system", formatLabel(configuration.system))
          .withLabel("terms", configuration.system.terms)
          .withLabel("workload", makeWorkloadKey(configuration));
  const bool passed = evaluateVerdict(run).passed;
  gauges.setPassed("run_passed", "1 if the run finished and its forces were right.", labels, passed);
  if (!passed) return;
  gauges.setValue("run_step_seconds", "Wall time of the mean step.", labels, run.stepUs * 1e-6);
  gauges.setValue("run_kernel_seconds", "Kernel time of the mean step.", labels,
                  scaleOptional(run.deviceUs, 1e-6));
  gauges.setValue("run_pairs_per_second", "Pairs in range.", labels, run.pairsPerSecond);
  gauges.setValue("run_power_watts", "Mean power of the devices.", labels, run.powerW);
  gauges.setValue("run_step_energy_joules", "Electrical energy of the mean step.", labels,
                  run.energyPerStepJ);
  std::map<std::pair<std::string, std::string>, double> phaseUs;
  for (const PhaseTiming& phase : run.phases) {
    if (phase.count > 0) phaseUs[{phase.name, phase.locality}] += computeUsPerStep(phase, run);
  }
  for (const auto& [phase, us] : phaseUs) {
    gauges.setValue("run_phase_seconds", "Time of a phase in the mean step, summed over domains.",
                    labels.withLabel("phase", phase.first).withLabel("locality", phase.second), us * 1e-6);
  }
}

void addVerificationGauges(GaugeSet& gauges, const Verification& verification, const std::string& host) {
  const MetricLabels labels = MetricLabels()
                                  .withLabel("host", host)
                                  .withLabel("system", formatLabel(verification.system))
                                  .withLabel("terms", verification.system.terms)
                                  .withLabel("subject", verification.subject)
                                  .withLabel("against", verification.against);
  gauges.setPassed("verification_passed", "1 if the forces were right.", labels,
                   evaluateVerdict(verification).passed);
  gauges.setValue("verification_rms_error_ratio", "RMS force error over RMS force.", labels,
                  verification.relativeRmsError);
}

void addComparisonGauges(GaugeSet& gauges, const Comparison& comparison) {
  const Outcome outcome = getOutcome(comparison);
  if (outcome == Outcome::NotChecked) return;
  const MetricLabels labels = makeDeviceLabels(comparison.host, comparison.device, comparison.model)
                                  .withLabel("name", comparison.measurement.name)
                                  .withLabel("workload", comparison.measurement.work);
  gauges.setPassed("comparison_passed", "1 if the measurement is within its slowdown limit.", labels,
                   outcome != Outcome::Failed);
  gauges.setValue("comparison_slowdown_ratio",
                  "The increase in time over the expected value, as a fraction of it.", labels,
                  scaleOptional(comparison.slowdownPercent, 1e-2));
}

void addSpeedupGauges(GaugeSet& gauges, const ModelResult& entry) {
  const MetricLabels labels =
      MetricLabels().withLabel("model", entry.model).withLabel("version", entry.version);
  for (const auto* values : {&entry.measurements, &entry.phases}) {
    for (const auto& [measurement, speedup] : *values) {
      gauges.setValue("speedup_ratio", "Speed-up of a measurement or a phase over the first model's.",
                      labels.withLabel("name", measurement.name)
                          .withLabel("workload", measurement.work.empty() ? entry.work : measurement.work),
                      speedup);
    }
  }
}

}  // namespace

std::string toPrometheus(const Result& result, const std::string& path) {
  GaugeSet gauges(path);
  gauges.setPassed("passed", "1 if the whole result passed.", {}, evaluateVerdict(result).passed);
  gauges.setValue("complete", "1 if the command finished.", {}, result.complete ? 1 : 0);
  gauges.setValue("exit_status", "The command's exit status.", {}, getExitStatus(result));
  gauges.setValue("start_time_seconds", "When the command started, since the epoch.", {},
                  parseTimestamp(result.started));
  gauges.setValue("build_info", "Always 1. The label is the program's version.",
                  MetricLabels().withLabel("version", result.version), 1);
  for (const NodeVerdict& node : evaluateNodes(result, collectFindings(result))) {
    gauges.setPassed("node_passed", "1 if the node passed.", MetricLabels().withLabel("host", node.host),
                     node.outcome != Outcome::Failed);
  }
  for (const Run& run : result.runs) addRunGauges(gauges, run, getHost(run, result));
  for (const Verification& verification : result.verifications)
    addVerificationGauges(gauges, verification, getHost(verification, result));
  for (const Acceptance& test : result.acceptances) addAcceptanceGauges(gauges, test);
  for (const Timing& timing : result.timings)
    addMeasurementGauge(gauges, makeDeviceLabels(getHost(timing, result), "", timing.device),
                        timing.measurement);
  for (const Comparison& comparison : result.comparisons) addComparisonGauges(gauges, comparison);
  for (const ModelResult& entry : result.sideBySide) addSpeedupGauges(gauges, entry);
  return gauges.formatText();
}

std::string toPrometheus(const DeviceListing& listing, const std::string& path) {
  GaugeSet gauges(path);
  gauges.setValue("devices", "The number of devices that the back ends list.", {},
                  static_cast<double>(listing.devices.size()));
  const std::string host = startResult("").host;
  for (const ListedDevice& device : listing.devices) {
    const MetricLabels labels = makeDeviceLabels(host, device.record.id, makeModelKey(device.record));
    addDeviceInfoGauge(gauges, labels, device.record, "", "");
    gauges.setValue("device_memory_bytes", "The device's memory.", labels,
                    static_cast<double>(device.record.memoryBytes));
    gauges.setValue("device_compute_units", "The device's compute units.", labels, device.computeUnits);
  }
  return gauges.formatText();
}

std::string toPrometheus(const SystemSummary& summary, const std::string& path) {
  GaugeSet gauges(path);
  const MetricLabels labels = MetricLabels()
                                  .withLabel("system", formatLabel(summary.system))
                                  .withLabel("checksum", summary.system.checksum);
  gauges.setValue("system_atoms", "The number of atoms.", labels, static_cast<double>(summary.atomCount));
  gauges.setValue("system_frames", "The number of frames.", labels, static_cast<double>(summary.frameCount));
  gauges.setValue("system_exclusions", "The number of excluded pairs.", labels,
                  static_cast<double>(summary.exclusionCount));
  gauges.setValue("system_device_bytes", "The estimated device memory.", labels,
                  static_cast<double>(summary.deviceBytes));
  return gauges.formatText();
}

}  // namespace pairbench::reports
