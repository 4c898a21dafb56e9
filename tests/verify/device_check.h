// Runs steps on a device, and compares each with the reference.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "harness/stepper/stepper.h"
#include "reference/verdict.h"

namespace pairbench::test {

/// The maxima over the compared steps.
struct ErrorStatistics {
  double relativeRmsError = 0;
  std::array<double, reference::kQuantityNames.size()> toleranceRatios{};
  int listAge = 0;
  int stepCount = 0;

  void add(const ErrorStatistics& other);
  void add(const reference::Verdict& verdict);
  [[nodiscard]] std::string formatSummary() const;
};

/// Returns the equivalent command-line options.
std::string formatOptions(const Device& device, const Configuration& configuration);

/// Compares every output of the first `stepCount` steps, and stops at the first failure.
ErrorStatistics expectStepsMatchReference(Device& device, const System& system, const Motion& motion,
                                          std::int64_t stepCount, const Configuration& configuration = {});
/// Compares one frame on every test device, with each search mode.
void expectMatchesReferenceOnAllDevices(const System& system, const Frame& frame,
                                        Configuration configuration = {});

inline constexpr std::array kSearchModes{SearchMode::Device, SearchMode::Host};

inline std::unique_ptr<Stepper> makeDeviceStepper(Device* device, const System& system, const Motion& motion,
                                                  const Configuration& configuration = {}) {
  return makeStepper(system, motion, std::span(&device, 1), configuration);
}

/// A GPU compiles a kernel in a fraction of the time that a CPU device needs, so it runs more configurations.
inline bool isGpu(const Device& device) { return device.info().kind == DeviceKind::Gpu; }

}  // namespace pairbench::test
