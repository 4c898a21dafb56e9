// The output of `gmx dump -s`: the run parameters, the topology, the box and the positions.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "datasets/import/gromacs/gromacs.h"
#include "datasets/import/gromacs/settings.h"
#include "datasets/import/gromacs/stored_charges.h"
#include "datasets/import/gromacs/virtual_sites.h"
#include "support/errors.h"

namespace pairbench::importing {
namespace {

constexpr std::int64_t kMaxDumpIndex = std::numeric_limits<std::int32_t>::max();

/// Returns "1.5" for "{m=2,q=1.5,...}" and the `label` ",q=".
std::string_view getDumpField(std::string_view text, std::string_view label) {
  text = getTextAfter(text, label);
  return text.substr(0, text.find_first_of(",}"));
}

std::string_view getQuotedText(std::string_view text) {
  return getTextBefore(getTextAfter(text, "\""), "\"");
}

/// Whether a line of an interaction list, without whitespace, is a 1-4 or nonbonded pair.
bool isPairInteraction(std::string_view text) {
  return contains(text, "(LJ14)") || contains(text, "(LJC14_Q)") || contains(text, "(LJC_NB)");
}

/// Nine printed digits identify a float. Restores the exact values if the run input has single precision.
void restoreSinglePrecision(Box& box, std::vector<Vec3d>& positions) {
  const auto isPrintedFloat = [](const Vec3d& vector) {
    return std::ranges::all_of(
        vector, [](double x) { return std::abs(x - static_cast<float>(x)) <= 5.001e-9 * std::abs(x); });
  };
  if (!std::ranges::all_of(box, isPrintedFloat) || !std::ranges::all_of(positions, isPrintedFloat)) return;
  for (const auto vectors : {std::span<Vec3d>(box), std::span<Vec3d>(positions)}) {
    for (Vec3d& vector : vectors) {
      for (double& x : vector) x = static_cast<float>(x);
    }
  }
}

class DumpReader {
 public:
  DumpReader(const SourceFile& source, std::string_view runInput) : lines_(source), charges_(runInput) {}

  MolecularSystem read(Summary& summary) {
    applySettings(readSettings(), system_, summary);
    const auto atomCount = readCount("#atoms", kMaxAtoms);
    std::vector<std::pair<MoleculeBlock, FileLocation>> blocks;
    for (auto remaining = readCount("#molblock", kMaxAtoms); remaining > 0; --remaining) {
      const auto typeIndex = static_cast<std::size_t>(readCount("moltype", kMaxAtoms));
      const auto moleculeCount = readCount("#molecules", kMaxAtoms);
      blocks.emplace_back(MoleculeBlock{typeIndex, moleculeCount}, lines_.location());
    }
    Topology& topology = system_.topology;
    while (!readLine("ffparams").starts_with("ffparams")) {
      if (!isPairInteraction(line_)) continue;
      keepFirstError(topology.oneFourError, lines_.formatMessage("intermolecular pairs are not supported"));
    }
    readParameters(summary);
    while (!readLine("box(").starts_with("box(")) {
      if (line_.starts_with("moltype(")) {
        readMoleculeType();
      } else if (!system_.moleculeTypes.empty() && isPairInteraction(line_)) {
        readPair(system_.moleculeTypes.back());
      } else if (!system_.moleculeTypes.empty() && contains(line_, "(VSITE")) {
        readVirtualSite(system_.moleculeTypes.back());
      }
    }
    for (const auto& [block, location] : blocks) {
      if (block.typeIndex >= system_.moleculeTypes.size())
        location.fail("this block's molecule type is missing");
      system_.addBlock(block, location);
    }
    if (system_.atomCount != atomCount) {
      lines_.fail(
          fmt::format("the molecules have {} atoms, but the topology has {}", system_.atomCount, atomCount));
    }
    removeInvalidVirtualSites(system_, summary);
    for (Vec3d& row : topology.box) row = readVector("box[");
    skipTo("x(");
    while (std::ssize(topology.positions) < atomCount) topology.positions.push_back(readVector("x["));
    restoreSinglePrecision(topology.box, topology.positions);
    if (!charges_.hasFoundAll()) {
      summary.assumed.emplace_back("that the charges have at most the six digits that gmx dump prints");
    }
    return std::move(system_);
  }

