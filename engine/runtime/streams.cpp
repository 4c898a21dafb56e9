#include "engine/runtime/streams.h"

namespace pairbench {

void TimedStream::copy(Phase phase, const std::vector<Transfer>& transfers, Direction direction) const {
  std::size_t bytes = 0;
  for (const Transfer& transfer : transfers) bytes += transfer.region.bytes;
  if (bytes == 0) return;
  const auto scope = timeline_.timeCopy(phase, locality_, stream_, bytes);
  for (const auto& [region, host] : transfers) {
    if (region.bytes == 0) continue;
    if (direction == Direction::HostToDevice) {
      stream_.upload(region, host);
    } else {
      stream_.download(host, region);
    }
  }
}

void TimedStream::upload(Phase phase, const std::vector<Transfer>& transfers) const {
  copy(phase, transfers, Direction::HostToDevice);
}

void TimedStream::download(Phase phase, const std::vector<Transfer>& transfers) const {
  copy(phase, transfers, Direction::DeviceToHost);
}

StreamSet::StreamSet(Device& device, StreamMode mode, bool hasPme, Stream* sharedStream)
    : streams_{sharedStream}, timeline_(device) {
  const auto create = [&](StreamId id, StreamPriority priority) {
    Stream*& stream = streams_.at(static_cast<std::size_t>(id));
    if (stream == nullptr)
      stream = ownedStreams_.emplace_back(device.createStream(getName(id), priority)).get();
    timeline_.registerStream(*stream, id);
  };
  create(StreamId::Local, StreamPriority::Normal);
  if (mode == StreamMode::Single) return;
  create(StreamId::NonLocal, getSecondaryPriority(mode));
  if (hasPme) create(StreamId::Pme, getSecondaryPriority(mode));
}

TimedStream StreamSet::operator[](StreamId id) {
  Stream* stream = streams_.at(static_cast<std::size_t>(id));
  return {stream ? *stream : *streams_.front(), timeline_,
          id == StreamId::NonLocal ? Locality::NonLocal : Locality::Local};
}

void StreamSet::synchronize() const {
  for (Stream* stream : streams_) {
    if (stream) stream->synchronize();
  }
}

}  // namespace pairbench
