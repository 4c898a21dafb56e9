// The engine's schedule orders every memory access, and has no redundant wait.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <tuple>

#include "datasets/load.h"
#include "engine/engine.h"
#include "tests/device/doubles/recording_device.h"
#include "tests/device/test_kernels.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// If set, freeing heap memory on this thread counts as a host write to it. See operator delete below.
thread_local RecordingDevice* deallocationObserver = nullptr;

TEST(RecordingDevice, DetectsEachKindOfRace) {
  RecordingDevice device(*getTestDevices().front(), true);
  const auto buffer = device.createBuffer(16);
  const auto host = device.createPinnedMemory(16);
  const auto event = device.createEvent();
  const auto a = device.createStream("a", StreamPriority::Normal);
  const auto b = device.createStream("b", StreamPriority::Normal);
  const auto takeRaces = [&] {
    a->synchronize();
    b->synchronize();
    return std::exchange(device.schedule().races, {});
  };
  const auto launch = [&](Stream& stream, const Argument& target) {
    stream.launch(device.compile("test", getTestKernelSource()).getKernel("affine"), {},
                  {Argument{}, target, byValue(Affine{0, 9, 4})});
  };
  const Region fullRegion = getFullRegion(*buffer);

  a->fill({fullRegion.buffer, 0, 8}, 1);
  b->fill({fullRegion.buffer, 8, 8}, 1);
  EXPECT_THAT(takeRaces(), IsEmpty());
  launch(*a, accumulates(fullRegion));
  launch(*b, accumulates(fullRegion));
  EXPECT_THAT(takeRaces(), IsEmpty());

  a->record(*event);
  a->fill(fullRegion, 1);
  b->waitFor(*event);
  launch(*b, reads(fullRegion));
  EXPECT_THAT(takeRaces(), ElementsAre("b's affine reads what a's fill writes"));
  launch(*a, reads(fullRegion));
  b->fill(fullRegion, 1);
  EXPECT_THAT(takeRaces(), ElementsAre("b's fill writes what a's affine reads"));

  a->upload(fullRegion, host->bytes().data());
  host->bytes()[0] = std::byte{5};
  EXPECT_THAT(takeRaces(), ElementsAre("the host writes what a's upload uses"));
  launch(*a, writes(getFullRegion(*host->getDeviceView())));
  device.recordHostAccess(host->bytes(), Access::Read);
  EXPECT_EQ(host->bytes()[0], std::byte{5}) << "it must not arrive before a wait";
  EXPECT_THAT(takeRaces(), ElementsAre("the host reads what a's affine writes"));
  EXPECT_EQ(host->bytes()[0], std::byte{9});
}

struct Mode {
  EngineOptions options;
  bool halo = false;
  bool mappedMemory = false;
  bool allTerms = false;  // also the stages on the PME stream

  [[nodiscard]] std::string name() const {
    return fmt::format(
        "streams {}, search {}, data {}, deterministic {}, halo {}, mapped memory {}, all terms {}",
        static_cast<int>(options.streams), static_cast<int>(options.search), static_cast<int>(options.data),
        options.deterministic, halo, mappedMemory, allTerms);
  }
};

std::vector<Mode> listModes() {
  constexpr double kTinyCapacityScale = 1e-3;  // so that lists regrow
  std::vector<Mode> modes;
  for (int bits = 0; bits < 3 * 32; ++bits) {
    const auto bit = [bits](int index) { return (bits >> index & 1) != 0; };
    modes.push_back({{static_cast<StreamMode>(bits / 32), bit(0) ? SearchMode::Host : SearchMode::Device,
                      bit(1) ? DataMode::Resident : DataMode::Offload, bit(2), true, kTinyCapacityScale},
                     bit(3),
                     bit(4)});
    // The stages on the PME stream support no halo, and do not depend on the search or deterministic options.
    if (!bit(0) && !bit(2) && !bit(3)) modes.push_back({modes.back().options, false, bit(4), true});
  }
  return modes;
}

