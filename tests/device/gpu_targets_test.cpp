// Compiles the warp-level kernels for GPUs that the tests do not run on, and checks what the compilers
// report.
#include <gmock/gmock.h>

#include <regex>

#include "datasets/load.h"
#include "engine/device/discovery.h"
#include "engine/device/gpu_architectures.h"
#include "engine/nonbonded/force_program.h"
#include "support/errors.h"
#include "tests/support/support.h"

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#endif

namespace pairbench::test {
namespace {

struct WarpKernel {
  std::string name;
  std::string source;
  GroupShape shape;
  int forceSumBits = 0;  // 0 if the kernel adds no forces
};

std::vector<WarpKernel> buildWarpKernels(const Capabilities& capabilities) {
  const WarpSetup setup = chooseWarpSetup({.kind = DeviceKind::Gpu, .capabilities = capabilities}, {});
  const PairPotential water = makePairPotential(loadSystem("water").system.interactions);
  const WarpSetup deterministic =
      chooseWarpSetup({.kind = DeviceKind::Gpu, .capabilities = capabilities}, {.deterministic = true});
  return {{"buildOuterList", buildSearchSource(setup), setup.search},
          {"pruneLists", buildListUpdateSource(setup), setup.prune},
          {"computeForces", buildForceSource(water, {.setup = setup}, Output::Forces), setup.force, 32},
          {"computeForces", buildForceSource(water, {.setup = deterministic}, Output::Forces),
           deterministic.force, 64}};
}

/// Returns the first group of the first match of `pattern` that follows `anchor`.
int findNumber(const std::string& report, const std::string& anchor, const std::string& pattern) {
  const std::string rest = report.substr(report.find(anchor));
  std::smatch match;
  if (!std::regex_search(rest, match, std::regex(pattern)))
    throw std::runtime_error("no " + pattern + " after " + anchor);
  return std::stoi(match[1]);
}

TEST(GroupShapes, FollowTheTightestLimit) {
  const auto fit = [](const Capabilities& device, const KernelResources& kernel) {
    const GroupShape shape = fitGroupShape(device, kernel);
    return std::pair(shape.warps, shape.groupsPerUnit);
  };
  const Capabilities turing{
      .inlinePtx = true, .maxStaticSharedBytes = 48 << 10, .unit = getNvidiaUnitLimits(75)};
  EXPECT_EQ(fit(turing, {4, 32}), std::pair(4, 8)) << "threads";
  EXPECT_EQ(fit(turing, {1, 32}), std::pair(1, 16)) << "groups";
  EXPECT_EQ(fit(turing, {8, 128}), std::pair(8, 2)) << "registers";
  EXPECT_EQ(fit(turing, {8, 128, 5000}), std::pair(4, 3)) << "shared memory";
  EXPECT_EQ(fit({.subgroupWidth = 64}, {1, 32}).first, 2) << "a whole wave";
  EXPECT_EQ(fit({.subgroupWidth = 16}, {8, 32}).first, 1) << "syncWarp() is a work-group barrier";
  EXPECT_THROW(fit(turing, {1, 32, 49 << 10}), DeviceError);
}

TEST(GroupShapes, UseTheLimitsThatCudaReports) {
  const std::vector<DeviceInfo> devices = listDevices().devices;
  int pairCount = 0;
  for (const DeviceInfo& cuda : listDevices(Backend::Cuda).devices) {
    for (const DeviceInfo& openCl : devices) {
      if (openCl.backend != Backend::OpenCl || openCl.uuid != cuda.uuid) continue;
      EXPECT_EQ(openCl.capabilities.unit, cuda.capabilities.unit) << cuda.name;
      ++pairCount;
    }
  }
  if (pairCount == 0) GTEST_SKIP() << "no GPU has both back ends";
}

#if __has_include(<cuda_occupancy.h>)

/// By the CUDA Toolkit's occupancy calculator.
int countResidentGroups(int architecture, int groupSize, int registers, int sharedBytes) {
  const UnitLimits unit = getNvidiaUnitLimits(architecture);
  cudaOccDeviceProp device;
  device.computeMajor = architecture / 10;
  device.computeMinor = architecture % 10;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = unit.threads;
  device.regsPerBlock = device.regsPerMultiprocessor = unit.registers;
  device.warpSize = 32;
  device.sharedMemPerBlock = 48 << 10;
  device.sharedMemPerMultiprocessor = unit.sharedBytes;
  device.sharedMemPerBlockOptin = unit.sharedBytes - unit.reservedBytesPerGroup;
  device.reservedSharedMemPerBlock = unit.reservedBytesPerGroup;
  device.numSms = 1;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = groupSize;
  kernel.numRegs = registers;
  kernel.sharedSizeBytes = sharedBytes;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  EXPECT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, groupSize, 0),
            CUDA_OCC_SUCCESS);
  return result.activeBlocksPerMultiprocessor;
}

class NvidiaTargets : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Sm, NvidiaTargets, testing::Values(70, 75, 80, 86, 90, 100, 120),
                         testing::PrintToStringParamName());

