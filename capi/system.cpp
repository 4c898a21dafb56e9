#include "capi/system.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>
#include <mutex>
#include <utility>

#include "capi/arguments.h"
#include "capi/status.h"
#include "datasets/import/import.h"
#include "datasets/io/files.h"
#include "engine/model/validate.h"

using namespace pairbench;
using namespace pairbench::capi;

namespace {

static_assert(sizeof(pairbench_one_four_pair) == sizeof(OneFourPair) &&
              offsetof(pairbench_one_four_pair, charge_product) == offsetof(OneFourPair, chargeProduct) &&
              offsetof(pairbench_one_four_pair, c12) == offsetof(OneFourPair, c12));

/// HDF5 is not thread-safe.
std::mutex fileMutex;

std::optional<GridSize> convertSizes(const int (&sizes)[3]) { return convertNonzero(std::to_array(sizes)); }

LoadOptions convertOptions(const pairbench_system_options* pointer) {
  const pairbench_system_options options = pointer != nullptr ? *pointer : pairbench_system_options{};
  LoadOptions result{.terms = TermSelection{}};
  if (options.coulomb != nullptr) result.physics.coulomb = options.coulomb;
  if (options.vdw != nullptr) result.physics.vdw = options.vdw;
  result.physics.cutoff = convertNonzero(options.cutoff);
  result.physics.vdwCutoff = convertNonzero(options.vdw_cutoff);
  result.physics.vdwSwitch =
      options.has_vdw_switch != 0 ? options.vdw_switch : convertNonzero(options.vdw_switch);
  result.physics.ewaldRtol = convertNonzero(options.ewald_rtol);
  result.pme = {convertSizes(options.pme_grid), convertNonzero(options.pme_spacing),
                convertNonzero(options.pme_order)};
  if (const auto counts = convertSizes(options.tile)) result.tiling = parseTiling(toString(Tiling{*counts}));
  return result;
}

/// Copies `count` items of the library's type `Item`, each of which is one or more C values.
template <class Item>
std::vector<Item> copyItems(std::string_view name, const void* items, std::size_t count,
                            std::size_t maxCount) {
  if (count > maxCount)
    throw InputError(fmt::format("{} has {} items: the limit is {}", name, count, maxCount));
  if (count == 0) return {};
  requirePointer(items, name);
  std::vector<Item> result(count);
  std::memcpy(static_cast<void*>(result.data()), items, count * sizeof(Item));
  return result;
}

System convertTopology(const pairbench_topology& topology) {
  if (topology.type_count > kMaxTypes) {
    throw InputError(
        fmt::format("c6 and c12 have {} types: the limit is {}", topology.type_count, kMaxTypes));
  }
  const std::size_t tableSize = topology.type_count * topology.type_count;
  System system;
  system.interactions.typeCount = static_cast<int>(topology.type_count);
  system.interactions.c6 = copyItems<double>("c6", topology.c6, tableSize, tableSize);
  system.interactions.c12 = copyItems<double>("c12", topology.c12, tableSize, tableSize);
  system.charges = copyItems<double>("charges", topology.charges, topology.atom_count, kMaxAtoms);
  system.species = copyItems<std::int32_t>("species", topology.species, topology.atom_count, kMaxAtoms);
  system.exclusions =
      copyItems<AtomPair>("exclusions", topology.exclusions, topology.exclusion_count, kMaxExclusions);
  system.oneFourPairs = copyItems<OneFourPair>("one_four_pairs", topology.one_four_pairs,
                                               topology.one_four_pair_count, kMaxOneFourPairs);
  return system;
}

void applyPhysics(Interactions& interactions, const pairbench_system_definition& definition,
                  const PhysicsOverrides& overrides) {
  if (definition.ewald_beta != 0 && overrides.ewaldRtol) {
    throw InputError("ewald_beta and ewald_rtol are both set: give only one of them");
  }
  interactions.ewaldBeta = computeEwaldBeta(interactions.coulombCutoff, kDefaultEwaldTolerance);
  interactions.epsilonR = convertNonzero(definition.epsilon_r).value_or(1);
  interactions.epsilonRf = definition.epsilon_rf;
  interactions.potentialShift = definition.no_potential_shift == 0;
  applyOverrides(interactions, overrides);

  const auto requireUsed = [](double value, bool isUsed, std::string_view name,
                              std::string_view requirement) {
    if (value != 0 && !isUsed) throw InputError(fmt::format("{} needs {}", name, requirement));
  };
  requireUsed(definition.ewald_beta, interactions.coulomb == CoulombKind::Ewald, "ewald_beta", "coulomb pme");
  requireUsed(definition.vdw_ewald_beta, interactions.vdw == VdwKind::Ewald, "vdw_ewald_beta", "vdw pme");
  requireUsed(
      definition.epsilon_rf,
      interactions.coulomb == CoulombKind::ReactionField && interactions.epsilonRf == definition.epsilon_rf,
      "epsilon_rf", "coulomb reaction-field");
  interactions.ewaldBeta = convertNonzero(definition.ewald_beta).value_or(interactions.ewaldBeta);
  interactions.vdwEwaldBeta = convertNonzero(definition.vdw_ewald_beta).value_or(interactions.vdwEwaldBeta);
}

importing::InputFile wrapXml(const char* text, const char* name, importing::Format expectedFormat) {
  const importing::SourceFile source{name, requirePointer(text, name)};
  const importing::InputFile file{source, importing::detectFormat(source)};
  if (file.format != expectedFormat) {
    throw InputError(fmt::format("{} has the wrong format: expected {}", file.formatLabel(),
                                 importing::getFormatName(expectedFormat)));
  }
  return file;
}

Dataset makeSavedDataset(const pairbench_system& system) {
  const LoadedSystem loaded = system.selectTerms("reciprocal");
  Dataset dataset = system.cell;
  dataset.system = loaded.system;
  dataset.trajectory = {{loaded.frame(0)}};
  dataset.stored = system.loaded.stored;
  if (loaded.tiling.copyCount() > 1) dataset.labels = {};
  const auto convertGrid = [](const PmeGrid& grid) {
    return grid.size == GridSize{} ? PmeSettings{} : PmeSettings{.size = grid.size, .order = grid.order};
  };
  dataset.coulombPme = convertGrid(loaded.system.interactions.pmeGrids.coulomb);
  dataset.dispersionPme = convertGrid(loaded.system.interactions.pmeGrids.dispersion);
  return dataset;
}

}  // namespace

