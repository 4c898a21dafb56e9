// Classifies existing files by content, so that an output never replaces a valuable file of another kind.
#pragma once

#include <filesystem>
#include <string_view>

namespace pairbench {

enum class FileKind {
  Other,  // reports, logs and anything unrecognised: any output may replace it
  System,
  Forces,
  OtherHdf5,
  Baseline,
  Result,         // JSON that holds measurements or verifications of its own
  DerivedResult,  // JSON that was computed from other results, or holds none
};

/// `path` must name a regular file.
FileKind detectFileKind(const std::filesystem::path& path);
bool canReplace(FileKind existing, FileKind output);
/// For messages, with an article: "a system file".
std::string_view describeFileKind(FileKind kind);

}  // namespace pairbench
