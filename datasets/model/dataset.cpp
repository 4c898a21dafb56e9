#include "datasets/model/dataset.h"

#include <fmt/format.h>

#include <cmath>
#include <tuple>
#include <utility>

#include "engine/model/errors.h"
#include "engine/model/validate.h"

namespace pairbench {

void validate(const Trajectory& trajectory) {
  const auto& [frames, times] = trajectory;
  if (frames.empty() || std::cmp_greater(frames.size(), kMaxFrames)) {
    throw InputError(fmt::format("{} frames: the frame count must be 1 to {}", frames.size(), kMaxFrames));
  }
  if (!times.empty() && times.size() != frames.size()) {
    throw InputError(fmt::format("{} times for {} frames", times.size(), frames.size()));
  }
  const std::size_t atomCount = frames.front().positions.size();
  if (std::cmp_greater(atomCount * frames.size(), kMaxPositions)) {
    throw InputError(fmt::format("{} frames of {} atoms: the limit is {} positions", frames.size(), atomCount,
                                 kMaxPositions));
  }
  for (std::size_t index = 0; index < frames.size(); ++index) {
    try {
      const auto& [box, positions] = frames[index];
      if (positions.size() != atomCount) {
        throw InputError(fmt::format("{} atoms, but frame 0 has {}", positions.size(), atomCount));
      }
      validate(box, 0);
      validate(positions);
    } catch (const InputError& error) {
      throw InputError(fmt::format("frame {}: {}", index, error.what()));
    }
  }
}

void validate(const Dataset& dataset) {
  const System& system = dataset.system;
  validate(system);
  validate(dataset.trajectory);
  const auto requireOnePerAtom = [&system](std::size_t count, std::string_view itemName) {
    if (count != system.atomCount()) {
      throw InputError(fmt::format("{} {} for {} atoms", count, itemName, system.atomCount()));
    }
  };
  requireOnePerAtom(dataset.trajectory.frames.front().positions.size(), "positions");
  if (dataset.stored) requireOnePerAtom(dataset.stored->forces.force.size(), "stored forces");
  const auto& [atomNames, residueNames, residueNumbers] = dataset.labels;
  if (!atomNames.empty()) requireOnePerAtom(atomNames.size(), "atom names");
  if (!residueNames.empty()) requireOnePerAtom(residueNames.size(), "residue names");
  if (!residueNumbers.empty()) requireOnePerAtom(residueNumbers.size(), "residue numbers");

  if (system.oneFourPairs && std::cmp_greater(system.oneFourPairs->size(), kMaxOneFourPairs)) {
    throw InputError(
        fmt::format("{} 1-4 pairs: the limit is {}", system.oneFourPairs->size(), kMaxOneFourPairs));
  }
  std::ignore = orderVirtualSites(system.virtualSites, system.atomCount());
  validate(dataset.coulombPme, "pme_");
  validate(dataset.dispersionPme, "vdw_pme_");
  if (dataset.timeStep && !(*dataset.timeStep > 0 && std::isfinite(*dataset.timeStep))) {
    throw InputError(fmt::format("time_step must be a positive number, not {}", *dataset.timeStep));
  }
}

}  // namespace pairbench
