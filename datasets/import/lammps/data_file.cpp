#include "datasets/import/lammps/data_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "datasets/model/dataset.h"
#include "engine/model/box_geometry.h"

namespace pairbench::importing::lammps {
namespace {

constexpr std::int64_t kMaxInt32 = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t kMaxAtomId = std::numeric_limits<std::int64_t>::max();
constexpr int kMaxDihedralTypes = 10'000'000;
constexpr std::int64_t kMaxBondedTerms = kMaxOneFourPairs;  // of each kind

/// Each section, and the header keyword that counts its rows.
const std::map<std::string_view, std::string_view> kRowCountKeywords{
    {"Atoms", "atoms"},
    {"Velocities", "atoms"},
    {"Bonds", "bonds"},
    {"Angles", "angles"},
    {"Dihedrals", "dihedrals"},
    {"Impropers", "impropers"},
    {"Masses", "atom types"},
    {"Atom Type Labels", "atom types"},
    {"Pair Coeffs", "atom types"},
    {"PairIJ Coeffs", "atom types"},
    {"Bond Type Labels", "bond types"},
    {"Bond Coeffs", "bond types"},
    {"Angle Type Labels", "angle types"},
    {"Angle Coeffs", "angle types"},
    {"BondBond Coeffs", "angle types"},
    {"BondAngle Coeffs", "angle types"},
    {"UreyBradley Coeffs", "angle types"},
    {"Dihedral Type Labels", "dihedral types"},
    {"Dihedral Coeffs", "dihedral types"},
    {"MiddleBondTorsion Coeffs", "dihedral types"},
    {"EndBondTorsion Coeffs", "dihedral types"},
    {"AngleTorsion Coeffs", "dihedral types"},
    {"AngleAngleTorsion Coeffs", "dihedral types"},
    {"BondBond13 Coeffs", "dihedral types"},
    {"Improper Type Labels", "improper types"},
    {"Improper Coeffs", "improper types"},
    {"AngleAngle Coeffs", "improper types"},
};

class DataFileReader {
 public:
  DataFileReader(const SourceFile& source, const DataFileOptions& options)
      : lines_(source), options_(options) {}

  DataFile read() && {
    lines_.requireLine("its title");
    while (advance() && tryParseReal(words_[0])) readHeaderLine();
    checkHeader();
    for (; !words_.empty(); advance()) readSection();
    for (const std::string_view section : {"Atoms", "Bonds", "Angles", "Dihedrals", "Impropers"}) {
      const std::string keyword(kRowCountKeywords.at(section));
      if (counts_[keyword] == 0) continue;
      if (!sections_.contains(std::string(section)))
        lines_.fail(fmt::format("the header has {} {}, but the file ends with no {} section",
                                counts_[keyword], keyword, section));
      if (section != "Atoms") data_.bondedTermNames.insert(keyword);
    }
    return std::move(data_);
  }

 private:
  /// Splits the next line that is not blank. A '#' within a word belongs to a type label.
  bool advance() {
    words_.clear();
    while (words_.empty() && lines_.next()) {
      auto text = lines_.text();
      for (auto word = takeWord(text); !word.empty() && word[0] != '#'; word = takeWord(text)) {
        const bool endsNumber = !isLetter(word[0]) && contains(word, "#");
        words_.push_back(endsNumber ? getTextBefore(word, "#") : word);
        if (endsNumber) break;
      }
    }
    return !words_.empty();
  }

  [[nodiscard]] std::string joinWords(std::size_t first) const {
    const std::string text = fmt::to_string(fmt::join(std::span(words_).subspan(first), " "));
    return std::string(trimWhitespace(getTextBefore(text, "#")));
  }

