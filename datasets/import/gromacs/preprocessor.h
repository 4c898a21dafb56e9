// The subset of the C preprocessor that grompp applies to a topology.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "datasets/import/common/text.h"

namespace pairbench::importing {

inline constexpr std::size_t kMaxIncludeDepth = 32;
inline constexpr std::size_t kMaxIncludes = 10'000;
inline constexpr std::size_t kMaxRepeatedBytes = 100'000'000;  // in files that are included more than once
inline constexpr std::size_t kMaxMacroGrowth = 4096;           // characters that macros add to one line

struct PreprocessorOptions {
  std::vector<std::string> defines;  // NAME or NAME=VALUE
  /// Opens the file `name` for an #include in `includer`. Returns nothing if it is not found.
  std::function<std::optional<SourceFile>(std::string_view name, const SourceFile& includer)> openInclude;
};

/// Calls `onLine` for each active line, with continuations joined, comments removed and whitespace trimmed.
void preprocess(const SourceFile& source, const PreprocessorOptions& options,
                const std::function<void(std::string_view, const FileLocation&)>& onLine);

}  // namespace pairbench::importing
