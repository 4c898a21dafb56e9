// The contract of engine/device/device.h, on every device.
#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <sstream>
#include <thread>

#include "engine/device/discovery.h"
#include "engine/device/probes.h"

#include "support/clock.h"
#include "support/errors.h"
#include "tests/device/conformance_fixture.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

INSTANTIATE_TEST_SUITE_P(Devices, Conformance, testing::Range(std::size_t{0}, getDeviceIds().size()),
                         [](const auto& test) {
                           std::string name = getDeviceIds().at(test.param);
                           std::erase(name, ':');
                           return name;
                         });

TEST_P(Conformance, CopiesAndFillsTouchOnlyTheirRegions) {
  std::vector<std::uint32_t> pageable(kWordCount);
  std::iota(pageable.begin(), pageable.end(), 0);
  stream.upload(fullRegion, pageable.data());
  stream.fill({fullRegion.buffer, 12, 8}, 0xdeadbeef);
  stream.upload({fullRegion.buffer, 40, 4}, &pageable[777]);
  stream.download(&resources.words[1], {fullRegion.buffer, 8, 40});
  stream.synchronize();
  const std::vector<std::uint32_t> expected = {0, 2, 0xdeadbeef, 0xdeadbeef, 5, 6, 7, 8, 9, 777, 11, 0};
  EXPECT_TRUE(std::ranges::equal(resources.words.first(expected.size()), expected));
}

TEST_P(Conformance, CountsMemoryAndAllowsEmptyAllocations) {
  const std::size_t before = device.allocatedBytes();
  auto buffer = device.createBuffer(12345);
  const auto empty = device.createBuffer(0);
  EXPECT_EQ(device.allocatedBytes(), before + 12345);
  EXPECT_EQ(empty->bytes(), 0);
  EXPECT_TRUE(device.createPinnedMemory(0)->bytes().empty());
  buffer.reset();
  EXPECT_EQ(device.allocatedBytes(), before);
}

TEST_P(Conformance, FailedAllocationNamesItsSizeAndLeavesTheDeviceUsable) {
  const std::size_t bytes = 4 * device.info().capabilities.memoryBytes;
  EXPECT_THAT([&] { return device.createBuffer(bytes); },
              ThrowsMessage<DeviceError>(HasSubstr(std::to_string(bytes))));
  stream.fill(fullRegion, 3);
  resources.downloadAndWait();
  EXPECT_THAT(resources.words, Each(3));
}

TEST_P(Conformance, PassesValuesBuffersAndNull) {
  stream.launch(device.compile("test", getTestKernelSource()).getKernel("affine"), {32, 32},
                {Argument{}, writes(fullRegion), byValue(Affine{5, 2, kWordCount})});
  resources.launchAffine(stream, 3, 1);
  resources.downloadAndWait();
  EXPECT_THAT(resources.words, Each(22));
}

TEST_P(Conformance, OneKernelRunsOnTwoStreamsWithDifferentGrids) {
  TestResources other(device);
  for (std::size_t groups = 2; groups < 6; ++groups) {
    resources.launchDelay(stream);
    stream.flush();
    other.stream->fill(getFullRegion(*other.buffer), 0);
    other.stream->launch(device.compile("test", getTestKernelSource()).getKernel("spinUntilSet"),
                         {groups, 32}, {writes(getFullRegion(*other.buffer)), byValue(std::uint32_t{7})});
    other.downloadAndWait();
    stream.synchronize();
    EXPECT_EQ(other.words[1], 7);
  }
}

TEST_P(Conformance, KeepsNanDoublesAndSeparateRounding) {
  const float nearOne = 1 + 0x1p-12F;  // its square loses 2^-24 in rounding
  std::array<float, 3> x = {NAN, 1, nearOne};
  const Region region{fullRegion.buffer, 0, sizeof x};
  stream.upload(region, x.data());
  stream.launch(device.compile("test", getTestKernelSource()).getKernel("arithmetic"), {},
                {writes(region), byValue(0x1p-40)});
  stream.download(x.data(), region);
  stream.synchronize();
  EXPECT_TRUE(std::isnan(x[0]));
  EXPECT_EQ(x[1], 1);
  EXPECT_EQ(x[2], 0x1p-11F);
}

