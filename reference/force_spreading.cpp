#include "reference/force_spreading.h"

#include <algorithm>

#include "reference/geometry.h"

namespace pairbench::reference {
namespace {

Vec3d computeCrossProduct(const Vec3d& a, const Vec3d& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// A zero vector stays zero.
Vec3d scaleToLength(const Vec3d& vector, double length) {
  return norm(vector) == 0 ? vector : addScaled({}, length / norm(vector), vector);
}

Vec3d sumWeighted(std::span<const Vec3d> positions, std::span<const double> weights) {
  Vec3d sum{};
  for (std::size_t index = 0; index < positions.size(); ++index)
    sum = addScaled(sum, weights[index], positions[index]);
  return sum;
}

Vec3d constructInLocalFrame(std::span<const Vec3d> positions, std::span<const double> parameters) {
  const std::size_t count = positions.size();
  const Vec3d x = scaleToLength(sumWeighted(positions, parameters.subspan(count)), 1);
  const Vec3d z =
      scaleToLength(computeCrossProduct(x, sumWeighted(positions, parameters.subspan(2 * count))), 1);
  const Matrix3d axes{x, computeCrossProduct(z, x), z};
  return addScaled(sumWeighted(positions, parameters), 1, sumWeighted(axes, parameters.subspan(3 * count)));
}

/// Central differences are accurate to about 1e-10 here, so no construction needs an analytic derivative.
Matrix3d computeJacobian(const VirtualSite& site, std::span<Vec3d> parentPositions, std::size_t parentIndex) {
  constexpr double kStep = 1e-6;  // nm
  Matrix3d jacobian{};
  for (int axis = 0; axis < 3; ++axis) {
    if (site.kind == VirtualSiteKind::Linear) {
      jacobian[axis][axis] = site.parameters[parentIndex];
      continue;
    }
    double& coordinate = parentPositions[parentIndex][axis];
    const double original = coordinate;
    for (const double step : {kStep, -kStep}) {
      coordinate = original + step;
      jacobian[axis] = addScaled(jacobian[axis], 0.5 / step, constructVirtualSite(site, parentPositions));
    }
    coordinate = original;
  }
  return jacobian;
}

/// Returns an upper bound on the spectral norm, which is exact for a multiple of the identity.
double boundSpectralNorm(const Matrix3d& matrix) {
  Vec3d rowSums{};
  Vec3d columnSums{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      rowSums[row] += std::abs(matrix[row][column]);
      columnSums[column] += std::abs(matrix[row][column]);
    }
  }
  return std::sqrt(std::ranges::max(rowSums) * std::ranges::max(columnSums));
}

}  // namespace

Vec3d constructVirtualSite(const VirtualSite& site, std::span<const Vec3d> parentPositions) {
  const std::vector<double>& p = site.parameters;
  const auto getBond = [&](int from, int to) { return subtract(parentPositions[to], parentPositions[from]); };
  Vec3d offset{};  // from the first parent
  switch (site.kind) {
    case VirtualSiteKind::Linear:
      return sumWeighted(parentPositions, p);
    case VirtualSiteKind::LocalFrame:
      return constructInLocalFrame(parentPositions, p);
    case VirtualSiteKind::TwoFixedDistance:
      offset = scaleToLength(getBond(0, 1), p[0]);
      break;
    case VirtualSiteKind::ThreeFixedDistance:
      offset = scaleToLength(addScaled(getBond(0, 1), p[0], getBond(1, 2)), p[1]);
      break;
    case VirtualSiteKind::ThreeFixedAngle: {
      const Vec3d axis = scaleToLength(getBond(0, 1), 1);
      const Vec3d perpendicular = addScaled(getBond(1, 2), -dot(axis, getBond(1, 2)), axis);
      offset = addScaled(scaleToLength(perpendicular, p[1]), p[0], axis);
      break;
    }
    case VirtualSiteKind::Bisector: {
      const Vec3d bisector = addScaled(scaleToLength(getBond(0, 1), 1), 1, scaleToLength(getBond(0, 2), 1));
      offset = addScaled(scaleToLength(bisector, p[0]), 1,
                         scaleToLength(computeCrossProduct(getBond(0, 1), getBond(0, 2)), p[1]));
      break;
    }
    case VirtualSiteKind::OutOfPlane:
      offset = combineRows({getBond(0, 1), getBond(0, 2), computeCrossProduct(getBond(0, 1), getBond(0, 2))},
                           {p[0], p[1], p[2]});
      break;
    case VirtualSiteKind::FourFixedDistance:
      offset =
          scaleToLength(combineRows({getBond(0, 1), getBond(1, 2), getBond(1, 3)}, {1, p[0], p[1]}), p[2]);
      break;
    case VirtualSiteKind::FourFixedNormal:
      offset = scaleToLength(computeCrossProduct(addScaled(getBond(1, 0), p[0], getBond(0, 2)),
                                                 addScaled(getBond(1, 0), p[1], getBond(0, 3))),
                             p[2]);
      break;
  }
  return addScaled(parentPositions[0], 1, offset);
}

ForceSpreader::ForceSpreader(const System& system, const Frame& frame, SpreadSiteForce siteForce)
    : sites_(system.virtualSites), siteForce_(siteForce) {
  std::vector<Vec3d> parentPositions;
  for (const std::size_t index : orderVirtualSites(sites_, system.atomCount())) {
    const VirtualSite& site = sites_[index];
    parentPositions.clear();
    for (const std::int32_t parent : site.parents)
      parentPositions.push_back(findMinimumImage(frame, parent, site.parents.front()));
    for (std::size_t parentIndex = 0; parentIndex < site.parents.size(); ++parentIndex) {
      contributions_.push_back(
          {site.atom, site.parents[parentIndex], computeJacobian(site, parentPositions, parentIndex)});
    }
  }
}

void ForceSpreader::spreadForces(std::span<Vec3d> forces) const {
  for (const auto& [site, parent, jacobian] : contributions_) {
    for (int axis = 0; axis < 3; ++axis) forces[parent][axis] += dot(jacobian[axis], forces[site]);
  }
  if (siteForce_ == SpreadSiteForce::Retained) return;
  for (const VirtualSite& site : sites_) forces[site.atom] = {};
}

void ForceSpreader::spreadResult(ReferenceResult& result) const {
  const auto sumForces = [&] {
    Vec3d sum{};
    for (const Vec3d& force : result.forces.force) sum = addScaled(sum, 1, force);
    return sum;
  };
  result.netForce = subtract(result.netForce, sumForces());
  spreadForces(result.forces.force);
  result.netForce = addScaled(result.netForce, 1, sumForces());

  for (const auto& [site, parent, jacobian] : contributions_) {
    const double factor = boundSpectralNorm(jacobian);
    const Tolerance& tolerance = result.forceTolerance[site];
    result.forceTolerance[parent] += {factor * tolerance.rounding, factor * tolerance.allowance};
    result.forceScale[parent] += factor * result.forceScale[site];
  }
  for (const VirtualSite& site : sites_) {
    // Retained forces are counted twice, so the errors of their pairs no longer cancel in the net force.
    if (siteForce_ == SpreadSiteForce::Retained) result.netForceTolerance += result.forceTolerance[site.atom];
    if (site.kind != VirtualSiteKind::Linear) result.forces.virial.reset();
  }
}

}  // namespace pairbench::reference