  void readHeaderLine() {
    const std::size_t valueCount =
        std::ranges::find_if_not(words_, [](auto word) { return tryParseReal(word).has_value(); }) -
        words_.begin();
    const std::string keyword = joinWords(valueCount);
    const auto getValue = [&](std::size_t index) { return lines_.parseReal(words_[index], keyword); };
    constexpr std::array<std::string_view, 3> kBounds{"xlo xhi", "ylo yhi", "zlo zhi"};
    if (const auto axis = std::ranges::find(kBounds, keyword) - kBounds.begin();
        axis < 3 && valueCount == 2) {
      data_.box[axis][axis] = getValue(1) - getValue(0);
      if (!(data_.box[axis][axis] > 0))
        lines_.fail(fmt::format("the bounds {} must be in ascending order", keyword));
    } else if (keyword == "xy xz yz" && valueCount == 3) {
      data_.box[1][0] = getValue(0);
      data_.box[2][0] = getValue(1);
      data_.box[2][1] = getValue(2);
      data_.isTriclinic = true;
    } else if (isListed(keyword, "avec bvec cvec") || keyword == "abc origin") {
      lines_.fail("a general triclinic box is not supported: write the file without triclinic/general");
    } else if (valueCount == 1 && isCountKeyword(keyword)) {
      const std::int64_t limit = keyword == "atoms"            ? kMaxAtoms
                                 : keyword == "atom types"     ? kMaxTypes
                                 : keyword == "dihedral types" ? kMaxDihedralTypes
                                                               : kMaxBondedTerms;
      counts_[keyword] = lines_.parseInteger(words_[0], "the number of " + keyword, 0, limit);
    } else {
      lines_.fail(
          fmt::format("the header line {} is not supported", quoteExcerpt(trimWhitespace(lines_.text()))));
    }
  }

  [[nodiscard]] bool isCountKeyword(std::string_view keyword) const {
    const auto isCountedBy = [&](const auto& entry) { return entry.second == keyword; };
    return keyword.starts_with("extra ") || isListed(keyword, "ellipsoids lines triangles bodies") ||
           std::ranges::any_of(kRowCountKeywords, isCountedBy) ||
           std::ranges::any_of(options_.fixSections, isCountedBy);
  }

  void checkHeader() {
    if (counts_["atoms"] == 0 || counts_["atom types"] == 0)
      lines_.fail("the header ends here without the numbers of atoms and of atom types");
    for (int axis = 0; axis < 3; ++axis) {
      if (data_.box[axis][axis] == 0)
        lines_.fail(fmt::format("the header ends here without {0}lo {0}hi", "xyz"[axis]));
    }
    data_.atomTypes.count = static_cast<int>(counts_["atom types"]) + options_.extraAtomTypeCount;
    data_.dihedralTypes.count = static_cast<int>(counts_["dihedral types"]) + options_.extraDihedralTypeCount;
  }

  std::int64_t countRows(const std::string& section) {
    if (const auto entry = options_.fixSections.find(section); entry != options_.fixSections.end())
      return counts_[entry->second];
    const auto entry = kRowCountKeywords.find(section);
    if (entry == kRowCountKeywords.end()) {
      if (!section.empty() && isLetter(section[0]))
        lines_.fail(fmt::format("the section {} is not supported", quoteExcerpt(section)));
      lines_.fail(
          fmt::format("expected a section, not {}: the previous one has more rows than the header states",
                      quoteExcerpt(section)));
    }
    const std::int64_t count = counts_[std::string(entry->second)];
    return section == "PairIJ Coeffs" ? count * (count + 1) / 2 : count;
  }

  void readSection() {
    const std::string section = joinWords(0);
    const std::int64_t rowCount = countRows(section);
    if (!sections_.insert(section).second) lines_.fail(fmt::format("the section {} is repeated", section));
    const auto readRows = [&](const auto& readRow) {
      for (std::int64_t row = 0; row < rowCount; ++row) {
        if (!advance() || (isLetter(words_[0][0]) && kRowCountKeywords.contains(joinWords(0)))) {
          lines_.fail(fmt::format("the section {} ends after {} of its {} rows", section, row, rowCount));
        }
        readRow();
      }
    };
    if (section == "Atoms") {
      const AtomColumns columns = getAtomColumns();
      // A row has at least ten bytes, so a wrong count cannot reserve more than the file needs.
      data_.atoms.reserve(std::min<std::size_t>(rowCount, lines_.remainder().size() / 10));
      readRows([&] { readAtom(columns); });
      sortAtoms();
    } else if (section == "Bonds") {
      readRows([&] { readBondedTerm(data_.bonds); });
    } else if (section == "Angles") {
      readRows([&] { readBondedTerm(data_.angles); });
    } else if (section == "Dihedrals") {
      readRows([&] { readBondedTerm(data_.dihedrals); });
    } else if (section == "Atom Type Labels" || section == "Dihedral Type Labels") {
      TypeSet& types = section[0] == 'A' ? data_.atomTypes : data_.dihedralTypes;
      readRows([&] { types.addLabel(words_[0], words_.back(), lines_); });
    } else if (section == "Pair Coeffs" || section == "PairIJ Coeffs" || section == "Dihedral Coeffs") {
      readRows([&] {
        if (section == "Pair Coeffs") words_.insert(words_.begin(), std::string_view(words_[0]));
        data_.coefficients.push_back({lines_.location(),
                                      section[0] == 'P' ? "pair_coeff" : "dihedral_coeff",
                                      {words_.begin(), words_.end()}});
      });
    } else {
      readRows([] {});
    }
  }

