#include "harness/motion/device_motion.h"

#include <string>

#include "engine/runtime/kernel_source.h"

namespace pairbench {

namespace embedded {
std::string_view getJitterSource();
std::string_view getMotionKernelSource();
}  // namespace embedded

namespace {

constexpr int kMotionGroupSize = 128;  // as in motion_kernel.h

Kernel& compileMotion(Device& device) {
  std::string source(embedded::getKernelPrelude());
  source.append(embedded::getJitterSource()).append(embedded::getMotionKernelSource());
  return device.compile("motion", source).getKernel("motion");
}

template <class T>
std::unique_ptr<Buffer> createAndUpload(Device& device, Stream& stream, const std::vector<T>& values) {
  auto buffer = device.createBuffer(values.size() * sizeof(T));
  if (!values.empty()) stream.upload(getFullRegion(*buffer), values.data());
  return buffer;
}

}  // namespace

DeviceMotion::DeviceMotion(Device& device, const Motion& motion, Stream& stream)
    : motion_(motion),
      kernel_(compileMotion(device)),
      frames_(device.createBuffer(motion.frames_.size() * motion.cellAtomCount() * sizeof(Vec3f))),
      shifts_(createAndUpload(device, stream, motion.shifts_)),
      wavePhases_(createAndUpload(device, stream, motion.wavePhases_)) {
  const std::size_t frameBytes = motion.cellAtomCount() * sizeof(Vec3f);
  for (std::size_t index = 0; frameBytes > 0 && index < motion.frames_.size(); ++index) {
    stream.upload({frames_.get(), index * frameBytes, frameBytes}, motion.frames_[index].positions.data());
  }
  stream.synchronize();
}

void DeviceMotion::launch(Stream& stream, std::int64_t step, Region positions, Region atoms) {
  const std::uint64_t positionOffset = positions.offset / sizeof(float);
  const std::uint64_t frameOffset = 3 * motion_.getFrameIndex(step) * motion_.cellAtomCount();
  const std::uint64_t shiftOffset = 3 * motion_.getFrameIndex(step) * motion_.copyCount_;
  const auto count = static_cast<std::uint32_t>(positions.bytes / sizeof(Vec3f));
  const auto cellAtomCount = static_cast<std::uint32_t>(motion_.cellAtomCount());
  const auto step32 = static_cast<std::uint32_t>(step);
  const std::uint32_t hasJitter = motion_.wavePhases_.empty() ? 0 : 1;
  const std::uint32_t hasAtomList = atoms.buffer == nullptr ? 0 : 1;

  arguments_ = {writes(positions),
                reads(getFullRegion(*frames_)),
                reads(getFullRegion(*shifts_)),
                hasJitter != 0 ? reads(getFullRegion(*wavePhases_)) : Argument{},
                hasAtomList != 0 ? reads(atoms) : Argument{},
                byValue(positionOffset),
                byValue(frameOffset),
                byValue(shiftOffset),
                byValue(count),
                byValue(cellAtomCount),
                byValue(step32),
                byValue(hasJitter),
                byValue(hasAtomList)};
  stream.launch(kernel_, {(count + kMotionGroupSize - 1) / kMotionGroupSize, kMotionGroupSize}, arguments_);
}

}  // namespace pairbench
