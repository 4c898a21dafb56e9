// The variable `forces` of an AMBER NetCDF trajectory, with `coordinates` and the cell if the file has them.
#include <utility>

#include "datasets/force_files/frame_decoder.h"
#include "datasets/import/amber/netcdf_file.h"
#include "datasets/import/common/coordinates.h"
#include "support/errors.h"

namespace pairbench {
namespace {

class NetcdfDecoder final : public FrameDecoder {
 public:
  NetcdfDecoder(importing::SourceFile source, ForceFileOptions options)
      : FrameDecoder(std::move(source), std::move(options)), file_(getSource()) {
    if (!file_.findVariable("forces")) {
      failInFrame("the NetCDF file has no variable `forces`: AMBER writes it with ntwf = -1 or ntwf > 0");
    }
    checkAtomCount(file_.getDimensionLength("atom").value_or(0));
  }

 private:
  std::optional<ForceFrame> decodeFrame() override {
    const std::size_t index = getFrameIndex();
    if (index == file_.countFrames("forces")) return std::nullopt;
    const std::size_t atomCount = getOptions().atomCount;
    ForceFrame frame;
    frame.forces.force = file_.readAtomVectors("forces", index, atomCount, "");
    if (file_.isSinglePrecision("forces")) setSinglePrecisionRounding(frame);
    const std::string units = file_.readUnits("forces");
    scaleForces(frame, resolveUnitFactor(units.empty() ? "kilocalorie/mole/angstrom" : units));

    frame.positions = file_.readPositions(index, atomCount);
    if (const auto lengths = file_.readVector("cell_lengths", index, "angstrom")) {
      const Vec3d angles = file_.readVector("cell_angles", index, "degree").value_or(Vec3d{90, 90, 90});
      try {
        frame.box = importing::convertCellToBox(*lengths, angles);
      } catch (const InputError& error) {
        failInFrame(error.what());
      }
    }
    return frame;
  }

  importing::NetcdfFile file_;
};

}  // namespace

std::unique_ptr<FrameDecoder> makeNetcdfDecoder(importing::SourceFile source, ForceFileOptions options) {
  return std::make_unique<NetcdfDecoder>(std::move(source), std::move(options));
}

}  // namespace pairbench
