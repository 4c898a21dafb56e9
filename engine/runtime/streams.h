// An engine's named streams, timed work on them, and the dependencies between them.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "engine/model/options.h"
#include "engine/runtime/array.h"
#include "engine/runtime/timeline.h"

namespace pairbench {

/// The device and host ranges of one copy.
struct Transfer {
  template <class T>
  Transfer(const Slice<T>& slice) : region(slice.region), host(slice.host) {}

  Region region;
  void* host;
};

/// A stream whose work is recorded in a timeline under one locality.
class TimedStream {
 public:
  TimedStream(Stream& stream, Timeline& timeline, Locality locality)
      : stream_(stream), timeline_(timeline), locality_(locality) {}

  [[nodiscard]] Stream& stream() const { return stream_; }
  [[nodiscard]] Locality locality() const { return locality_; }
  [[nodiscard]] bool isTimingEnabled() const { return timeline_.enabled(); }

  /// Each call makes one record. Empty transfers are skipped, and make no record on their own.
  void upload(Phase phase, const std::vector<Transfer>& transfers) const;
  void download(Phase phase, const std::vector<Transfer>& transfers) const;

  [[nodiscard]] Timeline::Scope timeKernels(Phase phase, std::string_view kernelName = {}) const {
    return timeline_.timeKernels(phase, locality_, stream_, kernelName);
  }
  [[nodiscard]] Timeline::Scope timeHostWork(Phase phase, std::size_t bytes = 0) const {
    return timeline_.timeHostWork(phase, locality_, bytes);
  }

  /// For work outside an engine's step: calls enqueue(stream()) as one record, which has no launch gaps.
  template <class Enqueue>
  void enqueueTimed(Phase phase, const Enqueue& enqueue) const {
    enqueueBlocked([&] { return timeKernels(phase); }, enqueue);
  }
  template <class Enqueue>
  void enqueueTimedCopy(Phase phase, std::size_t bytes, const Enqueue& enqueue) const {
    enqueueBlocked([&] { return timeline_.timeCopy(phase, locality_, stream_, bytes); }, enqueue);
  }

 private:
  template <class StartTimer, class Enqueue>
  void enqueueBlocked(const StartTimer& startTimer, const Enqueue& enqueue) const {
    if (isTimingEnabled()) stream_.blockUntilFlush();
    {
      const auto scope = startTimer();
      enqueue(stream_);
    }
    if (isTimingEnabled()) stream_.flush();
  }

  enum class Direction { HostToDevice, DeviceToHost };
  void copy(Phase phase, const std::vector<Transfer>& transfers, Direction direction) const;

  Stream& stream_;
  Timeline& timeline_;
  Locality locality_;
};

/// Returns the priority of the non-local and PME streams.
constexpr StreamPriority getSecondaryPriority(StreamMode mode) {
  return mode == StreamMode::Priority ? StreamPriority::High : StreamPriority::Normal;
}

class StreamSet {
 public:
  /// A stream that `mode` or `hasPme` does not call for is an alias of the local stream. If `sharedStream` is
  /// not null, it is the local stream, and must outlive the set.
  StreamSet(Device& device, StreamMode mode, bool hasPme, Stream* sharedStream = nullptr);

  [[nodiscard]] TimedStream operator[](StreamId id);
  [[nodiscard]] TimedStream operator[](Locality locality) {
    return (*this)[locality == Locality::Local ? StreamId::Local : StreamId::NonLocal];
  }
  [[nodiscard]] Timeline& timeline() { return timeline_; }
  void synchronize() const;

 private:
  std::vector<std::unique_ptr<Stream>> ownedStreams_;
  std::array<Stream*, kStreamNames.size()> streams_;  // null for an alias
  Timeline timeline_;
};

/// Orders work on `consumer` after work on `producer`. If they are one stream, it enqueues nothing.
class StreamDependency {
 public:
  StreamDependency(Device& device, const TimedStream& producer, const TimedStream& consumer)
      : producer_(producer.stream()),
        consumer_(consumer.stream()),
        event_(&producer_ == &consumer_ ? nullptr : device.createEvent()) {}

  /// Marks the producer's work so far.
  void record() const {
    if (event_) producer_.record(*event_);
  }
  /// Makes the consumer's later work wait for the latest record().
  void enqueueWait() const {
    if (event_) consumer_.waitFor(*event_);
  }
  [[nodiscard]] bool crossesStreams() const { return event_ != nullptr; }

 private:
  Stream& producer_;
  Stream& consumer_;
  std::unique_ptr<Event> event_;
};

}  // namespace pairbench
