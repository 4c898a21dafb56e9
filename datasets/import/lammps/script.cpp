#include "datasets/import/lammps/script.h"

#include <fmt/format.h>

#include <algorithm>

#include "datasets/import/lammps/variables.h"
#include "support/errors.h"

namespace pairbench::importing::lammps {
namespace {

constexpr int kMaxScriptDepth = 32;  // of include and if
constexpr int kMaxIncludeCount = 10'000;
constexpr std::size_t kMaxScriptBytes = 1'000'000'000;

constexpr std::string_view kRunCommands =
    "run minimize rerun quit neb prd tad hyper temper temper/grem temper/npt dynamical_matrix third_order";

/// Their arguments are not substituted, so they may use variables that only a simulation can evaluate.
constexpr std::string_view kIgnoredCommands =
    "angle_coeff angle_style angle_write atom_modify balance bond_coeff bond_style bond_write comm_modify "
    "comm_style compute compute_modify dihedral_write dump dump_modify echo fix_modify group improper_coeff "
    "improper_style info label lattice log mass min_modify min_style molecule neighbor newton package "
    "pair_write print processors region reset_mol_ids reset_timestep restart run_style suffix thermo "
    "thermo_modify thermo_style timer uncompute undump unfix velocity write_coeff write_data write_dump "
    "write_restart";

/// Joins the lines that end in '&' or lie between triple quotes. A comment can be continued too.
std::string readLogicalLine(LineReader& lines) {
  std::string text;
  bool isInTripleQuotes = false;
  do {
    std::string_view line = lines.text();
    while (!line.empty() && isWhitespace(line.back())) line.remove_suffix(1);
    for (auto rest = line; contains(rest, R"(""")"); rest = getTextAfter(rest, R"(""")"))
      isInTripleQuotes = !isInTripleQuotes;
    text += line;
    if (line.ends_with('&')) {
      text.pop_back();
    } else if (isInTripleQuotes) {
      text += '\n';
    } else {
      break;
    }
  } while (lines.next());
  return text;
}

std::string_view removeComment(std::string_view line) {
  std::size_t index = 0;
  while (index < line.size() && line[index] != '#')
    index += std::max<std::size_t>(measureQuotedString(line.substr(index)), 1);
  return line.substr(0, index);
}

Command splitCommand(std::string_view line, const FileLocation& location) {
  Command command{location, std::string(takeWord(line))};
  while (!(line = trimWhitespace(line)).empty()) {
    if (line[0] != '"' && line[0] != '\'') {
      command.arguments.emplace_back(takeWord(line));
      continue;
    }
    const std::size_t length = measureQuotedString(line);
    if (length == 0) location.fail(fmt::format("the quote in {} is not closed", quoteExcerpt(line)));
    const std::size_t quoteLength = line.starts_with(R"(""")") ? 3 : 1;
    command.arguments.emplace_back(line.substr(quoteLength, length - 2 * quoteLength));
    line.remove_prefix(length);
  }
  return command;
}

class Interpreter {
 public:
  Interpreter(const LammpsOptions& options, const std::function<void(const Command&)>& execute,
              Summary& summary)
      : options_(options), execute_(execute), summary_(summary) {
    for (const std::string& definition : options.variables) variables_.defineFromOption(definition);
  }

  void interpretFile(const SourceFile& source, int depth) {
    byteCount_ += source.bytes.size();
    if (byteCount_ > kMaxScriptBytes) {
      throw InputError(fmt::format("{}: the script with its includes exceeds the limit of {} bytes",
                                   source.name, kMaxScriptBytes));
    }
    for (LineReader lines(source); !hasEnded_ && lines.next();) {
      const FileLocation location = lines.location();
      interpretLine(readLogicalLine(lines), location, depth);
    }
  }

 private:
  void interpretLine(std::string_view text, const FileLocation& location, int depth) {
    const std::string_view line = removeComment(text);
    auto remainder = line;
    const std::string_view name = takeWord(remainder);
    if (name.empty() || skipCommand(name, location)) return;

    std::string substituted(line);
    std::string error;
    try {
      substituted = variables_.substitute(line);
    } catch (const InputError& reason) {
      if (!isListed(name, "variable fix shell")) location.fail(reason.what());
      error = location.formatMessage(reason.what());
    }
    const Command command = splitCommand(substituted, location);
    if (command.name.empty() || skipCommand(command.name, location)) return;
    if (command.name == "variable") {
      variables_.define(command, error);
    } else if (command.name == "shell") {
      if (command.getWord(0) == "cd") command.rejectArgument(0);
      summary_.omitted.push_back(location.formatMessage("a shell command"));
    } else if (command.name != "include" && command.name != "if") {
      execute_(command);
    } else if (depth >= kMaxScriptDepth) {
      location.fail(fmt::format("include and if are nested beyond the limit of {}", kMaxScriptDepth));
    } else if (command.name == "if") {
      interpretIf(command, depth + 1);
    } else {
      interpretFile(openInclude(command), depth + 1);
    }
  }

  bool skipCommand(std::string_view name, const FileLocation& location) {
    if (!isListed(name, kRunCommands)) return isListed(name, kIgnoredCommands);
    summary_.omitted.push_back(
        fmt::format("the script from its first {} command on ({}:{})", name, location.file, location.line));
    hasEnded_ = true;
    return true;
  }

  SourceFile openInclude(const Command& command) {
    command.requireArgumentCount(1, 1);
    if (++includeCount_ > kMaxIncludeCount)
      command.fail(fmt::format("the include commands exceed the limit of {}", kMaxIncludeCount));
    try {
      return options_.openFile(variables_.substitute(command.arguments[0]));
    } catch (const InputError& error) {
      command.fail(error.what());
    }
  }

  bool evaluateCondition(const Command& command, std::size_t index) {
    const std::string& condition = command.getWord(index);
    try {
      return variables_.evaluateCondition(condition);
    } catch (const InputError& error) {
      command.fail(error.what());
    }
  }

  /// if CONDITION then COMMAND... elif CONDITION COMMAND... else COMMAND...
  void interpretIf(const Command& command, int depth) {
    if (command.getWord(1) != "then") command.fail("argument 2 of if must be 'then'");
    bool isActive = evaluateCondition(command, 0);
    for (std::size_t index = 2; index < command.arguments.size() && !hasEnded_; ++index) {
      const std::string& word = command.arguments[index];
      if (word == "elif" || word == "else") {
        if (isActive) return;
        isActive = word == "else" || evaluateCondition(command, ++index);
      } else if (isActive) {
        interpretLine(word, command, depth);
      }
    }
  }

  const LammpsOptions& options_;
  const std::function<void(const Command&)>& execute_;
  Summary& summary_;
  Variables variables_;
  bool hasEnded_ = false;
  int includeCount_ = 0;
  std::size_t byteCount_ = 0;
};

}  // namespace

void interpretScript(const SourceFile& script, const LammpsOptions& options,
                     const std::function<void(const Command&)>& execute, Summary& summary) {
  Interpreter(options, execute, summary).interpretFile(script, 0);
}

}  // namespace pairbench::importing::lammps
