#include "datasets/import/import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "datasets/import/amber/amber.h"
#include "datasets/import/gromacs/gromacs.h"
#include "datasets/import/gromacs/installation.h"
#include "datasets/import/gromacs/settings.h"
#include "datasets/import/input_files.h"
#include "datasets/import/lammps/lammps.h"
#include "datasets/import/openmm/openmm.h"
#include "datasets/import/trajectory_import.h"
#include "engine/model/validate.h"
#include "support/errors.h"

namespace pairbench::importing {
namespace {

constexpr double kAmberDefaultCutoff = 0.8;    // nm
constexpr double kGromacsDefaultCutoff = 1.0;  // nm

/// For inputs without cut-offs. `overrides` are applied later, and only shorten the summary here.
void assumeEwald(Interactions& interactions, double cutoff, const PhysicsOverrides& overrides,
                 std::string_view reason, Summary& summary) {
  interactions.coulombCutoff = interactions.vdwCutoff = cutoff;
  interactions.ewaldBeta = computeEwaldBeta(cutoff, kDefaultEwaldTolerance);
  std::vector<std::string> assumed;
  if (!overrides.coulomb) assumed.emplace_back("Ewald");
  if (!overrides.cutoff) assumed.push_back(fmt::format("a cut-off of {} nm", cutoff));
  if (const std::string coulomb = normalizeKeyword(overrides.coulomb.value_or("ewald"));
      !overrides.ewaldRtol && (coulomb == "ewald" || coulomb == "pme")) {
    assumed.push_back(fmt::format("an Ewald tolerance of {}", kDefaultEwaldTolerance));
  }
  if (!overrides.vdw) assumed.emplace_back("plain Lennard-Jones");
  assumed.emplace_back("shifted potentials");
  summary.assumed.push_back(fmt::format("{}, as {}", fmt::join(assumed, ", "), reason));
}

Topology importTop(const InputFiles& files, const Options& options, ImportResult& result) {
  Summary& summary = result.summary;
  const GromacsSettings settings = files.settings ? readMdp(files.settings->source) : GromacsSettings();
  std::vector<std::filesystem::path> searchPath = options.includeDirectories;
  for (const std::string& directory : settings.getFlagValues("include", "-I")) {
    searchPath.push_back(std::filesystem::path(files.settings->source.name).parent_path() / directory);
  }
  std::ranges::copy(findLibraryDirectories(options.gmx), std::back_inserter(searchPath));

  PreprocessorOptions preprocessor{settings.getFlagValues("define", "-D")};
  std::ranges::copy(options.defines, std::back_inserter(preprocessor.defines));
  std::set<std::string> usedDirectories;
  preprocessor.openInclude = [&](std::string_view name,
                                 const SourceFile& includer) -> std::optional<SourceFile> {
    for (std::size_t i = 0; i <= searchPath.size(); ++i) {
      const auto directory = i == 0 ? std::filesystem::path(includer.name).parent_path() : searchPath[i - 1];
      const auto path = std::filesystem::absolute(directory / "." / name);
      if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) continue;
      // If the file is a symbolic link, grompp resolves its includes in the link's directory.
      const auto parent = std::filesystem::canonical(path.parent_path());
      usedDirectories.insert(parent);
      return mapFile(result.inputPaths.emplace_back(parent / path.filename()));
    }
    return {};
  };
  MolecularSystem molecular = readTop(files.topology.source, preprocessor, summary);
  if (!usedDirectories.empty()) {
    summary.read.push_back(fmt::format("included files from {}", fmt::join(usedDirectories, ", ")));
  }
  if (!preprocessor.defines.empty()) {
    summary.read.push_back(fmt::format("the defines {}", fmt::join(preprocessor.defines, ", ")));
  }
  if (files.settings) {
    summary.read.push_back("the physics from " + files.settings->formatLabel());
    applySettings(settings, molecular, summary);
  } else {
    assumeEwald(molecular.topology.system.interactions, kGromacsDefaultCutoff, options.physics,
                "no .mdp file was given", summary);
    if (std::ranges::any_of(molecular.blocks, [&](const MoleculeBlock& block) {
          return !molecular.moleculeTypes[block.typeIndex].perturbedAtomError.empty();
        })) {
      summary.assumed.emplace_back("free-energy = no, so perturbed atoms are in their A state");
    }
  }
  return expandMolecules(std::move(molecular));
}

Topology importOpenmmSystem(const InputFiles& files, const Options& options, Summary& summary) {
  OpenmmOptions openmm{.hasCoulombOverride = options.physics.coulomb.has_value()};
  for (const auto* file : {&files.coordinates, &files.frames}) {
    if (*file && (*file)->format == Format::OpenmmState) openmm.state = &(*file)->source;
  }
  Topology topology = readOpenmmSystem(files.topology.source, openmm, summary);
  if (files.settings) {
    readOptionalData("the time step", summary,
                     [&] { topology.timeStep = readOpenmmTimeStep(files.settings->source); });
  }
  return topology;
}

Topology importLammpsScript(const InputFiles& files, const Options& options, ImportResult& result) {
  LammpsOptions lammps{options.defines};
  if (files.coordinates && files.coordinates->format == Format::LammpsData)
    lammps.dataFile = files.coordinates->source;
  // LAMMPS resolves all names in its working directory, which is usually the script's.
  std::vector directories{std::filesystem::path(files.topology.source.name).parent_path()};
  std::ranges::copy(options.includeDirectories, std::back_inserter(directories));
  lammps.openFile = [&](std::string_view name) {
    const auto directory = std::ranges::find_if(directories, [&](const std::filesystem::path& candidate) {
      std::error_code ignored;
      return std::filesystem::exists(candidate / name, ignored);
    });
    return mapFile(result.inputPaths.emplace_back(directory == directories.end() ? name : *directory / name));
  };
  return readLammpsInput(files.topology.source, lammps, result.summary);
}

Topology importTopology(const InputFiles& files, const Options& options, ImportResult& result) {
  Summary& summary = result.summary;
  const auto& [source, format] = files.topology;
  if (files.settings &&
      format != (files.settings->format == Format::Mdp ? Format::Top : Format::OpenmmSystem)) {
    throw InputError(fmt::format("{} cannot be combined with {}. Options such as --cutoff change the physics",
                                 files.settings->formatLabel(), files.topology.formatLabel()));
  }
  if (files.coordinates && files.coordinates->format == Format::LammpsData &&
      format != Format::LammpsScript) {
    throw InputError(fmt::format("{} needs a LAMMPS input script, not {}", files.coordinates->formatLabel(),
                                 files.topology.formatLabel()));
  }
  if (format != Format::Top && format != Format::LammpsScript &&
      !(options.defines.empty() && options.includeDirectories.empty())) {
    throw InputError(fmt::format("-I and -D are for a GROMACS .top file or a LAMMPS script, not for {}",
                                 files.topology.formatLabel()));
  }
  const bool hasPhysics = format != Format::Top && format != Format::Prmtop;
  summary.read.push_back(
      fmt::format("the atoms{} from {}", hasPhysics ? " and the physics" : "", files.topology.formatLabel()));
  switch (format) {
    case Format::Top:
      return importTop(files, options, result);
    case Format::Tpr:
      return expandMolecules(readDump(dumpRunInput(options.gmx, source.name), source.bytes, summary));
    case Format::Dump:
      return expandMolecules(readDump(source, {}, summary));
    case Format::OpenmmSystem:
      return importOpenmmSystem(files, options, summary);
    case Format::LammpsScript:
      return importLammpsScript(files, options, result);
    default:
      break;
  }
  Topology topology = readPrmtop(source, summary);
  assumeEwald(topology.system.interactions, kAmberDefaultCutoff, options.physics,
              "AMBER files have no settings", summary);
  return topology;
}

/// Makes the 1-4 pairs unknown if one is invalid, and reports them.
void checkOneFourPairs(Topology& topology, Summary& summary) {
  auto& pairs = topology.system.oneFourPairs;
  if (pairs) {
    const auto invalid = std::ranges::find_if(*pairs, [](const OneFourPair& pair) {
      return pair.atoms[0] == pair.atoms[1] || !std::isfinite(pair.chargeProduct + pair.c6 + pair.c12);
    });
    if (invalid == pairs->end()) {
      if (!pairs->empty()) summary.read.push_back(fmt::format("1-4 pairs: {}", pairs->size()));
      return;
    }
    topology.oneFourError = fmt::format("the pair of atoms {} and {} repeats an atom or is not finite",
                                        invalid->atoms[0] + 1, invalid->atoms[1] + 1);
    pairs.reset();
  }
  summary.omitted.push_back(fmt::format("the 1-4 pairs, which remain unknown ({})", topology.oneFourError));
}

/// Adds the names of the files that the values came from to the error.
void validateImportedSystem(const System& system, const InputFiles& files) {
  try {
    validate(system);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}{}: {}", files.topology.source.name,
                                 files.settings ? " with " + files.settings->source.name : "", error.what()));
  }
}

