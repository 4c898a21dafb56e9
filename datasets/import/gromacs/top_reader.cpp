// The sections of a .top file that define molecules and the system.
#include <fmt/format.h>

#include <map>
#include <utility>

#include "datasets/import/gromacs/force_field.h"
#include "datasets/import/gromacs/gromacs.h"
#include "datasets/import/gromacs/virtual_sites.h"
#include "support/errors.h"

namespace pairbench::importing {
namespace {

enum class Section : std::uint8_t {
  Ignored,
  Defaults,
  AtomTypes,
  NonbondParams,
  PairTypes,
  MoleculeType,
  Molecules,
  Intermolecular,
  // The remaining sections belong to a molecule.
  Atoms,
  Exclusions,
  Pairs,
  PairsNb,
  VirtualSites,
  // The remaining sections have terms that are not imported.
  Bonds,
  Constraints,
  Polarisation,
  OtherTerms
};

/// `name` must be normalised.
std::optional<Section> findSection(const std::string& name) {
  static const std::map<std::string_view, Section> kSections = {
      {"defaults", Section::Defaults},
      {"atomtypes", Section::AtomTypes},
      {"nonbondparams", Section::NonbondParams},
      {"pairtypes", Section::PairTypes},
      {"moleculetype", Section::MoleculeType},
      {"molecules", Section::Molecules},
      {"intermolecularinteractions", Section::Intermolecular},
      {"atoms", Section::Atoms},
      {"bonds", Section::Bonds},
      {"constraints", Section::Constraints},
      {"exclusions", Section::Exclusions},
      {"pairs", Section::Pairs},
      {"pairsnb", Section::PairsNb},
      {"polarization", Section::Polarisation},
      {"waterpolarization", Section::Polarisation},
      {"tholepolarization", Section::Polarisation},
      {"angles", Section::OtherTerms},
      {"dihedrals", Section::OtherTerms},
      {"cmap", Section::OtherTerms},
      {"settles", Section::OtherTerms},
      {"system", Section::Ignored},
      {"bondtypes", Section::Ignored},
      {"constrainttypes", Section::Ignored},
      {"angletypes", Section::Ignored},
      {"dihedraltypes", Section::Ignored},
      {"cmaptypes", Section::Ignored},
      {"implicitgenbornparams", Section::Ignored},
      {"implicitsurfaceparams", Section::Ignored}};
  if (const auto entry = kSections.find(name); entry != kSections.end()) return entry->second;
  if (name.starts_with("virtualsites") || name.starts_with("dummies")) return Section::VirtualSites;
  if (contains(name, "restraints")) return Section::OtherTerms;
  return {};
}

class TopReader {
 public:
  void readLine(std::string_view text, const FileLocation& location) {
    static_cast<FileLocation&>(line_) = location;
    if (text.starts_with('[')) return openSection(trimWhitespace(getTextBefore(text.substr(1), "]")));
    if (section_ == Section::Ignored) return;
    if (std::exchange(isFirstLine_, false) && section_ >= Section::Bonds) {
      (isIntermolecular_ ? omittedTerms_ : definitions_.back().omittedTerms).insert(line_.sectionName);
    }
    if (section_ == Section::Polarisation) {
      return rejectIfUsed(fmt::format("polarisation ([ {} ])", line_.sectionName));
    }
    if (isIntermolecular_ && (section_ == Section::Pairs || section_ == Section::PairsNb)) {
      keepFirstError(system_.topology.oneFourError,
                     line_.formatMessage("pairs in [ intermolecular_interactions ] are not supported"));
    }
    // Intermolecular bonds generate no exclusions.
    if (section_ == Section::OtherTerms || isIntermolecular_) return;
    splitWords(text, line_.words);
    switch (section_) {
      case Section::Defaults:
        return forceField_.readDefaults(line_);
      case Section::AtomTypes:
        return forceField_.readAtomType(line_);
      case Section::NonbondParams:
        return forceField_.readNonbondParams(line_);
      case Section::PairTypes:
        return forceField_.readPairType(line_);
      case Section::MoleculeType:
        return readMoleculeType();
      case Section::Atoms:
        return readAtom();
      case Section::Exclusions:
        return readExclusions();
      case Section::Pairs:
      case Section::PairsNb:
        return tryReadPair();
      case Section::VirtualSites:
        return tryReadVirtualSite();
      case Section::Molecules:
        return readBlock();
      default:
        return readBond();
    }
  }

  MolecularSystem finish(const FileLocation& end, Summary& summary) {
    if (system_.atomCount == 0) end.fail("the topology lists no molecules under [ molecules ]");
    std::vector<bool> isTypeUsed(forceField_.typeCount());
    for (std::size_t index = 0; index < definitions_.size(); ++index) {
      if (!definitions_[index].isUsed) continue;
      for (const auto type : system_.moleculeTypes[index].species) isTypeUsed[type] = true;
    }
    const auto rowByType = forceField_.buildTables(isTypeUsed, end, system_.topology.system.interactions);
    for (MoleculeType& molecule : system_.moleculeTypes) {
      for (auto& type : molecule.species) type = rowByType[type];
    }
    removeInvalidVirtualSites(system_, summary);
    reportOmittedTerms(omittedTerms_, summary);
    return std::move(system_);
  }

