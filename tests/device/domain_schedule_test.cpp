// The schedule of several domains orders every memory access with every transport, and has no redundant wait.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "datasets/load.h"
#include "engine/domain/domain_set.h"
#include "engine/model/errors.h"
#include "tests/device/doubles/recording_device.h"
#include "tests/device/doubles/thread_ranks.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

constexpr int kLatticeAtomCount = 4 * 20;
constexpr int kListLifetime = 4;

/// The replay count and the latest confirmed approach, after each launch.
using ReportHistory = std::vector<std::pair<std::int64_t, double>>;

struct DomainMode {
  Transport transport;  // that the devices and ranks below must give
  EngineOptions options;
  bool allTerms = false;
  int domainCount = 3;

  [[nodiscard]] bool usesRanks() const { return transport >= Transport::CudaIpc; }
  [[nodiscard]] std::string formatName() const {
    return fmt::format("{}, {} streams, {} search, {} data, {} halo, all terms {}", getName(transport),
                       getName(options.streams), getName(options.search), getName(options.data),
                       getName(options.getHaloMode()), allTerms);
  }
};

std::vector<DomainMode> listDomainModes() {
  const EngineOptions resident{.data = DataMode::Resident, .initialListCapacityScale = 1e-3};
  std::vector<DomainMode> modes;
  for (const bool allTerms : {false, true})
    modes.push_back({Transport::Host, {.halo = HaloMode::Host}, allTerms});
  for (const Transport transport : {Transport::DeviceCopy, Transport::PeerCopy, Transport::Host,
                                    Transport::CudaIpc, Transport::MpiHost}) {
    for (const bool allTerms : {false, true}) modes.push_back({transport, resident, allTerms});
  }
  for (const bool allTerms : {false, true}) {
    modes.push_back({Transport::PeerCopy, {.search = SearchMode::Host, .halo = HaloMode::Device}, allTerms});
  }
  modes.push_back(
      {Transport::DeviceCopy, {StreamMode::Single, SearchMode::Device, DataMode::Resident}, true});
  modes.push_back({Transport::DeviceCopy, {.data = DataMode::Resident, .deterministic = true}});
  return modes;
}

/// Runs a lattice that fills a long box. It shifts along the box at each search, so that atoms change domain.
class DomainScenario {
 public:
  DomainScenario(const DomainMode& mode, const std::string& droppedWait)
      : mode_(mode), recorder_(*getTestDevices().front(), true) {
    schedule().namesKernelBeforeCopy = true;
    schedule().droppedWait = droppedWait;
    schedule().activity = "construction";
    const bool sharesDevice =
        mode.transport == Transport::DeviceCopy || mode.options.getHaloMode() == HaloMode::Host;
    const int deviceCount = mode.usesRanks() ? mode.domainCount : sharesDevice ? 1 : 2;
    const DeviceLink link = mode.transport == Transport::PeerCopy  ? DeviceLink::Peer
                            : mode.transport == Transport::CudaIpc ? DeviceLink::Ipc
                                                                   : DeviceLink::None;
    for (int index = 0; index < deviceCount; ++index) devices_.emplace_back(recorder_, link);
  }

  void run() {
    std::vector<Device*> devices(mode_.domainCount);
    if (!mode_.usesRanks()) {
      for (std::size_t domain = 0; domain < devices.size(); ++domain)
        devices[domain] = &devices_[domain % devices_.size()];
      return runProcess(devices, nullptr);
    }
    runThreadRanks(mode_.domainCount, [&](int rank, const Communicator& communicator) {
      std::vector<Device*> rankDevices = devices;
      rankDevices[rank] = &devices_[rank];
      runProcess(rankDevices, &communicator);
    });
  }

  ScheduleModel& schedule() { return recorder_.schedule(); }

  std::map<std::string, double> outputs;
  ReportHistory reportHistory;
  std::set<Transport> transports;

