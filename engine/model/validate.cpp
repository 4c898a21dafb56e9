#include "engine/model/validate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

#include "engine/model/errors.h"
#include "engine/model/pair_table.h"

namespace pairbench {
namespace {

void requirePositive(double value, std::string_view name) {
  if (!(value > 0 && std::isfinite(value))) {
    throw InputError(fmt::format("{} must be a positive number, not {}", name, value));
  }
}

void validateTable(const std::vector<double>& table, int types, std::string_view name) {
  const auto size = static_cast<std::size_t>(types);
  if (table.size() != size * size) {
    throw InputError(
        fmt::format("{} has {} values, but {} types need {}", name, table.size(), size, size * size));
  }
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double lower = table[i * size + j];
      const double upper = table[j * size + i];
      if (!std::isfinite(lower) || !std::isfinite(upper)) {
        throw InputError(fmt::format("{} is not finite for types {} and {}", name, j, i));
      }
      if (std::abs(lower - upper) > 1e-7 * std::abs(lower)) {
        throw InputError(fmt::format("{} is not symmetric: [{}, {}] is {} but [{}, {}] is {}", name, i, j,
                                     lower, j, i, upper));
      }
    }
  }
}

void validatePairCount(std::size_t count, std::string_view name) {
  if (count > kMaxTablePairs)
    throw InputError(fmt::format("{} {}: the limit is {}", count, name, kMaxTablePairs));
}

void validateAtomPair(const AtomPair& pair, std::int64_t atomCount, std::string_view name) {
  const auto [i, j] = pair;
  if (std::min(i, j) < 0 || std::max(i, j) >= atomCount) {
    throw InputError(fmt::format("{} ({}, {}) names an atom outside 0 to {}", name, i, j, atomCount - 1));
  }
}

double findShortestLatticeVector(const Box& box) {
  double shortest = std::numeric_limits<double>::infinity();
  for (int c = 0; c <= 2; ++c) {
    for (int b = -2; b <= 2; ++b) {
      for (int a = -2; a <= 2; ++a) {
        if (a == 0 && b == 0 && c == 0) continue;
        shortest = std::min(shortest, std::hypot(a * box[0][0] + b * box[1][0] + c * box[2][0],
                                                 b * box[1][1] + c * box[2][1], c * box[2][2]));
      }
    }
  }
  return shortest;
}

/// Solves function(x) = tolerance for a function that decreases from 1 at x = 0.
double solveDecreasing(double (*function)(double), double tolerance) {
  if (!(tolerance > 0 && tolerance < 1)) {
    throw InputError(fmt::format("an Ewald tolerance must lie between 0 and 1, not {}", tolerance));
  }
  double low = 0;
  double high = 30;
  for (int halving = 0; halving < 80; ++halving) {
    const double middle = (low + high) / 2;
    (function(middle) > tolerance ? low : high) = middle;
  }
  return low;
}

}  // namespace

void validate(const Interactions& interactions) {
  requirePositive(interactions.vdwCutoff, "vdw_cutoff");
  requirePositive(interactions.epsilonR, "epsilon_r");
  if (interactions.coulomb != CoulombKind::None)
    requirePositive(interactions.coulombCutoff, "coulomb_cutoff");
  if (interactions.coulomb == CoulombKind::Ewald) requirePositive(interactions.ewaldBeta, "ewald_beta");
  if (interactions.epsilonRf != 0) requirePositive(interactions.epsilonRf, "epsilon_rf");
  if (isSwitched(interactions.vdw) &&
      !(interactions.vdwSwitch >= 0 && interactions.vdwSwitch < interactions.vdwCutoff)) {
    throw InputError(fmt::format("vdw_switch ({} nm) must be at least 0 and less than vdw_cutoff ({} nm)",
                                 interactions.vdwSwitch, interactions.vdwCutoff));
  }
  const int types = interactions.typeCount;
  if (types < 0 || types > kMaxTypes) {
    throw InputError(fmt::format("{} Lennard-Jones types: the limit is {}", types, kMaxTypes));
  }
  validateTable(interactions.c6, types, "c6");
  validateTable(interactions.c12, types, "c12");
  if (interactions.vdw != VdwKind::Ewald) return;
  requirePositive(interactions.vdwEwaldBeta, "vdw_ewald_beta");
  for (int type = 0; type < types; ++type) {
    if (interactions.c6[static_cast<std::size_t>(type) * (types + 1)] < 0) {
      throw InputError(fmt::format("LJ-PME needs c6 >= 0 on the diagonal, but type {} is negative", type));
    }
  }
}

