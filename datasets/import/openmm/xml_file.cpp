#include "datasets/import/openmm/xml_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace pairbench::importing {
namespace {

constexpr const char* kPlaceholderName = "pairbench-chunk";
constexpr std::size_t kMaxItemsPerChunk = 256;  // keeps a chunk's DOM in the CPU cache

/// With no other angle bracket, the line cannot open or close anything else, a comment included.
bool isSingleListItem(std::string_view line) {
  constexpr std::array<std::string_view, 10> kItemTags = {
      "<Particle", "<Position", "<Exception", "<Exclusion", "<Constraint",
      "<Velocity", "<Bond",     "<Angle",     "<Torsion",   "<Value"};
  const auto name = takeWord(line);
  line = trimWhitespace(line);
  return std::ranges::find(kItemTags, name) != kItemTags.end() && line.ends_with("/>") &&
         !contains(line, "<") && line.find('>') == line.size() - 1;
}

}  // namespace

XmlFile::XmlFile(const SourceFile& source) : name_(source.name) {
  bool isInChunk = false;
  for (LineReader lines(source); lines.next(); skeleton_ += '\n') {
    const auto text = lines.text();
    const bool continuesChunk =
        std::exchange(isInChunk, isSingleListItem(text)) && chunks_.back().itemCount < kMaxItemsPerChunk;
    if (!isInChunk) {
      skeleton_ += text;
      continue;
    }
    if (!continuesChunk) {
      skeleton_ += fmt::format("<{} index='{}'/>", kPlaceholderName, chunks_.size());
      chunks_.push_back({text, lines.line});
    }
    chunks_.back().text = {chunks_.back().text.begin(), text.end()};
    ++chunks_.back().itemCount;
  }
  parseChunk({skeleton_}, document_);
}

void XmlFile::parseChunk(const Chunk& chunk, pugi::xml_document& document) const {
  const auto result =
      document.load_buffer(chunk.text.data(), chunk.text.size(), pugi::parse_escapes, pugi::encoding_utf8);
  if (!result)
    getLocation(chunk, result.offset)
        .fail(fmt::format("this is not well-formed XML: {}", result.description()));
}

FileLocation XmlFile::getLocation(const Chunk& chunk, std::ptrdiff_t offset) const {
  return {name_, chunk.firstLine +
                     std::ranges::count(chunk.text.substr(0, std::max<std::ptrdiff_t>(offset, 0)), '\n')};
}

const XmlFile::Chunk* XmlFile::findChunk(XmlNode node) const {
  return std::string_view(node.name()) == kPlaceholderName
             ? &chunks_[readIndex(node, "index", chunks_.size())]
             : nullptr;
}

XmlNode XmlFile::ItemReader::next() {
  if (!nextInChunk_.empty()) return std::exchange(nextInChunk_, nextInChunk_.next_sibling());
  const XmlNode node = std::exchange(nextChild_, nextChild_.next_sibling());
  const Chunk* chunk = file_.findChunk(node);
  if (chunk == nullptr) return node;
  file_.parseChunk(*chunk, chunkDocument_);
  // A declaration in front of the items tells fail() which chunk they are from.
  const XmlNode first = chunkDocument_.first_child();
  chunkDocument_.prepend_child(pugi::node_declaration).append_attribute("index") =
      chunk - file_.chunks_.data();
  nextInChunk_ = first.next_sibling();
  return first;
}

void XmlFile::fail(XmlNode node, std::string_view text) const {
  const bool isInSkeleton = node.root() == document_.root();
  const Chunk chunk =
      isInSkeleton ? Chunk{skeleton_} : chunks_.at(node.root().first_child().attribute("index").as_ullong());
  getLocation(chunk, node.offset_debug()).fail(text);
}

XmlNode XmlFile::getChild(XmlNode node, const char* name) const {
  const XmlNode child = node.child(name);
  if (!child) fail(node, fmt::format("<{}> has no <{}>", node.name(), name));
  return child;
}

double XmlFile::readReal(XmlNode node, const char* name, std::optional<double> defaultValue) const {
  const auto attribute = node.attribute(name);
  const auto value = attribute.empty() ? defaultValue : tryParseReal(trimWhitespace(attribute.value()));
  if (!value)
    fail(node, fmt::format("{} of <{}> must be a number, not {}", name, node.name(),
                           quoteExcerpt(attribute.value())));
  return *value;
}

std::int32_t XmlFile::readIndex(XmlNode node, const char* name, std::size_t count) const {
  const double value = readReal(node, name);
  if (value < 0 || value >= static_cast<double>(count) || value != std::floor(value)) {
    fail(node, fmt::format("{} of <{}> must be a non-negative integer below {}, not {}", name, node.name(),
                           count, value));
  }
  return static_cast<std::int32_t>(value);
}

Box XmlFile::readBox() const {
  const XmlNode vectors = root().child("PeriodicBoxVectors");
  if (!vectors) return {};
  return {readVector(getChild(vectors, "A")), readVector(getChild(vectors, "B")),
          readVector(getChild(vectors, "C"))};
}

std::size_t XmlFile::countItems(XmlNode list) const {
  std::size_t count = 0;
  for (const XmlNode node : list) {
    const Chunk* chunk = findChunk(node);
    count += chunk != nullptr ? chunk->itemCount : 1;
  }
  return count;
}

AtomPair XmlFile::readAtomPair(XmlNode node, std::size_t atomCount) const {
  const auto i = readIndex(node, "p1", atomCount);
  const auto j = readIndex(node, "p2", atomCount);
  return {std::min(i, j), std::max(i, j)};
}

}  // namespace pairbench::importing