TEST_P(Conformance, RejectsInvalidCommands) {
  const auto event = device.createEvent();
  const auto timer = device.createTimer();
  EXPECT_THROW(stream.upload({fullRegion.buffer, 0, 0}, resources.words.data()), std::logic_error);
  EXPECT_THROW(stream.download(resources.words.data(), {fullRegion.buffer, 4, kBytes}), std::logic_error);
  EXPECT_THROW(stream.fill({fullRegion.buffer, 2, 4}, 0), std::logic_error);
  EXPECT_THROW(stream.launch(device.compile("test", getTestKernelSource()).getKernel("affine"), {0, 32}, {}),
               std::logic_error);
  EXPECT_THROW(event->wait(), std::logic_error);
  EXPECT_THROW(static_cast<void>(event->isComplete()), std::logic_error);
  EXPECT_THROW(stream.waitFor(*event), std::logic_error);
  EXPECT_THROW(static_cast<void>(timer->read()), std::logic_error);
  stream.startTimer(*timer);
  EXPECT_THROW(stream.startTimer(*timer), std::logic_error);
  EXPECT_THROW(stream.stopTimer(*timer), std::logic_error);
}

TEST_P(Conformance, RejectsArgumentsThatDoNotMatchTheKernel) {
  Kernel& kernel = device.compile("test", getTestKernelSource()).getKernel("affine");
  const Affine map{2, 1, kWordCount};
  const std::uint32_t word = 0;
  const Argument output = writes(fullRegion);
  const auto expectRejected = [&](const std::vector<Argument>& arguments, const char* message) {
    EXPECT_THAT([&] { stream.launch(kernel, {}, arguments); },
                ThrowsMessage<std::logic_error>(HasSubstr(message)));
  };
  stream.beginBatch();
  stream.fill(fullRegion, 4);
  expectRejected({output, output}, "affine takes 3 arguments, but the launch passes 2");
  expectRejected({output, output, byValue(map), output}, "the launch passes 4");
  expectRejected({byValue(word), output, byValue(map)}, "parameter 0 of kernel affine");
  resources.launchAffine(stream, 2, 1);
  resources.downloadAndWait();
  EXPECT_THAT(resources.words, Each(9)) << "a rejected launch must leave the batch intact";
}

TEST_P(Conformance, ProvidesItsReportedSharedMemory) {
  const Capabilities& limits = device.info().capabilities;
  EXPECT_GE(limits.maxGroupSize, 256);
  EXPECT_GE(limits.maxStaticSharedBytes, 32768);
  EXPECT_GE(limits.maxSharedBytes, limits.maxStaticSharedBytes);
  // OpenCL compilers reserve a few bytes, and a CPU device reports the size of a cache.
  const std::size_t bytes = device.info().backend == Backend::Cuda
                                ? limits.maxSharedBytes
                                : std::min<std::size_t>(limits.maxSharedBytes, 65536) - 1024;
  Kernel& kernel = device.compile("shared", getSharedMemoryKernelSource(bytes / 4)).getKernel("reverse");
  const auto buffer = device.createBuffer(bytes);
  std::vector<std::uint32_t> expected(bytes / 4);
  std::iota(expected.begin(), expected.end(), 0);
  stream.upload(getFullRegion(*buffer), expected.data());
  // The third batch runs as a graph.
  for (int batch = 0; batch < 3; ++batch) {
    stream.beginBatch();
    for (int i = 0; i < 3; ++i)
      stream.launch(kernel, {.dynamicSharedBytes = bytes}, {writes(getFullRegion(*buffer))});
    stream.flush();
  }
  std::vector<std::uint32_t> actual(expected.size());
  stream.download(actual.data(), getFullRegion(*buffer));
  stream.synchronize();
  std::ranges::reverse(expected);
  EXPECT_EQ(actual, expected);
}

