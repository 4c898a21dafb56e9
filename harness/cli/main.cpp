#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstring>
#include <map>
#include <string_view>

#include "harness/cli/command.h"
#include "harness/common/errors.h"
#include "harness/common/ranks.h"

namespace pairbench::cli {
namespace {

std::vector<std::string> processArguments;

std::string quoteForShell(const std::string& argument) {
  const auto isShellSafe = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("+,-./:=@_", c) != nullptr;
  };
  if (!argument.empty() && std::ranges::all_of(argument, isShellSafe)) return argument;
  std::string quoted = "'";
  for (const char c : argument) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

int parseAndRun(int argc, char** argv) {
  CLI::App app("Times and verifies the nonbonded forces of molecular dynamics on a GPU.", "pairbench");
  app.set_version_flag("--version", "pairbench " PAIRBENCH_VERSION);
  app.footer(
      "Exit status: 0 passed, 1 a check failed, 2 bad usage or input, 3 the device or environment failed.");
  app.require_subcommand(0, 1);

  // The unnamed command's options are declared on the top-level parser.
  std::ranges::sort(Command::getRegistry(), {},
                    [](const Command* command) { return std::string_view(command->name); });
  std::map<const CLI::App*, Action> actions;
  for (const Command* command : Command::getRegistry()) {
    CLI::App* parser =
        *command->name == '\0' ? &app : app.add_subcommand(command->name, command->description);
    actions[parser] = command->declare(*parser);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return 0;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}\nRun with --help for the commands and their options.", error.what()));
  }

  const CLI::App* selected = app.get_subcommands().empty() ? &app : app.get_subcommands().front();
  if (selected != &app && !app.parse_order().empty()) {
    throw InputError(fmt::format("put {} after the command `{}`", app.parse_order().front()->get_name(),
                                 selected->get_name()));
  }
  const int status = actions.at(selected)();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw DeviceError("cannot write to standard output");
  return status;
}

}  // namespace

std::string getCommandLine() {
  std::string text;
  for (const std::string& argument : processArguments)
    text += (text.empty() ? "" : " ") + quoteForShell(argument);
  return text;
}

}  // namespace pairbench::cli

int main(int argc, char** argv) {
  int status = 0;
  const auto error = pairbench::captureError([&] {
    pairbench::cli::processArguments.assign(argv, argv + argc);
    status = pairbench::cli::parseAndRun(argc, argv);
  });
  if (error) {
    pairbench::printError(*error);
    status = pairbench::toExitStatus(error->kind);
  }
  pairbench::Ranks::shutDown(status, error.has_value());
  return status;
}
