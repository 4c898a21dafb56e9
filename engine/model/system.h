// The inputs and outputs of a force calculation, as plain values. Units: nm, e, kJ/mol.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/model/pme_grid.h"
#include "engine/model/terms.h"
#include "engine/model/virtual_site.h"

namespace pairbench {

using Vec3f = std::array<float, 3>;
using Vec3d = std::array<double, 3>;
using Matrix3d = std::array<Vec3d, 3>;

/// Rows are the box vectors a = (ax, 0, 0), b = (bx, by, 0) and c = (cx, cy, cz).
using Box = Matrix3d;

inline constexpr double kCoulombConstant = 138.93545764438198;  // kJ nm / (mol e^2)
inline constexpr std::int64_t kMaxAtoms = 50'000'000;
inline constexpr int kMaxTypes = 4096;

enum class CoulombKind { None, Ewald, ReactionField };
enum class VdwKind {
  Cutoff,
  ForceSwitch,      // GROMACS's
  PotentialSwitch,  // GROMACS's and OpenMM's
  Ewald,
  CharmmForceSwitch,      // CHARMM's and NAMD's
  CharmmPotentialSwitch,  // CHARMM's, NAMD's, and LAMMPS's lj/charmm
  LammpsForceSwitch,      // lj/charmmfsw: the energy of CharmmForceSwitch, with a different force
};

/// Whether Interactions::vdwSwitch applies.
constexpr bool isSwitched(VdwKind kind) { return kind != VdwKind::Cutoff && kind != VdwKind::Ewald; }

/// The pair potential. docs/physics.md has the formulas.
struct Interactions {
  CoulombKind coulomb = CoulombKind::Ewald;
  double coulombCutoff = 1;
  double ewaldBeta = 0;  // 1/nm
  double epsilonR = 1;
  double epsilonRf = 0;  // 0 means infinity

  VdwKind vdw = VdwKind::Cutoff;
  double vdwCutoff = 1;
  double vdwSwitch = 0;     // where switching starts
  double vdwEwaldBeta = 0;  // 1/nm
  bool potentialShift = true;

  int typeCount = 0;
  std::vector<double> c6, c12;  // typeCount x typeCount, symmetric

  Terms terms;
  PmeGrids pmeGrids;  // used only with Terms::reciprocal

  /// Whether the terms include a PME mesh.
  [[nodiscard]] bool hasMesh() const {
    return terms.reciprocal && (coulomb == CoulombKind::Ewald || vdw == VdwKind::Ewald);
  }
  /// The distance past which no pair interacts.
  [[nodiscard]] double range() const {
    return coulomb == CoulombKind::None || vdwCutoff > coulombCutoff ? vdwCutoff : coulombCutoff;
  }
};

using AtomPair = std::array<std::int32_t, 2>;

/// A scaled 1-4 pair: plain Coulomb and Lennard-Jones at the minimum image, with no cut-off and no shift.
struct OneFourPair {
  AtomPair atoms{};
  double chargeProduct = 0;  // e^2, including the force field's scale factor
  double c6 = 0, c12 = 0;    // likewise scaled
};

/// The topology and parameters, which are constant as atoms move.
struct System {
  Interactions interactions;
  std::vector<double> charges;
  std::vector<std::int32_t> species;  // rows of c6 and c12
  std::vector<AtomPair> exclusions;   // any order; repeats and (i, i) are ignored
  /// Empty optional if the system's source did not give them.
  std::optional<std::vector<OneFourPair>> oneFourPairs;
  std::vector<VirtualSite> virtualSites;  // only reference::judgeExternalForces() uses them

  [[nodiscard]] std::size_t atomCount() const { return charges.size(); }
};

/// One configuration. Atoms may lie any number of boxes away.
struct Frame {
  Box box{};
  std::vector<Vec3f> positions;
};

/// The results for one frame. A part that was not computed is empty.
struct Forces {
  std::vector<Vec3d> force;  // kJ/mol/nm, in the system's atom order
  std::optional<double> energyCoulomb, energyVdw;
  std::optional<Matrix3d> virial;  // -1/2 sum of r (x) F
  /// For each atom, the other atoms nearer than Interactions::range(), excluded ones too.
  std::vector<std::int32_t> pairCounts;
};

}  // namespace pairbench