TEST_P(Conformance, CompilesOnceAndNamesErrors) {
  Program& program = device.compile("test", getTestKernelSource());
  EXPECT_EQ(&program, &device.compile("again", getTestKernelSource()));
  EXPECT_EQ(program.getKernel("affine").name(), "affine");
  EXPECT_THAT([&] { return &program.getKernel("absent"); }, ThrowsMessage<DeviceError>(HasSubstr("absent")));
  EXPECT_THAT([&] { return &device.compile("broken", "nonsense_type x;"); },
              ThrowsMessage<DeviceError>(AllOf(HasSubstr("broken"), HasSubstr("nonsense_type"))));
}

TEST_P(Conformance, EventsOrderStreams) {
  const auto highPriority = device.createStream("high priority", StreamPriority::High);
  const auto event = device.createEvent();
  for (std::uint32_t iteration = 0; iteration < 3; ++iteration) {
    resources.launchDelay(*highPriority);
    highPriority->fill(fullRegion, iteration);
    highPriority->record(*event);
    stream.waitFor(*event);
    resources.launchAffine(stream, 2, 1);
    stream.download(resources.words.data(), fullRegion);
    stream.record(*event);
    while (!event->isComplete()) std::this_thread::yield();
    EXPECT_THAT(resources.words, Each(2 * iteration + 1));
  }
}

TEST_P(Conformance, RepeatedBatchesSeeNewDataAndNewArguments) {
  for (std::uint32_t iteration = 0; iteration < 12; ++iteration) {
    std::ranges::fill(resources.words, iteration);
    stream.beginBatch();
    stream.fill(getFullRegion(*resources.scratch), iteration % 2);
    stream.upload(fullRegion, resources.words.data());
    resources.launchAffine(stream, 3, iteration % 2);
    resources.launchAffine(stream, 2, 0);
    stream.download(resources.words.data(), fullRegion);
    stream.synchronize();
    ASSERT_THAT(resources.words, Each(2 * (3 * iteration + iteration % 2))) << "iteration " << iteration;
  }
}

TEST_P(Conformance, BatchesOutliveTheirMemoryAndOverflowTheirCache) {
  std::uint32_t expected = 0;
  const auto enqueueBatch = [&](std::uint32_t addend) {
    stream.beginBatch();
    resources.launchAffine(stream, 1, addend);
    resources.launchAffine(stream, 1, addend);
    stream.download(resources.words.data(), getFullRegion(*resources.buffer));
    stream.flush();
    expected += 2 * addend;
  };
  const std::uint32_t variants = device.info().backend == Backend::Cuda ? 1100 : 10;
  for (const std::uint32_t count : {1U, 1U, variants}) {
    resources.buffer.reset();
    resources.host.reset();
    resources.buffer = device.createBuffer(kBytes);
    resources.host = device.createPinnedMemory(kBytes);
    resources.words = getWords(*resources.host);
    stream.fill(getFullRegion(*resources.buffer), expected);
    for (std::uint32_t i = 0; i < 3 * count; ++i) enqueueBatch(1 + i / 3);
    stream.synchronize();
    EXPECT_THAT(resources.words, Each(expected));
  }
}

TEST_P(Conformance, MemoryMayBeFreedWhileInUse) {
  auto host = device.createPinnedMemory(kBytes);
  std::ranges::fill(getWords(*host), 6);
  resources.launchDelay(stream);
  stream.upload(fullRegion, host->bytes().data());
  resources.scratch.reset();
  host.reset();
  host = device.createPinnedMemory(kBytes);
  std::ranges::fill(getWords(*host), 0);
  resources.downloadAndWait();
  EXPECT_THAT(resources.words, Each(6));
}

TEST_P(Conformance, KernelsAccessMappedMemory) {
  Buffer* view = resources.host->getDeviceView();
  if (view == nullptr) GTEST_SKIP() << id << " does not map host memory";
  std::ranges::fill(resources.words, 4);
  stream.launch(
      device.compile("test", getTestKernelSource()).getKernel("affine"), {32, 32},
      {reads(getFullRegion(*view)), writes(getFullRegion(*view)), byValue(Affine{2, 1, kWordCount})});
  stream.synchronize();
  EXPECT_THAT(resources.words, Each(9));
}

