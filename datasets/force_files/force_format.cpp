#include "datasets/force_files/force_format.h"

#include <fmt/format.h>

#include <utility>

#include "datasets/import/amber/amber.h"
#include "datasets/import/common/text.h"
#include "support/errors.h"

namespace pairbench {
namespace {

/// Tests the first line that is neither blank nor a comment.
bool isLammpsDump(const importing::SourceFile& source) {
  for (importing::LineReader lines(source); lines.next();) {
    const std::string_view line = trimWhitespace(lines.text());
    if (!line.empty() && !line.starts_with('#')) return toLowercase(line.substr(0, 5)) == "item:";
  }
  return false;
}

}  // namespace

ForceFormat detectForceFormat(const importing::SourceFile& source) {
  using namespace std::string_view_literals;
  const std::string_view bytes = source.bytes;
  if (bytes.starts_with("\x89HDF")) {
    return importing::contains(importing::readNetcdfConventions(source), "AMBER") ? ForceFormat::AmberNetcdf
                                                                                  : ForceFormat::Hdf5;
  }
  if (bytes.starts_with("CDF\1") || bytes.starts_with("CDF\2") || bytes.starts_with("CDF\5")) {
    return ForceFormat::AmberNetcdf;
  }
  if (bytes.starts_with("\0\0\x07\xC9"sv)) return ForceFormat::Trr;
  if (bytes.starts_with("\x93NUMPY")) return ForceFormat::Npy;
  for (const auto& [magic, reason] : {
           std::pair("\0\0\x07\xCB"sv, "an XTC file has no forces: use the TRR file"),
           {"\x1F\x8B"sv, "this is a compressed file: decompress it first"},
           {"\x28\xB5\x2F\xFD"sv, "this is a compressed file: decompress it first"},
           {"PK\3\4"sv, "this is a ZIP archive, such as .npz: write the forces with numpy.save"},
           {"\xFF\xFE"sv, "this is UTF-16 text: save it as UTF-8"},
           {"\xFE\xFF"sv, "this is UTF-16 text: save it as UTF-8"},
       }) {
    if (bytes.starts_with(magic)) throw InputError(fmt::format("{}: {}", source.name, reason));
  }
  return isLammpsDump(source) ? ForceFormat::LammpsDump : ForceFormat::Columns;
}

std::unique_ptr<FrameDecoder> makeFrameDecoder(ForceFormat format, importing::SourceFile source,
                                               ForceFileOptions options) {
  switch (format) {
    case ForceFormat::Trr:
      return makeTrrDecoder(std::move(source), std::move(options));
    case ForceFormat::AmberNetcdf:
      return makeNetcdfDecoder(std::move(source), std::move(options));
    case ForceFormat::Npy:
      return makeNpyDecoder(std::move(source), std::move(options));
    case ForceFormat::LammpsDump:
      return makeLammpsDumpDecoder(std::move(source), std::move(options));
    case ForceFormat::Columns:
      return makeColumnDecoder(std::move(source), std::move(options));
    case ForceFormat::Hdf5:
      break;
  }
  return nullptr;
}

}  // namespace pairbench
