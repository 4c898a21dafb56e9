#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace pairbench::importing {

/// The contents of an input, and its name for messages. Copies share the contents.
struct SourceFile {
  std::string name;
  std::string_view bytes;
  std::shared_ptr<const void> owner;  // keeps `bytes` valid
};

/// Maps a regular file into memory, so that the parts that no reader visits are never loaded.
SourceFile mapFile(const std::filesystem::path& path);

}  // namespace pairbench::importing
