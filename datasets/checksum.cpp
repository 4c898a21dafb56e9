#include "datasets/checksum.h"

#include <fmt/format.h>

#include <algorithm>

#include "datasets/model/contacts.h"
#include "datasets/model/physics.h"

#define XXH_INLINE_ALL
#define XXH_NO_XXH3
#include <xxhash.h>

namespace pairbench {
namespace {

struct HashedOneFourPair {
  AtomPair atoms;
  std::array<float, 3> parameters;

  auto operator<=>(const HashedOneFourPair&) const = default;
};
static_assert(sizeof(HashedOneFourPair) == 20, "padding bytes would enter the hash");

/// The result does not depend on the order of the pairs or of the two atoms of a pair.
std::vector<HashedOneFourPair> canonicalizeOneFourPairs(const std::vector<OneFourPair>& pairs) {
  // Adding zero turns -0 into +0, so that values that sort as equal have equal bytes.
  const auto roundValue = [](double value) { return static_cast<float>(value) + 0.0F; };
  std::vector<HashedOneFourPair> canonical;
  canonical.reserve(pairs.size());
  for (const auto& [atoms, chargeProduct, c6, c12] : pairs) {
    canonical.push_back({{std::ranges::min(atoms), std::ranges::max(atoms)},
                         {roundValue(chargeProduct), roundValue(c6), roundValue(c12)}});
  }
  std::ranges::sort(canonical);
  return canonical;
}

}  // namespace

// Stored results and baselines contain checksums, so the hashed values and their order must never change.
std::string computeChecksum(const Dataset& dataset, const Terms& terms) {
  XXH64_hash_t hash = 0;
  const auto hashValues = [&hash](const auto& values) {
    hash = XXH64(values.data(), values.size() * sizeof(values[0]), hash);
  };
  // Rounding hides the last digits of erfc and of unit conversions.
  const auto hashAsFloats = [&hashValues](const auto& values) {
    hashValues(std::vector<float>(values.begin(), values.end()));
  };

  const System& system = dataset.system;
  hashAsFloats(getActiveParameters(system.interactions));
  hashAsFloats(system.interactions.c6);
  hashAsFloats(system.interactions.c12);
  hashAsFloats(system.charges);
  hashValues(system.species);
  hashValues(getUniqueExclusions(system));
  for (const Frame& frame : dataset.trajectory.frames) {
    for (const Vec3d& row : frame.box) hashAsFloats(row);
    hashValues(frame.positions);
  }
  if (terms.oneFour && system.oneFourPairs && !system.oneFourPairs->empty()) {
    hashValues(canonicalizeOneFourPairs(*system.oneFourPairs));
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace pairbench
