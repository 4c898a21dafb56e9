#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "datasets/io/files.h"
#include "datasets/io/h5md.h"
#include "datasets/io/read_groups.h"
#include "datasets/io/virtual_sites.h"
#include "engine/model/errors.h"
#include "support/strings.h"

namespace pairbench {
namespace {

using hdf5::Node;
using hdf5::Shape;

constexpr std::string_view kParametersPath = "parameters/nonbonded";
constexpr std::size_t kAllFrames = std::numeric_limits<std::size_t>::max();

/// Returns `function()`, and prefixes its InputError with `name`.
template <typename Function>
auto callWithErrorPrefix(std::string_view name, Function function) {
  try {
    return function();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

/// Returns the attribute `version` of the group at `path`, or an empty vector. Throws for a major version
/// above 1.
std::vector<double> readSupportedVersion(const Node& root, std::string_view path) {
  const auto group = root.findChild(path);
  if (!group) return {};
  auto version = group->readNumbersAttribute("version");
  if (!version.empty() && version.front() > 1) {
    group->throwError(
        fmt::format("has version {}, but this pairbench reads only 1.x", fmt::join(version, ".")));
  }
  return version;
}

/// Returns the version of the module `nonbonded`, after checking it and that of H5MD.
std::vector<double> readFormatVersion(const Node& root) {
  readSupportedVersion(root, "h5md");
  return readSupportedVersion(root, "h5md/modules/nonbonded");
}

void requireOnePerPosition(const Node& dataset, hsize_t atomCount) {
  dataset.requireShape(dataset.getShape() == Shape{atomCount},
                       fmt::format("({}), one for each position", atomCount));
  dataset.requireStored({atomCount});
}

std::vector<std::int32_t> readAtomIntegers(const Node& dataset, hsize_t atomCount) {
  requireOnePerPosition(dataset, atomCount);
  std::vector<std::int32_t> values(atomCount);
  dataset.readIntegers(values.data());
  return values;
}

NameList readAtomNames(const Node& dataset, hsize_t atomCount) {
  requireOnePerPosition(dataset, atomCount);
  constexpr hsize_t kMinNamesPerBlock = 1 << 16;
  const hsize_t stride = std::max(kMinNamesPerBlock, dataset.getChunkShape()[0]);
  NameList names;
  for (hsize_t start = 0; start < atomCount; start += stride) {
    const auto block = dataset.readStringBlock({start}, {std::min(stride, atomCount - start)});
    callWithErrorPrefix(dataset.path(), [&] {
      for (const std::string& name : block) names.append(trimWhitespace(name));
    });
  }
  return names;
}

void readAtoms(const Node& particles, Dataset& dataset) {
  const hsize_t atomCount = dataset.trajectory.frames.front().positions.size();
  const Node charge = particles.getChild("charge");
  requireOnePerPosition(charge, atomCount);
  dataset.system.charges = charge.readReals(readUnit(charge, "e").factor);
  dataset.system.species = readAtomIntegers(particles.getChild("species"), atomCount);

  AtomLabels& labels = dataset.labels;
  if (const auto names = particles.findChild("atom_name"))
    labels.atomNames = readAtomNames(*names, atomCount);
  if (const auto names = particles.findChild("residue_name"))
    labels.residueNames = readAtomNames(*names, atomCount);
  if (const auto numbers = particles.findChild("residue_number")) {
    labels.residueNumbers = readAtomIntegers(*numbers, atomCount);
  }
}

std::vector<AtomPair> readExclusions(const Node& root, const Node& particles) {
  if (const auto exclusions = root.findChild("connectivity/exclusions")) {
    return hdf5::readAtomPairs(*exclusions, kMaxExclusions);
  }
  const auto rejectMisnamed = [](const Node& group) {
    rejectMisnamedChild(group, "excl", "/connectivity/exclusions");
  };
  rejectMisnamed(root);
  rejectMisnamed(particles);
  for (const char* path : {"connectivity", "parameters"}) {
    if (const auto group = root.findChild(path)) rejectMisnamed(*group);
  }
  return {};
}

/// In H5MD, pair lists refer to `id`; in a system file, they and the per-atom datasets refer to rows.
void rejectAmbiguousIds(const Node& particles, h5md::IdOrder order, const System& system) {
  const bool hasPairs = !system.exclusions.empty() || !system.virtualSites.empty() ||
                        (system.oneFourPairs && !system.oneFourPairs->empty());
  if (order == h5md::IdOrder::Permuted || (order == h5md::IdOrder::Ascending && hasPairs)) {
    particles.getChild("id").throwError(
        "differs from the row index, so the atom order of the other datasets is ambiguous: store every "
        "dataset in one "
        "order, index pairs by row from 0, and remove id");
  }
}

Dataset readDataset(const Node& root) {
  const std::vector<double> version = readFormatVersion(root);
  const auto parameters = root.findChild(kParametersPath);
  if (!parameters) {
    throw InputError(
        "/parameters/nonbonded is missing, so this is not a system file: `pairbench import` makes one");
  }
  // A later minor version only adds parts that an earlier reader may ignore.
  const bool isLaterVersion = version.size() > 1 && version[0] == 1 && version[1] > hdf5::kFormatVersion[1];
  if (!isLaterVersion) rejectUnknownParameters(*parameters);

  const Node particles = h5md::getParticleGroup(root);
  h5md::ParticleFrames frames = h5md::readFrames(particles, kAllFrames);
  Dataset dataset;
  dataset.trajectory = std::move(frames.trajectory);
  readParameters(root, *parameters, frames.positionUnit, dataset);
  readAtoms(particles, dataset);
  dataset.system.exclusions = readExclusions(root, particles);
  dataset.system.virtualSites = readVirtualSites(root);
  rejectAmbiguousIds(particles, frames.idOrder, dataset.system);
  if (const auto reference = root.findChild("reference")) {
    dataset.stored = readStoredForces(*reference);
    if (!dataset.stored->terms) dataset.stored->terms.emplace();
  }
  validate(dataset);
  if (!frames.hasLengthUnit()) hdf5::rejectLikelyAngstrom(dataset.system, dataset.trajectory.frames.front());
  return dataset;
}

}  // namespace

Hdf5FileKind identifyHdf5File(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return Hdf5FileKind::NotHdf5;
  try {
    const Node root = Node::openFile(path);
    if (root.findChild(kParametersPath)) return Hdf5FileKind::System;
    return root.findChild("reference") && !root.findChild("particles") ? Hdf5FileKind::Forces
                                                                       : Hdf5FileKind::Other;
  } catch (const InputError&) {
    return H5Fis_hdf5(path.c_str()) > 0 ? Hdf5FileKind::Other : Hdf5FileKind::NotHdf5;
  }
}

Dataset readSystemFile(const std::filesystem::path& path) {
  return callWithErrorPrefix(path.string(), [&] { return readDataset(Node::openFile(path)); });
}

Dataset readSystemImage(std::string_view bytes, std::string_view name) {
  return callWithErrorPrefix(name, [&] { return readDataset(Node::openImage(bytes)); });
}

StoredForces readForcesFile(const std::filesystem::path& path) {
  return callWithErrorPrefix(path.string(), [&] {
    const Node root = Node::openFile(path);
    readFormatVersion(root);
    const Node reference = root.getChild("reference");
    // The rest of a system file determines the atom order and the default terms.
    return root.findChild(kParametersPath) ? readDataset(root).stored.value() : readStoredForces(reference);
  });
}

TrajectoryPrefix readTrajectoryFile(const std::filesystem::path& path, const System& system,
                                    std::size_t maxFrames) {
  return callWithErrorPrefix(path.string(), [&] {
    h5md::ParticleFrames frames = h5md::readFrames(h5md::getParticleGroup(Node::openFile(path)), maxFrames);
    validate(frames.trajectory);
    const Frame& first = frames.trajectory.frames.front();
    if (!frames.hasLengthUnit() && first.positions.size() == system.atomCount()) {
      hdf5::rejectLikelyAngstrom(system, first);
    }
    return TrajectoryPrefix{std::move(frames.trajectory), frames.hasMoreFrames};
  });
}

}  // namespace pairbench
