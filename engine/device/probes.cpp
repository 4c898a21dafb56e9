#include "engine/device/probes.h"

#include <cstring>
#include <vector>

#include "support/statistics.h"

namespace pairbench {

double measureMedianGbPerSecond(Device& device, Stream& stream, std::size_t bytes, int count,
                                const std::function<void(int)>& enqueueTransfer) {
  const auto timer = device.createTimer();
  std::vector<double> durationsUs(count);
  for (int index = 0; index < count; ++index) {
    stream.startTimer(*timer);
    enqueueTransfer(index);
    stream.stopTimer(*timer);
    durationsUs[index] = timer->read().durationUs;
  }
  return 1e-3 * static_cast<double>(bytes) / computeMedian(durationsUs);
}

Bandwidth measurePinnedBandwidth(Device& device, std::size_t bytes, int copyCount) {
  const auto host = device.createPinnedMemory(bytes);
  const auto buffer = device.createBuffer(bytes);
  const auto stream = device.createStream("bandwidth", StreamPriority::Normal);
  std::memset(host->bytes().data(), 0x5a, bytes);

  const auto measureMedianRate = [&](const auto& copy) {
    copy();  // warm-up
    return measureMedianGbPerSecond(device, *stream, bytes, copyCount, [&](int) { copy(); });
  };
  return {measureMedianRate([&] { stream->upload(getFullRegion(*buffer), host->bytes().data()); }),
          measureMedianRate([&] { stream->download(host->bytes().data(), getFullRegion(*buffer)); })};
}

}  // namespace pairbench
