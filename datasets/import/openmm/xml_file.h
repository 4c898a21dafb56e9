#pragma once

#include <optional>
#include <pugixml.hpp>
#include <string>
#include <vector>

#include "datasets/import/common/text.h"
#include "engine/model/system.h"

namespace pairbench::importing {

using XmlNode = pugi::xml_node;

/// A parsed file from OpenMM's XmlSerializer, whose errors give the line of an element.
///
/// A DOM of the whole file would take 1 kB per atom. Each chunk of consecutive lines with one list item each,
/// such as <Particle/>, is therefore a placeholder in the DOM, which ItemReader parses on demand.
class XmlFile {
 public:
  /// Iterates over the children of a list.
  class ItemReader {
   public:
    ItemReader(const XmlFile& file, XmlNode list) : file_(file), nextChild_(list.first_child()) {}
    /// Returns an empty node at the end. The result is valid until the next call.
    XmlNode next();

   private:
    const XmlFile& file_;
    XmlNode nextChild_, nextInChunk_;
    pugi::xml_document chunkDocument_;
  };

  /// `source` must outlive the object.
  explicit XmlFile(const SourceFile& source);

  [[nodiscard]] XmlNode root() const { return document_.document_element(); }
  [[noreturn]] void fail(XmlNode node, std::string_view text) const;

  [[nodiscard]] XmlNode getChild(XmlNode node, const char* name) const;
  /// `defaultValue` is for attributes that older versions of OpenMM do not write.
  [[nodiscard]] double readReal(XmlNode node, const char* name,
                                std::optional<double> defaultValue = {}) const;
  /// Reads an integer from 0 to `count` - 1.
  [[nodiscard]] std::int32_t readIndex(XmlNode node, const char* name, std::size_t count) const;
  [[nodiscard]] Vec3d readVector(XmlNode node) const {
    return {readReal(node, "x"), readReal(node, "y"), readReal(node, "z")};
  }
  /// Returns zeros if the file has no box.
  [[nodiscard]] Box readBox() const;
  /// Reads the attributes p1 and p2, in ascending order.
  [[nodiscard]] AtomPair readAtomPair(XmlNode node, std::size_t atomCount) const;

  [[nodiscard]] std::size_t countItems(XmlNode list) const;

 private:
  struct Chunk {
    std::string_view text;
    std::int64_t firstLine = 1;
    std::size_t itemCount = 0;
  };

  /// Returns null unless `node` is a chunk's placeholder.
  [[nodiscard]] const Chunk* findChunk(XmlNode node) const;
  void parseChunk(const Chunk& chunk, pugi::xml_document& document) const;
  [[nodiscard]] FileLocation getLocation(const Chunk& chunk, std::ptrdiff_t offset) const;

  std::string_view name_;
  std::string skeleton_;  // the file with placeholders for its chunks, and the same line numbers
  std::vector<Chunk> chunks_;
  pugi::xml_document document_;
};

}  // namespace pairbench::importing
