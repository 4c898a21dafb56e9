// The kernel variants without inline PTX: on local memory, and on subgroups of each width.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "datasets/load.h"
#include "engine/engine.h"
#include "reference/judge.h"
#include "tests/device/doubles/faulty_device.h"
#include "tests/device/warp_forms.h"
#include "tests/support/support.h"

namespace pairbench::test {
namespace {

struct VariantCase {
  std::string systemName;
  int subgroupWidth = 0;
  bool deterministic = false;
};

void PrintTo(const VariantCase& variant, std::ostream* out) {
  *out << variant.systemName << ", width " << variant.subgroupWidth
       << (variant.deterministic ? ", deterministic" : "");
}

Forces computeOutput(Engine& engine, const Frame& frame, Output output, std::optional<ListBuffers> search) {
  std::ranges::copy(frame.positions, engine.positions().begin());
  const std::int64_t step = engine.launchLocal({frame.box, output, search});
  engine.launchNonLocal();
  EXPECT_TRUE(engine.report(step).valid);
  engine.wait(Locality::Local);
  Forces result;
  for (const auto& [x, y, z] : engine.forces()) {
    if (output == Output::PairCounts) {
      result.pairCounts.push_back(static_cast<std::int32_t>(x));
    } else {
      result.force.push_back({x, y, z});
    }
  }
  if (output == Output::ForcesAndEnergies) {
    const Energies energies = engine.energies();
    result.energyCoulomb = energies.coulomb;
    result.energyVdw = energies.vdw;
    result.virial = energies.virial;
  }
  return result;
}

class PortableGpuKernels : public testing::TestWithParam<VariantCase> {};

INSTANTIATE_TEST_SUITE_P(Systems, PortableGpuKernels,
                         testing::Values(VariantCase{"dodecahedron"}, VariantCase{"exclusions"},
                                         VariantCase{"force-switch"}, VariantCase{"lj-pme"},
                                         VariantCase{"nbfix"}, VariantCase{"four-site-water", 0, true}));
INSTANTIATE_TEST_SUITE_P(Subgroups, PortableGpuKernels,
                         testing::Values(VariantCase{"exclusions", 16}, VariantCase{"force-switch", 32},
                                         VariantCase{"dodecahedron", 64}));

TEST_P(PortableGpuKernels, MatchTheReferenceAsTheListAges) {
  if (GetParam().subgroupWidth > 0 && std::getenv("PAIRBENCH_SLOW_TESTS") == nullptr)
    GTEST_SKIP() << "a CPU takes minutes to compile this variant; set PAIRBENCH_SLOW_TESTS=1";
  const LoadedSystem loaded = loadSystem("datasets/systems/" + GetParam().systemName + ".h5");
  const System& system = loaded.system;
  int deviceCount = 0;
  for (Device* device : getTestDevices()) {
    if (device->info().driver.find("PoCL") != std::string::npos) continue;
    std::optional<DeviceInfo> info = describeWithSubgroupWidth(device->info(), GetParam().subgroupWidth);
    if (!info) continue;
    ++deviceCount;
    // Unrolled loops take a CPU's compiler too long in the subgroup form.
    if (info->capabilities.subgroupWidth == 0) info->kind = DeviceKind::Gpu;
    const auto gpu = createFaultyDevice(*device, std::make_shared<Faults>(), info);
    Engine engine(*gpu, system.interactions, {.deterministic = GetParam().deterministic});
    engine.setAtoms(allAtoms(system));
    Frame frame = loaded.frame(0);
    std::optional<ListBuffers> search = ListBuffers{0.03, 0.1};
    // Atoms move by up to 0.009 nm per step, so the list is pruned again and stays valid.
    for (int step = 0; step < 5; ++step) {
      std::vector<Forces> results;
      for (const Output output : {Output::Forces, Output::ForcesAndEnergies, Output::PairCounts}) {
        results.push_back(computeOutput(engine, frame, output, std::exchange(search, {})));
      }
      const reference::Verdict verdict =
          reference::judge(system, frame, reference::compute(system, frame), results);
      EXPECT_TRUE(verdict.passed) << device->info().id << ", step " << step << ": " << verdict.reason;
      for (std::size_t atom = 0; atom < frame.positions.size(); ++atom) {
        frame.positions[atom][atom % 3] += 0.009F * std::sin(static_cast<float>(atom));
      }
    }
  }
  if (deviceCount == 0)
    GTEST_SKIP() << "PoCL is too slow to compile this variant, and no other device can run it";
}

}  // namespace
}  // namespace pairbench::test
