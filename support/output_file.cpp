#include "support/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <fstream>
#include <random>
#include <system_error>

#include "support/errors.h"

namespace pairbench {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxSymlinkDepth = 40;  // the Linux limit

[[noreturn]] void throwWriteError(const fs::path& path, int errorCode) {
  const auto message = fmt::format("cannot write {}: {}", path == "-" ? "standard output" : path.string(),
                                   std::generic_category().message(errorCode));
  if (errorCode == ENOSPC || errorCode == EDQUOT || errorCode == EIO || errorCode == EFBIG) {
    throw DeviceError(message);
  }
  throw InputError(message);
}

void writeToDescriptor(int descriptor, std::string_view bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throwWriteError(path, errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

/// `path` must have a canonical parent directory.
bool isDescriptorLink(const fs::path& path) {
  std::error_code ignored;
  return path.parent_path() == fs::canonical("/proc/self/fd", ignored);
}

}  // namespace

fs::path resolveOutputPath(const fs::path& path) {
  if (path.empty()) throw InputError("the output path is empty");
  fs::path resolved = fs::absolute(path);
  for (int depth = 0; depth < kMaxSymlinkDepth; ++depth) {
    std::error_code error;
    resolved = fs::weakly_canonical(resolved.parent_path(), error) / resolved.filename();
    if (error) throwWriteError(path, error.value());
    if (isDescriptorLink(resolved) || !fs::is_symlink(resolved, error)) return resolved;
    resolved = resolved.parent_path() / fs::read_symlink(resolved);
  }
  throwWriteError(path, ELOOP);
}

std::optional<int> findOutputDescriptor(const fs::path& path) {
  if (path == "-") return STDOUT_FILENO;
  const fs::path resolved = resolveOutputPath(path);
  if (isDescriptorLink(resolved)) {
    const std::string number = resolved.filename();
    int descriptor = -1;
    std::from_chars(number.data(), number.data() + number.size(), descriptor);
    return descriptor;
  }
  std::error_code ignored;
  if (!fs::is_regular_file(resolved, ignored)) return std::nullopt;
  if (fs::equivalent(resolved, "/proc/self/fd/1", ignored)) return STDOUT_FILENO;
  if (fs::equivalent(resolved, "/proc/self/fd/2", ignored)) return STDERR_FILENO;
  return std::nullopt;
}

bool isOutputStream(const fs::path& path) {
  std::error_code ignored;
  return findOutputDescriptor(path) || fs::is_other(path, ignored);
}

OutputFile::OutputFile(const fs::path& destination) : destination_(resolveOutputPath(destination)) {
  if (isOutputStream(destination)) {
    throw InputError(fmt::format("cannot write {}: this output needs a regular file", destination.string()));
  }
  struct stat existing {};
  const bool exists = stat(destination_.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) throwWriteError(destination, errno);
  if (exists && S_ISDIR(existing.st_mode)) throwWriteError(destination, EISDIR);
  if (exists && access(destination_.c_str(), W_OK) != 0) throwWriteError(destination, errno);

  // The name is random because processes on hosts that share a directory can have the same process id.
  std::random_device random;
  temporary_ = destination_.parent_path() / fmt::format(".pairbench-{:08x}{:08x}.tmp", random(), random());
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throwWriteError(destination, errno);
  if (exists) fchmod(descriptor_, existing.st_mode & 0777);
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) { writeToDescriptor(descriptor_, bytes, destination_); }

void OutputFile::commit() {
  if (fsync(descriptor_) != 0 || rename(temporary_.c_str(), destination_.c_str()) != 0) {
    throwWriteError(destination_, errno);
  }
  temporary_.clear();
}

void writeOutput(const fs::path& destination, std::string_view bytes) {
  if (const std::optional<int> descriptor = findOutputDescriptor(destination)) {
    std::fflush(stdout);  // keeps buffered output in order
    writeToDescriptor(*descriptor, bytes, destination);
  } else if (isOutputStream(destination)) {
    std::ofstream stream(destination, std::ios::binary);
    if (!(stream << bytes << std::flush)) throwWriteError(destination, errno);
  } else {
    OutputFile file(destination);
    file.write(bytes);
    file.commit();
  }
}

void checkWritable(const fs::path& destination) {
  if (const std::optional<int> descriptor = findOutputDescriptor(destination)) {
    const int flags = fcntl(*descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) throwWriteError(destination, EBADF);
  } else if (isOutputStream(destination)) {
    if (access(destination.c_str(), W_OK) != 0) throwWriteError(destination, errno);
  } else {
    const OutputFile uncommitted(destination);
  }
}

}  // namespace pairbench
