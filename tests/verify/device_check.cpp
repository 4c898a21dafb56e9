#include "tests/verify/device_check.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "harness/verify/frame_verifier.h"
#include "tests/support/support.h"

namespace pairbench::test {

void ErrorStatistics::add(const ErrorStatistics& other) {
  relativeRmsError = std::max(relativeRmsError, other.relativeRmsError);
  for (std::size_t k = 0; k < toleranceRatios.size(); ++k) {
    toleranceRatios[k] = std::max(toleranceRatios[k], other.toleranceRatios[k]);
  }
  listAge = std::max(listAge, other.listAge);
  stepCount += other.stepCount;
}

void ErrorStatistics::add(const reference::Verdict& verdict) {
  ErrorStatistics step{.relativeRmsError = verdict.relativeRmsError, .stepCount = 1};
  std::ranges::transform(verdict.checks, step.toleranceRatios.begin(), &reference::Check::ratio);
  add(step);
}

std::string ErrorStatistics::formatSummary() const {
  std::string text = fmt::format(
      "{} steps, lists up to {} steps old, RMS error up to {:.2g}; largest error over tolerance:", stepCount,
      listAge, relativeRmsError);
  for (std::size_t k = 0; k < toleranceRatios.size(); ++k) {
    text += fmt::format(" {} {:.2f}", reference::kQuantityNames[k], toleranceRatios[k]);
  }
  return text;
}

std::string formatOptions(const Device& device, const Configuration& configuration) {
  const EngineOptions& engine = configuration.engine;
  return fmt::format(
      "--device {} --domains {} --search {} --streams {} --data {}{}{}{}", device.info().id,
      configuration.domains, getName(engine.search), getName(engine.streams), getName(engine.data),
      engine.deterministic ? " --deterministic" : "", engine.vectorAtomics ? "" : " --no-vector-atomics",
      configuration.lists.innerBuffer ? fmt::format(" --buffer {}", *configuration.lists.innerBuffer) : "");
}

ErrorStatistics expectStepsMatchReference(Device& device, const System& system, const Motion& motion,
                                          std::int64_t stepCount, const Configuration& configuration) {
  SCOPED_TRACE(formatOptions(device, configuration));
  const auto stepper = makeDeviceStepper(&device, system, motion, configuration);
  ErrorStatistics statistics;
  for (std::int64_t time = 0; time < stepCount; ++time) {
    const Frame frame = motion.frame(time);
    const reference::ReferenceResult referenceResult = reference::compute(system, frame);
    const reference::Verdict verdict =
        reference::judge(system, frame, referenceResult, collectStepOutputs(*stepper, time).results);
    statistics.add(verdict);
    statistics.listAge = std::max(statistics.listAge, stepper->getLatestReport().listAge);
    EXPECT_TRUE(verdict.passed) << "step " << time << ", list age " << stepper->getLatestReport().listAge
                                << ": " << verdict.reason;
    if (!verdict.passed) break;
    const auto uncheckedCount =
        std::ranges::count(verdict.checks, reference::Outcome::NotChecked, &reference::Check::outcome);
    // Only the short-range term has pair counts.
    EXPECT_TRUE(uncheckedCount == (system.interactions.terms.shortRange ? 0 : 1) || system.atomCount() == 0);
  }
  return statistics;
}

void expectMatchesReferenceOnAllDevices(const System& system, const Frame& frame,
                                        Configuration configuration) {
  const Motion motion({frame});
  for (Device* device : getTestDevices()) {
    for (const SearchMode search : kSearchModes) {
      configuration.engine.search = search;
      expectStepsMatchReference(*device, system, motion, 1, configuration);
    }
  }
}

}  // namespace pairbench::test
