#include "engine/model/box_geometry.h"

#include <algorithm>
#include <cmath>

namespace pairbench {
namespace {

double computeSquaredNorm(const Vec3d& v) { return v[0] * v[0] + v[1] * v[1] + v[2] * v[2]; }

}  // namespace

double computeVolume(const Box& box) { return box[0][0] * box[1][1] * box[2][2]; }

Box reduceBox(Box box) {
  const bool triangular = box[0][1] == 0 && box[0][2] == 0 && box[1][2] == 0;
  if (!(triangular && box[0][0] > 0 && box[1][1] > 0)) return box;
  // The margin leaves boxes on the limit, such as dodecahedra and octahedra, unchanged.
  constexpr double kSkewLimit = 0.5 * 1.0009;
  const auto reduce = [&box](int row, int by) {
    const double skew = box[row][by] / box[by][by];
    if (std::abs(skew) <= kSkewLimit) return;
    for (int axis = 0; axis <= by; ++axis) box[row][axis] -= std::round(skew) * box[by][axis];
  };
  reduce(2, 1);
  reduce(2, 0);
  reduce(1, 0);
  return box;
}

ShiftIndex findNearestImage(const Box& box, const Vec3f& from, const Vec3f& to) {
  ShiftIndex rounded{};
  Vec3d remainder = computeSeparation(box, from, to, rounded);
  for (int row = 2; row >= 0; --row) {
    rounded[row] = -static_cast<int>(std::lrint(remainder[row] / box[row][row]));
    for (int axis = 0; axis <= row; ++axis) remainder[axis] += rounded[row] * box[row][axis];
  }
  // No lattice vector is shorter than the smallest diagonal element, so within half of it no image is nearer.
  const double uniqueRadius = std::min({box[0][0], box[1][1], box[2][2]}) / 2;
  double minSquared = computeSquaredNorm(remainder);
  if (minSquared <= uniqueRadius * uniqueRadius) return rounded;

  ShiftIndex best = rounded;
  for (int neighbour = 0; neighbour < 27; ++neighbour) {
    const ShiftIndex shiftIndex{rounded[0] + neighbour / 9 - 1, rounded[1] + neighbour / 3 % 3 - 1,
                                rounded[2] + neighbour % 3 - 1};
    const double squared = computeSquaredNorm(computeSeparation(box, from, to, shiftIndex));
    if (squared < minSquared) {
      minSquared = squared;
      best = shiftIndex;
    }
  }
  return best;
}

}  // namespace pairbench
