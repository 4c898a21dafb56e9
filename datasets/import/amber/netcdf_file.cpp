#include "datasets/import/amber/netcdf_file.h"

#include <fmt/format.h>
#include <netcdf.h>
#include <netcdf_mem.h>

#include "datasets/import/common/coordinates.h"
#include "datasets/import/common/text.h"
#include "support/errors.h"

namespace pairbench::importing {

// Opens from memory. Given a path, the library would treat URLs specially and pad truncated files with 0.
NetcdfFile::NetcdfFile(const SourceFile& source) : name_(source.name) {
  checkStatus(
      nc_open_mem("amber", NC_NOWRITE, source.bytes.size(), const_cast<char*>(source.bytes.data()), &id_),
      "its header");
}

NetcdfFile::~NetcdfFile() { nc_close(id_); }

std::optional<std::size_t> NetcdfFile::getDimensionLength(const char* name) const {
  int dimension = 0;
  std::size_t length = 0;
  if (nc_inq_dimid(id_, name, &dimension) != NC_NOERR) return {};
  checkStatus(nc_inq_dimlen(id_, dimension, &length), name);
  return length;
}

std::optional<int> NetcdfFile::findVariable(const char* name) const {
  int variable = 0;
  return nc_inq_varid(id_, name, &variable) == NC_NOERR ? std::optional(variable) : std::nullopt;
}

std::size_t NetcdfFile::countFrames(const char* name) const {
  int rank = 0;
  checkStatus(nc_inq_varndims(id_, findVariable(name).value(), &rank), name);
  return rank == 3 ? getDimensionLength("frame").value_or(1) : 1;
}

bool NetcdfFile::isSinglePrecision(const char* name) const {
  nc_type type = NC_NAT;
  checkStatus(nc_inq_vartype(id_, findVariable(name).value(), &type), name);
  return type == NC_FLOAT;
}

std::string NetcdfFile::readConventions() const { return readTextAttribute(NC_GLOBAL, "Conventions"); }

std::string NetcdfFile::readUnits(const char* name) const {
  const std::string units = readTextAttribute(findVariable(name).value(), "units");
  return units.substr(0, units.find('\0'));
}

std::optional<double> NetcdfFile::readScalar(const char* name, std::size_t frameIndex,
                                             std::string_view unit) const {
  const auto values = readValues(name, frameIndex, {}, unit);
  return values.empty() ? std::nullopt : std::optional(values[0]);
}

std::optional<Vec3d> NetcdfFile::readVector(const char* name, std::size_t frameIndex,
                                            std::string_view unit) const {
  const auto values = readValues(name, frameIndex, {3}, unit);
  return values.empty() ? std::nullopt : std::optional(Vec3d{values[0], values[1], values[2]});
}

std::vector<Vec3d> NetcdfFile::readAtomVectors(const char* name, std::size_t frameIndex,
                                               std::size_t atomCount, std::string_view unit) const {
  const auto values = readValues(name, frameIndex, {atomCount, 3}, unit);
  std::vector<Vec3d> vectors(values.size() / 3);
  for (std::size_t index = 0; index < values.size(); ++index) vectors[index / 3][index % 3] = values[index];
  return vectors;
}

std::vector<Vec3d> NetcdfFile::readPositions(std::size_t frameIndex, std::size_t atomCount) const {
  std::vector<Vec3d> positions = readAtomVectors("coordinates", frameIndex, atomCount, "angstrom");
  for (Vec3d& position : positions) {
    for (double& coordinate : position) coordinate /= kAngstromsPerNm;
  }
  return positions;
}

std::string NetcdfFile::readTextAttribute(int variable, const char* name) const {
  nc_type type = NC_NAT;
  std::size_t length = 0;
  if (nc_inq_att(id_, variable, name, &type, &length) != NC_NOERR || length == 0) return {};
  std::string text(length, '\0');
  if (type == NC_STRING && length == 1) {
    char* value = nullptr;
    checkStatus(nc_get_att_string(id_, variable, name, &value), name);
    text = value != nullptr ? value : "";
    nc_free_string(1, &value);
  } else {
    checkStatus(nc_get_att_text(id_, variable, name, text.data()), name);
  }
  return text;
}

std::vector<double> NetcdfFile::readValues(const char* name, std::size_t frameIndex,
                                           std::vector<std::size_t> shape, std::string_view unit) const {
  const std::optional<int> variable = findVariable(name);
  if (!variable) return {};
  int rank = 0;
  checkStatus(nc_inq_varndims(id_, *variable, &rank), name);
  std::vector<std::size_t> start(shape.size() + 1);
  if (static_cast<std::size_t>(rank) == shape.size() + 1) {
    shape.insert(shape.begin(), 1);
    start[0] = frameIndex;
  } else if (static_cast<std::size_t>(rank) != shape.size()) {
    throw InputError(fmt::format("{}: the variable {} has {} dimensions", name_, name, rank));
  }
  if (const std::string actualUnit = readUnits(name);
      !actualUnit.empty() && !normalizeKeyword(actualUnit).starts_with(unit)) {
    throw InputError(
        fmt::format("{}: the unit of {} is {}, not {}", name_, name, quoteExcerpt(actualUnit), unit));
  }
  std::size_t valueCount = 1;
  for (const std::size_t length : shape) valueCount *= length;
  std::vector<double> values(valueCount);
  checkStatus(nc_get_vara_double(id_, *variable, start.data(), shape.data(), values.data()),
              fmt::format("{} of frame {}", name, frameIndex));
  double scale = 1;
  if (std::size_t length = 0;
      nc_inq_attlen(id_, *variable, "scale_factor", &length) == NC_NOERR && length == 1) {
    checkStatus(nc_get_att_double(id_, *variable, "scale_factor", &scale), name);
  }
  for (double& value : values) value *= scale;
  return values;
}

void NetcdfFile::checkStatus(int status, std::string_view description) const {
  if (status == NC_NOERR) return;
  // A positive status is an errno value, which a read from memory returns only past the end.
  throw InputError(fmt::format("{}: cannot read {}: {}", name_, description,
                               status > 0 ? "the NetCDF file is truncated" : nc_strerror(status)));
}

}  // namespace pairbench::importing