/// Calls every function of an Engine, and records every output.
class EngineScenario {
 public:
  EngineScenario(const Mode& mode, const std::string& droppedWait)
      : mode_(mode), device_(*getTestDevices().front(), mode.mappedMemory) {
    schedule().droppedWait = droppedWait;
    deallocationObserver = &device_;
  }
  ~EngineScenario() { deallocationObserver = nullptr; }

  void run() {
    const ListBuffers buffers{0.05, 0.1};
    setAtoms(56);
    step(Output::Forces, buffers);
    step(Output::ForcesAndEnergies, {});
    step(Output::Forces, buffers);
    step(Output::Forces, {});
    if (isResident() && !mode_.halo) {
      for (int i = 0; i <= Engine::kReportsKept; ++i) launch(Output::Forces, {});
      launch(Output::Forces, buffers);
    }
    setAtoms(40);
    step(Output::Forces, buffers);
    step(Output::Forces, {});
  }

  ScheduleModel& schedule() { return device_.schedule(); }

  std::vector<double> outputs;

 private:
  static const LoadedSystem& getWater() {
    static const LoadedSystem loaded = loadSystem("water");
    return loaded;
  }
  [[nodiscard]] Interactions getInteractions() const {
    Interactions interactions = getWater().system.interactions;
    if (mode_.allTerms) {
      interactions.terms = {.shortRange = true, .reciprocal = true, .oneFour = true};
      interactions.pmeGrids.coulomb = {.size = {8, 8, 8}};
    }
    return interactions;
  }
  [[nodiscard]] bool isResident() const { return mode_.options.data == DataMode::Resident; }

  Engine& beginActivity(const char* activity) {
    schedule().activity = activity;
    return engine_;
  }

  void setAtoms(std::size_t count) {
    System system = getWater().system;
    system.charges.assign(count, 0.002 * static_cast<double>(count));
    system.exclusions = {{0, 1}, {2, static_cast<std::int32_t>(count) - 1}};
    system.species.resize(count);
    system.interactions = getInteractions();
    if (mode_.allTerms) system.oneFourPairs = {{{0, 1}, 0.1, 1e-3, 1e-6}};
    AtomSet atoms = allAtoms(system);
    if (mode_.halo) atoms.homeCount = count / 2, atoms.shared = {1, 4, 7};
    homeCount_ = atoms.homeCount;
    beginActivity("setAtoms").setAtoms(atoms);
  }

  void recordValues(std::span<const Vec3f> values) {
    device_.recordHostAccess(std::as_bytes(values), Access::Read);
    for (const Vec3f& value : values) outputs.insert(outputs.end(), value.begin(), value.end());
  }

  /// A lattice that is dense enough to have pairs, with a small oscillation.
  void writePositions(std::span<Vec3f> positions, std::size_t firstAtom) {
    device_.recordHostAccess(std::as_bytes(positions), Access::Write);
    for (std::size_t atom = firstAtom; Vec3f & position : positions) {
      for (int axis = 0; axis < 3; ++axis) {
        position[axis] = 0.4F * static_cast<float>(atom >> 2 * axis & 3) +
                         0.005F * std::sin(static_cast<float>(7 * atom + axis + time_));
      }
      ++atom;
    }
  }

  std::int64_t launch(Output output, std::optional<ListBuffers> search) {
    ++time_;
    if (isResident()) {
      std::vector<Vec3f>& positions = uploads_.emplace_back(homeCount_);
      writePositions(positions, 0);
      engine_.stream(Locality::Local).upload(engine_.devicePositions(), positions.data());
    } else {
      writePositions(engine_.positions().first(homeCount_), 0);
    }
    if (search) writePositions(engine_.positions().subspan(homeCount_), homeCount_);
    Box box = getWater().cell.frames.front().box;
    box[0][0] += 1e-4 * time_;
    const std::int64_t number =
        beginActivity(search ? "launchLocal to search" : "launchLocal").launchLocal({box, output, search});
    if (!search) {
      recordValues(beginActivity("sharedPositions").sharedPositions());
      writePositions(engine_.positions().subspan(homeCount_), homeCount_);
    }
    beginActivity("launchNonLocal").launchNonLocal();
    return number;
  }

