// The command registry. Each command has one file in this directory, which only declares its options and
// calls a library. The files compile as one translation unit, so file-local names must be unique.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

namespace pairbench::cli {

/// Runs after parsing, and returns the exit status.
using Action = std::function<int()>;

/// Defining one at namespace scope registers a command. The command with an empty name runs if none is given.
struct Command {
  /// Adds the command's options to the parser.
  using DeclareFunction = Action (*)(CLI::App&);

  Command(const char* commandName, const char* help, DeclareFunction declareFunction) noexcept
      : name(commandName), description(help), declare(declareFunction) {
    getRegistry().push_back(this);
  }

  static std::vector<const Command*>& getRegistry() {
    static std::vector<const Command*> commands;
    return commands;
  }

  const char* name;
  const char* description;
  DeclareFunction declare;
};

/// Returns this process's command line, with shell quoting.
std::string getCommandLine();

}  // namespace pairbench::cli