 private:
  [[nodiscard]] System makeSystem() const {
    static const Interactions water = loadSystem("water").system.interactions;
    System system{
        water, {}, std::vector<std::int32_t>(kLatticeAtomCount), {{0, 1}, {2, 43}, {26, 30}, {50, 55}}};
    for (int atom = 0; atom < kLatticeAtomCount; ++atom)
      system.charges.push_back(0.1 * (atom % 7 - 3) + 0.05);
    if (mode_.allTerms) {
      system.interactions.terms = {.shortRange = true, .reciprocal = true, .oneFour = true};
      system.interactions.pmeGrids.coulomb = {.size = {8, 8, 8}};
      system.oneFourPairs = {{{3, 41}, 0.1, 1e-3, 1e-6}};
    }
    return system;
  }

  static Vec3f computePosition(int atom, std::int64_t time) {
    const int layer = atom / 4 + 3 * static_cast<int>(time / kListLifetime);
    const auto oscillation = 0.002F * std::sin(static_cast<float>(7L * atom + time));
    return {0.45F * static_cast<float>(layer) + oscillation, 0.4F * static_cast<float>(atom & 1),
            0.21F * static_cast<float>(atom & 2)};
  }

  Box writePositions(DomainSet& domains, std::int64_t time) {
    for (const int domain : domains.localDomains()) {
      const auto atoms = domains.getHomeAtoms(domain);
      const std::span<Vec3f> positions =
          isResident() ? uploads_.emplace_back(atoms.size()) : domains.positions(domain);
      recorder_.recordHostAccess(std::as_bytes(atoms), Access::Read);
      recorder_.recordHostAccess(std::as_bytes(positions), Access::Write);
      std::ranges::transform(atoms, positions.begin(), [&](int atom) { return computePosition(atom, time); });
      if (isResident()) domains.stream(domain).upload(domains.devicePositions(domain), positions.data());
    }
    return {{{9, 0, 0}, {0, 3, 0}, {0, 0, 3}}};
  }

  void recordResults(DomainSet& domains, int time) {
    if (isResident()) {
      const Energies energies = domains.energies();
      outputs[fmt::format("{}: energy", time)] += energies.coulomb + energies.vdw;
      domains.fetchForces();
    }
    for (const int domain : domains.localDomains()) {
      recorder_.recordHostAccess(std::as_bytes(domains.forces(domain)), Access::Read);
      for (std::size_t index = 0; const Vec3f& force : domains.forces(domain)) {
        const int atom = domains.getHomeAtoms(domain)[index++];
        outputs[fmt::format("{}: atom {}", time, atom)] += force[0] + 2 * force[1] + 3 * force[2];
      }
    }
  }

  void runProcess(std::span<Device* const> devices, const Communicator* communicator) {
    const auto beginActivity = [&](const char* activity) {
      std::uint32_t unused = 0;
      if (communicator != nullptr) communicator->sumOverRanks({&unused, 1});
      schedule().activity = activity;
    };
    DomainSet domains(makeSystem(), devices, mode_.options, communicator);
    StepController controller = makeStepController(
        domains, [&](std::int64_t time) { return writePositions(domains, time); },
        {.searchInterval = kListLifetime}, isResident() ? 2 : 0);
    beginActivity("steps");
    for (int time = 0; time < 2 * kListLifetime; ++time) {
      controller.launch(time);
      reportHistory.emplace_back(controller.totals().replays, controller.latestReport().approach);
    }
    // A search step that skips the mesh, and then a step that reports energies.
    controller.launch(2L * kListLifetime, Output::PairCounts);
    controller.launch(2L * kListLifetime + 1, Output::ForcesAndEnergies);
    controller.finish();
    outputs["approach"] = 1e3 * controller.latestReport().approach;
    recordResults(domains, 2 * kListLifetime + 1);
    transports.merge(domains.getUsedTransports());
    beginActivity("destruction");
  }

  [[nodiscard]] bool isResident() const { return mode_.options.data == DataMode::Resident; }

  DomainMode mode_;
  RecordingDevice recorder_;
  std::deque<RecordingDevice> devices_;
  std::deque<std::vector<Vec3f>> uploads_;
};

/// The tolerance allows for a different summation order.
bool isSubsetOfOutputs(const std::map<std::string, double>& outputs,
                       const std::map<std::string, double>& expected) {
  return std::ranges::all_of(outputs, [&](const auto& entry) {
    const auto& [name, value] = entry;
    return expected.contains(name) && std::abs(value - expected.at(name)) < 2e-3 + 1e-5 * std::abs(value);
  });
}

