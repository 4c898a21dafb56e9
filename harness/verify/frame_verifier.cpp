#include "harness/verify/frame_verifier.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "harness/common/device_record.h"
#include "harness/verify/system_record.h"
#include "reports/analysis/verdict.h"

namespace pairbench {
namespace {

// In the order of reference::Quantity.
constexpr std::array<std::string_view, 6> kQuantityUnits = {"kJ/mol/nm", "pairs",  "kJ/mol/nm",
                                                            "kJ/mol",    "kJ/mol", "kJ/mol"};

reports::Check makeCheckRecord(const reference::Verdict& verdict, std::size_t quantity) {
  const reference::Check& check = verdict.checks[quantity];
  reports::Check record{.name = std::string(reference::kQuantityNames[quantity]), .detail = check.detail};
  if (check.outcome == reference::Outcome::NotChecked) {
    record.outcome = reports::Outcome::NotChecked;
    record.detail = verdict.coincident ? "interacting atoms coincide" : "not given";
  } else if (!verdict.coincident) {
    record.outcome =
        check.outcome == reference::Outcome::Passed ? reports::Outcome::Passed : reports::Outcome::Failed;
    record.value = check.error;
    record.limit = check.tolerance;
    record.unit = kQuantityUnits[quantity];
  }
  return record;
}

reports::AtomError makeAtomErrorRecord(const reference::AtomError& atom,
                                       const reference::AtomLabeler& getAtomLabel) {
  reports::AtomError record{atom.atom, atom.force, atom.expected, atom.error, atom.tolerance};
  if (atom.diagnosis) record.partner = atom.diagnosis->partner;
  const std::string label = getAtomLabel ? getAtomLabel(atom.atom) : "";
  const std::string diagnosis = reference::formatAtomDiagnosis(atom, getAtomLabel);
  record.note = label + (label.empty() || diagnosis.empty() ? "" : ": ") + diagnosis;
  return record;
}

}  // namespace

reports::Verification makeVerificationRecord(const LoadedSystem& loaded, std::span<Device* const> devices) {
  reports::Verification record;
  record.system = makeSystemRecord(loaded);
  record.device =
      devices.empty() ? reports::makeReferenceDeviceRecord() : makeDeviceRecord(devices[0]->info());
  record.subject = record.device->id;
  for (std::size_t index = 1; index < devices.size(); ++index)
    record.subject += "," + devices[index]->info().id;
  record.against = "reference";
  record.atoms = std::ssize(loaded.system.charges);
  return record;
}

reference::AtomLabeler makeAtomLabeler(const AtomLabels& labels) {
  return [&labels](std::int32_t atom) { return formatAtomLabel(labels, atom); };
}

void addVerdict(reports::Verification& record, const reference::Verdict& verdict, const Terms& terms,
                const reference::AtomLabeler& getAtomLabel) {
  for (std::size_t quantity = 0; quantity < verdict.checks.size(); ++quantity) {
    const bool isPairCount = static_cast<reference::Quantity>(quantity) == reference::Quantity::PairCount;
    if (!isPairCount || terms.shortRange) record.checks.push_back(makeCheckRecord(verdict, quantity));
  }
  if (verdict.coincident) return;
  record.relativeRmsError = verdict.relativeRmsError;
  for (const reference::AtomError& atom : verdict.worstAtoms)
    record.worstAtoms.push_back(makeAtomErrorRecord(atom, getAtomLabel));
  record.errorHistogram = {{reference::kHistogramEdges.begin(), reference::kHistogramEdges.end()},
                           {verdict.histogram.begin(), verdict.histogram.end()}};
}

reports::Check makeFrameCountCheck(std::size_t frameCount, std::size_t failedCount) {
  return {"frames", failedCount == 0 ? reports::Outcome::Passed : reports::Outcome::Failed,
          fmt::format("{} of {} passed", frameCount - failedCount, frameCount)};
}

StepOutputs collectStepOutputs(Stepper& stepper, std::int64_t time, const Terms& terms) {
  StepOutputs outputs{.step = time};
  outputs.results.push_back(stepper.compute(time, Output::Forces));
  if (terms.shortRange) outputs.listAge = stepper.getLatestReport().listAge;
  outputs.results.push_back(stepper.compute(time, Output::ForcesAndEnergies));
  if (terms.shortRange) outputs.results.push_back(stepper.compute(time, Output::PairCounts));
  return outputs;
}

FrameVerifier::FrameVerifier(const System& system, Frame frame, reference::Threads threads,
                             reference::AtomLabeler getAtomLabel)
    : system_(system),
      frame_(std::move(frame)),
      reference_(reference::compute(system, frame_, threads)),
      getAtomLabel_(std::move(getAtomLabel)) {}

std::int64_t FrameVerifier::pairsInRange() const {
  return std::accumulate(forces().pairCounts.begin(), forces().pairCounts.end(), std::int64_t{0}) / 2;
}

reports::Verification FrameVerifier::verifyOutputs(reports::Verification record, const StepOutputs& outputs,
                                                   const Forces* expected) const {
  record.step = outputs.step;
  record.listAge = outputs.listAge;
  addVerdict(record,
             reference::judge(system_, frame_, reference_, outputs.results,
                              {record.toleranceScale, expected, getAtomLabel_}),
             system_.interactions.terms, getAtomLabel_);
  return record;
}

reports::Verification FrameVerifier::verifyStep(reports::Verification record, Stepper& stepper,
                                                std::int64_t time, const Forces* expected) const {
  return verifyOutputs(std::move(record),
                       hasReferenceForces() ? collectStepOutputs(stepper, time, system_.interactions.terms)
                                            : StepOutputs{.step = time},
                       expected);
}

void keepWorstVerification(reports::Verification& worst, reports::Verification candidate) {
  if (!worst.checks.empty() && !reports::evaluateVerdict(worst).passed) return;
  if (worst.checks.empty() || !reports::evaluateVerdict(candidate).passed ||
      candidate.relativeRmsError > worst.relativeRmsError) {
    worst = std::move(candidate);
  }
}

}  // namespace pairbench
