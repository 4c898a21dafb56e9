// Chooses the synthetic motion of a timed run or an acceptance test.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/load.h"
#include "harness/motion/motion.h"

namespace pairbench {

enum class MotionMode { Auto, Frozen };
inline constexpr std::array<std::string_view, 2> kMotionModeNames = {"auto", "frozen"};

struct SelectedMotion {
  Motion motion;
  std::optional<double> frameInterval;  // ps, if the replayed frames have times
  std::vector<std::string> notes;
};

/// MotionMode::Auto replays the frames if they are consecutive MD steps, and otherwise jitters frame 0.
SelectedMotion selectMotion(const LoadedSystem& loaded, MotionMode mode);

}  // namespace pairbench
