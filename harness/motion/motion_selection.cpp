#include "harness/motion/motion_selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pairbench {
namespace {

constexpr double kMaxStepDisplacement = 0.05;  // nm; 4 times that of a water hydrogen in 2 fs
constexpr std::size_t kMaxReplayedFrames = 1001;
constexpr std::size_t kMaxReplayedBytes = std::size_t{256} << 20;

double computeMaxDisplacement(const std::vector<Frame>& frames) {
  double maxSquared = 0;
  for (std::size_t index = 1; index < frames.size(); ++index) {
    for (std::size_t atom = 0; atom < frames[index].positions.size(); ++atom) {
      const auto& [x0, y0, z0] = frames[index - 1].positions[atom];
      const auto& [x, y, z] = frames[index].positions[atom];
      maxSquared =
          std::max<double>(maxSquared, (x - x0) * (x - x0) + (y - y0) * (y - y0) + (z - z0) * (z - z0));
    }
  }
  return std::sqrt(maxSquared);
}

}  // namespace

SelectedMotion selectMotion(const LoadedSystem& loaded, MotionMode mode) {
  const Frame& first = loaded.cell.frames.at(0);
  if (mode == MotionMode::Frozen) return {Motion({first}, loaded.tiling)};
  if (loaded.frameCount() == 1) return {Motion::jittered(first, loaded.tiling)};

  const std::size_t frameBytes = (first.positions.size() + loaded.tiling.copyCount()) * sizeof(Vec3f);
  const std::size_t count = std::min(
      loaded.frameCount(), std::clamp<std::size_t>(kMaxReplayedBytes / frameBytes, 2, kMaxReplayedFrames));
  std::vector<Frame> frames(loaded.cell.frames.begin(),
                            loaded.cell.frames.begin() + static_cast<std::ptrdiff_t>(count));
  double displacement = computeMaxDisplacement(frames);
  if (displacement > kMaxStepDisplacement &&
      loaded.tiling.copyCount() == 1) {  // loadSystem() does this when tiling
    removeJumps(loaded.system, frames);
    displacement = computeMaxDisplacement(frames);
  }
  if (displacement > kMaxStepDisplacement) {
    return {
        .motion = Motion::jittered(first, loaded.tiling),
        .notes = {fmt::format("atoms move up to {:.2f} nm between frames, so these are not consecutive MD "
                              "steps: the first frame was jittered",
                              displacement)}};
  }

  SelectedMotion result{Motion(std::move(frames), loaded.tiling)};
  const std::vector<double>& times = loaded.cell.times;
  // Some programs store frame indices as times. Real MD time steps are far below 0.1 ps.
  if (!times.empty() && times[1] > times[0] && times[1] - times[0] < 0.1)
    result.frameInterval = times[1] - times[0];
  if (count < loaded.frameCount()) {
    result.notes.push_back(fmt::format("the first {} of {} frames were played", count, loaded.frameCount()));
  }
  return result;
}

}  // namespace pairbench
