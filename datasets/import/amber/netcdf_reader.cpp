#include <fmt/format.h>

#include <algorithm>

#include "datasets/import/amber/amber.h"
#include "datasets/import/amber/netcdf_file.h"
#include "support/errors.h"

namespace pairbench::importing {

std::string readNetcdfConventions(const SourceFile& source) {
  try {
    return NetcdfFile(source).readConventions();
  } catch (const InputError&) {
    return {};
  }
}

Coordinates readAmberNetcdf(const SourceFile& source, const FrameRequest& request) {
  const NetcdfFile file(source);
  Coordinates coordinates{source.name, request};
  const std::size_t atomCount = file.getDimensionLength("atom").value_or(0);
  const std::size_t storedFrameCount = file.getDimensionLength("frame").value_or(1);
  const std::size_t frameCount = std::min(storedFrameCount, request.maxFrames);
  coordinates.checkLimits(frameCount, atomCount);
  if (atomCount > 0) coordinates.checkAtomCount(atomCount);
  // A NetCDF-4 file may be compressed.
  if (source.bytes.starts_with("CDF") && frameCount * atomCount * sizeof(Vec3f) > source.bytes.size()) {
    throw InputError(fmt::format("{}: the NetCDF file is truncated", source.name));
  }
  coordinates.hasMoreFrames = storedFrameCount > frameCount;
  for (std::size_t index = 0; index < frameCount; ++index) {
    const std::vector<Vec3d> positions = file.readPositions(index, atomCount);
    if (positions.empty()) {
      throw InputError(fmt::format("{}: this NetCDF file has no AMBER coordinates", source.name));
    }
    const auto lengths = file.readVector("cell_lengths", index, "angstrom");
    const Box box =
        lengths ? coordinates.convertCell(*lengths, file.readVector("cell_angles", index, "degree")) : Box{};
    coordinates.addFrame(box, positions, file.readScalar("time", index, "picosecond"));
  }
  return coordinates;
}

}  // namespace pairbench::importing
