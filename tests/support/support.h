// Helpers shared by the test programs: devices, temporary directories and subprocesses.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "engine/device/device.h"
#include "support/subprocess.h"

namespace pairbench::test {

/// The ids in the comma-separated variable PAIRBENCH_TEST_DEVICES, or else of every device found. Throws if
/// there is none, so that a loop over them cannot pass by being empty.
const std::vector<std::string>& getDeviceIds();
/// The devices of getDeviceIds(). They are opened once and stay open, so that each kernel compiles once.
const std::vector<Device*>& getTestDevices();

/// A new directory. The destructor removes it recursively.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The path of the entry `name` in the directory.
  [[nodiscard]] std::string operator/(std::string_view name) const { return (path_ / name).string(); }

 private:
  std::filesystem::path path_;
};

std::string readFile(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, std::string_view bytes);

/// The path of `pairbench` in the test executable's directory.
std::string getProgramPath();
/// Calls runSubprocess() with the NAME=VALUE entries of `environment`. The status is 127 if the command is
/// not found.
SubprocessResult runCommand(const std::vector<std::string>& command,
                            const std::vector<std::string>& environment = {});
SubprocessResult runProgram(std::vector<std::string> arguments,
                            const std::vector<std::string>& environment = {});
/// Whether the program was built with MPI, and mpirun is on the PATH.
bool canRunRanks();
SubprocessResult runProgramOnRanks(int ranks, const std::vector<std::string>& arguments,
                                   std::vector<std::string> environment = {});

}  // namespace pairbench::test
