// Times and verifies the steps of one system in one configuration.
#pragma once

#include <span>

#include "datasets/load.h"
#include "harness/common/ranks.h"
#include "harness/motion/motion_selection.h"
#include "harness/run/step_passes.h"
#include "harness/stepper/configuration.h"
#include "reports/record/result.h"

namespace pairbench {

struct RunOptions {
  Configuration configuration;
  MotionMode motion = MotionMode::Auto;
  int energyInterval = 0;  // nstcalcenergy; 0 disables energies
  StoppingCriteria stopping;
  std::optional<double> timeStepPs;  // behind ns/day; empty: the system's
};

/// Returns the requested options as a result stores them. The system and the devices are left empty.
reports::Configuration makeConfigurationRecord(const RunOptions& options);

/// Empty `devices` means the reference. Collective: rank 0 gets the record of all ranks, and the others
/// release the atoms of `loaded`.
reports::Run measureRun(LoadedSystem& loaded, std::span<Device* const> devices, const RunOptions& options,
                        Ranks& ranks);

}  // namespace pairbench
