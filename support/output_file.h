// Atomic file output. Failures throw InputError, or DeviceError for a disk failure or a full disk.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace pairbench {

/// A temporary file in the directory of `destination`, which commit() renames to it. Without a commit it is
/// removed, and an existing destination is unchanged. Symbolic links at the destination are followed.
class OutputFile {
 public:
  /// Throws if `destination` is a stream or cannot be written.
  explicit OutputFile(const std::filesystem::path& destination);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// For a library that opens files by name. It must close the file before commit().
  [[nodiscard]] const std::filesystem::path& temporaryPath() const { return temporary_; }
  void write(std::string_view bytes);
  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

/// The absolute path that a write to `path` reaches, following symbolic links even if they dangle.
std::filesystem::path resolveOutputPath(const std::filesystem::path& path);
/// The file descriptor that `path` stands for: "-" is 1; /dev/stderr, /dev/fd/N and links to them; and a
/// regular file to which standard output or standard error is redirected.
std::optional<int> findOutputDescriptor(const std::filesystem::path& path);
/// Whether `path` is a file descriptor, a pipe or a device, which is appended to and never replaced.
bool isOutputStream(const std::filesystem::path& path);

/// Appends to a stream, or else replaces the file through an OutputFile.
void writeOutput(const std::filesystem::path& destination, std::string_view bytes);
/// Throws as writeOutput() would if `destination` cannot be opened for writing. Changes no file.
void checkWritable(const std::filesystem::path& destination);

}  // namespace pairbench
