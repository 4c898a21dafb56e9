#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "datasets/io/files.h"
#include "datasets/io/hdf5_writer.h"
#include "datasets/io/read_groups.h"
#include "datasets/io/virtual_sites.h"
#include "datasets/model/physics.h"
#include "datasets/model/term_names.h"
#include "engine/model/errors.h"
#include "support/output_file.h"

namespace pairbench {
namespace {

using hdf5::checkStatus;
using hdf5::Handle;
using hdf5::Shape;

constexpr std::string_view kWrittenC6Unit = "kJ mol-1 nm+6";
constexpr std::string_view kWrittenC12Unit = "kJ mol-1 nm+12";

void addVersionAttribute(const Handle& owner, const std::array<std::int32_t, 2>& version) {
  addAttribute(owner, "version", H5T_NATIVE_INT32, {2}, version.data());
}

void writeHeader(const Handle& file) {
  const Handle h5md = addGroup(file, "h5md");
  addVersionAttribute(h5md, {1, 1});
  addFixedStringAttribute(addGroup(h5md, "author"), "name", "unknown");
  const Handle creator = addGroup(h5md, "creator");
  addFixedStringAttribute(creator, "name", "pairbench");
  addFixedStringAttribute(creator, "version", PAIRBENCH_VERSION);
  addVersionAttribute(addGroup(addGroup(h5md, "modules"), "nonbonded"), hdf5::kFormatVersion);
}

void writeFrames(const Handle& particles, const Trajectory& trajectory) {
  const hsize_t frameCount = trajectory.frames.size();
  const hsize_t atomCount = trajectory.frames.front().positions.size();
  const Handle position = addGroup(particles, "position");
  const Handle value = hdf5::addDataset<float>(position, "value", {frameCount, atomCount, 3}, nullptr, "nm");
  std::vector<Box> boxes;
  for (const Frame& frame : trajectory.frames) {
    const hdf5::Hyperslab block(*value, {boxes.size(), 0, 0}, {1, atomCount, 3});
    checkStatus(H5Dwrite(*value, H5T_NATIVE_FLOAT, *block.memorySpace, *block.fileSpace, H5P_DEFAULT,
                         frame.positions.data()));
    boxes.push_back(frame.box);
  }

  const Handle box = addGroup(particles, "box");
  hdf5::addNumberAttribute<std::int32_t>(box, "dimension", 3);
  addFixedStringAttribute(box, "boundary", "periodicperiodicperiodic", {3});
  const Handle edges = addGroup(box, "edges");
  hdf5::addDataset<double>(edges, "value", {frameCount, 3, 3}, boxes.data(), "nm");

  std::vector<std::int64_t> steps(frameCount);
  std::iota(steps.begin(), steps.end(), 0);
  hdf5::addDataset<std::int64_t>(position, "step", {frameCount}, steps.data());
  // MDAnalysis requires the dataset `time`.
  const bool hasTimes = !trajectory.times.empty();
  const auto times = hasTimes ? trajectory.times : std::vector<double>(steps.begin(), steps.end());
  const Handle time = hdf5::addDataset<double>(position, "time", {frameCount}, times.data(), "ps");
  if (!hasTimes) hdf5::addNumberAttribute<std::int32_t>(time, "placeholder", 1);
  for (const char* name : {"step", "time"})
    checkStatus(H5Lcreate_hard(*position, name, *edges, name, H5P_DEFAULT, H5P_DEFAULT));
}

void writeInteractions(const Handle& group, const Interactions& physics) {
  addStringAttribute(group, "coulomb", toString(physics.coulomb));
  addNumberAttribute(group, "coulomb_cutoff", physics.coulombCutoff);
  addNumberAttribute(group, "epsilon_r", physics.epsilonR);
  if (physics.coulomb == CoulombKind::Ewald) addNumberAttribute(group, "ewald_beta", physics.ewaldBeta);
  if (physics.coulomb == CoulombKind::ReactionField)
    addNumberAttribute(group, "epsilon_rf", physics.epsilonRf);
  addStringAttribute(group, "vdw", toString(physics.vdw));
  addNumberAttribute(group, "vdw_cutoff", physics.vdwCutoff);
  if (isSwitched(physics.vdw)) addNumberAttribute(group, "vdw_switch", physics.vdwSwitch);
  if (physics.vdw == VdwKind::Ewald) addNumberAttribute(group, "vdw_ewald_beta", physics.vdwEwaldBeta);
  hdf5::addNumberAttribute<std::int32_t>(group, "potential_shift", physics.potentialShift ? 1 : 0);
  const Shape shape(2, physics.typeCount);
  hdf5::addDataset<double>(group, "c6", shape, physics.c6.data(), kWrittenC6Unit);
  hdf5::addDataset<double>(group, "c12", shape, physics.c12.data(), kWrittenC12Unit);
}

void writePmeSettings(const Handle& group, const std::string& prefix, const PmeSettings& settings) {
  if (settings.size)
    addAttribute(group, (prefix + "grid").c_str(), H5T_NATIVE_INT, {3}, settings.size->data());
  if (settings.spacing) addNumberAttribute(group, (prefix + "spacing").c_str(), *settings.spacing);
  if (settings.order)
    hdf5::addNumberAttribute<std::int32_t>(group, (prefix + "order").c_str(), *settings.order);
}

void writeLabels(const Handle& particles, const AtomLabels& labels) {
  addNameDataset(particles, "atom_name", labels.atomNames);
  addNameDataset(particles, "residue_name", labels.residueNames);
  const auto& numbers = labels.residueNumbers;
  if (!numbers.empty())
    hdf5::addDataset<std::int32_t>(particles, "residue_number", {numbers.size()}, numbers.data());
}

void writeAtomPairs(const Handle& connectivity, const char* name, const std::vector<AtomPair>& pairs) {
  const Handle dataset = hdf5::addDataset<std::int32_t>(connectivity, name, {pairs.size(), 2}, pairs.data());
  hobj_ref_t reference{};
  checkStatus(H5Rcreate(&reference, *connectivity, "/particles/system", H5R_OBJECT, -1));
  addAttribute(dataset, "particles_group", H5T_STD_REF_OBJ, {}, &reference);
}

template <typename Value>
std::vector<Value> extractColumn(const std::vector<OneFourPair>& pairs, Value OneFourPair::*member) {
  std::vector<Value> column(pairs.size());
  std::ranges::transform(pairs, column.begin(), member);
  return column;
}

void writeOneFourPairs(const Handle& connectivity, const Handle& parameters,
                       const std::vector<OneFourPair>& pairs) {
  writeAtomPairs(connectivity, "one_four_pairs", extractColumn(pairs, &OneFourPair::atoms));
  const Handle group = addGroup(parameters, "one_four");
  const auto writeColumn = [&](const char* name, double OneFourPair::*member, std::string_view unit) {
    hdf5::addDataset<double>(group, name, {pairs.size()}, extractColumn(pairs, member).data(), unit);
  };
  writeColumn("charge_product", &OneFourPair::chargeProduct, "e+2");
  writeColumn("c6", &OneFourPair::c6, kWrittenC6Unit);
  writeColumn("c12", &OneFourPair::c12, kWrittenC12Unit);
}

void writeStoredForces(const Handle& file, const StoredForces& stored) {
  const Handle group = addGroup(file, "reference");
  addStringAttribute(group, "source", stored.source);
  if (stored.terms) addStringAttribute(group, "terms", formatTerms(*stored.terms));
  const auto writeGrid = [&group](const std::string& prefix, const PmeGrid& grid) {
    if (grid.size != GridSize{}) writePmeSettings(group, prefix, {.size = grid.size, .order = grid.order});
  };
  if (stored.pmeGrids) {
    writeGrid("pme_", stored.pmeGrids->coulomb);
    writeGrid("vdw_pme_", stored.pmeGrids->dispersion);
  }
  const Forces& forces = stored.forces;
  hdf5::addDataset<double>(group, "force", {forces.force.size(), 3}, forces.force.data(), "kJ mol-1 nm-1");
  if (forces.energyCoulomb)
    hdf5::addDataset<double>(group, "energy_coulomb", {}, &*forces.energyCoulomb, "kJ mol-1");
  if (forces.energyVdw) hdf5::addDataset<double>(group, "energy_vdw", {}, &*forces.energyVdw, "kJ mol-1");
  if (forces.virial) hdf5::addDataset<double>(group, "virial", {3, 3}, &*forces.virial, "kJ mol-1");
}

void writeDataset(const Handle& file, const Dataset& dataset) {
  const System& system = dataset.system;
  writeHeader(file);
  const Handle particles = addGroup(addGroup(file, "particles"), "system");
  writeFrames(particles, dataset.trajectory);
  hdf5::addDataset<double>(particles, "charge", {system.atomCount()}, system.charges.data(), "e");
  hdf5::addDataset<std::int32_t>(particles, "species", {system.atomCount()}, system.species.data());
  writeLabels(particles, dataset.labels);

  const Handle connectivity = addGroup(file, "connectivity");
  writeAtomPairs(connectivity, "exclusions", system.exclusions);
  writeVirtualSites(connectivity, system.virtualSites);

  const Handle parameters = addGroup(addGroup(file, "parameters"), "nonbonded");
  writeInteractions(parameters, system.interactions);
  writePmeSettings(parameters, "pme_", dataset.coulombPme);
  writePmeSettings(parameters, "vdw_pme_", dataset.dispersionPme);
  if (system.oneFourPairs) writeOneFourPairs(connectivity, parameters, *system.oneFourPairs);
  if (dataset.timeStep) addNumberAttribute(parameters, "time_step", *dataset.timeStep);
  if (!dataset.source.empty()) addStringAttribute(parameters, "source", dataset.source);
  if (dataset.stored) writeStoredForces(file, *dataset.stored);
}

template <typename Content>
void writeFileAtomically(const std::filesystem::path& path, void (*write)(const Handle&, const Content&),
                         const Content& content) {
  OutputFile output(path);
  try {
    const Handle access = hdf5::createFileAccessList();
    // HDF5 1.8's format is the oldest with checksums on its metadata.
    checkStatus(H5Pset_libver_bounds(*access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    // Buffered data would be written as its dataset closes, where a failure is not reported or crashes the
    // library.
    checkStatus(H5Pset_sieve_buf_size(*access, 0));
    const Handle file(H5Fcreate(output.temporaryPath().c_str(), H5F_ACC_TRUNC,
                                *hdf5::createUntimedCreationList(H5P_FILE_CREATE), *access));
    write(file, content);
    checkStatus(H5Fflush(*file, H5F_SCOPE_LOCAL));
  } catch (const InputError& error) {
    throw DeviceError(fmt::format("cannot write {}: {}", path.string(), error.what()));
  }
  output.commit();
}

}  // namespace

void writeSystemFile(const std::filesystem::path& path, const Dataset& dataset) {
  validate(dataset);
  writeFileAtomically(path, writeDataset, dataset);
}

void writeForcesFile(const std::filesystem::path& path, const StoredForces& stored) {
  writeFileAtomically(path, writeStoredForces, stored);
}

}  // namespace pairbench
