#include "datasets/io/h5md.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "datasets/model/frame_conversion.h"
#include "engine/model/errors.h"
#include "support/strings.h"

namespace pairbench::h5md {
namespace {

using hdf5::Node;
using hdf5::Shape;

constexpr std::size_t kMaxParticleGroups = 1000;

/// An H5MD element: a time-independent dataset, or a group whose dataset `value` has a leading frame
/// dimension.
struct Element {
  /// The frame limit applies to the first `maxFrames` frames only.
  Element(const Node& parent, std::string_view name, std::size_t maxFrames)
      : node(parent.getChild(name)),
        isTimeDependent(node.isGroup()),
        value(isTimeDependent ? node.getChild("value") : parent.getChild(name)),
        frameShape(value.getShape()) {
    if (!isTimeDependent) return;
    value.requireShape(!frameShape.empty() && frameShape[0] > 0, "a series of at least one frame");
    frameCount = frameShape[0];
    frameShape.erase(frameShape.begin());
    if (std::min<hsize_t>(frameCount, maxFrames) > kMaxFrames) {
      value.throwError(
          fmt::format("has {} frames: the limit is {}. `pairbench import --max-frames` takes fewer",
                      frameCount, kMaxFrames));
    }
  }

  /// Prefixes a start or count of one frame with that of the frame dimension, if there is one.
  [[nodiscard]] Shape addFrameDimension(hsize_t frames, Shape shape) const {
    if (isTimeDependent) shape.insert(shape.begin(), frames);
    return shape;
  }

  [[nodiscard]] hsize_t getFramesPerChunk() const { return isTimeDependent ? value.getChunkShape()[0] : 1; }

  /// Returns `step` or `time` for the first `count` frames, or an empty vector if it is absent. A scalar
  /// dataset is the interval between frames.
  [[nodiscard]] std::vector<double> readTimeAxis(std::string_view name, hsize_t count) const {
    const auto data = isTimeDependent ? node.findChild(name) : std::nullopt;
    if (!data || data->readNumberAttribute("placeholder") == 1) return {};
    const bool isInterval = data->getShape().empty();
    data->requireShape(isInterval || data->getShape() == Shape{frameCount},
                       fmt::format("({}), one for each frame", frameCount));
    const double factor = name == "time" ? readUnit(*data, "ps").factor : 1;
    std::vector<double> values;
    if (isInterval) {
      const double interval = data->readReals(factor).front();
      const double offset = data->readNumberAttribute("offset").value_or(0) * factor;
      for (hsize_t frame = 0; frame < count; ++frame)
        values.push_back(offset + interval * static_cast<double>(frame));
    } else {
      values = data->readRealBlock({0}, {count});
      for (double& entry : values) entry *= factor;
    }
    if (!std::ranges::all_of(values, [](double entry) { return std::isfinite(entry); })) {
      data->throwError("is not finite");
    }
    return values;
  }