 private:
  /// The data of a molecule type that is needed until its first use. Force fields define many unused ones.
  struct Definition {
    std::int64_t nrexcl = 0;
    std::vector<AtomPair> bonds;
    std::vector<double> masses;
    std::set<std::string> omittedTerms;
    std::string error;
    bool isUsed = false;
  };

  void openSection(std::string_view name) {
    const auto section = findSection(normalizeKeyword(name));
    if (!section) line_.fail(fmt::format("unknown section {}", quoteExcerpt(name)));
    section_ = *section;
    line_.sectionName = name;
    isFirstLine_ = true;
    const bool needsMolecule =
        !isIntermolecular_ || section_ == Section::Atoms || section_ == Section::Exclusions;
    const bool hasMolecule = !definitions_.empty() && system_.blocks.empty() && !isIntermolecular_;
    if ((section_ >= Section::Atoms && needsMolecule && !hasMolecule) ||
        (isIntermolecular_ && section_ < Section::Atoms && section_ != Section::Intermolecular)) {
      line_.fail(fmt::format("the section {} is out of order", quoteExcerpt(name)));
    }
    isIntermolecular_ = isIntermolecular_ || section_ == Section::Intermolecular;
  }

  void rejectIfUsed(std::string_view description) {
    if (isIntermolecular_) line_.fail(formatUnsupported(description));
    keepFirstError(definitions_.back().error, line_.formatMessage(formatUnsupported(description)));
  }

  void readMoleculeType() {
    line_.requireWords(2, "a name and nrexcl");
    const std::string_view name = line_.words[0];
    if (!indexByName_.try_emplace(std::string(name), definitions_.size()).second) {
      line_.fail(fmt::format("the molecule {} is defined twice", quoteExcerpt(name)));
    }
    indicesByLowercaseName_.emplace(toLowercase(name), definitions_.size());
    definitions_.push_back({line_.readInteger(1, "nrexcl", 0, kMaxAtoms)});
    system_.moleculeTypes.emplace_back();
  }

  /// The columns are number, type, residue number, residue, name, group, charge, mass, type B and charge B.
  void readAtom() {
    line_.requireWords(5, "a number, a type, a residue number, a residue and a name");
    const Words& words = line_.words;
    MoleculeType& molecule = system_.moleculeTypes.back();
    if (tryParseInteger(getIntegerPrefix(words[0])) != std::ssize(molecule.charges) + 1) {
      line_.fail(fmt::format("expected atom number {}, not {}", molecule.charges.size() + 1,
                             quoteExcerpt(words[0])));
    }
    const std::int32_t type = forceField_.findType(line_, 1);
    // grompp stops at a column that is not a number, so text without a ';' may end the line.
    const auto readCharge = [&](std::size_t column) {
      const bool hasCharge = column < words.size() && !isPlainText(words[column]);
      return hasCharge ? line_.readReal(column, "the charge") : forceField_.getType(type).charge;
    };
    molecule.species.push_back(type);
    molecule.charges.push_back(readCharge(6));
    const std::optional<double> mass =
        words.size() > 7 && tryParseReal(words[6]) ? tryParseReal(words[7]) : std::nullopt;
    definitions_.back().masses.push_back(mass.value_or(forceField_.getType(type).mass));
    // An insertion code may follow the residue number.
    appendAtomLabel(molecule.labels, words[4], words[3],
                    static_cast<std::int32_t>(tryParseInteger(getIntegerPrefix(words[2])).value_or(0)));
    if (forceField_.getType(type).isShell) rejectIfUsed("polarisation (a shell particle)");
    if (words.size() > 8 && tryParseReal(words[6]) && tryParseReal(words[7]) &&
        (forceField_.findType(line_, 8) != type || readCharge(9) != molecule.charges.back())) {
      markPerturbedAtom(molecule, line_);
    }
  }

  [[nodiscard]] std::int32_t readAtomIndex(std::size_t column) const {
    const auto atomCount = std::ssize(system_.moleculeTypes.back().charges);
    return static_cast<std::int32_t>(line_.readInteger(column, "an atom number", 1, atomCount) - 1);
  }

  /// Reads the two atoms and the function that start a line of [ bonds ], [ constraints ] or [ pairs ].
  [[nodiscard]] std::pair<AtomPair, std::int64_t> readAtomsAndFunction(std::int64_t maxFunction) const {
    line_.requireWords(2, "two atoms");
    const AtomPair atoms = {readAtomIndex(0), readAtomIndex(1)};
    // grompp uses function 1 unless an integer directly follows the second atom's digits.
    const bool hasFunction =
        line_.words.size() > 2 && tryParseInteger(line_.words[1]) && !isPlainText(line_.words[2]);
    return {atoms, hasFunction ? line_.readInteger(2, "the function", 1, maxFunction) : 1};
  }

