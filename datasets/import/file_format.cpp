#include "datasets/import/file_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>

#include "datasets/import/amber/amber.h"
#include "datasets/import/common/text.h"
#include "support/errors.h"

namespace pairbench::importing {
namespace {

using namespace std::string_view_literals;

struct FormatInfo {
  std::string_view name;
  Role role;
  std::string_view extensions;  // each is followed by a space
};

/// In the order of Format.
constexpr std::array<FormatInfo, 18> kFormats = {{
    {"GROMACS topology", Role::Topology, ".top "},
    {"GROMACS run input", Role::Topology, ".tpr "},
    {"dump of a GROMACS run input", Role::Topology, ""},
    {"AMBER topology", Role::Topology, ".prmtop .parm7 "},
    {"OpenMM System", Role::Topology, ".xml "},
    {"LAMMPS input script", Role::Topology, ""},
    {"GROMACS run parameters", Role::Settings, ".mdp "},
    {"OpenMM Integrator", Role::Settings, ""},
    {"GROMACS coordinates", Role::Coordinates, ".gro "},
    {"AMBER coordinates", Role::Coordinates, ".inpcrd .rst7 "},
    {"AMBER NetCDF restart", Role::Coordinates, ".ncrst "},
    {"OpenMM State", Role::Coordinates, ""},
    {"LAMMPS data file", Role::Coordinates, ""},
    {"AMBER NetCDF trajectory", Role::Frames, ""},
    {"H5MD trajectory", Role::Frames, ""},
    {"XTC trajectory", Role::Frames, ""},
    {"TRR trajectory", Role::Frames, ""},
    {"DCD trajectory", Role::Frames, ""},
}};

constexpr std::int64_t kMaxScannedLines = 10'000;
constexpr std::size_t kMaxScannedBytes = 1 << 20;

[[noreturn]] void rejectFile(const SourceFile& source, std::string_view reason) {
  throw InputError(fmt::format("{}: {}", source.name, reason));
}

Format selectNetcdfFormat(std::string_view conventions) {
  return contains(conventions, "AMBERRESTART") ? Format::NetcdfRestart : Format::NetcdfTrajectory;
}

/// NetCDF-4 is stored as HDF5, like H5MD.
Format detectHdf5Format(const SourceFile& source) {
  // The search for the attribute's name keeps the NetCDF library from parsing H5MD files.
  if (!contains(source.bytes.substr(0, kMaxScannedBytes), "Conventions")) return Format::H5md;
  const std::string conventions = readNetcdfConventions(source);
  return contains(conventions, "AMBER") ? selectNetcdfFormat(conventions) : Format::H5md;
}

std::optional<Format> detectBinaryFormat(const SourceFile& source) {
  const auto head = source.bytes.substr(0, 4096);
  const auto hasMagic = [&](std::size_t offset, std::string_view magic) {
    return offset < head.size() && head.substr(offset).starts_with(magic);
  };
  if (hasMagic(0, "\x89HDF")) return detectHdf5Format(source);
  if (hasMagic(0, "CDF\1") || hasMagic(0, "CDF\2") || hasMagic(0, "CDF\5")) return selectNetcdfFormat(head);
  // XDR files start with a big-endian number: 1995 or 2023, 1993, and 171817.
  if (hasMagic(0, "\0\0\x07\xCB"sv) || hasMagic(0, "\0\0\x07\xE7"sv)) return Format::Xtc;
  if (hasMagic(0, "\0\0\x07\xC9"sv)) return Format::Trr;
  if (hasMagic(0, "\0\x02\x9F\x29"sv)) {
    rejectFile(source, "a GROMACS checkpoint cannot be read: convert it to .gro with gmx trjconv");
  }
  if (hasMagic(0, "\0\0"sv) && hasMagic(8, "VERSION")) return Format::Tpr;
  if (contains(head.substr(0, 4), "\0"sv) && (hasMagic(4, "CORD") || hasMagic(8, "CORD"))) return Format::Dcd;
  if (hasMagic(0, "\x1F\x8B") || hasMagic(0, "PK\3\4")) {
    rejectFile(source, "this is a compressed file: decompress it first");
  }
  if (hasMagic(0, "\xFF\xFE") || hasMagic(0, "\xFE\xFF"))
    rejectFile(source, "this is UTF-16 text: save it as UTF-8");
  return {};
}

bool isOldPrmtopPointerLine(std::string_view text) {
  Words words;
  splitColumns(text.substr(0, 200), 6, words);
  return words.size() == 12 &&
         std::ranges::all_of(words, [](auto word) { return tryParseInteger(word).has_value(); });
}

/// These formats start with a title of free text, so only the second and third lines identify them.
std::optional<Format> detectTitledFormat(const SourceFile& source) {
  LineReader lines(source);
  if (!lines.next() || !lines.next()) return {};
  auto header = lines.text();
  if (!lines.next()) return {};
  if (isOldPrmtopPointerLine(header) && isOldPrmtopPointerLine(lines.text())) {
    rejectFile(
        source,
        "this is an old-format prmtop file (before AMBER 7, without %FLAG lines), which is not supported: "
        "convert it with ParmEd or with cpptraj's parmwrite");
  }
  const auto firstAtom = lines.text().substr(0, 200);
  if (!tryParseInteger(takeWord(header)) || std::ranges::count(firstAtom, '.') < 3) return {};
  Words words;
  splitColumns(firstAtom, 12, words);
  const bool hasOverflowed = words[0].starts_with("******");  // longer than a .gro file's residue number
  return hasOverflowed || (contains(words[0], ".") && tryParseReal(words[0])) ? Format::AmberRestart
                                                                              : Format::Gro;
}

/// Returns whether `matches` accepts the words of a line, without its '#' comment. The search ends at a line
/// that starts a part of a GROMACS, AMBER or XML file.
template <typename Predicate>
bool hasLammpsLine(const SourceFile& source, Predicate matches) {
  Words words;
  for (LineReader lines(source); lines.next() && lines.line <= kMaxScannedLines;) {
    splitWords(getTextBefore(lines.text().substr(0, 200), "#"), words);
    if (lines.line > 1 && !words.empty() && contains("[%<", words[0].substr(0, 1))) return false;
    if (words.size() > 1 && !contains(words[1], "=") && matches(words)) return true;
  }
  return false;
}

std::optional<Format> detectLammpsFormat(const SourceFile& source) {
  if (hasLammpsLine(source, [](const Words& words) {
        return words.size() == 3 && words[1] == "atom" && words[2] == "types" && tryParseInteger(words[0]);
      })) {
    return Format::LammpsData;
  }
  const bool isScript = hasLammpsLine(source, [](const Words& words) {
    return words[0] == "read_data" || words[0] == "atom_style" || words[0] == "pair_style" ||
           words[0] == "read_restart";
  });
  return isScript ? std::optional(Format::LammpsScript) : std::nullopt;
}

/// A script may leave its whole system to included files.
std::optional<Format> detectLammpsInclude(const SourceFile& source) {
  const bool isScript =
      hasLammpsLine(source, [](const Words& words) { return words.size() == 2 && words[0] == "include"; });
  return isScript ? std::optional(Format::LammpsScript) : std::nullopt;
}

std::optional<Format> detectXmlFormat(const SourceFile& source) {
  // A parse that fails at the truncation still yields the root element.
  const auto head = source.bytes.substr(0, 65536);
  pugi::xml_document document;
  document.load_buffer(head.data(), head.size(), pugi::parse_minimal, pugi::encoding_utf8);
  const auto root = document.document_element();
  const std::string_view type = root.attribute("type").as_string(root.name());
  if (type == "System") return Format::OpenmmSystem;
  if (type == "State") return Format::OpenmmState;
  if (type.ends_with("Integrator")) return Format::OpenmmIntegrator;
  if (type.empty()) return {};
  rejectFile(source,
             fmt::format("this XML file contains {}, not an OpenMM System or State from XmlSerializer",
                         quoteExcerpt(type)));
}

/// grompp ignores any text before the first section, so a section or a directive on any line identifies a
/// topology.
std::optional<Format> detectTopFormat(const SourceFile& source) {
  for (LineReader lines(source); lines.next() && lines.line <= kMaxScannedLines;) {
    auto text = trimWhitespace(getTextBefore(lines.text(), ";"));
    if (text.starts_with("%FLAG")) return {};  // a prmtop file's title is also free text
    if (text.starts_with('[')) return Format::Top;
    if (!text.starts_with('#')) continue;
    text.remove_prefix(1);
    const auto directive = takeWord(text);
    const bool hasFileName = text.find_first_of("\"<") != std::string_view::npos;
    if (directive == "include" && hasFileName) return Format::Top;
  }
  return {};
}

std::optional<Format> detectOtherTextFormat(const SourceFile& source) {
  for (LineReader lines(source); lines.next() && lines.line <= kMaxScannedLines;) {
    const auto text = trimWhitespace(getTextBefore(lines.text(), ";"));
    auto remainder = text;
    const std::string firstWord = normalizeKeyword(takeWord(remainder).substr(0, 100));
    if (text.starts_with('<')) return detectXmlFormat(source);
    if (firstWord == "%version" || firstWord == "%flag") {
      if (!contains(source.bytes.substr(0, kMaxScannedBytes), "%FLAG ATOMIC_COORDS_")) return Format::Prmtop;
      rejectFile(
          source,
          "this is an AMOEBA restart file, and AMOEBA's multipoles and polarisation are not supported");
    }
    if (firstWord == "inputrec:") return Format::Dump;
    if (firstWord == "psf" && lines.line == 1) {
      rejectFile(
          source,
          "a PSF file has no Lennard-Jones parameters. Have CHARMM-GUI write GROMACS input, and import its "
          "gromacs/ directory");
    }
    if (text.starts_with("ATOM ") || text.starts_with("HETATM") || text.starts_with("CRYST1")) {
      rejectFile(source,
                 "PDB files cannot be read: convert it to .gro with gmx editconf, or save an OpenMM State");
    }
    if (text.starts_with("ITEM: "))
      rejectFile(source, "this is a LAMMPS dump, which only verify --forces reads");
    if (firstWord == "&cntrl")
      rejectFile(source, "AMBER's mdin files are not read: specify the cut-off with --cutoff");
    const auto name = trimWhitespace(getTextBefore(text, "="));
    if (contains(text, "=") && !name.empty() &&
        std::ranges::all_of(name, [](char c) { return isIdentifierCharacter(c) || c == '-'; })) {
      return Format::Mdp;
    }
  }
  return {};
}

}  // namespace

Role getRole(Format format) { return kFormats[static_cast<std::size_t>(format)].role; }

std::string_view getFormatName(Format format) { return kFormats[static_cast<std::size_t>(format)].name; }

std::optional<Format> findFormatByExtension(const std::filesystem::path& path) {
  const std::string extension = toLowercase(path.extension().string()) + ' ';
  const auto* info = std::ranges::find_if(kFormats, [&](const auto& entry) {
    return extension.size() > 2 && contains(entry.extensions, extension);
  });
  return info == kFormats.end() ? std::nullopt : std::optional(static_cast<Format>(info - kFormats.begin()));
}

Format detectFormat(const SourceFile& source) {
  for (const auto detect : {detectBinaryFormat, detectLammpsFormat, detectTitledFormat, detectTopFormat,
                            detectOtherTextFormat, detectLammpsInclude}) {
    if (const auto format = detect(source)) return *format;
  }
  const auto format = findFormatByExtension(source.name);
  // An empty .mdp file selects all defaults.
  if (source.bytes.empty() && format != Format::Mdp) rejectFile(source, "the file is empty");
  if (!format)
    rejectFile(source, "this is not a GROMACS, AMBER, OpenMM or LAMMPS input, nor a supported trajectory");
  return *format;
}

}  // namespace pairbench::importing
