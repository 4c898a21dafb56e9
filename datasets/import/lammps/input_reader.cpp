#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "datasets/import/lammps/lammps.h"
#include "datasets/import/lammps/script.h"
#include "datasets/import/lammps/simulation.h"
#include "support/errors.h"

namespace pairbench::importing {
namespace lammps {
namespace {

constexpr std::string_view kWriteDataAdvice =
    "save the system with 'write_data FILE pair ij', and import a script that reads it with read_data";

/// The families of fixes that change charges or pair parameters before the first force is computed.
constexpr std::string_view kUnsupportedFixes = "acks2 adapt alchemy electrode mdi polarize qeq qmmm qtpie";

/// Applies the commands of a script to a Simulation.
class InputReader {
 public:
  InputReader(const LammpsOptions& options, Summary& summary) : options_(options), summary_(summary) {}

  [[nodiscard]] const Simulation& getSimulation() const { return simulation_; }

  void execute(const Command& command) {
    const std::string& name = command.name;
    if (isListed(name, "units atom_style dimension boundary read_data")) {
      if (!simulation_.data.atoms.empty())
        command.fail(fmt::format("{} after read_data is not supported", name));
      executeBeforeData(command);
    } else if (isListed(name, "pair_coeff dihedral_coeff labelmap set replicate")) {
      if (simulation_.data.atoms.empty()) command.fail(fmt::format("{} needs an earlier read_data", name));
      executeAfterData(command);
    } else if (name == "pair_style") {
      simulation_.pairStyle.setStyle(command);
    } else if (name == "pair_modify") {
      simulation_.pairStyle.modify(command);
    } else if (name == "special_bonds") {
      simulation_.specialBonds = parseSpecialBonds(command);
    } else if (name == "dihedral_style") {
      simulation_.dihedralStyle = DihedralStyle(command);
    } else if (name == "kspace_style") {
      simulation_.kspace = KspaceSettings(command);
    } else if (name == "kspace_modify") {
      simulation_.kspace.modify(command);
    } else if (name == "dielectric") {
      simulation_.dielectric = command.getPositiveReal(0);
    } else if (name == "timestep") {
      readOptionalData("the time step", summary_, [&] { simulation_.timeStep = command.getPositiveReal(0); });
    } else if (name == "neigh_modify") {
      checkNeighborSettings(command);
    } else if (name == "fix") {
      addFix(command);
    } else if (name == "clear") {
      simulation_ = {};
    } else {
      const bool changesAtoms =
          isListed(name,
                   "change_box create_atoms create_bonds create_box delete_atoms "
                   "delete_bonds displace_atoms read_dump read_restart reset_atom_ids reset_atoms");
      command.fail(fmt::format("the command {} is not supported{}{}", quoteExcerpt(name),
                               changesAtoms ? ": " : "", changesAtoms ? kWriteDataAdvice : ""));
    }
  }

 private:
  void executeBeforeData(const Command& command) {
    const std::string& value = command.getWord(0);
    if (command.name == "units") {
      const auto* units = std::ranges::find(kUnits, value, &Units::name);
      if (units == kUnits.end()) command.rejectArgument(0, "the supported units are real, metal and lj");
      simulation_.units = *units;
      simulation_.timeStep.reset();
    } else if (command.name == "atom_style") {
      simulation_.atomStyle = removeAcceleratorSuffix(value);
      if (!findAtomColumns(simulation_.atomStyle))
        command.rejectArgument(0, "the supported styles are full, charge, molecular, angle, bond and atomic");
    } else if (command.name == "dimension") {
      if (value != "3") command.rejectArgument(0);
    } else if (command.name == "boundary") {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!isListed(command.getWord(axis), "p pp"))
          command.rejectArgument(axis, "the box must be periodic");
      }
    } else {
      readData(command);
    }
  }

  void executeAfterData(const Command& command) {
    DataFile& data = simulation_.data;
    if (command.name == "pair_coeff") {
      simulation_.pairStyle.setCoefficients(command, data.atomTypes);
    } else if (command.name == "dihedral_coeff") {
      simulation_.dihedralStyle.setCoefficients(command, data.dihedralTypes);
    } else if (command.name == "replicate") {
      replicate(data, command);
    } else if (command.name == "set") {
      setAtomProperties(command);
    } else if (command.getWord(0) == "clear") {
      data.atomTypes.indexByLabel.clear();
      data.dihedralTypes.indexByLabel.clear();
    } else if (isListed(command.arguments[0], "atom dihedral")) {
      TypeSet& types = command.arguments[0] == "atom" ? data.atomTypes : data.dihedralTypes;
      for (std::size_t index = 1; index < command.arguments.size(); index += 2)
        types.addLabel(command.arguments[index], command.getWord(index + 1), command);
    }
  }

  SourceFile openDataFile(const Command& command) const {
    if (options_.dataFile) return *options_.dataFile;
    const std::string& name = command.arguments[0];
    if (name.ends_with(".gz"))
      command.rejectArgument(0, "decompress the file, and specify it with the script");
    try {
      return options_.openFile(name);
    } catch (const InputError& error) {
      command.fail(error.what());
    }
  }

