#include "harness/output/file_kind.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <nlohmann/json.hpp>

#include "datasets/io/files.h"

namespace pairbench {
namespace {

/// Inspects top-level members only, so that files of any schema version are recognised.
FileKind detectJsonKind(const std::filesystem::path& path) {
  const auto document = nlohmann::json::parse(std::ifstream(path), nullptr, /*allow_exceptions=*/false);
  if (!document.contains("schema_version")) return FileKind::Other;
  if (document.contains("baseline")) return FileKind::Baseline;
  const auto hasEntries = [&](const char* key) { return document.contains(key) && !document[key].empty(); };
  const bool hasMeasurements =
      std::ranges::any_of(std::array{"runs", "verifications", "acceptances", "timings"}, hasEntries);
  return hasMeasurements && !hasEntries("sources") ? FileKind::Result : FileKind::DerivedResult;
}

}  // namespace

FileKind detectFileKind(const std::filesystem::path& path) {
  switch (identifyHdf5File(path)) {
    case Hdf5FileKind::System:
      return FileKind::System;
    case Hdf5FileKind::Forces:
      return FileKind::Forces;
    case Hdf5FileKind::Other:
      return FileKind::OtherHdf5;
    case Hdf5FileKind::NotHdf5:
      break;
  }
  return detectJsonKind(path);
}

bool canReplace(FileKind existing, FileKind output) {
  return existing == output || existing == FileKind::Other ||
         (existing == FileKind::DerivedResult && output == FileKind::Result);
}

std::string_view describeFileKind(FileKind kind) {
  switch (kind) {
    case FileKind::System:
      return "a system file";
    case FileKind::Forces:
      return "a forces file";
    case FileKind::OtherHdf5:
      return "an HDF5 file of unknown content";
    case FileKind::Baseline:
      return "a baseline";
    case FileKind::Result:
      return "a JSON result";
    case FileKind::DerivedResult:
      return "a JSON comparison or partial result";
    case FileKind::Other:
      break;
  }
  return "another kind of file";
}

}  // namespace pairbench
