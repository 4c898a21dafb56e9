// The coordinates of every step, in place of an integrator.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "datasets/tiling.h"
#include "engine/model/system.h"

namespace pairbench {

/// Positions are a pure function of the step, so any step can be replayed or checked later.
class Motion {
 public:
  /// Plays untiled frames forward and backward, one per step; a single frame is frozen. Step k, up to the
  /// last frame, equals tileFrame(frames[k], tiling).
  explicit Motion(std::vector<Frame> frames, const Tiling& tiling = {});
  /// Displaces the atoms around their positions in `frame`, as far and as fast as those of the built-in
  /// water.
  static Motion jittered(Frame frame, const Tiling& tiling = {});

  [[nodiscard]] std::size_t atomCount() const;
  /// "frozen", "frames" or "jitter".
  [[nodiscard]] std::string_view name() const;

  [[nodiscard]] const Box& box(std::int64_t step) const { return boxes_[getFrameIndex(step)]; }
  [[nodiscard]] Frame frame(std::int64_t step) const;
  /// Writes the positions of all atoms.
  void write(std::int64_t step, std::span<Vec3f> positions) const;
  /// Writes the positions of the listed atoms.
  void write(std::int64_t step, std::span<const std::int32_t> atoms, std::span<Vec3f> positions) const;

 private:
  friend class DeviceMotion;

  [[nodiscard]] std::size_t getFrameIndex(std::int64_t step) const;
  [[nodiscard]] std::size_t cellAtomCount() const { return frames_.front().positions.size(); }
  template <class GetAtom>
  void writePositions(std::int64_t step, GetAtom getAtom, std::span<Vec3f> positions) const;

  std::vector<Frame> frames_;
  std::vector<Box> boxes_;     // tiled, for each frame
  std::vector<Vec3f> shifts_;  // for each frame, each copy's offset
  std::size_t copyCount_;
  std::vector<std::uint32_t> wavePhases_;  // three for each untiled atom; empty without jitter
};

}  // namespace pairbench