  Node node;
  bool isTimeDependent;
  Node value;
  Shape frameShape;
  hsize_t frameCount = 1;
};

/// Returns, for each of the first `count` frames of `position`, the frame of `element` with the same step. An
/// element with one frame applies to all. `itemName` is for messages.
std::vector<hsize_t> matchFrames(const Element& element, const Element& position, hsize_t count,
                                 std::string_view itemName) {
  std::vector<hsize_t> indices(count);
  if (element.frameCount == 1) return indices;
  std::iota(indices.begin(), indices.end(), 0);
  const auto positionSteps = position.readTimeAxis("step", count);
  auto steps = element.readTimeAxis("step", std::min(count, element.frameCount));
  if (steps.empty() || positionSteps.empty()) {
    if (element.frameCount == position.frameCount) return indices;
    element.value.throwError(
        fmt::format("has {} frames, but the positions have {}", element.frameCount, position.frameCount));
  }
  if (steps == positionSteps) return indices;

  element.value.requireStored(element.value.getShape());
  steps = element.readTimeAxis("step", element.frameCount);
  for (hsize_t frame = 0; frame < count; ++frame) {
    const auto match = std::ranges::lower_bound(steps, positionSteps[frame]);
    if (match == steps.end() || *match != positionSteps[frame]) {
      element.node.throwError(fmt::format("has no {} for step {}", itemName, positionSteps[frame]));
    }
    indices[frame] = match - steps.begin();
  }
  return indices;
}

void requirePeriodicBox(const Node& box) {
  for (const auto& boundary : box.readStringsAttribute("boundary")) {
    if (trimAndLowercase(boundary) != "periodic") {
      box.throwError(
          fmt::format("has the boundary {:?}, but must be periodic in all three directions", boundary));
    }
  }
  const double dimension = box.readNumberAttribute("dimension").value_or(3);
  if (dimension != 3) box.throwError(fmt::format("has the dimension {}, but must have 3", dimension));
}

/// Checks the shape and the size limits of the first `frameCount` frames, and returns the atom count.
hsize_t validatePositionShape(const Element& position, hsize_t frameCount) {
  const Node& value = position.value;
  value.requireShape(position.frameShape.size() == 2 && position.frameShape[1] == 3,
                     position.isTimeDependent ? "frames x atoms x 3" : "atoms x 3");
  const hsize_t atomCount = position.frameShape[0];
  if (atomCount > kMaxAtoms)
    value.throwError(fmt::format("has {} atoms: the limit is {}", atomCount, kMaxAtoms));
  if (atomCount * frameCount > kMaxPositions) {
    value.throwError(fmt::format("has {} frames of {} atoms: the limit is {} positions", frameCount,
                                 atomCount, kMaxPositions));
  }
  value.requireStored(position.addFrameDimension(frameCount, position.frameShape));
  return atomCount;
}

void readBoxes(const Element& edges, const Element& position, double factor, std::vector<Frame>& frames) {
  const bool isMatrix = edges.frameShape == Shape{3, 3};
  edges.value.requireShape(isMatrix || edges.frameShape == Shape{3},
                           edges.isTimeDependent ? "frames x 3 or frames x 3 x 3" : "3 or 3 x 3");
  const auto sources = matchFrames(edges, position, frames.size(), "box");
  const Shape count = edges.addFrameDimension(std::ranges::max(sources) + 1, edges.frameShape);
  const auto values = edges.value.readRealBlock(Shape(count.size()), count);
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const double* next = &values[sources[index] * (isMatrix ? 9 : 3)];
    Box box{};
    for (int row = 0; row < 3; ++row) {
      for (int axis = 0; axis < 3; ++axis) box[row][axis] = isMatrix || row == axis ? *next++ * factor : 0;
    }
    try {
      frames[index].box = validateAndReduceBox(box);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: frame {}: {}", edges.value.path(), index, error.what()));
    }
  }
}

/// Reads blocks of whole chunks, so that each chunk is decompressed once. The frames must have their boxes.
void readPositions(const Element& position, hsize_t atomCount, double factor, std::vector<Frame>& frames) {
  const Node& value = position.value;
  const hsize_t frameStride = position.getFramesPerChunk();
  const hsize_t atomsPerChunk = value.getChunkShape()[position.isTimeDependent ? 1 : 0];
  constexpr hsize_t kPositionsPerBlock = 1 << 15;
  const hsize_t atomStride =
      atomsPerChunk * std::max<hsize_t>(1, kPositionsPerBlock / (frameStride * atomsPerChunk));
  // Wrapping cannot restore the digits that single-precision storage lost.
  const bool isDoublePrecision = value.getElementBytes() > sizeof(float);

  for (Frame& frame : frames) frame.positions.reserve(atomCount);
  for (hsize_t firstFrame = 0; firstFrame < frames.size(); firstFrame += frameStride) {
    for (hsize_t firstAtom = 0; firstAtom < atomCount; firstAtom += atomStride) {
      const hsize_t blockFrames = std::min<hsize_t>(frameStride, frames.size() - firstFrame);
      const hsize_t blockAtoms = std::min(atomStride, atomCount - firstAtom);
      const auto block = value.readRealBlock(position.addFrameDimension(firstFrame, {firstAtom, 0}),
                                             position.addFrameDimension(blockFrames, {blockAtoms, 3}));
      const double* next = block.data();
      for (auto& [box, positions] : std::span(frames).subspan(firstFrame, blockFrames)) {
        for (hsize_t atom = 0; atom < blockAtoms; ++atom, next += 3) {
          const Vec3d unrounded{next[0] * factor, next[1] * factor, next[2] * factor};
          positions.push_back(isDoublePrecision ? wrapAndRoundPosition(box, unrounded)
                                                : roundToFloat(unrounded));
        }
      }
    }
  }
}

IdOrder classifyIds(std::span<const std::int64_t> uniqueIds) {
  if (!std::ranges::is_sorted(uniqueIds)) return IdOrder::Permuted;
  return uniqueIds.empty() || uniqueIds.back() == std::ssize(uniqueIds) - 1 ? IdOrder::RowIndex
                                                                            : IdOrder::Ascending;
}

IdOrder sortFramesById(const Element& id, const Element& position, std::vector<Frame>& frames) {
  const hsize_t atomCount = position.frameShape[0];
  id.value.requireShape(id.frameShape == Shape{atomCount},
                        fmt::format("({}) in each frame, one for each position", atomCount));
  const auto sources = matchFrames(id, position, frames.size(), "id");
  const hsize_t frameStride = id.getFramesPerChunk();
  const hsize_t endFrame = std::ranges::max(sources) + 1;
  IdOrder order = IdOrder::RowIndex;
  std::vector<std::int64_t> block;
  std::vector<std::int64_t> firstSortedIds;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const hsize_t blockStart = sources[index] / frameStride * frameStride;
    if (index == 0 || sources[index - 1] / frameStride * frameStride != blockStart) {
      block = id.value.readIntegerBlock(
          id.addFrameDimension(blockStart, {0}),
          id.addFrameDimension(std::min(frameStride, endFrame - blockStart), {atomCount}));
    }
    const auto ids =
        std::span<const std::int64_t>(block).subspan((sources[index] - blockStart) * atomCount, atomCount);
    const auto rows = sortRowsById(ids, id.value);
    const auto sortedIds = gatherRows(ids, rows);
    if (index == 0) firstSortedIds = sortedIds;
    if (sortedIds != firstSortedIds) {
      id.value.throwError(fmt::format("has other particles in frame {} than in frame 0", index));
    }
    order = std::max(order, classifyIds(ids));
    frames[index].positions = gatherRows<Vec3f>(frames[index].positions, rows);
  }
  return order;
}

}  // namespace