  void readBond() {
    const bool isBond = section_ == Section::Bonds;
    const auto [atoms, function] = readAtomsAndFunction(isBond ? 10 : 2);
    // The other functions are not chemical bonds, and generate no exclusions.
    if (isBond ? function != 6 && function <= 8 : function == 1) definitions_.back().bonds.push_back(atoms);
  }

  /// An error makes the 1-4 pairs unknown, but does not fail the import.
  void tryReadPair() {
    MoleculeType& molecule = system_.moleculeTypes.back();
    if (!molecule.oneFourError.empty()) return;
    try {
      molecule.oneFourPairs.push_back(readPair(molecule));
    } catch (const InputError& error) {
      molecule.oneFourError = error.what();
    }
  }

  /// An error omits the virtual sites of the molecule, but does not fail the import.
  void tryReadVirtualSite() {
    MoleculeType& molecule = system_.moleculeTypes.back();
    if (!molecule.virtualSiteError.empty()) return;
    try {
      molecule.virtualSites.push_back(readTopVirtualSite(line_, definitions_.back().masses));
    } catch (const InputError& error) {
      molecule.virtualSiteError = error.what();
    }
  }

  OneFourPair readPair(MoleculeType& molecule) const {
    const auto [atoms, function] = readAtomsAndFunction(section_ == Section::Pairs ? 2 : 1);
    const auto [i, j] = atoms;
    double chargeProduct = 1;
    LennardJonesTerms terms;
    if (section_ == Section::PairsNb || function == 2) {
      // The columns are fudgeQQ (in [ pairs ] only), both charges, and the Lennard-Jones parameters.
      const std::size_t termsColumn = section_ == Section::PairsNb ? 5 : 6;
      line_.requireWords(termsColumn + 2, "explicit charges and parameters for this function");
      for (std::size_t column = 3; column < termsColumn; ++column) {
        chargeProduct *= line_.readReal(column, "a charge or fudgeQQ");
      }
      terms = forceField_.readTerms(line_, termsColumn);
    } else {
      chargeProduct = forceField_.fudgeQq() * molecule.charges[i] * molecule.charges[j];
      if (line_.words.size() <= 3) {
        terms = forceField_.getOneFourTerms(molecule.species[i], molecule.species[j], line_);
      } else {
        line_.requireWords(5, "both parameters or neither");
        terms = forceField_.readTerms(line_, 3);
        if (line_.words.size() > 6 && forceField_.readTerms(line_, 5) != terms)
          markPerturbedPair(molecule, line_);
      }
    }
    return {atoms, chargeProduct, terms.c6, terms.c12};
  }

  void readExclusions() {
    const auto atom = readAtomIndex(0);
    // grompp stops at the first character that is not part of an integer.
    const Words& words = line_.words;
    for (std::size_t column = 1; column < words.size(); ++column) {
      if (!tryParseInteger(words[column - 1]) || isPlainText(words[column])) break;
      system_.moleculeTypes.back().exclusions.push_back({atom, readAtomIndex(column)});
    }
  }

  /// An exact match has priority over a unique case-insensitive one.
  [[nodiscard]] std::size_t findMoleculeType(std::string_view name) const {
    if (const auto exact = indexByName_.find(name); exact != indexByName_.end()) return exact->second;
    if (indicesByLowercaseName_.count(toLowercase(name)) != 1) {
      line_.fail(fmt::format("no [ moleculetype ] is named {}", quoteExcerpt(name)));
    }
    return indicesByLowercaseName_.find(toLowercase(name))->second;
  }

  void readBlock() {
    line_.requireWords(2, "a name and a count");
    const MoleculeBlock block{findMoleculeType(line_.words[0]),
                              line_.readInteger(1, "the number of molecules", 0, kMaxAtoms)};
    if (block.moleculeCount == 0) return;
    if (Definition& definition = definitions_[block.typeIndex]; !std::exchange(definition.isUsed, true)) {
      if (!definition.error.empty()) throw InputError(definition.error);
      generateExclusions(system_.moleculeTypes[block.typeIndex], definition.bonds, definition.nrexcl, line_);
      omittedTerms_.merge(definition.omittedTerms);
    }
    system_.addBlock(block, line_);
  }

  TopLine line_;
  Section section_ = Section::Ignored;  // grompp ignores the text before the first section
  bool isFirstLine_ = false, isIntermolecular_ = false;

  ForceField forceField_;
  std::vector<Definition> definitions_;  // parallel to system_.moleculeTypes
  std::map<std::string, std::size_t, std::less<>> indexByName_;
  std::multimap<std::string, std::size_t> indicesByLowercaseName_;
  std::set<std::string> omittedTerms_;
  MolecularSystem system_;
};

}  // namespace

MolecularSystem readTop(const SourceFile& source, const PreprocessorOptions& options, Summary& summary) {
  TopReader reader;
  FileLocation end{source.name};
  preprocess(source, options, [&](std::string_view text, const FileLocation& location) {
    if (location.file.data() == source.name.data()) end = location;
    reader.readLine(text, location);
  });
  return reader.finish(end, summary);
}

}  // namespace pairbench::importing