 private:
  struct PairType {
    LennardJonesTerms terms;
    std::optional<double> chargeProduct;  // if absent, fudgeQQ times the atoms' charges
    bool isPerturbed = false;
  };

  /// Returns the next line without whitespace. The result is valid until the next call.
  std::string_view readLine(std::string_view expected) {
    if (!lines_.next()) lines_.fail(fmt::format("the dump ends before '{}'", expected));
    line_ = lines_.text();
    std::erase_if(line_, [](char c) { return isWhitespace(c); });
    return line_;
  }

  /// Returns the next line that starts with `prefix` or `finalPrefix`.
  std::string_view skipTo(std::string_view prefix, std::string_view finalPrefix = {}) {
    if (finalPrefix.empty()) finalPrefix = prefix;
    while (!readLine(finalPrefix).starts_with(prefix) && !line_.starts_with(finalPrefix)) {
    }
    return line_;
  }

  std::string_view requirePrefix(std::string_view prefix) {
    if (!readLine(prefix).starts_with(prefix)) {
      lines_.fail(fmt::format("expected '{}', not {}", prefix, quoteExcerpt(line_)));
    }
    return line_;
  }

  /// Reads "name=count", which a quoted name may follow.
  std::int64_t readCount(std::string_view name, std::int64_t max) {
    return lines_.parseInteger(getTextBefore(getTextAfter(skipTo(name), "="), "\""), name, 0, max);
  }

  /// Reads "name(size):".
  std::int64_t readArraySize(std::string_view prefix, std::string_view description) {
    return lines_.parseInteger(getTextBefore(getTextAfter(skipTo(prefix), "("), ")"), description, 1,
                               kMaxAtoms);
  }

  Vec3d readVector(std::string_view prefix) {
    auto text = getTextBefore(getTextAfter(requirePrefix(prefix), "{"), "}");
    Vec3d vector;
    for (double& element : vector) {
      const auto word = getTextBefore(text, ",");
      element = lines_.parseReal(word, "a coordinate");
      if (getTextAfter(word, ".").size() < std::string_view("23456789e+00").size()) {
        lines_.fail("these coordinates have too few digits: create the dump with GMX_PRINT_LONGFORMAT=1");
      }
      text = getTextAfter(text, ",");
    }
    return vector;
  }

  GromacsSettings readSettings() {
    GromacsSettings settings;
    skipTo("inputrec:");
    std::string_view group;
    for (std::string_view text; (text = trimWhitespace(lines_.requireLine("the topology"))) != "header:";) {
      if (text.starts_with("energygrp-flags") &&
          getTextAfter(text, ":").find_first_of("123456789") != std::string_view::npos) {
        lines_.fail(formatUnsupported(
            "exclusions or tables between energy groups (energygrp-excl, energygrp-table)"));
      }
      if (text.ends_with(':')) group = text.substr(0, text.size() - 1);
      // The dump has "active" under "nnpot:" where an .mdp file has "nnpot-active".
      const auto name = trimWhitespace(getTextBefore(text, "="));
      const bool isModuleSetting = name == "active" || name == "backend";
      settings.add(fmt::format("{}{}", isModuleSetting ? group : "", name),
                   {trimWhitespace(getTextAfter(text, "=")), lines_.location()});
    }
    return settings;
  }

  /// The nonbonded table comes first, row by row. The parameters of the other terms in use follow.
  void readParameters(Summary& summary) {
    Interactions& interactions = system_.topology.system.interactions;
    interactions.typeCount = static_cast<int>(readCount("atnr", kMaxTypes));
    const auto entryCount = static_cast<std::size_t>(interactions.typeCount) * interactions.typeCount;
    std::set<std::string> omittedTerms;
    std::string_view text;
    while ((text = skipTo("functype[", "reppow")).starts_with("functype[")) {
      // A function without parameters does not end its line.
      while (!(text = getTextAfter(text, "functype[")).empty()) {
        const auto function = getDumpField(text, "]=");
        if (function == "BHAM") lines_.fail(formatUnsupported("the Buckingham potential"));
        if (contains(function, "POL") || function == "THOLE") {
          lines_.fail(formatUnsupported("polarisation " + quoteExcerpt(function)));
        }
        if (function == "LJ_SR" && interactions.c6.size() < entryCount) {
          interactions.c6.push_back(parseField(text, "c6="));
          interactions.c12.push_back(parseField(text, "c12="));
        } else if (function.starts_with("VSITE")) {
          readSiteParameters(getTextBefore(text, "functype["));
        } else if (!readPairType(function, text)) {
          omittedTerms.insert(normalizeKeyword(function));
        }
      }
    }
    if (interactions.c6.size() != entryCount) {
      lines_.fail(fmt::format("the Lennard-Jones table has {} of its {} entries", interactions.c6.size(),
                              entryCount));
    }
    if (const double power = lines_.parseReal(getTextAfter(text, "="), "reppow"); power != 12) {
      lines_.fail(formatUnsupported(fmt::format("a repulsion power of {}", power)));
    }
    fudgeQq_ = parseField(skipTo("fudgeQQ"), "fudgeQQ=");
    reportOmittedTerms(omittedTerms, summary);
  }