TEST_P(NvidiaTargets, HoldThePlannedGroupsWithFewSpills) {
  constexpr int kMaxSpillBytes = 32;  // a few spilled registers cost less than a lost work-group
  const int architecture = GetParam();
  try {
    if (const CudaBuild empty = compileForCuda("empty", "", architecture); empty.image == empty.ptx)
      GTEST_SKIP() << "NVRTC is older than this architecture";
  } catch (const DeviceError& error) {
    GTEST_SKIP() << error.what();
  }
  for (const auto& [name, source, shape, forceSumBits] : buildWarpKernels({.inlinePtx = true,
                                                         .vectorAtomics = architecture >= 90,
                                                         .uniformRegisters = architecture >= 75,
                                                         .maxGroupSize = 1024,
                                                         .maxStaticSharedBytes = 48 << 10,
                                                         .unit = getNvidiaUnitLimits(architecture)})) {
    const std::string log = compileForCuda(name, source, architecture).log;
    const std::string anchor = "Function properties for " + name;
    const int registers = findNumber(log, anchor, R"(Used (\d+) registers)");
    const int sharedBytes = findNumber(log, anchor, R"((\d+) bytes smem)");
    std::printf("%s: %d groups of %d warps, %d registers, %d shared bytes\n", name.c_str(),
                shape.groupsPerUnit, shape.warps, registers, sharedBytes);
    EXPECT_LE(findNumber(log, anchor, R"((\d+) bytes spill stores)"), kMaxSpillBytes) << name;
    EXPECT_GE(countResidentGroups(architecture, 32 * shape.warps, registers, sharedBytes),
              shape.groupsPerUnit)
        << name;
  }
}

#endif

struct AmdTarget {
  std::string isa;
  int waveWidth = 0;
  bool hasFloatAtomics = false;
};

void PrintTo(const AmdTarget& target, std::ostream* out) { *out << target.isa; }

class AmdTargets : public testing::TestWithParam<AmdTarget> {};
INSTANTIATE_TEST_SUITE_P(Gfx, AmdTargets,
                         testing::Values(AmdTarget{"gfx90a", 64, true}, AmdTarget{"gfx1030", 32, false}),
                         testing::PrintToStringParamName());

TEST_P(AmdTargets, FillTheirWavesWithoutSpills) {
  if (std::string_view(PAIRBENCH_AMDGPU_CLANG).empty())
    GTEST_SKIP() << "clang-22 or rocm-device-libs is not installed";
  const auto& [isa, waveWidth, hasFloatAtomics] = GetParam();
  Capabilities capabilities{.maxStaticSharedBytes = 64 << 10, .maxSharedBytes = 64 << 10};
  addAmdCapabilities(isa + ":xnack-", waveWidth, capabilities);
  const TemporaryDirectory directory;
  for (const auto& [name, source, shape, forceSumBits] : buildWarpKernels(capabilities)) {
    SCOPED_TRACE(name);
    writeFile(directory / "kernel.cl", source);
    const SubprocessResult compiler = runCommand(
        {PAIRBENCH_AMDGPU_CLANG, "--target=amdgcn-amd-amdhsa", "-mcpu=" + isa, "-mcode-object-version=5",
         std::string("--rocm-device-lib-path=") + PAIRBENCH_AMDGPU_BITCODE, "-D__OPENCL_VERSION__=200",
         "-cl-std=CL1.2", "-cl-denorms-are-zero", "-O3", "-S", "-o-", directory / "kernel.cl"});
    ASSERT_EQ(compiler.status, 0) << compiler.err;
    const std::size_t begin = compiler.out.find("\n" + name + ":");
    const std::string kernel =
        compiler.out.substr(begin, compiler.out.find("; WaveLimiterHint", begin) - begin);
    const int sharedBytes = findNumber(kernel, "; Kernel info", R"(LDSByteSize: (\d+))");
    const int wavesPerSimd = findNumber(kernel, "; Kernel info", R"(Occupancy: (\d+))");
    std::printf("%s: %d groups of %d warps, %d registers, %d shared bytes\n", name.c_str(),
                shape.groupsPerUnit, shape.warps, findNumber(kernel, "; Kernel info", R"(NumVgprs: (\d+))"),
                sharedBytes);
    EXPECT_EQ(32 * shape.warps % waveWidth, 0);
    EXPECT_EQ(findNumber(kernel, "; Kernel info", R"(ScratchSize: (\d+))"), 0);
    EXPECT_LE(sharedBytes * shape.groupsPerUnit, capabilities.unit.sharedBytes);
    EXPECT_GE(4 * wavesPerSimd * waveWidth, 32 * shape.warps * shape.groupsPerUnit);
    if (name != "computeForces") continue;
    EXPECT_TRUE(kernel.find("ds_bpermute") != std::string::npos);
    EXPECT_EQ(kernel.find("global_atomic_add_f" + std::to_string(forceSumBits)) != std::string::npos,
              hasFloatAtomics);
    EXPECT_EQ(kernel.find("global_atomic_cmpswap") == std::string::npos, hasFloatAtomics);
  }
}

}  // namespace
}  // namespace pairbench::test
