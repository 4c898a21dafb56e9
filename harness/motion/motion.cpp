#include "harness/motion/motion.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

#include "engine/model/fractional_coordinates.h"
#include "engine/model/validate.h"

namespace pairbench {
namespace {

// A device reads cache lines that are still in a CPU cache at little over half speed.
#ifdef __SSE2__
void storeNonTemporal(float& to, float value) {
  _mm_stream_si32(reinterpret_cast<int*>(&to), std::bit_cast<int>(value));
}
void fenceStores() { _mm_sfence(); }
#else
void storeNonTemporal(float& to, float value) { to = value; }
void fenceStores() {}
#endif

using uint = std::uint32_t;
#define FUNCTION inline
#include "harness/motion/jitter.h"
#undef FUNCTION

constexpr double kShearWavelength = 2.5;           // nm; distances change by about a seventh at most
constexpr std::size_t kMinParallelAtoms = 20'000;  // atoms

}  // namespace

Motion::Motion(std::vector<Frame> frames, const Tiling& tiling)
    : frames_(std::move(frames)), copyCount_(tiling.copyCount()) {
  if (frames_.empty()) throw std::invalid_argument("Motion needs at least one frame");
  for (const Frame& frame : frames_) {
    if (frame.positions.size() != cellAtomCount())
      throw std::invalid_argument("the frames of a Motion differ in their atom counts");
    validate(frame.positions);
    boxes_.push_back(tileBox(frame.box, tiling));
    const std::vector<Vec3f> offsets = computeTileOffsets(frame.box, tiling);
    shifts_.insert(shifts_.end(), offsets.begin(), offsets.end());
  }
}

Motion Motion::jittered(Frame frame, const Tiling& tiling) {
  const FractionalAxes axes(frame.box);
  std::vector<Frame> frames;
  frames.push_back(std::move(frame));
  Motion motion(std::move(frames), tiling);

  // An integer number of waves fits the box, so they are periodic.
  Fractions waves{};
  for (int axis = 0; axis < 3; ++axis) {
    waves[axis] = std::max(1U, static_cast<std::uint32_t>(axes.getHeight(axis) / kShearWavelength));
  }
  motion.wavePhases_.reserve(3 * motion.cellAtomCount());
  for (const Vec3f& position : motion.frames_.front().positions) {
    const Fractions fractions = axes(position);
    for (const int normalAxis : {1, 2, 0})
      motion.wavePhases_.push_back(waves[normalAxis] * fractions[normalAxis]);
  }
  return motion;
}

std::size_t Motion::atomCount() const { return cellAtomCount() * copyCount_; }

std::string_view Motion::name() const {
  if (!wavePhases_.empty()) return "jitter";
  return frames_.size() > 1 ? "frames" : "frozen";
}

std::size_t Motion::getFrameIndex(std::int64_t step) const {
  const std::size_t last = frames_.size() - 1;
  if (last == 0) return 0;
  const std::size_t index = static_cast<std::size_t>(step) % (2 * last);
  return index <= last ? index : 2 * last - index;
}

template <class GetAtom>
void Motion::writePositions(std::int64_t step, GetAtom getAtom, std::span<Vec3f> positions) const {
  const Vec3f* cell = frames_[getFrameIndex(step)].positions.data();
  const Vec3f* shifts = &shifts_[getFrameIndex(step) * copyCount_];
  const auto atomsInCell = static_cast<uint>(cellAtomCount());
  const bool hasJitter = !wavePhases_.empty();
#pragma omp parallel if (positions.size() > kMinParallelAtoms)
  {
#pragma omp for schedule(static) nowait
    for (std::size_t index = 0; index < positions.size(); ++index) {
      const auto atom = static_cast<uint>(getAtom(index));
      const uint copy = atom / atomsInCell;
      const uint cellAtom = atom % atomsInCell;
      for (uint axis = 0; axis < 3; ++axis) {
        float x = cell[cellAtom][axis];
        if (hasJitter) {
          const uint wavePhase = wavePhases_[3 * cellAtom + axis];
          x += JITTER_UNIT *
               static_cast<float>(computeJitter(cellAtom, axis, wavePhase, static_cast<uint>(step)));
        }
        storeNonTemporal(positions[index][axis], x + shifts[copy][axis]);
      }
    }
    fenceStores();
  }
}

void Motion::write(std::int64_t step, std::span<Vec3f> positions) const {
  writePositions(
      step, [](std::size_t index) { return index; }, positions.first(atomCount()));
}

void Motion::write(std::int64_t step, std::span<const std::int32_t> atoms, std::span<Vec3f> positions) const {
  writePositions(
      step, [atoms](std::size_t index) { return atoms[index]; }, positions.first(atoms.size()));
}

Frame Motion::frame(std::int64_t step) const {
  Frame frame{box(step), std::vector<Vec3f>(atomCount())};
  write(step, frame.positions);
  return frame;
}

}  // namespace pairbench
