#include "datasets/import/input_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "support/errors.h"

namespace pairbench::importing {
namespace {

using FileByRole = std::map<Role, InputFile>;

InputFile openInputFile(const std::filesystem::path& path, std::vector<std::string>& inputPaths) {
  SourceFile source = mapFile(inputPaths.emplace_back(path));
  const Format format = detectFormat(source);
  return {std::move(source), format};
}

bool isDirectory(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

/// A CHARMM-GUI directory has settings for each stage, and after a run also each stage's output.
InputFile selectCandidate(const std::vector<InputFile>& candidates, const std::filesystem::path& directory) {
  const auto getFileName = [](const InputFile& file) {
    return std::filesystem::path(file.source.name).filename().string();
  };
  for (const auto* suffix : {"topol.top", "_input.gro", "production.mdp"}) {
    const auto hasSuffix = [&](const InputFile& file) { return getFileName(file).ends_with(suffix); };
    if (std::ranges::count_if(candidates, hasSuffix) == 1)
      return *std::ranges::find_if(candidates, hasSuffix);
  }
  if (candidates.size() == 1) return candidates[0];
  std::vector<std::string> names(candidates.size());
  std::ranges::transform(candidates, names.begin(), getFileName);
  std::ranges::sort(names);
  throw InputError(fmt::format("{} contains {}: also specify the one to import", directory.string(),
                               fmt::join(names, ", ")));
}

std::map<Role, std::vector<InputFile>> openCandidates(const std::filesystem::path& directory,
                                                      std::vector<std::string>& inputPaths) {
  std::map<Role, std::vector<InputFile>> candidates;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(directory, error)) {
    const auto name = entry.path().filename().string();
    if (!findFormatByExtension(name) || name == "mdout.mdp" || name.starts_with('.')) continue;
    try {
      InputFile file = openInputFile(entry.path(), inputPaths);
      candidates[getRole(file.format)].push_back(std::move(file));
    } catch (const InputError&) {
      if (!name.ends_with(".xml")) throw;  // OpenMM's force fields are also XML files
    }
  }
  if (error) throw InputError(fmt::format("cannot read {}: {}", directory.string(), error.message()));
  return candidates;
}

void addFilesFromDirectory(std::filesystem::path directory, FileByRole& files,
                           std::vector<std::string>& inputPaths) {
  if (isDirectory(directory / "gromacs")) directory /= "gromacs";
  auto candidates = openCandidates(directory, inputPaths);
  const auto fillRole = [&](Role role) {
    if (!files.contains(role) && !candidates[role].empty())
      files[role] = selectCandidate(candidates[role], directory);
  };
  fillRole(Role::Topology);
  if (!files.contains(Role::Topology)) {
    throw InputError(fmt::format(
        "{} contains no topology. A CHARMM-GUI directory needs gromacs/: choose GROMACS on its last page",
        directory.string()));
  }
  const Format topologyFormat = files[Role::Topology].format;
  // An Integrator only supplies the time step, so several of them are no error.
  auto& settings = candidates[Role::Settings];
  const Format settingsFormat = topologyFormat == Format::Top ? Format::Mdp : Format::OpenmmIntegrator;
  std::erase_if(settings, [&](const InputFile& file) { return file.format != settingsFormat; });
  if (topologyFormat == Format::Top || (topologyFormat == Format::OpenmmSystem && settings.size() == 1)) {
    fillRole(Role::Settings);
  }
  if (topologyFormat != Format::Tpr) fillRole(Role::Coordinates);  // a run input has its own positions
}

}  // namespace

std::string InputFile::formatLabel() const {
  return fmt::format("{} ({})", source.name, getFormatName(format));
}

InputFiles openInputFiles(const Options& options, std::vector<std::string>& inputPaths) {
  FileByRole files;
  const auto assignRole = [&](const InputFile& file, Role role) {
    if (const auto [entry, isNew] = files.try_emplace(role, file); !isNew) {
      throw InputError(fmt::format("{} and {} have the same role: specify only one of them",
                                   entry->second.formatLabel(), file.formatLabel()));
    }
  };
  std::vector<std::filesystem::path> directories;
  for (const auto& path : options.inputs) {
    if (isDirectory(path)) {
      directories.push_back(path);
    } else {
      const InputFile file = openInputFile(path, inputPaths);
      assignRole(file, getRole(file.format));
    }
  }
  if (options.frames) {
    const InputFile file = openInputFile(*options.frames, inputPaths);
    if (getRole(file.format) < Role::Coordinates || file.format == Format::LammpsData) {
      throw InputError(fmt::format("--frames needs a trajectory, not {}", file.formatLabel()));
    }
    assignRole(file, Role::Frames);
  }
  if (directories.size() > 1)
    throw InputError("specify at most one directory; use -I for include directories");
  if (!directories.empty()) addFilesFromDirectory(directories[0], files, inputPaths);
  if (!files.contains(Role::Topology)) {
    throw InputError(
        "no topology was given: add a .top, .tpr, prmtop or OpenMM System file, or a LAMMPS input script");
  }
  const auto findFile = [&](Role role) {
    return files.contains(role) ? std::optional(files[role]) : std::nullopt;
  };
  return {files[Role::Topology], findFile(Role::Settings), findFile(Role::Coordinates),
          findFile(Role::Frames)};
}

}  // namespace pairbench::importing
