// Hardware acceptance of a node, or under MPI of a fleet. docs/acceptance.md describes the stages.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/tiling.h"
#include "engine/device/discovery.h"
#include "harness/accept/health/monitor.h"
#include "harness/accept/health/sysfs.h"
#include "harness/output/command_outputs.h"
#include "reports/analysis/baseline.h"

namespace pairbench::accept {

/// Health only reads the sensors and counters, and opens no device.
enum class Level { Health, Quick, Standard, Soak };
inline constexpr std::array<std::string_view, 4> kLevelNames = {"health", "quick", "standard", "soak"};

struct Settings {
  Level level = Level::Quick;
  std::optional<double> seconds;     // overrides the level's duration
  std::vector<std::string> devices;  // ids, or a back end for all its GPUs; empty for every GPU
  std::optional<int> expectedDeviceCount;
  std::optional<reports::Baseline> baseline;
  std::optional<double> maxSlowdownPercent;  // overrides each measurement's default
  bool allowMixed = false;                   // see reports::Criteria
  double hangTimeoutSeconds = 60;
  double memoryPercent = 85;  // of a GPU's free memory
  std::string system = "water";
  std::optional<Tiling> tiling;  // by default 5x5x5 for water on a GPU

  [[nodiscard]] double getPlannedSeconds() const;
};

/// Access to the node's hardware. Each function may block indefinitely, and may then outlive testNode().
struct Hardware {
  std::function<DeviceList()> listDevices = [] { return pairbench::listDevices(); };
  std::function<std::unique_ptr<Device>(const DeviceInfo&)> openDevice = [](const DeviceInfo& device) {
    return pairbench::openDevice(device.id);
  };
  std::function<HealthMonitor(const DeviceInfo&)> createMonitor = createHealthMonitor;
  std::function<std::optional<std::uint64_t>()> readAvailableHostBytes = [] {
    return accept::readAvailableHostBytes();
  };
};

struct SelectedDevices {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> omissions;  // a sentence for each GPU that was left out
};

/// Returns one entry for each GPU, through CUDA where both back ends list it. Unless `names` gives its
/// number, a GPU is left out if it has no double precision, or is integrated while another is not. Throws as
/// chooseDevice() does.
SelectedDevices selectDevices(const DeviceList& available, const std::vector<std::string>& names);

/// testNode() calls these on its own thread, also while a device hangs or compiles.
struct NodeCallbacks {
  /// Every 10 s.
  std::function<void(const reports::Result&)> savePartialResult = [](const reports::Result&) {};
  /// Every second.
  std::function<void()> sendKeepalive = [] {};
};

struct NodeOutcome {
  reports::Result result;
  /// Threads are blocked in a driver, so the process must end without running its exit handlers.
  bool hasDetachedThreads = false;
};

/// Runs the test and completes `initial`. Errors are stored in the result. Setting `interrupted` ends the
/// test early.
NodeOutcome testNode(reports::Result initial, const Settings& settings, const Hardware& hardware,
                     const std::atomic<bool>& interrupted, const NodeCallbacks& callbacks);

inline constexpr std::size_t kMaxHostNameBytes = 255;
inline constexpr const char* kDefaultResultsDirectory = "accept-results";  // under srun or mpirun

struct CommandOptions {
  Settings settings;
  std::string baselineFile;
  std::string hostName;          // empty for the system's
  std::string resultsDirectory;  // for each node's own result
  ReportOptions outputs;
};

/// Runs the command. Every rank calls it. Returns the exit status.
int runCommand(CommandOptions options, const std::string& commandText);

}  // namespace pairbench::accept
