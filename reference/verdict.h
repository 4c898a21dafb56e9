// The outcome of a force comparison, as plain values. In a failure, any double may be NaN or infinite.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/system.h"

namespace pairbench::reference {

enum class Outcome { NotChecked, Passed, Failed };

enum class Quantity { Force, PairCount, NetForce, CoulombEnergy, VdwEnergy, Virial };
inline constexpr std::array<std::string_view, 6> kQuantityNames = {
    "forces", "pair_counts", "net_force", "energy_coulomb", "energy_vdw", "virial"};

/// The comparison of one quantity, at its worst atom or element.
struct Check {
  Outcome outcome = Outcome::NotChecked;
  double value = 0;  // for a vector, its norm
  double expected = 0;
  double error = 0;
  double tolerance = 0;  // including the allowance
  double ratio = 0;      // of error to tolerance, after subtracting the allowance from both
  std::int64_t failedAtomCount = 0;
  std::string detail;  // a summary for display
};

/// The pair that explains an atom's error.
struct PairDiagnosis {
  std::int32_t partner = 0;
  double distance = 0;  // nm
  std::string cause;    // completes "the pair is ...": "missing", "counted twice", "wrongly excluded", ...
};

struct AtomError {
  std::int32_t atom = 0;
  bool failed = false;
  Vec3d force{};
  Vec3d expected{};
  double error = 0;                       // the norm of the difference
  double tolerance = 0;                   // including the allowance
  std::optional<std::int32_t> pairCount;  // empty if pair counts were not compared
  std::int32_t minPairCount = 0;
  std::int32_t maxPairCount = 0;
  std::optional<PairDiagnosis> diagnosis;
};

/// Bin k of the histogram counts the ratios of error to tolerance above edge k - 1 and up to edge k.
/// The last bin counts larger ratios and NaN.
inline constexpr std::array<double, 11> kHistogramEdges = {0.001, 0.002, 0.005, 0.01, 0.02, 0.05,
                                                           0.1,   0.2,   0.5,   1,    10};
inline constexpr std::size_t kWorstAtomCount = 5;

struct Verdict {
  bool passed = false;
  std::string reason;  // of a failure: one sentence that names the atoms or the quantity
  /// If set, the reference has no forces: the force check fails, and the other quantities are not checked.
  std::optional<AtomPair> coincident;
  double rmsForce = 0;          // kJ/mol/nm
  double relativeRmsError = 0;  // the RMS error, after subtracting each atom's allowance, over rmsForce
  std::array<Check, kQuantityNames.size()> checks;
  std::vector<AtomError> worstAtoms;  // worst first; also filled in a pass
  std::array<std::int64_t, kHistogramEdges.size() + 1> histogram{};

  [[nodiscard]] const Check& operator[](Quantity quantity) const {
    return checks[static_cast<int>(quantity)];
  }
  [[nodiscard]] Check& operator[](Quantity quantity) { return checks[static_cast<int>(quantity)]; }
};

}  // namespace pairbench::reference
