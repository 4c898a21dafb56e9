#include "tests/cases/random_system.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "datasets/model/physics.h"
#include "engine/model/errors.h"
#include "engine/model/validate.h"
#include "tests/cases/direct_sum.h"

namespace pairbench::test {
namespace {

Box scaleBox(Box box, double factor) {
  for (Vec3d& row : box) {
    for (double& value : row) value = static_cast<float>(value * factor);
  }
  return box;
}

Interactions drawInteractions(Random& random, int kind) {
  Interactions interactions;
  interactions.coulomb = static_cast<CoulombKind>(kind % 3);
  interactions.vdw = static_cast<VdwKind>(kind % 4);
  interactions.coulombCutoff =
      random.drawBernoulli(0.9) ? random.drawUniform(0.7, 1.4) : random.drawLogUniform(0.4, 3);
  interactions.vdwCutoff =
      interactions.coulombCutoff * (random.drawBernoulli(0.7) ? 1 : random.drawUniform(0.7, 1.3));
  interactions.ewaldBeta = computeEwaldBeta(
      interactions.coulombCutoff, random.drawBernoulli(0.6) ? 1e-5 : random.drawLogUniform(1e-10, 1e-2));
  interactions.vdwEwaldBeta = computeVdwEwaldBeta(
      interactions.vdwCutoff, random.drawBernoulli(0.6) ? 1e-3 : random.drawLogUniform(1e-6, 1e-1));
  interactions.vdwSwitch =
      interactions.vdwCutoff * (random.drawBernoulli(0.1) ? 0 : random.drawUniform(0.5, 0.98));
  interactions.epsilonR = random.drawBernoulli(0.7) ? 1 : random.drawUniform(1, 15);
  interactions.epsilonRf =
      std::array{0.0, interactions.epsilonR, random.drawUniform(1, 80)}[random.drawInteger(0, 2)];
  interactions.potentialShift = random.drawBernoulli(0.7);
  return interactions;
}

/// Fills the Lennard-Jones tables, and returns their description.
std::string drawLjTables(Random& random, double maxSigma, Interactions& interactions) {
  const int typeCount = interactions.typeCount =
      random.drawBernoulli(0.9) ? random.drawInteger(1, 20)
                                : std::min(1000, static_cast<int>(random.drawLogUniform(20, 1500)));
  const int rule = random.drawInteger(0, 2);
  const double zeroLjProbability = random.drawBernoulli(0.5) ? 0 : 0.4;
  std::vector<double> sigma(typeCount);
  std::vector<double> epsilon(typeCount);
  for (int type = 0; type < typeCount; ++type) {
    sigma[type] = maxSigma * random.drawUniform(0.4, 1);
    epsilon[type] = random.drawBernoulli(zeroLjProbability) ? 0 : random.drawUniform(0.05, 1.5);
  }
  interactions.c6.resize(static_cast<std::size_t>(typeCount) * typeCount);
  interactions.c12.resize(interactions.c6.size());
  const auto setEntry = [&](int i, int j, double s, double e) {
    const double s6 = s * s * s * s * s * s;
    interactions.c6[i * typeCount + j] = interactions.c6[j * typeCount + i] = 4 * e * s6;
    interactions.c12[i * typeCount + j] = interactions.c12[j * typeCount + i] = 4 * e * s6 * s6;
  };
  for (int i = 0; i < typeCount; ++i) {
    for (int j = 0; j <= i; ++j) {
      const double mixed = rule == 0 ? std::sqrt(sigma[i] * sigma[j]) : (sigma[i] + sigma[j]) / 2;
      setEntry(i, j, mixed * (rule == 2 ? random.drawUniform(0.8, 1) : 1),
               std::sqrt(epsilon[i] * epsilon[j]));
    }
  }
  const int overrideCount = random.drawBernoulli(0.3) ? random.drawInteger(1, 4) : 0;
  for (int count = 0; count < overrideCount; ++count) {
    const int i = random.drawInteger(0, typeCount - 1);
    const int j = random.drawInteger(0, typeCount - 1);
    if (random.drawBernoulli(0.3)) {  // a deviation that a loose test for a combination rule would miss
      interactions.c12[i * typeCount + j] = interactions.c12[j * typeCount + i] *= 1.0005;
    } else {
      setEntry(i, j, maxSigma * 0.8, random.drawBernoulli(0.3) ? 0 : 1);
    }
  }
  return fmt::format("{} types ({}, {} overrides)", typeCount, std::array{"geometric", "LB", "no rule"}[rule],
                     overrideCount);
}

Box drawBoxShape(Random& random) {
  constexpr double kRoot2 = std::numbers::sqrt2;
  constexpr double kRoot6 = kRoot2 * std::numbers::sqrt3;
  const int shape = random.drawInteger(0, 7);
  if (shape == 0) return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  if (shape == 1) return {{{1, 0, 0}, {0, 1, 0}, {0.5, 0.5, kRoot2 / 2}}};
  if (shape == 2) return {{{1, 0, 0}, {1.0 / 3, 2 * kRoot2 / 3, 0}, {-1.0 / 3, kRoot2 / 3, kRoot6 / 3}}};
  const double maxEdge = random.drawBernoulli(0.3) ? 5 : 1.5;
  const Vec3d edge{random.drawLogUniform(1, maxEdge), random.drawLogUniform(1, maxEdge),
                   random.drawLogUniform(1, maxEdge)};
  const auto drawSkew = [&] { return shape <= 4 ? 0 : std::clamp(random.drawUniform(-0.7, 0.7), -0.5, 0.5); };
  return {{{edge[0], 0, 0},
           {drawSkew() * edge[0], edge[1], 0},
           {drawSkew() * edge[0], drawSkew() * edge[1], edge[2]}}};
}

/// Atoms near the sites of a lattice, which keeps them apart. Coordinates are in lattice steps.
struct Sites {
  Vec3d siteCounts{};  // along each box vector
  std::vector<Vec3d> atoms;
  std::vector<AtomPair> sharedSitePairs;  // excluded pairs that share a site
};

Sites drawSites(Random& random, const Box& box, double spacing, int maxAtomCount) {
  Sites sites;
  Vec3d filledCounts{};
  for (int axis = 0; axis < 3; ++axis) {
    sites.siteCounts[axis] = std::max(1.0, std::floor(box[axis][axis] / spacing));
    filledCounts[axis] =
        std::ceil(sites.siteCounts[axis] * (random.drawBernoulli(0.8) ? 1 : random.drawUniform(0.1, 0.8)));
  }
  const double sharedSiteProbability = random.drawBernoulli(0.5) ? 0 : 0.3;
  const double occupancy = std::min(0.95, maxAtomCount / (filledCounts[0] * filledCounts[1] *
                                                          filledCounts[2] * (1 + sharedSiteProbability)));
  const double disorder = random.drawBernoulli(0.15) ? 0 : 0.15;
  const auto displace = [&](Vec3d point, double maxDisplacement) {
    for (double& value : point) value += random.drawUniform(-maxDisplacement, maxDisplacement);
    return point;
  };
  for (int site = 0; site < filledCounts[0] * filledCounts[1] * filledCounts[2]; ++site) {
    if (!random.drawBernoulli(occupancy)) continue;
    const double row = std::floor(site / filledCounts[0]);
    sites.atoms.push_back(displace(
        {site - row * filledCounts[0], std::fmod(row, filledCounts[1]), std::floor(row / filledCounts[1])},
        disorder));
    if (!random.drawBernoulli(sharedSiteProbability)) continue;
    const auto parent = static_cast<std::int32_t>(sites.atoms.size() - 1);
    sites.sharedSitePairs.push_back({parent + 1, parent});
    sites.atoms.push_back(
        displace(sites.atoms.back(), random.drawBernoulli(0.2) ? 0 : random.drawLogUniform(1e-3, 0.1)));
  }
  return sites;
}

std::vector<AtomPair> drawExclusions(Random& random, const Sites& sites) {
  std::vector<AtomPair> exclusions = sites.sharedSitePairs;
  const auto atomCount = static_cast<int>(sites.atoms.size());
  const int maxChainLength = random.drawBernoulli(0.3) ? 0 : random.drawInteger(1, 12);
  const double distantProbability = random.drawBernoulli(0.5) ? 0 : 0.5;
  const double longListProbability = random.drawBernoulli(0.7) ? 0 : 0.003;
  for (int i = 0; i < atomCount; ++i) {
    const int partnerCount =
        random.drawBernoulli(longListProbability) ? 500 : random.drawInteger(0, maxChainLength);
    for (int j = i + 1; j <= i + partnerCount; ++j) exclusions.push_back({i, j % atomCount});
    if (random.drawBernoulli(distantProbability))
      exclusions.push_back({random.drawInteger(0, atomCount - 1), i});
  }
  return exclusions;
}

/// A shear wave gives large relative displacements without making any two atoms overlap.
std::vector<Frame> drawFrames(Random& random, const Box& box, const Sites& sites) {
  const int count = random.drawInteger(1, 5);
  const double shear = random.drawLogUniform(0.002, 0.04) / box[0][0];
  const double shrinkage = random.drawBernoulli(0.7) ? 0 : random.drawLogUniform(1e-4, 0.02);
  const int maxImageIndex = random.drawBernoulli(0.6) ? 0 : static_cast<int>(random.drawLogUniform(1, 30));
  const double jumpProbability = random.drawBernoulli(0.8) ? 0 : 0.01;
  std::vector<Frame> frames(count);
  for (int time = 0; time < count; ++time)
    frames[time].box = scaleBox(box, 1 + shrinkage * (count - 1 - time));

  Vec3d velocity{};
  Vec3d image{};
  auto sharedSitePair = sites.sharedSitePairs.begin();
  for (int atom = 0; atom < std::ssize(sites.atoms); ++atom) {
    const bool followsParent =
        sharedSitePair != sites.sharedSitePairs.end() && sharedSitePair->front() == atom;
    if (followsParent) ++sharedSitePair;
    for (int axis = 0; axis < 3; ++axis) {
      if (!followsParent) velocity[axis] = random.drawUniform(-0.02, 0.02);
      image[axis] = random.drawInteger(-maxImageIndex, maxImageIndex);
    }
    for (int time = 0; time < count; ++time) {
      if (random.drawBernoulli(jumpProbability)) image[random.drawInteger(0, 2)] += 1;
      Vec3d fractions{};
      for (int axis = 0; axis < 3; ++axis) {
        fractions[axis] =
            (sites.atoms[atom][axis] + time * velocity[axis]) / sites.siteCounts[axis] + image[axis];
      }
      fractions[0] += time * shear * std::sin(2 * std::numbers::pi * fractions[1]);
      frames[time].positions.push_back(convertToCartesian(frames[time].box, fractions));
    }
  }
  return frames;
}

void shuffleAtoms(Random& random, RandomSystem& generated) {
  const auto atomCount = static_cast<int>(generated.system.atomCount());
  std::vector<std::int32_t> newIndices(atomCount);
  for (int atom = 0; atom < atomCount; ++atom) {
    newIndices[atom] = atom;
    std::swap(newIndices[atom], newIndices[random.drawInteger(0, atom)]);
  }
  for (AtomPair& pair : generated.system.exclusions) pair = {newIndices[pair[0]], newIndices[pair[1]]};
  for (Frame& frame : generated.frames) {
    const std::vector<Vec3f> positions = frame.positions;
    for (int atom = 0; atom < atomCount; ++atom) frame.positions[newIndices[atom]] = positions[atom];
  }
}

/// The grid may be far too coarse to be accurate, which a comparison on the same grid does not require.
PmeGrid drawPmeGrid(Random& random, const Box& box, double beta) {
  constexpr double kMaxSize = 48;
  PmeGrid grid{.order = random.drawInteger(kMinPmeOrder, kMaxPmeOrder)};
  for (int axis = 0; axis < 3; ++axis) {
    const double size = box[axis][axis] * beta / random.drawUniform(0.25, 0.7);
    grid.size[axis] = roundUpToFftSize(static_cast<int>(std::clamp(size, grid.order + 1.0, kMaxSize)));
  }
  return grid;
}

/// Sets `terms` and their parameters, and returns their description.
std::string addRandomTerms(Random& random, const Terms& terms, const Box& box, System& system,
                           const std::vector<Frame>& frames) {
  Interactions& interactions = system.interactions;
  std::string description;
  if (terms.reciprocal) {
    const auto& [coulomb, dispersion] =
        interactions.pmeGrids = {drawPmeGrid(random, box, interactions.ewaldBeta),
                                 drawPmeGrid(random, box, interactions.vdwEwaldBeta)};
    description += fmt::format(", grids {} (order {}) and {} (order {})", formatGridSize(coulomb.size),
                               coulomb.order, formatGridSize(dispersion.size), dispersion.order);
  }
  if (terms.oneFour) {
    system.oneFourPairs = drawOneFourPairs(random, system, frames);
    description += fmt::format(", {} 1-4 pairs", system.oneFourPairs->size());
  }
  interactions.terms = terms;
  return description + (terms.shortRange ? "" : ", no short-range term");
}

}  // namespace

std::vector<OneFourPair> drawOneFourPairs(Random& random, const System& system,
                                          const std::vector<Frame>& frames) {
  std::vector<OneFourPair> pairs;
  for (const AtomPair& atoms : system.exclusions) {
    const auto isClose = [&](const Frame& frame) {
      return computeDirectPair(system, frame, atoms[0], atoms[1], true).distance < 0.1;
    };
    if (!random.drawBernoulli(0.3) || std::ranges::any_of(frames, isClose)) continue;
    const double c6 = random.drawBernoulli(0.2) ? 0 : random.drawLogUniform(1e-4, 1e-2);
    pairs.push_back({atoms, random.drawBernoulli(0.2) ? 0 : random.drawUniform(-0.5, 0.5), c6, c6 * 5e-4});
  }
  return pairs;
}

Box fitBoxToRange(const Box& shape, double range, double sizeFactor) {
  double lowerScale = 0;
  double upperScale = 4 * range / std::min({shape[0][0], shape[1][1], shape[2][2]});
  while (upperScale > 1.0005 * lowerScale) {
    const double middle = (lowerScale + upperScale) / 2;
    try {
      validate(scaleBox(shape, middle), range);
      upperScale = middle;
    } catch (const InputError&) {
      lowerScale = middle;
    }
  }
  return scaleBox(shape, 1.0001 * upperScale * sizeFactor);
}

Vec3f convertToCartesian(const Box& box, const Vec3d& fractions) {
  const auto computeComponent = [&](int axis) {
    return static_cast<float>(fractions[0] * box[0][axis] + fractions[1] * box[1][axis] +
                              fractions[2] * box[2][axis]);
  };
  return {computeComponent(0), computeComponent(1), computeComponent(2)};
}

RandomSystem makeRandomSystem(std::uint64_t seed, int maxAtomCount, const Terms& terms) {
  Random random(seed);
  RandomSystem generated;
  System& system = generated.system;
  Interactions& interactions = system.interactions =
      drawInteractions(random, static_cast<int>(seed % kInteractionKindCount));
  const double sizeFactor = random.drawBernoulli(0.3) ? 1 : random.drawLogUniform(1, 2.5);
  const Box box = fitBoxToRange(drawBoxShape(random), interactions.range(), sizeFactor);
  const double spacing =
      random.drawBernoulli(0.7) ? random.drawUniform(0.19, 0.35) : random.drawLogUniform(0.35, 1.5);
  const std::string tables = drawLjTables(random, std::min(0.45, 1.2 * spacing), interactions);

  const Sites sites = drawSites(random, box, spacing, maxAtomCount);
  const double minCharge = random.drawBernoulli(0.1) ? 0.2 : -1;  // sometimes all have one sign
  const double zeroChargeProbability = random.drawBernoulli(0.5) ? 0 : 0.3;
  for (std::size_t atom = 0; atom < sites.atoms.size(); ++atom) {
    system.charges.push_back(random.drawBernoulli(zeroChargeProbability) ? 0
                                                                         : random.drawUniform(minCharge, 1));
    system.species.push_back(random.drawInteger(0, interactions.typeCount - 1));
  }
  system.exclusions = drawExclusions(random, sites);
  generated.frames = drawFrames(random, box, sites);
  if (random.drawBernoulli(0.5)) shuffleAtoms(random, generated);
  const std::string termDescription = addRandomTerms(random, terms, box, system, generated.frames);
  generated.description = fmt::format(
      "seed {}: {} atoms, {} exclusions, {} frames, box {:.3f} | {:.3f} {:.3f} | {:.3f} {:.3f} {:.3f}, {}, "
      "{}{}",
      seed, system.atomCount(), system.exclusions.size(), generated.frames.size(), box[0][0], box[1][0],
      box[1][1], box[2][0], box[2][1], box[2][2], tables, describe(interactions), termDescription);
  return generated;
}

RandomSystem makeRandomCharmmSystem(std::uint64_t seed, int maxAtomCount) {
  RandomSystem generated = makeRandomSystem(seed, maxAtomCount);
  // The seed modulo 3 selects the Coulomb kind, so nine consecutive seeds give every combination.
  const VdwKind kind = kCharmmSwitches[(seed + seed / 3) % kCharmmSwitches.size()];
  generated.system.interactions.vdw = kind;
  generated.description +=
      fmt::format(", changed to {} from {:g} nm", toString(kind), generated.system.interactions.vdwSwitch);
  return generated;
}

}  // namespace pairbench::test