Node getParticleGroup(const Node& root) {
  const Node particles = root.getChild("particles");
  if (auto system = particles.findChild("system")) return std::move(*system);
  auto names = particles.listChildNames();
  if (names.size() > kMaxParticleGroups) {
    particles.throwError(fmt::format("has {} members: the limit is {}", names.size(), kMaxParticleGroups));
  }
  std::erase_if(names, [&](const std::string& name) {
    const Node child = particles.getChild(name);
    return !child.isGroup() || !child.findChild("position");
  });
  if (names.empty()) particles.throwError("has no group with positions");
  if (names.size() > 1) {
    particles.throwError(fmt::format("has several groups, {}: name the one to use \"system\"", names));
  }
  return particles.getChild(names.front());
}

ParticleFrames readFrames(const Node& particles, std::size_t maxFrames) {
  const Node box = particles.getChild("box");
  requirePeriodicBox(box);
  const Element position(particles, "position", maxFrames);
  const hsize_t frameCount = std::clamp<hsize_t>(maxFrames, 1, position.frameCount);
  const hsize_t atomCount = validatePositionShape(position, frameCount);
  const Element edges(box, "edges", maxFrames);

  ParticleFrames result{.hasMoreFrames = frameCount < position.frameCount};
  result.positionUnit = readUnit(position.value, "nm", {&position.node, &particles});
  result.boxUnit = readUnit(edges.value, "nm", {&edges.node, &box, &particles});
  hdf5::rejectMixedUnits({result.positionUnit, result.boxUnit});

  auto& [frames, times] = result.trajectory;
  times = position.readTimeAxis("time", frameCount);
  frames.resize(frameCount);
  readBoxes(edges, position, result.boxUnit.factor, frames);
  readPositions(position, atomCount, result.positionUnit.factor, frames);
  if (particles.findChild("id"))
    result.idOrder = sortFramesById(Element(particles, "id", maxFrames), position, frames);
  return result;
}

std::vector<std::int32_t> sortRowsById(std::span<const std::int64_t> ids, const Node& dataset) {
  const auto getId = [ids](std::int32_t row) { return ids[row]; };
  std::vector<std::int32_t> rows(ids.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (!std::ranges::is_sorted(ids)) std::ranges::sort(rows, {}, getId);
  if (!rows.empty() && getId(rows.front()) < 0) {
    dataset.throwError(fmt::format("has the id {}: absent particles are not supported", getId(rows.front())));
  }
  if (const auto repeated = std::ranges::adjacent_find(rows, {}, getId); repeated != rows.end()) {
    dataset.throwError(fmt::format("has the id {} more than once", getId(*repeated)));
  }
  return rows;
}

}  // namespace pairbench::h5md
