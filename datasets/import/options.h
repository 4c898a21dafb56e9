#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "datasets/model/physics.h"

namespace pairbench::importing {

struct Options {
  std::vector<std::filesystem::path> inputs;  // files or a directory, in any order
  std::optional<std::filesystem::path> frames;
  std::optional<std::size_t> maxFrames;
  std::vector<std::filesystem::path> includeDirectories;
  std::vector<std::string> defines;  // NAME or NAME=VALUE
  std::string gmx = "gmx";           // a path, or a name to find on PATH
  PhysicsOverrides physics;
};

}  // namespace pairbench::importing