  /// Two styles may have equally many columns with different meanings, so a hint such as "Atoms # full" must
  /// agree with the script.
  [[nodiscard]] AtomColumns getAtomColumns() const {
    const AtomColumns columns = findAtomColumns(options_.atomStyle).value_or(AtomColumns{});
    auto comment = getTextAfter(lines_.text(), "#");
    const std::string_view hint = takeWord(comment);
    if (findAtomColumns(hint).value_or(columns) != columns)
      lines_.fail(fmt::format("the atoms have the style {}, but the script's atom_style is {}", hint,
                              options_.atomStyle));
    return columns;
  }

  void readAtom(const AtomColumns& columns) {
    const std::size_t columnCount = 5 + (columns.hasMolecule ? 1 : 0) + (columns.hasCharge ? 1 : 0);
    if (words_.size() != columnCount && words_.size() != columnCount + 3) {
      lines_.fail(fmt::format("an atom has {} columns, but atom_style {} has {}, or {} with image flags",
                              words_.size(), options_.atomStyle, columnCount, columnCount + 3));
    }
    auto word = words_.begin();
    Atom& atom = data_.atoms.emplace_back();
    atom.id = lines_.parseInteger(*word++, "an atom ID", 1, kMaxAtomId);
    if (columns.hasMolecule)
      atom.molecule =
          static_cast<std::int32_t>(lines_.parseInteger(*word++, "a molecule ID", -kMaxInt32, kMaxInt32));
    atom.type = data_.atomTypes.parseType(*word++, lines_);
    if (columns.hasCharge) atom.charge = lines_.parseReal(*word++, "a charge");
    for (double& coordinate : atom.position) coordinate = lines_.parseReal(*word++, "a coordinate");
    for (int axis = 0; word != words_.end(); ++axis)
      atom.image[axis] =
          static_cast<std::int32_t>(lines_.parseInteger(*word++, "an image flag", -kMaxInt32, kMaxInt32));
  }

  void sortAtoms() {
    std::ranges::sort(data_.atoms, {}, &Atom::id);
    const auto repeated = std::ranges::adjacent_find(data_.atoms, {}, &Atom::id);
    if (repeated != data_.atoms.end())
      lines_.fail(fmt::format("the section Atoms, which ends here, has the atom ID {} twice", repeated->id));
  }

  [[nodiscard]] std::int32_t findAtomIndex(std::string_view word) const {
    const std::int64_t id = lines_.parseInteger(word, "an atom ID", 1, kMaxAtomId);
    const auto& atoms = data_.atoms;
    if (!atoms.empty() && atoms.back().id == std::ssize(atoms) && id <= atoms.back().id)
      return static_cast<std::int32_t>(id - 1);  // the IDs have no gaps
    const auto atom = std::ranges::lower_bound(atoms, id, {}, &Atom::id);
    if (atom == atoms.end() || atom->id != id)
      lines_.fail(fmt::format("no preceding Atoms section has the atom ID {}", id));
    return static_cast<std::int32_t>(atom - atoms.begin());
  }

  template <std::size_t AtomCount>
  void readBondedTerm(std::vector<BondedTerm<AtomCount>>& terms) {
    if (words_.size() != AtomCount + 2) {
      lines_.fail(fmt::format("the row has {} columns, but needs an ID, a type and {} atoms", words_.size(),
                              AtomCount));
    }
    BondedTerm<AtomCount>& term = terms.emplace_back();
    if (AtomCount == 4) term.type = data_.dihedralTypes.parseType(words_[1], lines_);
    for (std::size_t index = 0; index < AtomCount; ++index) {
      term.atoms[index] = findAtomIndex(words_[index + 2]);
      if (std::count(term.atoms.begin(), term.atoms.begin() + index, term.atoms[index]) > 0)
        lines_.fail(fmt::format("the row has the atom ID {} twice", words_[index + 2]));
    }
  }

