#include "datasets/import/gromacs/installation.h"

#include <fmt/format.h>

#include <cstdlib>
#include <system_error>

#include "datasets/import/common/text.h"
#include "support/errors.h"
#include "support/subprocess.h"

namespace pairbench::importing {
namespace {

/// GROMACS prints its error between lines of dashes, after a banner.
std::string extractGmxError(std::string_view output) {
  constexpr std::size_t kMaxLength = 1000;
  if (contains(output, "\n-----")) {
    output = getTextBefore(getTextAfter(getTextAfter(output, "\n-----"), "\n\n"), "For more information");
  }
  return std::string(trimWhitespace(output.substr(output.size() - std::min(output.size(), kMaxLength))));
}

std::vector<std::filesystem::path> splitPathVariable(const char* variable) {
  std::vector<std::filesystem::path> directories;
  const char* value = std::getenv(variable);
  for (std::string_view list = value != nullptr ? value : ""; !list.empty(); list = getTextAfter(list, ":")) {
    if (!list.starts_with(':')) directories.emplace_back(getTextBefore(list, ":"));
  }
  return directories;
}

}  // namespace

SourceFile dumpRunInput(const std::string& gmx, const std::filesystem::path& runInput) {
  // Without the long format, positions have six digits. The velocities would double gmx's run time.
  const SubprocessOptions options{.environment = {"GMX_PRINT_LONGFORMAT=1"}, .stopMarker = "\n   v["};
  SubprocessResult result;
  try {
    // An absolute path cannot be parsed as an option.
    result = runSubprocess({gmx, "dump", "-s", std::filesystem::absolute(runInput)}, options);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format(
        "{}: a .tpr file is read through GROMACS, but '{}' cannot be run: {}. Specify it with --gmx",
        runInput.string(), gmx, error.code().message()));
  }
  if (result.status != 0 && !result.stoppedAtMarker) {
    throw InputError(
        fmt::format("{}: '{} dump' failed: {}", runInput.string(), gmx, extractGmxError(result.err)));
  }
  const auto text = std::make_shared<std::string>(std::move(result.out));
  return {fmt::format("{} (output of gmx dump)", runInput.string()), *text, text};
}

std::vector<std::filesystem::path> findLibraryDirectories(const std::string& gmx) {
  auto directories = splitPathVariable("GMXLIB");
  for (const auto& directory :
       contains(gmx, "/") ? std::vector<std::filesystem::path>{"."} : splitPathVariable("PATH")) {
    std::error_code error;
    const auto executable = std::filesystem::canonical(directory / gmx, error);
    if (error) continue;
    directories.push_back(executable.parent_path().parent_path() / "share/gromacs/top");
    break;
  }
  for (const auto& directory : splitPathVariable("GMXDATA")) directories.push_back(directory / "top");
  return directories;
}

}  // namespace pairbench::importing