struct DomainRecording {
  DomainMode mode;
  std::map<std::string, double> outputs;
  ReportHistory reportHistory;
  std::set<Transport> transports;
  std::set<std::string> races, waits;
};

DomainRecording recordScenario(const DomainMode& mode) {
  DomainScenario scenario(mode, "");
  scenario.run();
  std::set<std::string> waits = scenario.schedule().waits;
  std::erase_if(waits, [](const std::string& wait) { return !wait.starts_with("steps"); });
  return {mode, scenario.outputs, scenario.reportHistory, scenario.transports, scenario.schedule().races,
          waits};
}

const std::vector<DomainRecording>& getDomainRecordings() {
  static const std::vector<DomainRecording> recordings = [] {
    std::vector<DomainRecording> recorded;
    std::ranges::transform(listDomainModes(), std::back_inserter(recorded), recordScenario);
    return recorded;
  }();
  return recordings;
}

TEST(DomainSchedule, OrdersEveryAccessAndMatchesOneDomainWithEveryTransport) {
  std::map<bool, std::map<std::string, double>> oneDomainOutputs;
  for (const bool allTerms : {false, true})
    oneDomainOutputs[allTerms] = recordScenario({{}, {.data = DataMode::Resident}, allTerms, 1}).outputs;
  for (const auto& [mode, outputs, reportHistory, transports, races, waits] : getDomainRecordings()) {
    SCOPED_TRACE(mode.formatName());
    EXPECT_THAT(races, testing::IsEmpty());
    EXPECT_THAT(transports, testing::Contains(mode.transport));
    EXPECT_GT(outputs.size(), kLatticeAtomCount);
    EXPECT_TRUE(isSubsetOfOutputs(outputs, oneDomainOutputs[mode.allTerms]));
  }
}

TEST(DomainSchedule, TheHostWaitsOnlyForHalosThatAreStagedBetweenDevices) {
  const auto isHostWaitForHalo =
      testing::ContainsRegex("the host waits for .*(sendHaloPositions|nonlocal.*reduce)");
  for (const DomainRecording& recording : getDomainRecordings()) {
    const bool isStaged =
        recording.mode.options.getHaloMode() == HaloMode::Device &&
        (recording.mode.transport == Transport::Host || recording.mode.transport == Transport::MpiHost);
    EXPECT_EQ(testing::Value(recording.waits, testing::Contains(isHostWaitForHalo)), isStaged)
        << recording.mode.formatName();
  }
}

/// Whether dropping `wait` causes a race: one that the model detects, or a host read of stale pinned memory,
/// which changes an output or fails one of the engine's consistency checks.
bool domainsRaceWithout(const DomainRecording& baseline, const std::string& wait) {
  DomainScenario scenario(baseline.mode, wait);
  try {
    scenario.run();
  } catch (const StaleDataError&) {
    return true;
  } catch (const DeviceError& error) {
    if (!testing::Value(error.what(), testing::ContainsRegex("counted|invalid pair lists"))) throw;
    return true;
  }
  return !scenario.schedule().races.empty() || scenario.reportHistory != baseline.reportHistory ||
         !isSubsetOfOutputs(scenario.outputs, baseline.outputs);
}

TEST(DomainSchedule, RacesWithoutAnyOneOfItsWaits) {
  std::map<std::string, bool> needed;
  for (const DomainRecording& baseline : getDomainRecordings()) {
    ASSERT_THAT(baseline.races, testing::IsEmpty());
    // A shared stream has a subset of the same waits, but named after other domains' commands.
    if (baseline.mode.options.streams == StreamMode::Single) continue;
    for (const std::string& wait : baseline.waits) {
      // With offloaded data, this wait delays a force kernel so that it overlaps a download. It guards no
      // memory.
      if (baseline.mode.options.data == DataMode::Offload &&
          testing::Value(wait, testing::ContainsRegex("local waits for local's (add|reduce)")) &&
          wait.find("nonlocal") == std::string::npos)
        continue;
      needed[wait] = needed[wait] || domainsRaceWithout(baseline, wait);
    }
  }
  EXPECT_GE(needed.size(), 20);
  for (const auto& [wait, isNeeded] : needed) EXPECT_TRUE(isNeeded) << wait;
}

}  // namespace
}  // namespace pairbench::test