  LineReader lines_;
  const DataFileOptions& options_;
  Words words_;
  std::map<std::string, std::int64_t> counts_;  // by header keyword
  std::set<std::string> sections_;
  DataFile data_;
};

template <std::size_t AtomCount>
void replicateTerms(std::vector<BondedTerm<AtomCount>>& terms, std::int64_t copyCount,
                    std::int32_t atomCount) {
  const std::size_t termCount = terms.size();
  terms.resize(termCount * copyCount);
  for (std::size_t index = termCount; index < terms.size(); ++index) {
    terms[index] = terms[index - termCount];
    for (std::int32_t& atom : terms[index].atoms) atom += atomCount;
  }
}

}  // namespace

std::optional<AtomColumns> findAtomColumns(std::string_view atomStyle) {
  if (!isListed(atomStyle, "atomic charge bond angle molecular full")) return {};
  return AtomColumns{!isListed(atomStyle, "atomic charge"), isListed(atomStyle, "charge full")};
}

DataFile readDataFile(const SourceFile& source, const DataFileOptions& options) {
  return DataFileReader(source, options).read();
}

void replicate(DataFile& data, const Command& command) {
  if (command.arguments.size() > 3 && command.arguments[3] != "bbox") command.rejectArgument(3);
  command.requireArgumentCount(3, 4);
  constexpr int kMaxCopiesPerAxis = 1000;
  std::array<int, 3> counts{};
  for (int axis = 0; axis < 3; ++axis) counts[axis] = command.getInteger(axis, 1, kMaxCopiesPerAxis);
  const std::int64_t copyCount = std::int64_t{counts[0]} * counts[1] * counts[2];
  const std::int64_t atomCount = std::ssize(data.atoms);
  const std::int64_t termCount =
      std::max({std::ssize(data.bonds), std::ssize(data.angles), std::ssize(data.dihedrals)});
  const std::int64_t maxId = data.atoms.back().id;
  const std::int64_t maxMolecule = std::max(0, std::ranges::max(data.atoms, {}, &Atom::molecule).molecule);
  if (atomCount * copyCount > kMaxAtoms || termCount * copyCount > kMaxBondedTerms ||
      maxId > kMaxAtomId / copyCount || maxMolecule * copyCount > kMaxInt32) {
    command.fail(
        fmt::format("{} copies of {} atoms exceed the limit of {} atoms, of {} bonded terms, or of the IDs",
                    copyCount, atomCount, kMaxAtoms, kMaxBondedTerms));
  }

  const auto translate = [&](Atom& atom, const std::array<std::int32_t, 3>& cell) {
    const Vec3d shift = computeLatticeVector(data.box, {cell[0], cell[1], cell[2]});
    for (int axis = 0; axis < 3; ++axis) atom.position[axis] += shift[axis];
  };
  // Molecules are made whole first, so that no bond crosses into another copy.
  for (Atom& atom : data.atoms) translate(atom, std::exchange(atom.image, {}));
  data.atoms.reserve(atomCount * copyCount);
  for (int copy = 1; copy < copyCount; ++copy) {
    for (std::int64_t index = 0; index < atomCount; ++index) {
      Atom atom = data.atoms[index];
      atom.id += copy * maxId;
      if (atom.molecule > 0) atom.molecule += static_cast<std::int32_t>(copy * maxMolecule);
      translate(atom, {copy % counts[0], copy / counts[0] % counts[1], copy / (counts[0] * counts[1])});
      data.atoms.push_back(atom);
    }
  }
  replicateTerms(data.bonds, copyCount, static_cast<std::int32_t>(atomCount));
  replicateTerms(data.angles, copyCount, static_cast<std::int32_t>(atomCount));
  replicateTerms(data.dihedrals, copyCount, static_cast<std::int32_t>(atomCount));
  for (int row = 0; row < 3; ++row) {
    for (double& element : data.box[row]) element *= counts[row];
  }
}

}  // namespace pairbench::importing::lammps