  void step(Output output, std::optional<ListBuffers> search) {
    const std::int64_t number = launch(output, search);
    if (mode_.halo) {
      beginActivity("wait").wait(Locality::NonLocal);
      recordValues(engine_.forces().subspan(homeCount_));
      beginActivity("addSharedForces").addSharedForces(std::vector<Vec3f>(3, Vec3f{100, 200, 100.F * time_}));
    }
    if (output == Output::ForcesAndEnergies) {
      const Energies energies = beginActivity("energies").energies();
      outputs.insert(outputs.end(), {energies.coulomb, energies.vdw});
    }
    const StepReport report = beginActivity("report").report(number);
    outputs.insert(outputs.end(), {report.valid ? 1.0 : 0.0, 1e3 * report.approach});
    if (isResident() && !search) beginActivity("fetchForces").fetchForces();
    if (!isResident() || !search) recordValues(engine_.forces().first(homeCount_));
  }

  Mode mode_;
  RecordingDevice device_;
  std::vector<std::vector<Vec3f>> uploads_;
  Engine engine_{device_, getInteractions(), mode_.options};
  std::size_t homeCount_ = 0;
  int time_ = 0;
};

/// The tolerance allows for a different summation order.
bool outputsMatch(const std::vector<double>& a, const std::vector<double>& b) {
  return std::ranges::equal(a, b,
                            [](double x, double y) { return std::abs(x - y) < 1e-3 * (1 + std::abs(y)); });
}

struct Recording {
  Mode mode;
  std::vector<double> outputs;
  std::set<std::string> races, waits;
};

const std::vector<Recording>& getRecordings() {
  static const std::vector<Recording> recordings = [] {
    std::vector<Recording> recorded;
    for (const Mode& mode : listModes()) {
      EngineScenario scenario(mode, "");
      scenario.run();
      recorded.push_back({mode, scenario.outputs, scenario.schedule().races, scenario.schedule().waits});
    }
    return recorded;
  }();
  return recordings;
}

TEST(EngineSchedule, OrdersEveryAccessInEveryMode) {
  std::map<std::tuple<DataMode, bool, bool>, std::vector<double>> firstOutputs;
  for (const auto& [mode, outputs, races, waits] : getRecordings()) {
    EXPECT_THAT(races, IsEmpty()) << mode.name();
    EXPECT_TRUE(outputsMatch(
        outputs,
        firstOutputs.try_emplace({mode.options.data, mode.halo, mode.allTerms}, outputs).first->second))
        << mode.name();
  }
}

/// Whether dropping `wait` causes a race: one that the model detects, or a host read of stale pinned memory,
/// which changes an output or makes the engine repeat a step without end.
bool racesWithout(const Recording& baseline, const std::string& wait) {
  EngineScenario scenario(baseline.mode, wait);
  const auto hasRaced = [&] {
    std::vector<double> expected = baseline.outputs;
    expected.resize(scenario.outputs.size());
    return scenario.schedule().races != baseline.races || !outputsMatch(scenario.outputs, expected);
  };
  try {
    scenario.run();
  } catch (const StaleDataError&) {
    return true;
  } catch (const std::exception&) {
    if (!hasRaced()) throw;  // An exception proves nothing, and may only follow a race.
  }
  return hasRaced();
}

TEST(EngineSchedule, RacesWithoutAnyOneOfItsWaits) {
  std::map<std::string, bool> needed;
  for (const Recording& baseline : getRecordings()) {
    for (const std::string& wait : baseline.waits)
      needed[wait] = needed[wait] || racesWithout(baseline, wait);
  }
  EXPECT_GE(needed.size(), 8);
  for (const auto& [wait, isNeeded] : needed) EXPECT_TRUE(isNeeded) << wait;
}

}  // namespace
}  // namespace pairbench::test

// Reveals an upload from a temporary vector that is freed before the host has waited for the copy.
void operator delete(void* memory, std::size_t bytes) noexcept {
  using pairbench::test::deallocationObserver;
  if (auto* observer = std::exchange(deallocationObserver, nullptr)) {
    observer->recordHostAccess({static_cast<const std::byte*>(memory), bytes}, pairbench::Access::Write);
    deallocationObserver = observer;
  }
  ::operator delete(memory);
}

void operator delete(void* memory) noexcept { std::free(memory); }
