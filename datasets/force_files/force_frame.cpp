#include "datasets/force_files/force_frame.h"

#include <cmath>

namespace pairbench {
namespace {

void subtractEnergy(std::optional<double>& total, const std::optional<double>& part) {
  total = total && part ? std::optional(*total - *part) : std::nullopt;
}

}  // namespace

void subtractForces(ForceFrame& total, const ForceFrame& part) {
  // The program may have added the part to the other terms in single precision, in several steps.
  constexpr double kSummationRounding = 8 * 0x1p-24;
  Forces& forces = total.forces;
  total.forceRounding.resize(forces.force.size());
  for (std::size_t atom = 0; atom < forces.force.size(); ++atom) {
    const Vec3d& force = part.forces.force[atom];
    for (int axis = 0; axis < 3; ++axis) forces.force[atom][axis] -= force[axis];
    total.forceRounding[atom] += kSummationRounding * std::hypot(force[0], force[1], force[2]) +
                                 (part.forceRounding.empty() ? 0 : part.forceRounding[atom]);
  }
  subtractEnergy(forces.energyCoulomb, part.forces.energyCoulomb);
  subtractEnergy(forces.energyVdw, part.forces.energyVdw);
  if (!part.forces.virial) forces.virial.reset();
  for (int index = 0; forces.virial && index < 9; ++index) {
    (*forces.virial)[index / 3][index % 3] -= (*part.forces.virial)[index / 3][index % 3];
  }
}

bool areBoxesEqual(const Box& first, const Box& second, double tolerance) {
  for (int index = 0; index < 9; ++index) {
    if (!(std::abs(first[index / 3][index % 3] - second[index / 3][index % 3]) <= tolerance)) return false;
  }
  return true;
}

bool areFramesEquivalent(const Frame& first, const Frame& second, double tolerance) {
  if (!areBoxesEqual(first.box, second.box, tolerance)) return false;
  for (std::size_t atom = 0; atom < first.positions.size(); ++atom) {
    const auto getOffset = [atom](const Frame& frame, int axis) {
      return double{frame.positions[atom][axis]} - frame.positions[0][axis];
    };
    Vec3d difference{};
    for (int axis = 0; axis < 3; ++axis) difference[axis] = getOffset(first, axis) - getOffset(second, axis);
    for (int row = 2; row >= 0; --row) {
      const double shiftCount = std::round(difference[row] / first.box[row][row]);
      for (int axis = 0; axis <= row; ++axis) difference[axis] -= shiftCount * first.box[row][axis];
      if (!(std::abs(difference[row]) <= 2 * tolerance)) return false;
    }
  }
  return true;
}

}  // namespace pairbench
