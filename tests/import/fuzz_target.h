#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace pairbench::test {

/// Detects the text format of `bytes`, falling back on the extension of `name`, and calls its reader. Returns
/// false if the reader rejects them. Opens no file: the text after a form feed serves as any included file
/// or run input.
bool tryReadText(const std::string& name, std::string_view bytes);

/// Reads all frames of a force file for `atomCount` atoms, and returns their count, or 0 if it is rejected.
std::size_t tryReadForces(std::string_view bytes, std::size_t atomCount);

}  // namespace pairbench::test
