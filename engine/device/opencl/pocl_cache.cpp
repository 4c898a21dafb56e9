#include "engine/device/opencl/pocl_cache.h"

#include <elf.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <vector>

#include "support/errors.h"

namespace pairbench::opencl {
namespace {

namespace fs = std::filesystem;

/// Lists XX/HASH/program.bc and XX/HASH/KERNEL/VARIANT/KERNEL.so. PoCL creates both with an atomic rename;
/// the files that it is still writing have other names or are in the top directory.
std::vector<fs::path> listCachedFiles(const fs::path& directory) {
  constexpr int kBitcodeDepth = 2;
  constexpr int kObjectDepth = 4;
  std::vector<fs::path> files;
  std::error_code error;  // an entry can disappear during the iteration
  for (fs::recursive_directory_iterator entry(directory, fs::directory_options::skip_permission_denied,
                                              error);
       entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const fs::path& path = entry->path();
    // POCL_CACHE_DIR may name a directory that has other content too.
    if ((entry.depth() == 0 && path.filename().native().size() != 2) || entry.depth() == kObjectDepth) {
      entry.disable_recursion_pending();
    }
    if ((entry.depth() == kBitcodeDepth && path.filename() == "program.bc") ||
        (entry.depth() == kObjectDepth &&
         path.filename() == path.parent_path().parent_path().filename().concat(".so"))) {
      files.push_back(path);
    }
  }
  return files;
}

/// Returns zeros past the end of `file`.
template <class Value>
Value readValueAt(std::ifstream& file, std::uintmax_t offset) {
  Value value{};
  file.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

/// A linker writes the section header table last.
bool isCompleteElf(std::ifstream& file, std::uintmax_t size) {
  const auto header = readValueAt<Elf64_Ehdr>(file, 0);
  return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
         header.e_shoff + std::uintmax_t{header.e_shnum} * header.e_shentsize <= size;
}

/// LLVM bitcode is a magic number and a sequence of blocks. A block is a header word, its length in words,
/// and its content.
bool isCompleteBitcode(std::ifstream& file, std::uintmax_t size) {
  constexpr std::uint32_t kMagic = 0xdec04342;
  if (readValueAt<std::uint32_t>(file, 0) != kMagic) return false;
  std::uintmax_t offset = sizeof kMagic;
  do {
    const std::uintmax_t wordCount = readValueAt<std::uint32_t>(file, offset + 4);
    if (wordCount == 0) return false;
    offset += 4 * (2 + wordCount);
  } while (offset < size);
  return offset == size;
}

fs::path getChecksumPath(fs::path file) { return file.concat(".pairbench-checksum"); }

std::size_t computeChecksum(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return std::hash<std::string_view>()(bytes.view());
}

bool isCorrupt(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  if (error || !file) return false;  // another process has deleted it, or another user owns it
  if (!(path.extension() == ".so" ? isCompleteElf(file, size) : isCompleteBitcode(file, size))) return true;
  // A file has no checksum if another program wrote it, or if the process was killed.
  std::size_t checksum = 0;
  return std::ifstream(getChecksumPath(path)) >> checksum && checksum != computeChecksum(path);
}

}  // namespace

fs::path getPoclCacheDirectory() {
  if (const char* directory = std::getenv("POCL_CACHE_DIR")) return directory;
  const char* cacheHome = std::getenv("XDG_CACHE_HOME");
  if (cacheHome != nullptr && *cacheHome != '\0') return fs::path(cacheHome) / "pocl/kcache";
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".cache/pocl/kcache" : "/tmp/pocl/kcache";
}

PoclCacheGuard::PoclCacheGuard(fs::path directory) : directory_(std::move(directory)) {
  const auto throwError = [this](const std::string& cause) {
    throw DeviceError(
        fmt::format("the PoCL cache {} is unusable: {}. Set POCL_CACHE_DIR to a writable directory",
                    directory_.string(), cause));
  };
  if (access(directory_.c_str(), W_OK) != 0 && errno != ENOENT) throwError(std::strerror(errno));
  for (const fs::path& file : listCachedFiles(directory_)) {
    if (!isCorrupt(file)) continue;
    std::error_code error;
    fs::remove(getChecksumPath(file), error);
    fs::remove(file, error);
    if (error)
      throwError(fmt::format("cannot delete the corrupt file {} ({})", file.string(), error.message()));
  }
}

PoclCacheGuard::~PoclCacheGuard() {
  for (const fs::path& file : listCachedFiles(directory_)) {
    std::error_code error;
    if (fs::last_write_time(file, error) < startTime_) continue;
    const std::size_t checksum = computeChecksum(file);
    std::ofstream(getChecksumPath(file)) << checksum;
  }
}

}  // namespace pairbench::opencl
