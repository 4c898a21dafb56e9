#include "datasets/import/trajectory_import.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "datasets/import/amber/amber.h"
#include "datasets/import/chemfiles_reader.h"
#include "datasets/import/gromacs/gromacs.h"
#include "datasets/import/openmm/openmm.h"
#include "datasets/io/files.h"
#include "engine/model/box_geometry.h"
#include "engine/model/validate.h"
#include "support/errors.h"

namespace pairbench::importing {
namespace {

constexpr double kMaxMdTimeStep = 0.05;  // ps; coarse-grained models approach it

Coordinates readH5md(const std::string& path, const System& system, const FrameRequest& request) {
  auto [trajectory, hasMoreFrames] = readTrajectoryFile(path, system, request.maxFrames);
  for (const Frame& frame : trajectory.frames)
    Coordinates{path, request}.checkAtomCount(frame.positions.size());
  return {.fileName = path, .trajectory = std::move(trajectory), .hasMoreFrames = hasMoreFrames};
}

Coordinates readCoordinates(const InputFile& file, const Topology& topology, const FrameRequest& request) {
  const SourceFile& source = file.source;
  switch (file.format) {
    case Format::Gro:
      return readGro(source, request);
    case Format::AmberRestart:
      return readAmberRestart(source, request);
    case Format::NetcdfRestart:
    case Format::NetcdfTrajectory:
      return readAmberNetcdf(source, request);
    case Format::OpenmmState:
      return readOpenmmState(source, request);
    case Format::Xtc:
      return readWithChemfiles(source.name, "XTC", request);
    case Format::Trr:
      return readWithChemfiles(source.name, "TRR", request);
    case Format::Dcd:
      return readWithChemfiles(source.name, "DCD", request);
    case Format::H5md:
      return readH5md(source.name, topology.system, request);
    default:
      break;
  }
  if (topology.positions.empty()) {
    throw InputError(fmt::format("{} has no positions: add a .gro, inpcrd, rst7 or OpenMM State file",
                                 file.formatLabel()));
  }
  Coordinates coordinates{source.name, request};
  coordinates.addFrame(topology.box, topology.positions, {});
  return coordinates;
}

/// Coordinates in another order than the topology's molecules still give forces, but of another system.
void compareAtomNames(const NameList& topologyNames, const Coordinates& coordinates, Summary& summary) {
  constexpr std::size_t kGroNameLength = 5;
  const NameList& names = coordinates.labels.atomNames;
  for (std::size_t atom = 0; atom < std::min(names.size(), topologyNames.size()); ++atom) {
    if (names[atom] == topologyNames[atom].substr(0, kGroNameLength)) continue;
    summary.assumed.push_back(fmt::format(
        "that {} has the atoms in the topology's order, although their names differ: atom {} is {} "
        "there, and {} in the topology",
        coordinates.fileName, atom + 1, quoteExcerpt(names[atom]), quoteExcerpt(topologyNames[atom])));
    return;
  }
}

Trajectory importFrames(const InputFile& file, const FrameRequest& request, Topology& topology,
                        Summary& summary) {
  Coordinates coordinates = readCoordinates(file, topology, request);
  const std::size_t frameCount = coordinates.trajectory.frames.size();
  if (frameCount == 0) throw InputError(fmt::format("{} has no positions", file.source.name));
  summary.read.insert(summary.read.end(), coordinates.read.begin(), coordinates.read.end());
  summary.assumed.insert(summary.assumed.end(), coordinates.assumed.begin(), coordinates.assumed.end());
  if (coordinates.hasMoreFrames) {
    summary.omitted.push_back(fmt::format("all that follows frame {} of {}", frameCount, file.source.name));
  }
  compareAtomNames(topology.labels.atomNames, coordinates, summary);
  if (topology.labels.atomNames.empty()) topology.labels = std::move(coordinates.labels);
  return std::move(coordinates.trajectory);
}

/// Whether rounding `position` to float costs about as much precision as it does inside the box.
bool isNearBox(const Box& box, const Vec3f& position) {
  constexpr double kMaxExtents = 2;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double extent = std::abs(box[0][axis]) + std::abs(box[1][axis]) + std::abs(box[2][axis]);
    if (std::abs(position[axis]) > kMaxExtents * extent) return false;
  }
  return true;
}

/// A box in single precision is the same for an MD code of either precision. The rounding error multiplies
/// with an atom's distance in boxes, so a frame with distant atoms keeps its exact box.
void roundBoxToFloat(Frame& frame) {
  if (!std::ranges::all_of(frame.positions,
                           [&](const Vec3f& position) { return isNearBox(frame.box, position); }))
    return;
  for (Vec3d& row : frame.box) {
    for (double& element : row) element = static_cast<float>(element);
  }
}

/// MD codes wrap atoms as they write, and each such jump would force a pair search during playback. An atom
/// that has diffused far from the box keeps its jump, and thereby its precision.
void removeJumps(Trajectory& trajectory, Summary& summary) {
  bool hasChanged = false;
  for (std::size_t index = 1; index < trajectory.frames.size(); ++index) {
    auto& [box, positions] = trajectory.frames[index];
    const auto& previous = trajectory.frames[index - 1].positions;
    for (std::size_t atom = 0; atom < positions.size(); ++atom) {
      const ShiftIndex shiftIndex = findNearestImage(box, previous[atom], positions[atom]);
      if (shiftIndex == ShiftIndex{}) continue;
      const Vec3d shift = computeLatticeVector(box, shiftIndex);
      Vec3f shifted;
      for (std::size_t axis = 0; axis < 3; ++axis)
        shifted[axis] = static_cast<float>(positions[atom][axis] + shift[axis]);
      if (!isNearBox(box, shifted)) continue;
      positions[atom] = shifted;
      hasChanged = true;
    }
  }
  if (hasChanged)
    summary.read.emplace_back("each atom's periodic image nearest to its position in the previous frame");
}

}  // namespace

Trajectory importTrajectory(const InputFiles& files, std::size_t maxFrames, Topology& topology,
                            Summary& summary) {
  FrameRequest request{.atomCount = topology.system.atomCount(),
                       .defaultBox = topology.box,
                       .defaultBoxError = topology.boxError};
  const InputFile& origin = files.frames        ? *files.frames
                            : files.coordinates ? *files.coordinates
                                                : files.topology;
  if (files.frames) {
    if (files.coordinates) {
      request.defaultBox = importFrames(*files.coordinates, request, topology, summary).frames[0].box;
      summary.omitted.push_back("the positions in " + files.coordinates->source.name);
    }
    request.maxFrames = maxFrames;
  }
  summary.read.push_back("the positions from " + origin.formatLabel());
  Trajectory trajectory = importFrames(origin, request, topology, summary);
  std::ranges::for_each(trajectory.frames, roundBoxToFloat);
  try {
    validate(trajectory);
    for (const Frame& frame : trajectory.frames) validate(frame.box, topology.system.interactions.range());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", origin.source.name, error.what()));
  }
  removeJumps(trajectory, summary);
  if (const auto& times = trajectory.times; times.size() > 1 && times[1] - times[0] > kMaxMdTimeStep) {
    summary.assumed.push_back(
        fmt::format("that frames {:g} ps apart are for `verify`: `run` plays only consecutive MD steps, and "
                    "otherwise jitters the first frame",
                    times[1] - times[0]));
  }
  return trajectory;
}

}  // namespace pairbench::importing