void validateAtoms(std::span<const double> charges, std::span<const std::int32_t> species, int typeCount) {
  const std::int64_t atomCount = std::ssize(charges);
  if (atomCount > kMaxAtoms) throw InputError(fmt::format("{} atoms: the limit is {}", atomCount, kMaxAtoms));
  if (species.size() != charges.size())
    throw InputError(fmt::format("{} charges but {} species", atomCount, species.size()));
  // Domain decomposition validates each domain's atoms at every search.
  constexpr std::int64_t kMinParallelAtomCount = 50'000;
  const auto hasValidCharge = [&](std::int64_t atom) { return std::abs(charges[atom]) <= kMaxCharge; };
  std::int64_t firstInvalid = atomCount;
#pragma omp parallel for reduction(min : firstInvalid) if (atomCount > kMinParallelAtomCount)
  for (std::int64_t atom = 0; atom < atomCount; ++atom) {
    if (!hasValidCharge(atom) || species[atom] < 0 || species[atom] >= typeCount)
      firstInvalid = std::min(firstInvalid, atom);
  }
  if (firstInvalid == atomCount) return;
  if (!hasValidCharge(firstInvalid)) {
    throw InputError(
        fmt::format("the charge of atom {} is not finite, or exceeds {:g} e", firstInvalid, kMaxCharge));
  }
  throw InputError(fmt::format("atom {} has species {}, but there are {} types", firstInvalid,
                               species[firstInvalid], typeCount));
}

void validate(std::span<const OneFourPair> pairs, std::size_t atomCount) {
  validatePairCount(pairs.size(), "1-4 pairs");
  for (const OneFourPair& pair : pairs) {
    const auto [i, j] = pair.atoms;
    validateAtomPair(pair.atoms, atomCount, "1-4 pair");
    if (i == j) throw InputError(fmt::format("1-4 pair ({}, {}) names the same atom twice", i, j));
    if (!std::isfinite(pair.chargeProduct) || !std::isfinite(pair.c6) || !std::isfinite(pair.c12)) {
      throw InputError(fmt::format("a parameter of 1-4 pair ({}, {}) is not finite", i, j));
    }
  }
}

void validate(const System& system) {
  validate(system.interactions);
  validateAtoms(system.charges, system.species, system.interactions.typeCount);
  validatePairCount(system.exclusions.size(), "exclusions");
  for (const AtomPair& pair : system.exclusions) validateAtomPair(pair, system.atomCount(), "exclusion");
  if (system.oneFourPairs) validate(*system.oneFourPairs, system.atomCount());
}

void validate(const Box& box, double range) {
  for (int row = 0; row < 3; ++row) {
    if (!(box[row][row] > 0 && box[row][row] <= kMaxBoxEdge)) {
      throw InputError(fmt::format("box edge {} is {} nm: it must be positive and at most {} nm", "abc"[row],
                                   box[row][row], kMaxBoxEdge));
    }
  }
  if (box[0][1] != 0 || box[0][2] != 0 || box[1][2] != 0) {
    throw InputError("the box must be lower triangular: a along x, and b in the xy plane");
  }
  constexpr double kHalf = 0.5 * 1.001;  // dodecahedra and octahedra are on the limit, up to rounding
  if (!(std::abs(box[1][0]) <= kHalf * box[0][0] && std::abs(box[2][0]) <= kHalf * box[0][0] &&
        std::abs(box[2][1]) <= kHalf * box[1][1])) {
    throw InputError("the box is too skewed: |bx| and |cx| must be at most ax/2, and |cy| at most by/2");
  }
  const double limit =
      std::min({findShortestLatticeVector(box) / 2, box[1][1] - std::abs(box[2][1]), box[2][2]});
  if (!(range < limit)) {
    throw InputError(fmt::format(
        "the cut-off ({} nm) is too long for this box, which allows less than {:.6g} nm", range, limit));
  }
}

void validate(std::span<const Vec3f> positions) {
  for (std::size_t atom = 0; atom < positions.size(); ++atom) {
    const auto& [x, y, z] = positions[atom];
    if (!(std::abs(x) <= kMaxCoordinate && std::abs(y) <= kMaxCoordinate && std::abs(z) <= kMaxCoordinate)) {
      throw InputError(fmt::format("atom {} is at ({}, {}, {}): a position must be finite and within {} nm",
                                   atom, x, y, z, kMaxCoordinate));
    }
  }
}

void validate(const System& system, const Frame& frame) {
  if (frame.positions.size() != system.atomCount()) {
    throw InputError(fmt::format("{} positions for {} atoms", frame.positions.size(), system.atomCount()));
  }
  validate(frame.box, system.interactions.range());
  validate(frame.positions);
}

double computeEwaldBeta(double cutoff, double tolerance) {
  return solveDecreasing([](double z) { return std::erfc(z); }, tolerance) / cutoff;
}

double computeVdwEwaldBeta(double cutoff, double tolerance) {
  return solveDecreasing([](double z) { return std::exp(-z * z) * (1 + z * z + z * z * z * z / 2); },
                         tolerance) /
         cutoff;
}

}  // namespace pairbench
