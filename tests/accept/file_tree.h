#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "tests/support/support.h"

namespace pairbench::test {

/// Writes each text to its relative path under `root`, and creates the directories.
inline void writeFileTree(const std::filesystem::path& root,
                          const std::map<std::string, std::string>& files) {
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    writeFile(root / name, text);
  }
}

}  // namespace pairbench::test
