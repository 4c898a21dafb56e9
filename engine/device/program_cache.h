// Device::compile() for all back ends: caching in memory and on disk, the build log and the dump files.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/device/discovery.h"

namespace pairbench {

struct BuildResult {
  std::unique_ptr<Program> program;
  std::string log;
  std::string binary;                            // the input of ProgramBuilder::loadBinary()
  std::map<std::string, std::string> dumpFiles;  // contents by file extension
};

/// The part of Device::compile() that is specific to a back end.
class ProgramBuilder : public Resource {
 public:
  [[nodiscard]] virtual std::string_view getSourceExtension() const = 0;
  /// The compiler and its options, for the cache key. No value disables the disk cache.
  [[nodiscard]] virtual std::optional<std::string> describeCompiler(const std::string& source) const = 0;
  /// `verbose` requests each kernel's resource usage in the log.
  virtual BuildResult compileSource(std::string_view name, const std::string& source, bool verbose) = 0;
  /// Throws DeviceError if the driver rejects `binary`, which was compiled from `source`.
  virtual std::unique_ptr<Program> loadBinary(std::string_view name, const std::string& source,
                                              const std::string& binary) = 0;
};

/// Owns the programs of one device.
class ProgramCache {
 public:
  ProgramCache(DeviceInfo device, DeviceOptions options, std::unique_ptr<ProgramBuilder> builder)
      : device_(std::move(device)), options_(std::move(options)), builder_(std::move(builder)) {}

  /// Builds each distinct `source` once.
  Program& getProgram(std::string_view name, const std::string& source);

 private:
  std::unique_ptr<Program> loadOrCompile(std::string_view name, const std::string& source);
  void writeDumpFile(std::string_view name, std::string_view source, std::string_view extension,
                     std::string_view content) const;

  DeviceInfo device_;
  DeviceOptions options_;
  std::unique_ptr<ProgramBuilder> builder_;
  std::map<std::string, std::unique_ptr<Program>> programsBySource_;
};

}  // namespace pairbench
