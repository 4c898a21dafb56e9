// Read access to HDF5 groups, datasets and attributes. Private to datasets/io.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/io/hdf5_handle.h"

namespace pairbench::hdf5 {

/// A group or dataset of an untrusted file: no method opens another file, and requireStored() bounds
/// allocations. Errors are InputError, and name the path within the file.
///
/// Children and attributes are looked up by normalizeName(), so "Epsilon-R" matches "epsilon_r". Two names
/// that match one key are an error.
class Node {
 public:
  static Node openFile(const std::filesystem::path& path);
  static Node openImage(std::string_view bytes);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Throws InputError with the path followed by `predicate`.
  [[noreturn]] void throwError(std::string_view predicate) const;

  [[nodiscard]] bool isGroup() const;
  [[nodiscard]] std::vector<std::string> listChildNames() const;
  /// `path` is relative, and may have several components.
  [[nodiscard]] std::optional<Node> findChild(std::string_view path) const;
  [[nodiscard]] Node getChild(std::string_view path) const;

  [[nodiscard]] std::vector<std::string> listAttributeNames() const;
  /// An absent attribute gives an empty result.
  [[nodiscard]] std::vector<double> readNumbersAttribute(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> readStringsAttribute(std::string_view name) const;
  [[nodiscard]] std::optional<double> readNumberAttribute(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> readStringAttribute(std::string_view name) const;

  [[nodiscard]] Shape getShape() const;
  /// All ones if the dataset is not chunked.
  [[nodiscard]] Shape getChunkShape() const;
  [[nodiscard]] std::size_t getElementBytes() const;
  /// Throws an error that names `expectedShape` unless `isValid`.
  void requireShape(bool isValid, std::string_view expectedShape) const;
  /// Throws if the file is too small to store a block of this shape. Call it before allocating the block.
  void requireStored(const Shape& count) const;

  /// These read the whole dataset, whose shape the caller has checked. Reals are multiplied by `factor`.
  [[nodiscard]] std::vector<double> readReals(double factor) const;
  void readReals(double* values, double factor) const;
  void readIntegers(std::int32_t* values) const;
  /// These read a hyperslab.
  [[nodiscard]] std::vector<double> readRealBlock(const Shape& start, const Shape& count) const;
  [[nodiscard]] std::vector<std::int64_t> readIntegerBlock(const Shape& start, const Shape& count) const;
  [[nodiscard]] std::vector<std::string> readStringBlock(const Shape& start, const Shape& count) const;

 private:
  Node(Handle handle, std::string path, double fileBytes);
  static Node openRoot(const Handle& file);
  [[nodiscard]] std::optional<std::string> matchName(const std::vector<std::string>& names,
                                                     std::string_view key) const;
  [[nodiscard]] std::optional<Node> findDirectChild(const std::string& key) const;
  [[nodiscard]] std::optional<Handle> findAttribute(std::string_view key) const;
  void rejectExternalData() const;
  [[nodiscard]] Handle getDataType() const;
  template <typename Number>
  void requireElementType() const;
  template <typename Number>
  void readAll(Number* values) const;
  template <typename Number>
  [[nodiscard]] std::vector<Number> readBlock(const Shape& start, const Shape& count) const;

  Handle handle_;
  std::string path_;
  double fileBytes_;
};

}  // namespace pairbench::hdf5