  [[nodiscard]] double parseField(std::string_view text, std::string_view label) const {
    return lines_.parseReal(getDumpField(text, label), fmt::format("the value after '{}'", label));
  }

  [[nodiscard]] std::int64_t parseParameterIndex(std::string_view word) const {
    return lines_.parseInteger(word, "the parameter index", 0, kMaxDumpIndex);
  }

  /// Reads "26]=VSITE3,a=0.128,b=0.128".
  void readSiteParameters(std::string_view text) {
    std::vector<double>& parameters = siteParameters_[parseParameterIndex(getTextBefore(text, "]"))];
    for (const std::string_view label : {",a=", ",b=", ",c="}) {
      if (contains(text, label)) parameters.push_back(parseField(text, label));
    }
  }

  /// Returns false if `function` is not a pair interaction. `text` starts with the parameter index.
  bool readPairType(std::string_view function, std::string_view text) {
    PairType type;
    if (function == "LJ14") {
      type.terms = {parseField(text, "c6A="), parseField(text, "c12A=")};
      type.isPerturbed = type.terms != LennardJonesTerms{parseField(text, "c6B="), parseField(text, "c12B=")};
    } else if (function == "LJC14_Q" || function == "LJC_NB") {
      type.terms = {parseField(text, "c6="), parseField(text, "c12=")};
      type.chargeProduct = (function == "LJC14_Q" ? parseField(text, "fqq=") : 1) * parseField(text, "qi=") *
                           parseField(text, "qj=");
    } else {
      return false;
    }
    pairTypes_[parseParameterIndex(getTextBefore(text, "]"))] = type;
    return true;
  }

  /// These parse the current line, an entry of an interaction list such as "0 type=37 (LJ14) 0 3".
  [[nodiscard]] std::int64_t parseEntryType() const {
    return parseParameterIndex(getTextBefore(getTextAfter(line_, "type="), "("));
  }
  [[nodiscard]] std::vector<std::int32_t> parseEntryAtoms(const MoleculeType& molecule) const {
    std::vector<std::int32_t> atoms;
    auto text = getTextAfter(lines_.text(), ")");
    for (auto word = takeWord(text); !word.empty(); word = takeWord(text)) {
      atoms.push_back(static_cast<std::int32_t>(
          lines_.parseInteger(word, "an atom index", 0, std::ssize(molecule.charges) - 1)));
    }
    return atoms;
  }

  void readPair(MoleculeType& molecule) const {
    const auto type = pairTypes_.find(parseEntryType());
    if (type == pairTypes_.end()) lines_.fail("this pair's parameters are missing");
    const std::vector<std::int32_t> entryAtoms = parseEntryAtoms(molecule);
    if (entryAtoms.size() != 2) lines_.fail("a pair needs two atom indices");
    const AtomPair atoms{entryAtoms[0], entryAtoms[1]};
    const auto& [terms, chargeProduct, isPerturbed] = type->second;
    molecule.oneFourPairs.push_back(
        {atoms, chargeProduct.value_or(fudgeQq_ * molecule.charges[atoms[0]] * molecule.charges[atoms[1]]),
         terms.c6, terms.c12});
    if (isPerturbed) markPerturbedPair(molecule, lines_);
  }