std::string formatPmeRequest(const PmeSettings& settings) {
  return fmt::format(
      "{}, order {}",
      settings.size ? formatGridSize(*settings.size) : fmt::format("spacing {} nm", *settings.spacing),
      *settings.order);
}

void storeMeshSettings(const MeshSettings& mesh, Dataset& dataset, Summary& summary) {
  validate(mesh.coulomb, "pme_");
  validate(mesh.dispersion, "dispersion pme_");
  summary.assumed.insert(summary.assumed.end(), mesh.assumed.begin(), mesh.assumed.end());
  dataset.coulombPme = mesh.coulomb;
  summary.read.push_back("the PME grid: " + formatPmeRequest(mesh.coulomb));
  if (mesh.dispersion == PmeSettings{}) return;
  dataset.dispersionPme = mesh.dispersion;
  summary.read.push_back("the LJ-PME grid: " + formatPmeRequest(mesh.dispersion));
}

}  // namespace

ImportResult importSystem(const Options& options) {
  std::vector<std::string> inputPaths;
  ImportResult result = importSystem(openInputFiles(options, inputPaths), options);
  result.inputPaths.insert(result.inputPaths.begin(), inputPaths.begin(), inputPaths.end());
  return result;
}

ImportResult importSystem(const InputFiles& files, const Options& options) {
  ImportResult result;
  Dataset& dataset = result.dataset;
  Summary& summary = result.summary;
  if (options.maxFrames && !files.frames) throw InputError("--max-frames needs a trajectory from --frames");

  Topology topology = importTopology(files, options, result);
  checkOneFourPairs(topology, summary);
  if (const std::size_t siteCount = topology.system.virtualSites.size(); siteCount > 0) {
    summary.read.push_back(fmt::format("virtual sites: {}", siteCount));
  }
  validateImportedSystem(topology.system, files);
  compactTypes(topology.system);
  Interactions& interactions = topology.system.interactions;
  if (applyOverrides(interactions, options.physics))
    summary.read.emplace_back("changes to the physics from the options");

  dataset.trajectory = importTrajectory(
      files, options.maxFrames.value_or(std::numeric_limits<std::size_t>::max()), topology, summary);
  if (topology.chooseMesh &&
      (interactions.coulomb == CoulombKind::Ewald || interactions.vdw == VdwKind::Ewald)) {
    readOptionalData("the PME grid", summary, [&] {
      storeMeshSettings(topology.chooseMesh(dataset.trajectory.frames[0].box), dataset, summary);
    });
  }
  if (topology.timeStep) summary.read.push_back(fmt::format("the time step: {} ps", *topology.timeStep));
  dataset.timeStep = topology.timeStep;
  dataset.labels = std::move(topology.labels);
  dataset.system = std::move(topology.system);
  dataset.source = "imported from " + std::filesystem::path(files.topology.source.name).filename().string();
  return result;
}

std::string formatImportSummary(const ImportResult& result) {
  const System& system = result.dataset.system;
  const Summary& summary = result.summary;
  std::string text = fmt::format("Atoms: {}, types: {}, exclusions: {}, frames: {}\n{}\n", system.atomCount(),
                                 system.interactions.typeCount, system.exclusions.size(),
                                 result.dataset.trajectory.frames.size(), describe(system.interactions));
  for (const auto& [heading, entries] :
       {std::pair("Read", &summary.read), {"Assumed", &summary.assumed}, {"Omitted", &summary.omitted}}) {
    text += fmt::format("{}:\n  {}\n", heading,
                        entries->empty() ? "nothing" : fmt::to_string(fmt::join(*entries, "\n  ")));
  }
  return text;
}

}  // namespace pairbench::importing
