// In the AMBER NetCDF conventions, a trajectory's variables have a leading `frame` dimension and a restart's
// do not.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/import/common/source_file.h"
#include "engine/model/system.h"

namespace pairbench::importing {

/// All functions throw InputError with the file's name. A `unit` is a prefix of the lower-case unit that a
/// variable must have, if it states one.
class NetcdfFile {
 public:
  /// `source` must outlive this object.
  explicit NetcdfFile(const SourceFile& source);
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile();

  [[nodiscard]] std::optional<std::size_t> getDimensionLength(const char* name) const;
  [[nodiscard]] std::optional<int> findVariable(const char* name) const;
  /// Returns the frame count of an existing variable that has a vector for each atom.
  [[nodiscard]] std::size_t countFrames(const char* name) const;
  [[nodiscard]] bool isSinglePrecision(const char* name) const;

  /// These return an empty string if the attribute is absent.
  [[nodiscard]] std::string readConventions() const;
  [[nodiscard]] std::string readUnits(const char* name) const;

  /// These read one frame of a variable. The result is empty if the variable is absent.
  [[nodiscard]] std::optional<double> readScalar(const char* name, std::size_t frameIndex,
                                                 std::string_view unit) const;
  [[nodiscard]] std::optional<Vec3d> readVector(const char* name, std::size_t frameIndex,
                                                std::string_view unit) const;
  [[nodiscard]] std::vector<Vec3d> readAtomVectors(const char* name, std::size_t frameIndex,
                                                   std::size_t atomCount, std::string_view unit) const;
  /// Returns `coordinates` in nm.
  [[nodiscard]] std::vector<Vec3d> readPositions(std::size_t frameIndex, std::size_t atomCount) const;

 private:
  [[nodiscard]] std::string readTextAttribute(int variable, const char* name) const;
  [[nodiscard]] std::vector<double> readValues(const char* name, std::size_t frameIndex,
                                               std::vector<std::size_t> shape, std::string_view unit) const;
  void checkStatus(int status, std::string_view description) const;

  std::string name_;
  int id_ = -1;
};

}  // namespace pairbench::importing