pairbench_system::pairbench_system(std::string name, Dataset dataset, LoadOptions loadOptions,
                                   std::string summary)
    : options(std::move(loadOptions)), importSummary(std::move(summary)) {
  Trajectory trajectory = std::exchange(dataset.trajectory, {});
  cell = dataset;
  cell.trajectory.frames = {trajectory.frames.at(0)};
  cell.stored.reset();
  dataset.trajectory = std::move(trajectory);
  loaded = loadSystem(std::move(name), std::move(dataset), options);
  physics = describe(loaded.system.interactions);
}

LoadedSystem pairbench_system::selectTerms(const char* terms) const {
  LoadOptions selected = options;
  if (terms != nullptr) selected.terms = prefixErrors("terms", [&] { return parseTerms(terms); });
  LoadedSystem result = loadSystem(loaded.name, cell, selected);
  setUsageMessage(result.missingTermsNote.c_str());
  return result;
}

pairbench_status pairbench_load_system(const char* name, const pairbench_system_options* options,
                                       pairbench_system** system) {
  return createHandle(system, "system", [&] {
    const LoadOptions loadOptions = convertOptions(options);
    std::unique_lock lock(fileMutex);
    Dataset dataset = readNamedSystem(requirePointer(name, "name"));
    lock.unlock();
    return std::make_unique<pairbench_system>(name, std::move(dataset), loadOptions);
  });
}

