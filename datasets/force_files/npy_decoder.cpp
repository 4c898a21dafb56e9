// NumPy's .npy format, versions 1 to 3: a magic string, a Python dict literal as the header, and the array.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <utility>

#include "datasets/force_files/binary_numbers.h"
#include "datasets/force_files/frame_decoder.h"
#include "datasets/import/common/text.h"
#include "support/errors.h"

namespace pairbench {
namespace {

class NpyDecoder final : public FrameDecoder {
 public:
  NpyDecoder(importing::SourceFile source, ForceFileOptions options)
      : FrameDecoder(std::move(source), std::move(options)) {
    const std::string_view header = splitHeader();
    parseNumberType(getHeaderValue(header, "descr"));
    const bool isFlat = parseShape(getHeaderValue(header, "shape"));

    const std::size_t atomCount = getOptions().atomCount;
    const std::size_t frameSize = 3 * atomCount * layout_.numberSize;
    if (frameSize != 0 && data_.size() / frameSize < frameCount_) {
      failInHeader(fmt::format("the file is truncated in frame {}", data_.size() / frameSize));
    }
    if (data_.size() != frameCount_ * frameSize) {
      failInHeader("data follows the array: save all frames as one array of the shape (frames, atoms, 3)");
    }
    frameStride_ = 3 * atomCount;
    if (getHeaderValue(header, "fortran_order").starts_with("True") && !isFlat) {
      frameStride_ = 1;
      layout_.vectorStride = frameCount_;
      layout_.componentStride = frameCount_ * atomCount;
    }
  }

 private:
  std::optional<ForceFrame> decodeFrame() override {
    if (getFrameIndex() == frameCount_) return std::nullopt;
    ForceFrame frame;
    frame.forces.force = decodeVectors(data_.data() + getFrameIndex() * frameStride_ * layout_.numberSize,
                                       getOptions().atomCount, layout_);
    if (layout_.numberSize == sizeof(float)) setSinglePrecisionRounding(frame);
    scaleForces(frame, resolveUnitFactor(std::nullopt));
    return frame;
  }

  [[noreturn]] void failInHeader(std::string_view message) const {
    throw InputError(fmt::format("{}: {}", getSource().name, message));
  }

  /// Sets data_, and returns the header's text.
  std::string_view splitHeader() {
    constexpr std::size_t kVersionOffset = 6;
    constexpr std::size_t kLengthOffset = 8;
    const std::string_view bytes = getSource().bytes;
    if (bytes.size() < kLengthOffset + 4) failInHeader("the .npy header is truncated");
    const int version = static_cast<unsigned char>(bytes[kVersionOffset]);
    if (version < 1 || version > 3) failInHeader(fmt::format(".npy version {} is not supported", version));
    const char* lengthField = bytes.data() + kLengthOffset;
    const std::size_t length = version == 1 ? decodeNumber<std::uint16_t>(lengthField, std::endian::little)
                                            : decodeNumber<std::uint32_t>(lengthField, std::endian::little);
    const std::size_t start = kLengthOffset + (version == 1 ? 2 : 4);
    if (length > bytes.size() - start) failInHeader("the .npy header is truncated");
    data_ = bytes.substr(start + length);
    return bytes.substr(start, length);
  }

  /// Returns the rest of the header from the value of `key`.
  [[nodiscard]] std::string_view getHeaderValue(std::string_view header, std::string_view key) const {
    const std::string_view value =
        trimWhitespace(importing::getTextAfter(importing::getTextAfter(header, key), ":"));
    if (value.empty()) failInHeader(fmt::format("the .npy header has no '{}'", key));
    return value;
  }

  void parseNumberType(std::string_view value) {
    const std::string_view type = importing::getTextBefore(value.substr(1), value.substr(0, 1));
    if (type != "<f4" && type != "<f8" && type != ">f4" && type != ">f8") {
      failInHeader(
          fmt::format("the dtype is {}, but must be float32 or float64", importing::quoteExcerpt(type)));
    }
    layout_.byteOrder = type.front() == '<' ? std::endian::little : std::endian::big;
    layout_.numberSize = type.back() == '4' ? sizeof(float) : sizeof(double);
  }

  /// Sets frameCount_, and returns whether the array has one dimension.
  bool parseShape(std::string_view value) {
    std::string tuple(importing::getTextBefore(value.substr(1), ")"));
    std::ranges::replace(tuple, ',', ' ');
    importing::Words words;
    importing::splitWords(tuple, words);
    std::vector<std::int64_t> shape;
    for (const std::string_view word : words) shape.push_back(importing::tryParseInteger(word).value_or(-1));

    const auto atomCount = static_cast<std::int64_t>(getOptions().atomCount);
    const std::int64_t frameCount =
        shape.size() == 3 && atomCount > 0 ? std::max<std::int64_t>(shape[0], 0) : 1;
    using Shape = decltype(shape);
    if (shape != Shape{atomCount, 3} && shape != Shape{frameCount, atomCount, 3} &&
        shape != Shape{3 * atomCount}) {
      failInHeader(
          fmt::format("the shape is ({0}), but the system's {1} atoms need ({1}, 3) or (frames, {1}, 3)",
                      fmt::join(shape, ", "), atomCount));
    }
    frameCount_ = frameCount;
    return shape.size() == 1;
  }

  std::string_view data_;
  VectorLayout layout_;
  std::size_t frameCount_ = 0;
  std::size_t frameStride_ = 0;  // in numbers
};

}  // namespace

std::unique_ptr<FrameDecoder> makeNpyDecoder(importing::SourceFile source, ForceFileOptions options) {
  return std::make_unique<NpyDecoder>(std::move(source), std::move(options));
}

}  // namespace pairbench
