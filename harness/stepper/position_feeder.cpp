#include "harness/stepper/position_feeder.h"

#include "engine/runtime/streams.h"
#include "support/clock.h"

namespace pairbench {

PositionFeeder::PositionFeeder(const Motion& motion, DomainSet& domains, std::span<Device* const> devices)
    : motion_(motion), domains_(domains), devices_(devices.begin(), devices.end()) {
  if (domains.options().data != DataMode::Resident) return;
  for (const int domain : domains.localDomains())
    deviceMotions_.try_emplace(devices[domain], *devices[domain], motion, domains.stream(domain));
}

Box PositionFeeder::writePositions(std::int64_t time) {
  for (const int domain : domains_.localDomains()) {
    if (deviceMotions_.empty()) {
      writeHostPositions(domain, time);
    } else {
      launchDeviceMotion(domain, time);
    }
  }
  return motion_.box(time);
}

void PositionFeeder::writeHostPositions(int domain, std::int64_t time) {
  // Fetching the home atoms is part of the step, not of the motion.
  const bool isDecomposed = domains_.domainCount() > 1;
  const auto atoms = isDecomposed ? domains_.getHomeAtoms(domain) : std::span<const std::int32_t>();
  const Stopwatch stopwatch;
  if (isDecomposed) {
    motion_.write(time, atoms, domains_.positions(domain));
  } else {
    motion_.write(time, domains_.positions(domain));
  }
  hostMotionUs_ += stopwatch.microseconds();
}

void PositionFeeder::launchDeviceMotion(int domain, std::int64_t time) {
  const Region positions = domains_.devicePositions(domain);
  if (positions.bytes == 0) return;
  const TimedStream timed(domains_.stream(domain), domains_.getEngine(domain)->timeline(), Locality::Local);
  timed.enqueueTimed(Phase::Motion, [&](Stream& stream) {
    deviceMotions_.at(devices_[domain]).launch(stream, time, positions, domains_.deviceHomeAtoms(domain));
  });
}

}  // namespace pairbench
