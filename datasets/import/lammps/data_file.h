// LAMMPS's data files. Lengths are in the script's units.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "datasets/import/lammps/command.h"
#include "engine/model/system.h"

namespace pairbench::importing::lammps {

/// The optional columns of the Atoms section.
struct AtomColumns {
  bool hasMolecule = false, hasCharge = false;

  bool operator==(const AtomColumns&) const = default;
};

/// Returns nothing for an unsupported atom style.
std::optional<AtomColumns> findAtomColumns(std::string_view atomStyle);

struct Atom {
  std::int64_t id = 0;
  std::int32_t molecule = 0;
  std::int32_t type = 0;  // from 0
  double charge = 0;
  Vec3d position{};
  std::array<std::int32_t, 3> image{};
};

/// A bond, an angle or a dihedral.
template <std::size_t AtomCount>
struct BondedTerm {
  std::array<std::int32_t, AtomCount> atoms{};  // indices into DataFile::atoms
  std::int32_t type = 0;                        // from 0; only for a dihedral
};

struct DataFile {
  Box box{};
  bool isTriclinic = false;  // even with tilts of 0
  TypeSet atomTypes{"an atom type"};
  TypeSet dihedralTypes{"a dihedral type"};
  std::vector<Atom> atoms;  // sorted by ID
  std::vector<BondedTerm<2>> bonds;
  std::vector<BondedTerm<3>> angles;
  std::vector<BondedTerm<4>> dihedrals;
  std::set<std::string> bondedTermNames;  // "bonds", "impropers", ...
  /// The rows of the coefficient sections, as pair_coeff and dihedral_coeff commands.
  std::vector<Command> coefficients;
};

struct DataFileOptions {
  std::string atomStyle;
  int extraAtomTypeCount = 0, extraDihedralTypeCount = 0;
  /// The sections that a fix reads, with the header keywords that count their rows.
  std::map<std::string, std::string, std::less<>> fixSections;
};

/// `source` must outlive DataFile::coefficients.
DataFile readDataFile(const SourceFile& source, const DataFileOptions& options);

/// Executes a replicate command.
void replicate(DataFile& data, const Command& command);

}  // namespace pairbench::importing::lammps
