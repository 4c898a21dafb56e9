// Copies between buffers, peers, and borrowed contexts, buffers and streams, on every device.
#include <gmock/gmock.h>

#include <numeric>

#include "engine/device/discovery.h"
#include "support/errors.h"
#include "tests/device/conformance_fixture.h"

namespace pairbench::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST_P(Conformance, DeviceCopiesTouchOnlyTheirRegions) {
  const auto other = device.createBuffer(64);
  std::iota(resources.words.begin(), resources.words.end(), 0);
  stream.upload(fullRegion, resources.words.data());
  stream.copy({other.get(), 4, 12}, {fullRegion.buffer, 400, 12});
  stream.copy({fullRegion.buffer, 4, 8}, {other.get(), 8, 8});
  stream.copy({fullRegion.buffer, 16, 4}, {fullRegion.buffer, 20, 4});
  resources.downloadAndWait();
  EXPECT_TRUE(std::ranges::equal(resources.words.first(7), std::array{0U, 101U, 102U, 3U, 5U, 5U, 6U}));

  EXPECT_THROW(stream.copy({other.get(), 0, 8}, {fullRegion.buffer, 0, 4}), std::logic_error);
  EXPECT_THROW(stream.copy({other.get(), 60, 8}, {fullRegion.buffer, 0, 8}), std::logic_error);
  EXPECT_THROW(stream.copy({fullRegion.buffer, 0, 8}, {other.get(), 60, 8}), std::logic_error);
  EXPECT_THROW(stream.copy({other.get(), 0, 8}, {other.get(), 4, 8}), std::logic_error);
  EXPECT_THROW(stream.copy({other.get(), 0, 0}, {fullRegion.buffer, 0, 0}), std::logic_error);
}

TEST_P(Conformance, CopiesFromAPeerAfterItsEvent) {
  const auto peer = openDevice(device.getNativeContext());
  EXPECT_EQ(peer->info().id, id);
  ASSERT_TRUE(device.enablePeerAccess(*peer));
  ASSERT_TRUE(device.enablePeerAccess(device));
  TestResources remote(*peer);
  const auto ready = peer->createEvent();
  EXPECT_THROW(stream.record(*ready), std::logic_error);
  for (std::uint32_t iteration = 0; iteration < 4; ++iteration) {
    if (iteration == 3) remote.buffer = peer->createBuffer(kBytes);
    if (iteration % 2 == 0) remote.launchDelay(*remote.stream);
    remote.stream->fill(getFullRegion(*remote.buffer), iteration);
    remote.stream->record(*ready);
    stream.waitFor(*ready);
    stream.beginBatch();
    stream.copy(fullRegion, getFullRegion(*remote.buffer));
    resources.launchAffine(stream, 2, 1);
    resources.downloadAndWait();
    EXPECT_THAT(resources.words, Each(2 * iteration + 1));
  }
}

TEST_P(Conformance, BorrowedBuffersAndStreamsAliasTheOriginals) {
  const auto borrower = openDevice(getStreamContext(device.info().backend, stream.getNativeHandle()));
  const auto ownStream = borrower->createStream("own", StreamPriority::Normal);
  const auto event = borrower->createEvent();
  resources.launchDelay(stream);
  stream.fill(fullRegion, 5);
  {
    const auto borrowedStream = borrower->borrowStream(stream.getNativeHandle());
    const auto borrowedBuffer = borrower->borrowBuffer(resources.buffer->getNativeHandle(), kBytes - 4);
    EXPECT_EQ(borrowedStream->getNativeHandle(), stream.getNativeHandle());
    EXPECT_EQ(borrowedBuffer->getNativeHandle(), resources.buffer->getNativeHandle());
    EXPECT_EQ(borrower->allocatedBytes(), 0);
    const Region region = getFullRegion(*borrowedBuffer);
    borrowedStream->record(*event);
    ownStream->waitFor(*event);
    ownStream->launch(borrower->compile("test", getTestKernelSource()).getKernel("affine"), {32, 32},
                      {reads(region), writes(region), byValue(Affine{2, 1, kWordCount - 1})});
    ownStream->record(*event);
    borrowedStream->waitFor(*event);
  }
  resources.downloadAndWait();
  EXPECT_THAT(resources.words.first(kWordCount - 1), Each(11));
  EXPECT_EQ(resources.words.back(), 5);
}

TEST_P(Conformance, BorrowedStreamMayOutliveTheOriginal) {
  auto original = device.createStream("original", StreamPriority::Normal);
  auto borrowed = device.borrowStream(original->getNativeHandle());
  borrowed->blockUntilFlush();
  borrowed->beginBatch();
  borrowed->fill(fullRegion, 8);
  original.reset();
  device.createBuffer(4).reset();
  device.createPinnedMemory(4).reset();
  borrowed.reset();
  resources.downloadAndWait();
  EXPECT_THAT(resources.words, Each(8));
}

TEST_P(Conformance, RejectsHandlesThatItCannotUse) {
  EXPECT_THROW(static_cast<void>(device.borrowBuffer(nullptr, 4)), InputError);
  EXPECT_EQ(device.borrowBuffer(nullptr, 0)->bytes(), 0);
  EXPECT_THAT([&] { return device.borrowBuffer(resources.buffer->getNativeHandle(), kBytes + 1); },
              ThrowsMessage<InputError>(HasSubstr("4001 bytes are required")));
  EXPECT_THROW(openDevice(NativeContext{device.info().backend}), InputError);
  if (device.info().backend == Backend::Cuda) return;

  const auto other = openDevice(id);
  EXPECT_FALSE(other->enablePeerAccess(device));
  EXPECT_EQ(device.getIpc(), nullptr);
  EXPECT_THROW(static_cast<void>(other->borrowBuffer(resources.buffer->getNativeHandle(), 4)), InputError);
  EXPECT_THROW(static_cast<void>(other->borrowStream(stream.getNativeHandle())), InputError);
  EXPECT_THROW(static_cast<void>(device.borrowStream(nullptr)), InputError);
  EXPECT_THROW(openDevice(NativeContext{Backend::OpenCl, device.getNativeContext().context}), InputError);
}

}  // namespace
}  // namespace pairbench::test