TEST_P(Conformance, BlockLastsUntilFlush) {
  const std::atomic_ref lastWord(resources.words.back());
  stream.fill(fullRegion, 7);
  stream.synchronize();
  stream.blockUntilFlush();
  const double blockedAtUs = getSteadyClockUs();
  stream.download(resources.words.data(), fullRegion);
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  const bool early = lastWord != 0;
  // A block that lasts 0.1 s may be released without a flush.
  EXPECT_FALSE(early && getSteadyClockUs() - blockedAtUs < 1e5);
  stream.flush();
  stream.synchronize();
  EXPECT_EQ(lastWord, 7);
}

TEST_P(Conformance, BlockNeverDeadlocks) {
  const auto other = device.createStream("other", StreamPriority::Normal);
  const auto event = device.createEvent();
  std::vector<std::uint32_t> pageable(kWordCount);
  const std::vector<std::function<void()>> waits = {
      [&] { event->wait(); },
      [&] {
        while (!event->isComplete()) std::this_thread::yield();
      },
      [&] { other->waitFor(*event), other->synchronize(); },
      [&] { stream.download(pageable.data(), fullRegion); },
      [&] { device.createBuffer(kBytes).reset(), device.createPinnedMemory(kBytes).reset(); },
      [&] { device.createStream("temporary", StreamPriority::Normal)->blockUntilFlush(); },
      [&] {
        for (int i = 0; i < 3000; ++i) stream.fill(getFullRegion(*resources.scratch), 0);
      },
  };
  std::uint32_t iteration = 0;
  for (const auto& wait : waits) {
    stream.blockUntilFlush();
    stream.fill(fullRegion, ++iteration);
    stream.record(*event);
    wait();
    resources.downloadAndWait();
    EXPECT_THAT(resources.words, Each(iteration));
  }
}

TEST_P(Conformance, TimerIntervalsAreOrderedOnTheHostClock) {
  constexpr double kClockToleranceUs = 50;
  const std::array timers = {device.createTimer(), device.createTimer()};
  for (int iteration = 0; iteration < 3; ++iteration) {
    const double beforeUs = getSteadyClockUs();
    stream.blockUntilFlush();
    for (const auto& timer : timers) {
      stream.startTimer(*timer);
      resources.launchDelay(stream);
      stream.stopTimer(*timer);
    }
    stream.flush();
    const Interval first = timers[0]->read();
    const Interval second = timers[1]->read();
    if (iteration == 0) continue;  // The first commands only calibrate the clocks.
    EXPECT_GT(first.durationUs, 100);
    EXPECT_GT(first.startUs, beforeUs - kClockToleranceUs);
    EXPECT_GT(second.startUs, first.startUs + first.durationUs - kClockToleranceUs);
    EXPECT_LT(second.startUs + second.durationUs, getSteadyClockUs() + kClockToleranceUs);
  }
}

TEST_P(Conformance, TimersAgreeWithTheGpusOwnClock) {
  const Capabilities& capabilities = device.info().capabilities;
  if (!capabilities.inlinePtx) GTEST_SKIP() << "kernels on " << id << " cannot read a clock";
  Kernel& kernel =
      device.compile("ptx", getPtxTestKernelSource(capabilities.vectorAtomics)).getKernel("spinFor");
  const auto timer = device.createTimer();
  for (const std::uint32_t nanoseconds : {5'000, 400'000}) {
    std::array<double, 101> excessUs{};
    for (double& excess : excessUs) {
      stream.blockUntilFlush();
      stream.startTimer(*timer);
      stream.launch(kernel, {}, {writes(fullRegion), byValue(nanoseconds)});
      stream.stopTimer(*timer);
      resources.downloadAndWait();
      excess = timer->read().durationUs - 1e-3 * resources.words[0];
    }
    // Another process on the GPU can lengthen any reading, so the minimum is used.
    const double minExcessUs = std::ranges::min(excessUs);
    std::printf("%s: a timer reads %.2f us more than a kernel of %u ns\n", id.c_str(), minExcessUs,
                nanoseconds);
    EXPECT_GT(minExcessUs, -1);
    EXPECT_LT(minExcessUs, 0.03 * 400);
  }
}

