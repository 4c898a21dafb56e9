// Aggregates timer records into the phase rows, step budget and timeline of a result.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "engine/timeline.h"
#include "harness/run/step_series.h"
#include "reports/record/result.h"

namespace pairbench {

struct DomainRecords {
  int domain = 0;
  int deviceIndex = 0;
  std::vector<PhaseRecord> records;
};

struct ProfiledStep {
  Interval launchCall;      // on the host; the call may return before the device has finished
  double hostMotionUs = 0;  // within launchCall
  bool isSearchStep = false;
  std::vector<DomainRecords> domains;
};

class Breakdown {
 public:
  void addStep(ProfiledStep step);
  /// Adds work, such as a replay, to the most recent step.
  void extendLastStep(ProfiledStep step);

  /// Sets profiledSteps, deviceUs, deviceNoise, phases, budget, timeline and configuration.kernel.
  void writeTo(reports::Run& run) const;
  /// Appends a row for each phase, locality, work kind and stream that occurred, and a row with count 0 for
  /// each phase and locality that did not.
  void appendPhaseRows(int domain, std::vector<reports::PhaseTiming>& phases) const;

 private:
  struct PhaseSamples {
    std::vector<double> durationsUs;
    std::size_t bytes = 0;
  };

  /// Returns the step's kernel time in us.
  double accumulateStep(ProfiledStep& step);
  void addRecord(int domain, const PhaseRecord& record);

  std::vector<int> domains_;
  std::map<std::tuple<int, Locality, Phase>, std::map<std::pair<WorkKind, std::string>, PhaseSamples>>
      samples_;  // the string is the stream
  std::map<Phase, std::string> kernelNames_;
  StepSeries kernelTime_;
  reports::StepBudget budgetSum_;
  std::vector<reports::Span> timeline_;
};

}  // namespace pairbench
