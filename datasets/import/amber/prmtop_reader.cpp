#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "datasets/import/amber/amber.h"
#include "datasets/import/amber/extra_points.h"
#include "datasets/import/amber/prmtop_file.h"
#include "datasets/import/common/coordinates.h"
#include "support/errors.h"

namespace pairbench::importing {
namespace {

constexpr double kJoulesPerCalorie = 4.184;

/// The entries of the POINTERS section, under AMBER's names.
struct Pointers {
  std::int32_t natom, ntypes, nphih, nnb, nres, nphia, nptra, ifpert, ifbox, ifcap, numextra;
};

Pointers readPointers(const PrmtopFile& file) {
  constexpr std::size_t kMinCount = 30;
  auto values = file.readIntegers("POINTERS", {}, 0, std::numeric_limits<std::int32_t>::max());
  const FileLocation& header = file.getSection("POINTERS");
  if (values.size() < kMinCount) {
    header.fail(fmt::format("POINTERS has {} values, but needs {}", values.size(), kMinCount));
  }
  values.resize(kMinCount + 1);  // older files lack NUMEXTRA
  const auto getCount = [&](std::size_t index, std::string_view description, std::int64_t max) {
    return static_cast<std::int32_t>(header.parseInteger(std::to_string(values[index]), description, 1, max));
  };
  return {.natom = getCount(0, "the number of atoms", kMaxAtoms),
          .ntypes = getCount(1, "the number of types", kMaxTypes),
          .nphih = values[6],
          .nnb = values[10],
          .nres = values[11],
          .nphia = values[14],
          .nptra = values[17],
          .ifpert = values[20],
          .ifbox = values[27],
          .ifcap = values[29],
          .numextra = values[30]};
}

void rejectUnsupportedTerms(const PrmtopFile& file, const Pointers& pointers) {
  const auto rejectIf = [&](bool isPresent, std::string_view flag, std::string_view description) {
    if (isPresent) file.getSection(flag).fail(formatUnsupported(fmt::format("{} ({})", description, flag)));
  };
  rejectIf(pointers.ifpert != 0, "POINTERS", "perturbed atoms, as IFPERT is set");
  rejectIf(pointers.ifcap != 0, "POINTERS", "a solvent cap, as IFCAP is set");
  for (const auto* flag : {"LENNARD_JONES_CCOEF", "LENNARD_JONES_DCOEF", "LENNARD_JONES_DVALUE"}) {
    rejectIf(file.hasNonzeroValue(flag), flag, "12-6-4 terms");
  }
  rejectIf(file.hasNonzeroValue("IPOL"), "IPOL", "polarisation");
  // In files older than the IPOL section, only the polarisabilities indicate polarisation.
  rejectIf(!file.hasSection("IPOL") && file.hasNonzeroValue("POLARIZABILITY"), "POLARIZABILITY",
           "polarisation");
  for (const auto* flag : {"AMOEBA_FORCEFIELD", "POL_GAUSS_FORCEFIELD"}) {
    rejectIf(file.hasSection(flag), flag, "multipoles and polarisation");
  }
  rejectIf(file.hasSection("LES_NTYP"), "LES_NTYP", "locally enhanced sampling");
}

/// Fills the tables from the sections `flagPrefix`_ACOEF and `flagPrefix`_BCOEF.
void readLennardJonesTables(const PrmtopFile& file, const std::string& flagPrefix, std::size_t typeCount,
                            Interactions& interactions) {
  const auto pairCount = static_cast<std::int64_t>(typeCount * (typeCount + 1) / 2);
  const auto indices =
      file.readIntegers("NONBONDED_PARM_INDEX", typeCount * typeCount, -pairCount, pairCount);
  const FileLocation& location = file.getSection("NONBONDED_PARM_INDEX");
  const auto a = file.readReals(flagPrefix + "_ACOEF", pairCount);
  const auto b = file.readReals(flagPrefix + "_BCOEF", pairCount);
  // A negative index selects a 10-12 term. LEaP assigns one to water, with coefficients of zero.
  if (std::ranges::min(indices) < 0 &&
      (file.hasNonzeroValue("HBOND_ACOEF") || file.hasNonzeroValue("HBOND_BCOEF"))) {
    location.fail(formatUnsupported("10-12 hydrogen-bond terms (HBOND_ACOEF, HBOND_BCOEF)"));
  }
  const auto getTerms = [&](std::int32_t index) {
    if (index == 0) location.fail("NONBONDED_PARM_INDEX contains 0");
    if (index < 0) return LennardJonesTerms{};
    return LennardJonesTerms{b[index - 1] * kJoulesPerCalorie * 1e-6,
                             a[index - 1] * kJoulesPerCalorie * 1e-12};
  };
  fillTables(interactions, typeCount, [&](std::size_t i, std::size_t j) {
    const LennardJonesTerms terms = getTerms(indices[i * typeCount + j]);
    if (terms != getTerms(indices[j * typeCount + i])) {
      location.fail(fmt::format("the terms of types {} and {} are not symmetric", j + 1, i + 1));
    }
    return terms;
  });
}

std::vector<AtomPair> readExclusions(const PrmtopFile& file, const Pointers& pointers) {
  const auto counts = file.readIntegers("NUMBER_EXCLUDED_ATOMS", pointers.natom, 0, pointers.nnb);
  const auto partners = file.readIntegers("EXCLUDED_ATOMS_LIST", pointers.nnb, 0, pointers.natom);
  const auto total = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  if (total != pointers.nnb) {
    file.getSection("NUMBER_EXCLUDED_ATOMS")
        .fail(fmt::format("the counts add up to {}, but EXCLUDED_ATOMS_LIST has {} values", total,
                          pointers.nnb));
  }
  std::vector<AtomPair> exclusions;
  exclusions.reserve(partners.size());
  auto partner = partners.begin();
  for (std::int32_t atom = 0; atom < pointers.natom; ++atom) {
    for (const auto end = partner + counts[atom]; partner != end; ++partner) {
      if (*partner != 0) exclusions.push_back({atom, *partner - 1});  // 0 marks an empty list
    }
  }
  return exclusions;
}

AtomLabels readLabels(const PrmtopFile& file, const Pointers& pointers) {
  const Words atomNames = file.readNames("ATOM_NAME", pointers.natom);
  const Words residueNames = file.readNames("RESIDUE_LABEL", pointers.nres);
  const auto firstAtoms = file.readIntegers("RESIDUE_POINTER", pointers.nres, 1, pointers.natom);
  if (firstAtoms.empty() || firstAtoms[0] != 1 || !std::ranges::is_sorted(firstAtoms)) {
    file.getSection("RESIDUE_POINTER").fail("RESIDUE_POINTER must ascend from 1");
  }
  AtomLabels labels;
  std::int32_t residueNumber = 1;
  for (std::int32_t atom = 0; atom < pointers.natom; ++atom) {
    while (residueNumber < pointers.nres && firstAtoms[residueNumber] <= atom + 1) ++residueNumber;
    appendAtomLabel(labels, atomNames[atom], residueNames[residueNumber - 1], residueNumber);
  }
  return labels;
}

/// SCEE and SCNB, which divide the Coulomb and Lennard-Jones terms of a 1-4 pair.
using ScaleDivisors = std::array<double, 2>;

/// Returns the end atoms of the dihedrals that have a 1-4 term. AMBER evaluates a repeated pair once.
std::map<AtomPair, ScaleDivisors> readDihedralEnds(const PrmtopFile& file, const Pointers& pointers,
                                                   Summary& summary) {
  std::map<AtomPair, ScaleDivisors> ends;
  if (pointers.nphih == 0 && pointers.nphia == 0) return ends;
  const auto readDivisors = [&](std::string_view flag, double defaultValue) {
    if (file.hasSection(flag)) return file.readReals(flag, pointers.nptra);
    summary.assumed.push_back(fmt::format("AMBER's default of {} for the missing {}", defaultValue, flag));
    return std::vector(file.readReals("DIHEDRAL_FORCE_CONSTANT", pointers.nptra).size(), defaultValue);
  };
  const auto scee = readDivisors("SCEE_SCALE_FACTOR", 1.2);
  const auto scnb = readDivisors("SCNB_SCALE_FACTOR", 2);
  for (const auto& [flag, count] : {std::pair("DIHEDRALS_INC_HYDROGEN", pointers.nphih),
                                    {"DIHEDRALS_WITHOUT_HYDROGEN", pointers.nphia}}) {
    if (count == 0) continue;
    // An entry is four offsets into the coordinate array and a type. A negative third or fourth offset marks
    // a dihedral without a 1-4 term.
    const std::int64_t limit = std::max(3 * pointers.natom, pointers.nptra);
    const auto values = file.readIntegers(flag, std::size_t{5} * count, -limit, limit);
    const FileLocation& location = file.getSection(flag);
    for (std::size_t start = 0; start < values.size(); start += 5) {
      if (values[start + 2] < 0 || values[start + 3] < 0) continue;
      const auto [i, j] = std::minmax({std::abs(values[start]) / 3, values[start + 3] / 3});
      const std::int32_t type = values[start + 4] - 1;
      if (j >= pointers.natom || type < 0 || type >= pointers.nptra) {
        location.fail(fmt::format("entry {} of {} is out of range", start / 5 + 1, flag));
      }
      const ScaleDivisors divisors{scee[type], scnb[type]};
      if (divisors[0] == 0 || divisors[1] == 0) {
        location.fail(fmt::format("SCEE or SCNB is 0 for atoms {} and {}", i + 1, j + 1));
      }
      if (ends.try_emplace({i, j}, divisors).first->second != divisors) {
        location.fail(
            fmt::format("atoms {} and {} have dihedrals with different SCEE or SCNB", i + 1, j + 1));
      }
    }
  }
  return ends;
}

/// AMBER gives an extra point the 1-4 pairs of its parent atom at run time, so the file does not list them.
void rejectExtraPointPairs(const PrmtopFile& file, const Pointers& pointers,
                           const std::vector<OneFourPair>& pairs) {
  if (pointers.numextra == 0 || pairs.empty()) return;
  const auto residueNumbers = readLabels(file, pointers).residueNumbers;
  std::vector<bool> hasPairs(pointers.nres + 1);
  for (const OneFourPair& pair : pairs) {
    for (const auto atom : pair.atoms) hasPairs[residueNumbers[atom]] = true;
  }
  const auto masses = file.readReals("MASS", pointers.natom);
  for (std::int32_t atom = 0; atom < pointers.natom; ++atom) {
    if (masses[atom] == 0 && hasPairs[residueNumbers[atom]]) {
      file.getSection("MASS").fail(
          fmt::format("atom {} is an extra point, whose 1-4 pairs AMBER derives at run time", atom + 1));
    }
  }
}

std::vector<OneFourPair> readOneFourPairs(const PrmtopFile& file, const Pointers& pointers,
                                          const System& system, Summary& summary) {
  Interactions chamberTables;
  const bool hasOwnTables = file.hasSection("LENNARD_JONES_14_ACOEF");
  if (hasOwnTables) readLennardJonesTables(file, "LENNARD_JONES_14", pointers.ntypes, chamberTables);
  const Interactions& tables = hasOwnTables ? chamberTables : system.interactions;

  std::vector<OneFourPair> pairs;
  for (const auto& [atoms, divisors] : readDihedralEnds(file, pointers, summary)) {
    const auto [i, j] = atoms;
    const std::size_t index = system.species[i] * pointers.ntypes + system.species[j];
    pairs.push_back({atoms, system.charges[i] * system.charges[j] / divisors[0],
                     tables.c6[index] / divisors[1], tables.c12[index] / divisors[1]});
  }
  rejectExtraPointPairs(file, pointers, pairs);
  return pairs;
}

/// Returns zeros if the section does not determine the box.
Box readTopologyBox(const PrmtopFile& file, const Pointers& pointers) {
  if (pointers.ifbox == 0 || !file.hasSection("BOX_DIMENSIONS")) return {};
  // Only beta is stored. It determines a rectangular box and a truncated octahedron (IFBOX 2).
  const auto cell = file.readReals("BOX_DIMENSIONS", 4);
  const double beta = cell[0];
  const double otherAngle = pointers.ifbox == 2 ? beta : 90;
  const Box box = convertCellToBox({cell[1], cell[2], cell[3]}, {otherAngle, beta, otherAngle});
  return pointers.ifbox == 2 || (pointers.ifbox == 1 && beta == 90) ? box : Box{};
}

/// pmemd's default: order 4, and at least one point per Angstrom with the prime factors 2, 3 and 5.
MeshSettings chooseAmberMesh(const Box& box) {
  GridSize size{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double length = std::hypot(box[axis][0], box[axis][1], box[axis][2]) * kAngstromsPerNm;
    // The factor keeps a whole number of Angstroms, rounded up to float, from taking one more point.
    size[axis] = roundUpToFftSize(static_cast<int>(std::ceil(length * (1 - 2e-7))), 5);
  }
  return {.coulomb = {.size = size, .order = 4}};
}

}  // namespace

Topology readPrmtop(const SourceFile& source, Summary& summary) {
  const PrmtopFile file(source);
  const Pointers pointers = readPointers(file);
  rejectUnsupportedTerms(file, pointers);

  Topology topology{.chooseMesh = chooseAmberMesh};
  System& system = topology.system;
  // Charges are stored times the square root of Coulomb's constant. CHAMBER files use CHARMM's value.
  const double chargeUnit = file.hasSection("CTITLE") ? std::sqrt(332.0716) : 18.2223;
  system.charges = file.readReals("CHARGE", pointers.natom);
  for (double& charge : system.charges) charge /= chargeUnit;
  system.species = file.readIntegers("ATOM_TYPE_INDEX", pointers.natom, 1, pointers.ntypes);
  for (auto& type : system.species) --type;
  readLennardJonesTables(file, "LENNARD_JONES", pointers.ntypes, system.interactions);
  system.exclusions = readExclusions(file, pointers);

  try {
    system.oneFourPairs = readOneFourPairs(file, pointers, system, summary);
  } catch (const InputError& error) {
    topology.oneFourError = error.what();
  }
  try {
    topology.box = readTopologyBox(file, pointers);
  } catch (const InputError& error) {
    topology.boxError = fmt::format("BOX_DIMENSIONS of {}: {}", source.name, error.what());
  }
  if (pointers.numextra > 0) {
    readOptionalData(kVirtualSitesDescription, summary,
                     [&] { system.virtualSites = readExtraPoints(file, pointers.natom); });
  }
  if (file.hasSection("ATOM_NAME")) {
    readOptionalData("the atom and residue names", summary,
                     [&] { topology.labels = readLabels(file, pointers); });
  }
  reportOmittedTerms({"bonds", "angles", "dihedrals"}, summary);
  return topology;
}

}  // namespace pairbench::importing