  void readData(const Command& command) {
    DataFileOptions options{simulation_.atomStyle};
    bool readsCoefficients = true;
    for (std::size_t index = 1; index < command.arguments.size(); ++index) {
      const std::string& keyword = command.arguments[index];
      if (keyword == "nocoeff") {
        readsCoefficients = false;
      } else if (keyword == "fix") {
        const std::string& header = command.getWord(index + 2);
        const std::string& section = command.getWord(index + 3);
        options.fixSections[section == "NULL" ? command.arguments[index + 1] : section] =
            header == "NULL" ? "atoms" : header;
        index += 3;
      } else if (keyword == "extra/atom/types") {
        options.extraAtomTypeCount = command.getInteger(++index, 0, kMaxTypes);
      } else if (keyword == "extra/dihedral/types") {
        options.extraDihedralTypeCount = command.getInteger(++index, 0, kMaxTypes);
      } else if (keyword.starts_with("extra/") || keyword == "group") {
        ++index;
      } else {
        command.rejectArgument(index, kWriteDataAdvice);
      }
    }
    const SourceFile source = openDataFile(command);
    summary_.read.push_back("the data file " + source.name);
    simulation_.data = readDataFile(source, options);
    for (const Command& row : std::exchange(simulation_.data.coefficients, {})) {
      if (readsCoefficients) executeAfterData(row);
    }
  }

  /// Returns a test for the atoms that a set command selects.
  [[nodiscard]] std::function<bool(const Atom&)> parseSelection(const Command& command) const {
    const std::string& style = command.getWord(0);
    const std::string& value = command.getWord(1);
    if (style == "group" && value == "all") return [](const Atom&) { return true; };
    if (!isListed(style, "type atom mol")) command.rejectArgument(0, kWriteDataAdvice);
    const IndexRange range = style == "type" ? simulation_.data.atomTypes.parseTypes(value, command)
                                             : parseRange(value, INT64_MAX, "an ID", command);
    return [range, isType = style == "type", isAtom = style == "atom"](const Atom& atom) {
      const std::int64_t index = isType ? atom.type : isAtom ? atom.id - 1 : atom.molecule - 1;
      return index >= range.begin && index < range.end;
    };
  }

  void setAtomProperties(const Command& command) {
    if (command.arguments.size() > 4) command.fail("a set command with several values is not supported");
    const std::string& property = command.getWord(2);
    if (isListed(property, "vx vy vz bond angle improper") || property.starts_with("i_") ||
        property.starts_with("d_"))
      return;
    if (!isListed(property, "charge type")) command.rejectArgument(2, kWriteDataAdvice);
    const bool setsCharge = property == "charge";
    const double charge = setsCharge ? command.getReal(3) : 0;
    const int type = setsCharge ? 0 : simulation_.data.atomTypes.parseType(command.getWord(3), command);
    const auto isSelected = parseSelection(command);
    std::span<Atom> atoms = simulation_.data.atoms;
    // Scripts set the charges of single atoms in thousands of commands.
    if (const auto id = tryParseInteger(command.arguments[1]); id && command.arguments[0] == "atom") {
      atoms = {std::ranges::lower_bound(atoms, *id, {}, &Atom::id),
               std::ranges::upper_bound(atoms, *id, {}, &Atom::id)};
    }
    for (Atom& atom : atoms) {
      if (!isSelected(atom)) continue;
      if (setsCharge) {
        atom.charge = charge;
      } else {
        atom.type = type;
      }
    }
  }

  static void checkNeighborSettings(const Command& command) {
    for (std::size_t index = 0; index < command.arguments.size(); ++index) {
      const std::string& word = command.arguments[index];
      if (isListed(word, "exclude include") && !isListed(command.getWord(index + 1), "none all"))
        command.fail(formatUnsupported("neigh_modify " + word));
    }
  }

  void addFix(const Command& command) {
    const std::string& style = command.getWord(2);
    const bool addsCharges =
        style.starts_with("property/atom") && std::ranges::count(command.arguments, "q") > 0;
    if (addsCharges || isListed(getTextBefore(style, "/"), kUnsupportedFixes))
      command.fail(formatUnsupported("fix " + quoteExcerpt(style)));
    simulation_.fixStyles.insert(style);
  }

  const LammpsOptions& options_;
  Summary& summary_;
  Simulation simulation_;
};

}  // namespace
}  // namespace lammps

Topology readLammpsInput(const SourceFile& script, const LammpsOptions& options, Summary& summary) {
  lammps::InputReader reader(options, summary);
  lammps::interpretScript(
      script, options, [&](const lammps::Command& command) { reader.execute(command); }, summary);
  try {
    return lammps::convertSimulation(reader.getSimulation(), summary);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", script.name, error.what()));
  }
}

}  // namespace pairbench::importing
