// The sources of the pair-list programs, and the parts of them that the force kernel shares.
#pragma once

#include <string>

#include "engine/device/device.h"
#include "engine/model/options.h"

namespace pairbench {

/// What a kernel needs of a compute unit.
struct KernelResources {
  int warps = 1;      // preferred, for one work-group; a power of two
  int registers = 0;  // for each lane, to run without spills
  std::size_t sharedBytesPerWarp = 0;
  std::size_t sharedBytesPerGroup = 0;  // in addition
};

struct GroupShape {
  int warps = 1;
  int groupsPerUnit = 16;  // resident work-groups on one compute unit
};

/// The variant and the launch bounds of the warp-level kernels on one device.
struct WarpSetup {
  bool ptx = false;
  bool vectorAtomics = false;
  bool deterministic = false;
  bool rolledLoops = false;
  SubgroupApi subgroupApi = SubgroupApi::None;
  int subgroupWidth = 0;
  bool floatAtomics = false;
  GroupShape search{}, prune{}, force{}, forceWithEnergies{};
};

/// Returns the shape that keeps the most warps resident on a compute unit. Throws DeviceError if none fits.
GroupShape fitGroupShape(const Capabilities& device, const KernelResources& kernel);

WarpSetup chooseWarpSetup(const DeviceInfo& device, const EngineOptions& options);

/// The kernel prelude, the list layout, and the warp primitives for work-groups of this shape.
std::string buildWarpKernelHeader(const WarpSetup& setup, GroupShape shape);

std::string buildSearchSource(const WarpSetup& setup);
/// The kernels that run on every step: conversion and pruning.
std::string buildListUpdateSource(const WarpSetup& setup);
/// The kernel prelude, the list layout, and the device function writeReport().
std::string buildReportSource();

}  // namespace pairbench