  /// Reads "0 type=26 (VSITE3) 3 0 1 2". An error omits the virtual sites of the molecule.
  void readVirtualSite(MoleculeType& molecule) const {
    try {
      const auto parameters = siteParameters_.find(parseEntryType());
      if (parameters == siteParameters_.end()) lines_.fail("this site's parameters are missing");
      appendDumpVirtualSite(getTextBefore(getTextAfter(line_, "("), ")"), parseEntryAtoms(molecule),
                            parameters->second, lines_, molecule.virtualSites);
    } catch (const InputError& error) {
      keepFirstError(molecule.virtualSiteError, error.what());
    }
  }

  /// Reads the atoms and the exclusions. The interaction lists follow them.
  void readMoleculeType() {
    MoleculeType& molecule = system_.moleculeTypes.emplace_back();
    const auto atomCount = readArraySize("atom(", "the number of atoms");
    const int typeCount = system_.topology.system.interactions.typeCount;
    std::vector<std::size_t> residueIndices;
    while (std::ssize(molecule.charges) < atomCount) {
      const auto text = requirePrefix("atom[");
      const auto type = getDumpField(text, "{type=");
      const StoredCharges::Record printed = {parseField(text, ",m="), parseField(text, ",q="),
                                             parseField(text, ",mB="), parseField(text, ",qB=")};
      molecule.species.push_back(
          static_cast<std::int32_t>(lines_.parseInteger(type, "the type", 0, typeCount - 1)));
      molecule.charges.push_back(charges_.findNextCharge(printed));
      residueIndices.push_back(lines_.parseInteger(getDumpField(text, "resind="), "resind", 0, kMaxAtoms));
      if (getDumpField(text, "ptype=") == "Shell")
        lines_.fail(formatUnsupported("polarisation (a shell particle)"));
      if (getDumpField(text, "typeB=") != type || printed[1] != printed[3])
        markPerturbedAtom(molecule, lines_);
    }
    molecule.labels = readLabels(residueIndices);
    for (std::int32_t atom = 0; atom < atomCount; ++atom) {
      readExclusions(getTextAfter(atom == 0 ? skipTo("excls[") : requirePrefix("excls["), "{"), atom,
                     molecule);
    }
  }

  AtomLabels readLabels(const std::vector<std::size_t>& residueIndices) {
    skipTo("atom(");
    std::vector<std::string> atomNames;
    while (atomNames.size() < residueIndices.size())
      atomNames.emplace_back(getQuotedText(requirePrefix("atom[")));
    std::vector<std::pair<std::string, std::int32_t>> residues;
    for (auto remaining = readArraySize("residue(", "the number of residues"); remaining > 0; --remaining) {
      const auto text = requirePrefix("residue[");
      residues.emplace_back(getQuotedText(text),
                            lines_.parseInteger(getDumpField(text, "\",nr="), "the residue number",
                                                -kMaxDumpIndex, kMaxDumpIndex));
    }
    AtomLabels labels;
    for (std::size_t atom = 0; atom < atomNames.size(); ++atom) {
      if (residueIndices[atom] >= residues.size())
        lines_.fail(fmt::format("residue {} is missing", residueIndices[atom]));
      const auto& [name, number] = residues[residueIndices[atom]];
      appendAtomLabel(labels, atomNames[atom], name, number);
    }
    return labels;
  }

  /// A long list continues over several lines. Each pair is listed under both of its atoms.
  void readExclusions(std::string_view text, std::int32_t atom, MoleculeType& molecule) {
    for (;; text = readLine("}")) {
      for (auto list = getTextBefore(text, "}"); !list.empty(); list = getTextAfter(list, ",")) {
        const auto other = lines_.parseInteger(getTextBefore(list, ","), "an excluded atom", 0,
                                               std::ssize(molecule.charges) - 1);
        if (other > atom) molecule.exclusions.push_back({atom, static_cast<std::int32_t>(other)});
      }
      if (contains(text, "}")) return;
    }
  }

  LineReader lines_;
  std::string line_;  // the current line without whitespace
  StoredCharges charges_;
  std::map<std::int64_t, PairType> pairTypes_;                  // by parameter index
  std::map<std::int64_t, std::vector<double>> siteParameters_;  // likewise
  double fudgeQq_ = 1;
  MolecularSystem system_;
};

}  // namespace

MolecularSystem readDump(const SourceFile& source, std::string_view runInput, Summary& summary) {
  return DumpReader(source, runInput).read(summary);
}

}  // namespace pairbench::importing