pairbench_status pairbench_build_system(const pairbench_system_definition* definition,
                                        const pairbench_system_options* options, pairbench_system** system) {
  return createHandle(system, "system", [&] {
    LoadOptions loadOptions = convertOptions(options);
    Dataset dataset;
    dataset.system = convertTopology(requirePointer(definition, "definition")->topology);
    dataset.source = "built from arrays";
    applyPhysics(dataset.system.interactions, *definition, std::exchange(loadOptions.physics, {}));
    const Box box = reduceBoxArgument(readMatrix(requirePointer(definition->box, "box")), 0);
    dataset.trajectory.frames.push_back(
        readFrame(box, definition->positions, definition->position_layout, dataset.system.atomCount()));
    validate(dataset);
    return std::make_unique<pairbench_system>("system", std::move(dataset), loadOptions);
  });
}

pairbench_status pairbench_import_openmm(const pairbench_openmm_input* input,
                                         const pairbench_system_options* options, pairbench_system** system) {
  return createHandle(system, "system", [&] {
    LoadOptions loadOptions = convertOptions(options);
    importing::InputFiles files;
    files.topology =
        wrapXml(requirePointer(input, "input")->system_xml, "system_xml", importing::Format::OpenmmSystem);
    files.coordinates = wrapXml(input->state_xml, "state_xml", importing::Format::OpenmmState);
    importing::ImportResult result =
        importing::importSystem(files, {.physics = std::exchange(loadOptions.physics, {})});
    for (const auto& [sizes, settings] :
         {std::pair(convertSizes(input->coulomb_grid), &result.dataset.coulombPme),
          {convertSizes(input->dispersion_grid), &result.dataset.dispersionPme}}) {
      if (!sizes || !settings->size || sizes == settings->size) continue;
      result.summary.read.push_back(fmt::format("the Context's grid {}, which replaces {}",
                                                formatGridSize(*sizes), formatGridSize(*settings->size)));
      settings->size = sizes;
    }
    validate(result.dataset);
    std::string summary = importing::formatImportSummary(result);
    return std::make_unique<pairbench_system>("the OpenMM System", std::move(result.dataset), loadOptions,
                                              std::move(summary));
  });
}

pairbench_status pairbench_save_system(const pairbench_system* system, const char* path) {
  return runGuarded([&] {
    const Dataset dataset = makeSavedDataset(*requirePointer(system, "system"));
    const std::scoped_lock lock(fileMutex);
    std::error_code ignored;
    if (std::filesystem::exists(requirePointer(path, "path"), ignored) &&
        identifyHdf5File(path) != Hdf5FileKind::System) {
      throw InputError(fmt::format("path {} exists and is not a system file: remove it first", path));
    }
    writeSystemFile(path, dataset);
  });
}

void pairbench_destroy_system(pairbench_system* system) { delete system; }

pairbench_status pairbench_get_system_info(const pairbench_system* system, pairbench_system_info* info) {
  return runGuarded([&] {
    const LoadedSystem& loaded = requirePointer(system, "system")->loaded;
    const System& source = loaded.system;
    const auto oneFourPairs =
        source.oneFourPairs ? std::span(*source.oneFourPairs) : std::span<const OneFourPair>();
    *requirePointer(info, "info") = {
        .topology = {.atom_count = source.atomCount(),
                     .charges = source.charges.data(),
                     .species = source.species.data(),
                     .type_count = static_cast<std::size_t>(source.interactions.typeCount),
                     .c6 = source.interactions.c6.data(),
                     .c12 = source.interactions.c12.data(),
                     .exclusion_count = source.exclusions.size(),
                     .exclusions = reinterpret_cast<const std::int32_t*>(source.exclusions.data()),
                     .one_four_pair_count = oneFourPairs.size(),
                     .one_four_pairs = reinterpret_cast<const pairbench_one_four_pair*>(oneFourPairs.data())},
        .frame_count = loaded.frameCount(),
        .name = loaded.name.c_str(),
        .physics = system->physics.c_str(),
        .import_summary = system->importSummary.c_str()};
  });
}

pairbench_status pairbench_get_frame(const pairbench_system* system, size_t index, float* positions,
                                     double* box) {
  return runGuarded([&] {
    const Frame frame = requirePointer(system, "system")->loaded.frame(index);
    if (positions != nullptr) scatterVectors(frame.positions, positions, {}, WriteMode::Overwrite);
    if (box != nullptr) writeMatrix(frame.box, box);
  });
}
