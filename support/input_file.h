#pragma once

#include <cstddef>
#include <string>

namespace pairbench {

/// Throws InputError if `path` does not exist. "-" is standard input.
void requireInputExists(const std::string& path);

/// Returns the contents of a file, or of standard input for "-". Throws InputError if it cannot be read or
/// exceeds `maxBytes`.
std::string readInput(const std::string& path, std::size_t maxBytes);

}  // namespace pairbench