TEST_P(Conformance, SupportsItsReportedPtxInstructions) {
  const Capabilities& capabilities = device.info().capabilities;
  if (!capabilities.inlinePtx) GTEST_SKIP() << id << " has no inline PTX";
  std::array<float, 4> sums{};
  stream.fill(fullRegion, 0);
  stream.launch(
      device.compile("ptx", getPtxTestKernelSource(capabilities.vectorAtomics)).getKernel("shuffleAndAdd"),
      {}, {accumulates(fullRegion)});
  stream.download(sums.data(), {fullRegion.buffer, 0, sizeof sums});
  stream.synchronize();
  float expected = 0;
  for (int lane = 0; lane < 32; ++lane) expected += static_cast<float>(lane * (lane ^ 1));
  EXPECT_THAT(sums, Each(expected));
}

TEST_P(Conformance, MovesBetweenThreadsAndOpensTwice) {
  stream.fill(fullRegion, 1);
  std::jthread([&] {
    const auto second = openDevice(id);
    TestResources(*second).downloadAndWait();
    resources.launchAffine(stream, 2, 0);
  }).join();
  resources.launchAffine(stream, 2, 0);
  std::jthread([&] { resources.downloadAndWait(); }).join();
  EXPECT_THAT(resources.words, Each(4));
}

TEST_P(Conformance, MeasuresBandwidth) {
  const Bandwidth rate =
      measurePinnedBandwidth(device, device.info().kind == DeviceKind::Gpu ? 64 << 20 : 1 << 20);
  std::printf("%s: %.1f GB/s to the device, %.1f back\n", id.c_str(), rate.hostToDevice, rate.deviceToHost);
  for (const double value : {rate.hostToDevice, rate.deviceToHost})
    EXPECT_TRUE(std::isfinite(value) && value > 0);
}

void expectKernelsRun(const std::string& id, const DeviceOptions& options) {
  const auto device = openDevice(id, options);
  TestResources resources(*device);
  resources.stream->fill(getFullRegion(*resources.buffer), 5);
  resources.launchAffine(*resources.stream, 2, 1);
  resources.downloadAndWait();
  EXPECT_THAT(resources.words, Each(11));
}

TEST_P(Conformance, RecompilesACorruptCacheEntry) {
  const TemporaryDirectory directory;
  const DeviceOptions options{.cacheDirectory = directory.path()};
  expectKernelsRun(id, options);
  if (std::filesystem::is_empty(directory.path())) {
    ASSERT_THAT(device.info().driver, HasSubstr("PoCL"));
    GTEST_SKIP() << "PoCL keeps its own cache";
  }
  const std::filesystem::path entry = *std::filesystem::directory_iterator(directory.path());
  const auto written = std::filesystem::last_write_time(entry);
  expectKernelsRun(id, options);
  EXPECT_EQ(std::filesystem::last_write_time(entry), written) << "a valid entry was compiled again";
  const std::size_t size = std::filesystem::file_size(entry);
  for (const std::size_t truncatedSize : {size - 100, std::size_t{0}}) {
    std::filesystem::resize_file(entry, truncatedSize);
    expectKernelsRun(id, options);
    EXPECT_GT(std::filesystem::file_size(entry), truncatedSize);
  }
  expectKernelsRun(id, {.cacheDirectory = entry / "cannot-be-made"});
}

TEST_P(Conformance, WritesTheBuildLogAndDumpsTheSource) {
  const TemporaryDirectory directory;
  std::ostringstream log;
  expectKernelsRun(id, {.buildLog = &log, .dumpDirectory = directory / "new"});
  EXPECT_THAT(log.str(), HasSubstr("Build log of test"));
  std::vector<std::string> files;
  for (const auto& file : std::filesystem::directory_iterator(directory / "new"))
    files.push_back(readFile(file));
  EXPECT_THAT(files, testing::Contains(getTestKernelSource()));
  if (device.info().capabilities.inlinePtx) {
    EXPECT_THAT(files, testing::Contains(HasSubstr(".entry affine")));
  }
}

}  // namespace
}  // namespace pairbench::test
