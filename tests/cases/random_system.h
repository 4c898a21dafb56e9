// Seeded random systems that vary every input parameter.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "engine/model/system.h"

namespace pairbench::test {

/// Unlike the standard distributions, gives the same numbers for a seed with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double drawUniform(double low, double high) {
    return low + (high - low) * 0x1p-64 * static_cast<double>(engine_());
  }
  double drawLogUniform(double low, double high) {
    return std::exp(drawUniform(std::log(low), std::log(high)));
  }
  /// From `low` to `high`, both included.
  int drawInteger(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool drawBernoulli(double probability) { return drawUniform(0, 1) < probability; }

 private:
  std::mt19937_64 engine_;
};

/// A seed, modulo this, selects the kinds of Coulomb and Lennard-Jones interaction.
inline constexpr int kInteractionKindCount = 12;

struct RandomSystem {
  System system;
  std::vector<Frame> frames;  // in which atoms move, jump by box vectors, and the box may change
  std::string description;
};

/// Atoms that are not excluded stay at least 0.02 nm apart. `terms` adds random PME grids and 1-4 pairs,
/// and changes nothing else.
RandomSystem makeRandomSystem(std::uint64_t seed, int maxAtomCount, const Terms& terms = {});

inline constexpr std::array kCharmmSwitches{VdwKind::CharmmForceSwitch, VdwKind::CharmmPotentialSwitch,
                                            VdwKind::LammpsForceSwitch};

/// Returns makeRandomSystem(seed, maxAtomCount) with the next of kCharmmSwitches for each seed.
RandomSystem makeRandomCharmmSystem(std::uint64_t seed, int maxAtomCount);

/// Returns a random subset of the excluded pairs, at any distance above 0.1 nm, with random parameters.
std::vector<OneFourPair> drawOneFourPairs(Random& random, const System& system,
                                          const std::vector<Frame>& frames);

/// Returns `shape` in single precision, scaled to `sizeFactor` times the smallest size that `range` allows.
Box fitBoxToRange(const Box& shape, double range, double sizeFactor);
/// Returns the point with these fractional coordinates.
Vec3f convertToCartesian(const Box& box, const Vec3d& fractions);

}  // namespace pairbench::test
