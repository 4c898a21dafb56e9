#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "datasets/io/files.h"
#include "engine/model/errors.h"

namespace pairbench::test {

inline Dataset readGoldenFile(const std::string& name) {
  return readSystemFile("datasets/systems/" + name + ".h5");
}

inline std::ptrdiff_t countEntries(const std::filesystem::path& directory) {
  return std::distance(std::filesystem::directory_iterator(directory), {});
}

/// Returns the message of the InputError that `action` throws.
template <typename Action>
std::string getInputError(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no InputError)";
}

}  // namespace pairbench::test
