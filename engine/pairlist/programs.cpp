#include "engine/pairlist/programs.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/pairlist/layout.h"
#include "engine/runtime/kernel_source.h"
#include "support/errors.h"

namespace pairbench {
namespace embedded {

std::string_view getListLayoutSource();
std::string_view getGeometrySource();
std::string_view getShellsSource();
std::string_view getSortSource();
std::string_view getTaskWriterSource();
std::string_view getOuterListSource();
std::string_view getExclusionsSource();
std::string_view getProtrusionSource();
std::string_view getWarpSearchSource();
std::string_view getWarpSource();
std::string_view getWarpPtxSource();
std::string_view getWarpSubgroupSource();
std::string_view getWarpLocalSource();
std::string_view getWarpLoadsSource();
std::string_view getWarpArithmeticSource();
std::string_view getWarpAtomicsSource();
std::string_view getConvertSource();
std::string_view getPruneSource();
std::string_view getReportSource();

}  // namespace embedded
namespace {

constexpr int kSchedulersPerUnit = 4;  // each with its own part of the registers

// tests/device/gpu_targets_test.cpp checks these against the compilers' reports.
constexpr KernelResources kPruneResources{.warps = 4, .registers = 80, .sharedBytesPerWarp = 8704};

KernelResources getSearchResources(const Capabilities& device) {
  return {.warps = 4, .registers = device.uniformRegisters ? 48 : 64, .sharedBytesPerWarp = 1792};
}

/// Without uniform registers, a lane also holds the i-atoms.
KernelResources getForceResources(const Capabilities& device, bool hasEnergies) {
  return {.warps = hasEnergies ? 4 : 8,
          .registers = !device.uniformRegisters ? 128
                       : hasEnergies            ? 96
                                                : 80,
          .sharedBytesPerWarp = 5680,
          .sharedBytesPerGroup = 1056};
}

std::string_view getWarpFormSource(const WarpSetup& setup) {
  if (setup.ptx) return embedded::getWarpPtxSource();
  return setup.subgroupWidth > 0 ? embedded::getWarpSubgroupSource() : embedded::getWarpLocalSource();
}

std::string buildListHeader() {
  return fmt::format("{}{}{}{}", embedded::getKernelPrelude(), embedded::getListLayoutSource(),
                     embedded::getGeometrySource(), embedded::getShellsSource());
}

/// For kernels that add no forces, so that all settings share one cached program.
std::string buildScalarHeader(WarpSetup setup, GroupShape shape) {
  setup.vectorAtomics = setup.deterministic = false;
  return buildWarpKernelHeader(setup, shape);
}

}  // namespace

GroupShape fitGroupShape(const Capabilities& device, const KernelResources& kernel) {
  const UnitLimits& unit = device.unit;
  const bool hasNativeWarps = device.inlinePtx || device.subgroupWidth >= kernels::BatchSize;
  // A work-group is a whole number of subgroups.
  const int minWarps = std::max(device.subgroupWidth / kernels::BatchSize, 1);
  const int warpsInRegisters =
      unit.registers / kSchedulersPerUnit / (kernels::BatchSize * kernel.registers) * kSchedulersPerUnit;
  GroupShape best{0, 0};
  std::size_t sharedBytes = 0;
  for (int warps = hasNativeWarps ? std::max(kernel.warps, minWarps) : 1; warps >= minWarps; warps /= 2) {
    const int threads = warps * kernels::BatchSize;
    sharedBytes = kernel.sharedBytesPerGroup + warps * kernel.sharedBytesPerWarp;
    if (threads > device.maxGroupSize || sharedBytes > device.maxStaticSharedBytes) continue;
    const auto groupsInSharedMemory = static_cast<int>(
        unit.sharedBytes / std::max<std::size_t>(sharedBytes + unit.reservedBytesPerGroup, 1));
    const int groups =
        std::min({unit.groups, unit.threads / threads, warpsInRegisters / warps, groupsInSharedMemory});
    // A smaller work-group shares less data, so it must gain at least a quarter.
    if (groups > 0 && 4 * warps * groups >= 5 * best.warps * best.groupsPerUnit) best = {warps, groups};
  }
  if (best.warps == 0) {
    throw DeviceError(fmt::format("a work-group needs {} bytes of shared memory, and the device has {}",
                                  sharedBytes, device.maxStaticSharedBytes));
  }
  return best;
}

WarpSetup chooseWarpSetup(const DeviceInfo& device, const EngineOptions& options) {
  const Capabilities& capabilities = device.capabilities;
  return {
      .ptx = capabilities.inlinePtx,
      .vectorAtomics = capabilities.vectorAtomics && options.vectorAtomics && !options.deterministic,
      .deterministic = options.deterministic,
      .rolledLoops = device.kind == DeviceKind::Cpu,
      .subgroupApi = capabilities.subgroupWidth > 0 ? capabilities.subgroupApi : SubgroupApi::None,
      .subgroupWidth = capabilities.subgroupWidth,
      .floatAtomics = capabilities.inlinePtx || (capabilities.subgroupWidth > 0 && capabilities.floatAtomics),
      .search = fitGroupShape(capabilities, getSearchResources(capabilities)),
      .prune = fitGroupShape(capabilities, kPruneResources),
      .force = fitGroupShape(capabilities, getForceResources(capabilities, false)),
      .forceWithEnergies = fitGroupShape(capabilities, getForceResources(capabilities, true))};
}

std::string buildWarpKernelHeader(const WarpSetup& setup, GroupShape shape) {
  // A scheduler of an NVIDIA GPU has 16,384 registers, allocated to a lane in multiples of 8.
  const int warpsPerScheduler =
      (shape.groupsPerUnit * shape.warps + kSchedulersPerUnit - 1) / kSchedulersPerUnit;
  const int maxRegisters = std::min(16384 / (warpsPerScheduler * kernels::BatchSize) / 8 * 8, 255);
  return fmt::format(
      "{}#define USE_PTX {:d}\n#define USE_AMDGCN {:d}\n#define SUBGROUP_WIDTH {}\n#define USE_FLOAT_ATOMICS "
      "{:d}\n"
      "#define USE_VECTOR_ATOMICS {:d}\n#define DETERMINISTIC {:d}\n#define ROLLED_LOOPS {:d}\n#define WARPS "
      "{}\n"
      "#define GROUPS_PER_UNIT {}\n#define MAX_REGISTERS {}\n{}{}{}{}{}",
      buildListHeader(), setup.ptx, setup.subgroupApi == SubgroupApi::AmdGcn, setup.subgroupWidth,
      setup.floatAtomics, setup.vectorAtomics, setup.deterministic, setup.rolledLoops, shape.warps,
      shape.groupsPerUnit, maxRegisters, embedded::getWarpSource(), getWarpFormSource(setup),
      embedded::getWarpLoadsSource(), embedded::getWarpArithmeticSource(), embedded::getWarpAtomicsSource());
}

std::string buildSearchSource(const WarpSetup& setup) {
  return fmt::format("{}{}{}{}{}{}{}", buildScalarHeader(setup, setup.search), embedded::getSortSource(),
                     embedded::getTaskWriterSource(), embedded::getOuterListSource(),
                     embedded::getExclusionsSource(), embedded::getProtrusionSource(),
                     embedded::getWarpSearchSource());
}

std::string buildListUpdateSource(const WarpSetup& setup) {
  return fmt::format("{}{}{}", buildScalarHeader(setup, setup.prune), embedded::getConvertSource(),
                     embedded::getPruneSource());
}

std::string buildReportSource() { return buildListHeader().append(embedded::getReportSource()); }

}  // namespace pairbench
