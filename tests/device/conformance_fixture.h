// The fixture of the tests that run on every device. conformance_test.cpp instantiates it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/device/test_kernels.h"
#include "tests/support/support.h"

namespace pairbench::test {

constexpr std::uint32_t kWordCount = 1000;
constexpr std::size_t kBytes = kWordCount * sizeof(std::uint32_t);

inline std::span<std::uint32_t> getWords(PinnedMemory& memory) {
  return {reinterpret_cast<std::uint32_t*>(memory.bytes().data()), memory.bytes().size() / 4};
}

/// A stream, a buffer and pinned memory, with the commands that most tests need.
struct TestResources {
  explicit TestResources(Device& target) : device(target) { std::ranges::fill(words, 0); }

  void launchAffine(Stream& target, std::uint32_t factor, std::uint32_t addend) {
    target.launch(device.compile("test", getTestKernelSource()).getKernel("affine"),
                  {(kWordCount + 31) / 32, 32},
                  {reads(getFullRegion(*buffer)), writes(getFullRegion(*buffer)),
                   byValue(Affine{factor, addend, kWordCount})});
  }
  void downloadAndWait() const {
    stream->download(words.data(), getFullRegion(*buffer));
    stream->synchronize();
  }
  /// Keeps a stream busy for some milliseconds.
  void launchDelay(Stream& target) {
    const std::uint32_t iterations = device.info().kind == DeviceKind::Cpu ? 20'000'000 : 50'000;
    target.fill(getFullRegion(*scratch), 0);
    target.launch(device.compile("test", getTestKernelSource()).getKernel("spinUntilSet"), {},
                  {writes(getFullRegion(*scratch)), byValue(iterations)});
  }

  Device& device;
  std::unique_ptr<Buffer> buffer = device.createBuffer(kBytes);
  std::unique_ptr<Buffer> scratch = device.createBuffer(8);
  std::unique_ptr<PinnedMemory> host = device.createPinnedMemory(kBytes);
  std::span<std::uint32_t> words = getWords(*host);
  std::unique_ptr<Stream> stream = device.createStream("test", StreamPriority::Normal);
};

class Conformance : public testing::TestWithParam<std::size_t> {
 protected:
  Device& device = *getTestDevices().at(GetParam());
  const std::string& id = device.info().id;
  TestResources resources{device};
  Stream& stream = *resources.stream;
  const Region fullRegion = getFullRegion(*resources.buffer);
};

}  // namespace pairbench::test
