// The records behind `pairbench devices` and `pairbench info`.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/system.h"
#include "reports/record/result.h"

namespace pairbench::reports {

struct DeviceCapability {
  std::string key;    // in JSON: "double_precision"
  std::string label;  // in text: "double precision"
  bool isSupported = false;
};

struct ListedDevice {
  DeviceRecord record;
  std::string kindLabel;  // "GPU", "CPU", "other"
  std::string vendor;
  int computeUnits = 0;
  std::size_t maxBufferBytes = 0;
  std::vector<DeviceCapability> capabilities;
};

struct UnavailableBackend {
  std::string backend, reason;
};

struct DeviceListing {
  std::vector<ListedDevice> devices;
  std::vector<UnavailableBackend> unavailable;
  std::optional<DeviceRecord> defaultDevice;  // what --device auto selects
};

struct ClosestContact {
  AtomPair atoms{};
  double distanceNm = 0;
};

/// The geometry is that of frame 0, after tiling.
struct SystemSummary {
  SystemRecord system;
  std::size_t atomCount = 0, exclusionCount = 0, frameCount = 0;
  std::optional<std::size_t> oneFourPairCount;  // empty if the file lacks their parameters
  int typeCount = 0;
  double netCharge = 0;  // e
  Box box{};
  double density = 0;                     // atoms/nm^3
  std::optional<ClosestContact> contact;  // the nearest two atoms that interact
  std::optional<std::array<double, 2>> timeRangePs;
  std::optional<std::string> storedForcesSource;
  std::size_t deviceBytes = 0;  // estimated
  std::vector<std::string> notes;
};

}  // namespace pairbench::reports
