#include "engine/device/kernel_cache.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <fstream>

#include "engine/device/discovery.h"
#include "support/output_file.h"

namespace pairbench {
namespace {

constexpr std::size_t kDigestLength = 16;
constexpr off_t kMaxCacheEntryBytes = off_t{1} << 28;

}  // namespace

std::string computeDigest(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::string KernelCache::makeKey(const DeviceInfo& device, std::string_view compiler,
                                 std::string_view source) {
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", getName(device.backend), device.name, device.driver, compiler,
                     source.size(), source);
}

std::filesystem::path KernelCache::getEntryPath(std::string_view key) const {
  return directory_ / (computeDigest(key) + ".kernel");
}

// An entry is the key, the binary's digest and the binary.
std::optional<std::string> KernelCache::load(std::string_view key) const {
  if (directory_.empty()) return {};
  const std::filesystem::path file = getEntryPath(key);
  const std::size_t headerBytes = key.size() + kDigestLength;
  struct stat status {};
  // Entries are executable code, so those of other users are ignored.
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid()) return {};
  if (status.st_size <= static_cast<off_t>(headerBytes) || status.st_size > kMaxCacheEntryBytes) return {};
  std::string entry(status.st_size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(entry.data(), status.st_size)) return {};
  std::string binary = entry.substr(headerBytes);
  if (!entry.starts_with(key) || entry.substr(key.size(), kDigestLength) != computeDigest(binary)) return {};
  return binary;
}

void KernelCache::store(std::string_view key, std::string_view binary) const {
  if (directory_.empty()) return;
  try {
    std::filesystem::create_directories(directory_);
    writeOutput(getEntryPath(key), fmt::format("{}{}{}", key, computeDigest(binary), binary));
  } catch (const std::runtime_error&) {
    return;  // A read-only or full disk costs only a compilation in the next run.
  }
}

}  // namespace pairbench
