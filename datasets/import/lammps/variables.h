// The variables of an input script, and their substitution into its lines.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "datasets/import/lammps/command.h"

namespace pairbench::importing::lammps {

/// Returns the length of the quoted string at the start of `text` with its quotes, or 0 if it starts with no
/// quote or the quote is not closed.
std::size_t measureQuotedString(std::string_view text);

/// Its functions throw InputError without a location, unless they take a Command.
class Variables {
 public:
  /// Defines an index-style variable from NAME=VALUE.
  void defineFromOption(std::string_view definition);
  /// Executes a variable command. With a non-empty `error`, any use of the variable throws that message.
  void define(const Command& command, const std::string& error);

  /// Replaces $x, ${name} and $(formula). Text in quotes is unchanged.
  std::string substitute(std::string_view text);
  /// Evaluates the condition of an if command, after substitution.
  bool evaluateCondition(std::string_view condition);

 private:
  enum class Style : std::uint8_t { Index, String, Equal };
  struct Variable {
    Style style{};
    std::string text;
    std::string error;
  };

  [[nodiscard]] const Variable& getVariable(std::string_view name) const;
  std::string formatVariable(std::string_view name);
  std::string formatImmediate(std::string_view formula);
  double evaluate(std::string_view formula, int depth);

  std::map<std::string, Variable, std::less<>> variables_;
  std::size_t evaluatedByteCount_ = 0;
};

}  // namespace pairbench::importing::lammps
