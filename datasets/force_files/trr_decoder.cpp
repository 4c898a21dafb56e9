// GROMACS's TRR format. Each frame is an XDR header with the byte size of each block, followed by the blocks.
#include <fmt/format.h>

#include <cstdint>
#include <utility>

#include "datasets/force_files/binary_numbers.h"
#include "datasets/force_files/frame_decoder.h"

namespace pairbench {
namespace {

class TrrDecoder final : public FrameDecoder {
 public:
  using FrameDecoder::FrameDecoder;

 private:
  /// Sizes are in bytes, and are 0 for an absent block.
  struct Header {
    std::size_t boxSize = 0, tensorSize = 0, positionSize = 0, velocitySize = 0, forceSize = 0;
    std::size_t numberSize = 0;
  };

  std::optional<ForceFrame> decodeFrame() override {
    while (offset_ < getSource().bytes.size()) {
      const Header header = readHeader();
      const char* box = takeBytes(header.boxSize);
      takeBytes(header.tensorSize);
      const char* positions = takeBytes(header.positionSize);
      takeBytes(header.velocitySize);
      const char* forces = takeBytes(header.forceSize);
      if (header.forceSize == 0) continue;

      const VectorLayout layout{header.numberSize};
      ForceFrame frame;
      frame.forces.force = decodeVectors(forces, getOptions().atomCount, layout);
      if (header.numberSize == sizeof(float)) setSinglePrecisionRounding(frame);
      scaleForces(frame, resolveUnitFactor("kJ/mol/nm"));
      if (header.positionSize != 0)
        frame.positions = decodeVectors(positions, getOptions().atomCount, layout);
      if (header.boxSize != 0) std::ranges::copy(decodeVectors(box, 3, layout), frame.box.emplace().begin());
      return frame;
    }
    if (getFrameIndex() == 0) failInFrame("the TRR file has no forces: set nstfout in the .mdp file");
    return std::nullopt;
  }

  Header readHeader() {
    constexpr std::size_t kMagicNumber = 1993;
    if (readInteger() != kMagicNumber) {
      failInFrame(fmt::format("there is no TRR frame header at byte {}", offset_ - 4));
    }
    readInteger();                           // the length of the version string, with its terminator
    takeBytes((readInteger() + 3) / 4 * 4);  // the version string, padded to 4 bytes
    std::array<std::size_t, 13> fields{};
    for (std::size_t& field : fields) field = readInteger();
    const auto [inputRecordSize, energySize, boxSize, virialSize, pressureSize, topologySize, symbolSize,
                positionSize, velocitySize, forceSize, atomCount, step, energyCount] = fields;
    checkAtomCount(atomCount);

    // The header does not state the precision, which follows from the size of any block.
    const std::size_t vectorBlockSize = std::max({positionSize, velocitySize, forceSize});
    const std::size_t numberSize =
        boxSize != 0 ? boxSize / 9 : vectorBlockSize / std::max<std::size_t>(3 * atomCount, 1);
    const auto isValidSize = [&](std::size_t size, std::size_t vectorCount) {
      return size == 0 || size == 3 * vectorCount * numberSize;
    };
    const bool isValid = (numberSize == sizeof(float) || numberSize == sizeof(double)) &&
                         inputRecordSize + energySize + topologySize + symbolSize == 0 &&
                         isValidSize(boxSize, 3) && isValidSize(virialSize, 3) &&
                         isValidSize(pressureSize, 3) && isValidSize(positionSize, atomCount) &&
                         isValidSize(velocitySize, atomCount) && isValidSize(forceSize, atomCount);
    if (!isValid) failInFrame("the block sizes in the TRR header fit neither single nor double precision");
    takeBytes(2 * numberSize);  // the time and lambda
    return {boxSize, virialSize + pressureSize, positionSize, velocitySize, forceSize, numberSize};
  }

  const char* takeBytes(std::size_t count) {
    const std::string_view bytes = getSource().bytes;
    if (count > bytes.size() - offset_) {
      failInFrame(fmt::format("the TRR file is truncated at byte {}", bytes.size()));
    }
    return bytes.data() + std::exchange(offset_, offset_ + count);
  }

  std::size_t readInteger() { return decodeNumber<std::uint32_t>(takeBytes(4), std::endian::big); }

  std::size_t offset_ = 0;
};

}  // namespace

std::unique_ptr<FrameDecoder> makeTrrDecoder(importing::SourceFile source, ForceFileOptions options) {
  return std::make_unique<TrrDecoder>(std::move(source), std::move(options));
}

}  // namespace pairbench
