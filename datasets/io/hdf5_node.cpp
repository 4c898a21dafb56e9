#include "datasets/io/hdf5_node.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>

#include "datasets/model/physics.h"
#include "engine/model/errors.h"

namespace pairbench::hdf5 {
namespace {

constexpr hssize_t kMaxAttributeValues = 16;
constexpr std::size_t kMaxAttributeBytes = 1 << 20;
constexpr double kMaxDeflateRatio = 1032;
constexpr double kAlwaysAllowedBytes = 64e6;

/// Returns a double, which no declared shape overflows.
double countElements(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
}

std::size_t countValues(const Handle& attribute) {
  return checkStatus(H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*attribute))));
}

bool isNumeric(H5T_class_t kind) { return kind == H5T_INTEGER || kind == H5T_ENUM || kind == H5T_FLOAT; }

herr_t rejectExternalLink(const char* /*parentFile*/, const char* /*parentGroup*/, const char* targetFile,
                          const char* /*targetObject*/, unsigned* /*flags*/, hid_t /*access*/, void* target) {
  *static_cast<std::optional<std::string>*>(target) = targetFile;
  return -1;
}

/// The callback of H5Literate and H5Aiterate2.
template <typename Info>
herr_t collectName(hid_t /*parent*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

/// Reads `count` strings of fixed or variable length. `readInto` fills a buffer of elements of `type`.
template <typename ReadInto>
std::vector<std::string> readStrings(const Handle& type, std::size_t count, ReadInto readInto) {
  std::vector<std::string> values;
  if (H5Tis_variable_str(*type) > 0) {
    std::vector<char*> pointers(count);
    readInto(pointers.data());
    for (char* pointer : pointers) {
      values.emplace_back(pointer != nullptr ? pointer : "");
      H5free_memory(pointer);
    }
    return values;
  }
  const std::size_t width = H5Tget_size(*type);
  std::string padded(count * width, '\0');
  readInto(padded.data());
  for (std::size_t begin = 0; begin < padded.size(); begin += width) {
    const std::string_view field = std::string_view(padded).substr(begin, width);
    values.emplace_back(field.substr(0, field.find('\0')));
  }
  return values;
}

template <typename Value>
std::optional<Value> getSingleValue(const std::vector<Value>& values, const Node& node,
                                    std::string_view name) {
  if (values.size() > 1) node.throwError(fmt::format("has several values in its attribute {}", name));
  return values.empty() ? std::nullopt : std::optional(values.front());
}

}  // namespace

Node::Node(Handle handle, std::string path, double fileBytes)
    : handle_(std::move(handle)), path_(std::move(path)), fileBytes_(fileBytes) {}

// The file stays open for as long as any of its objects does.
Node Node::openRoot(const Handle& file) {
  hsize_t bytes = 0;
  checkStatus(H5Fget_filesize(*file, &bytes));
  return {Handle(H5Gopen2(*file, "/", H5P_DEFAULT)), "", static_cast<double>(bytes)};
}

Node Node::openFile(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw InputError(error ? error.message() : "not a regular file");
  }
  const Handle access = createFileAccessList();
  return openRoot(Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access), "not a readable HDF5 file"));
}

Node Node::openImage(std::string_view bytes) {
  const Handle access = createFileAccessList();
  checkStatus(H5Pset_fapl_core(*access, 1 << 16, false));
  checkStatus(H5Pset_file_image(*access, const_cast<char*>(bytes.data()), bytes.size()));  // copies the bytes
  // The core driver requires the name of a file that does not exist.
  return openRoot(Handle(H5Fopen("/dev/null/image", H5F_ACC_RDONLY, *access), "not a readable HDF5 file"));
}

void Node::throwError(std::string_view predicate) const {
  throw InputError(fmt::format("{} {}", path_.empty() ? "/" : path_, predicate));
}

bool Node::isGroup() const { return H5Iget_type(*handle_) == H5I_GROUP; }

std::vector<std::string> Node::listChildNames() const {
  if (!isGroup()) throwError("must be a group");
  std::vector<std::string> names;
  checkStatus(H5Literate(*handle_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collectName<H5L_info_t>, &names),
              path_);
  return names;
}

std::vector<std::string> Node::listAttributeNames() const {
  std::vector<std::string> names;
  checkStatus(H5Aiterate2(*handle_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collectName<H5A_info_t>, &names),
              path_);
  return names;
}

std::optional<std::string> Node::matchName(const std::vector<std::string>& names,
                                           std::string_view key) const {
  const std::string normalizedKey = normalizeName(key);
  std::optional<std::string> match;
  for (const std::string& name : names) {
    if (normalizeName(name) != normalizedKey) continue;
    if (match) throwError(fmt::format("has both {:?} and {:?}: keep only one of them", *match, name));
    match = name;
  }
  return match;
}

std::optional<Node> Node::findDirectChild(const std::string& key) const {
  const auto name = matchName(listChildNames(), key);
  if (!name) return std::nullopt;
  const std::string path = fmt::format("{}/{}", path_, *name);
  std::optional<std::string> externalFile;
  const Handle access(H5Pcreate(H5P_LINK_ACCESS));
  checkStatus(H5Pset_elink_cb(*access, rejectExternalLink, &externalFile));
  const hid_t object = H5Oopen(*handle_, name->c_str(), *access);
  if (externalFile) {
    throw InputError(
        fmt::format("{} is an external link to {:?}, and no other file is opened", path, *externalFile));
  }
  Node child(Handle(object, path), path, fileBytes_);
  if (!child.isGroup()) child.rejectExternalData();
  return child;
}

void Node::rejectExternalData() const {
  const Handle creation(H5Dget_create_plist(*handle_), path_);
  if (H5Pget_layout(*creation) == H5D_VIRTUAL)
    throwError("is a virtual dataset, and no other file is opened");
  if (H5Pget_external_count(*creation) != 0) throwError("uses external storage, and no other file is opened");
  for (int index = 0; index < H5Pget_nfilters(*creation); ++index) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(*creation, index, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
    if (filter >= H5Z_FILTER_RESERVED || H5Zfilter_avail(filter) <= 0) {
      throwError(fmt::format("needs the plugin filter {} {:?}, and no plugin is loaded: save it with gzip",
                             filter, std::string_view(name.data())));
    }
  }
}

std::optional<Node> Node::findChild(std::string_view path) const {
  std::optional<Node> node;
  for (const auto& component : std::filesystem::path(path)) {
    node = (node ? *node : *this).findDirectChild(component.string());
    if (!node) break;
  }
  return node;
}

Node Node::getChild(std::string_view path) const {
  auto node = findChild(path);
  if (!node) throw InputError(fmt::format("{}/{} is missing", path_, path));
  return std::move(*node);
}

std::optional<Handle> Node::findAttribute(std::string_view key) const {
  const auto name = matchName(listAttributeNames(), key);
  if (!name) return std::nullopt;
  Handle attribute(H5Aopen(*handle_, name->c_str(), H5P_DEFAULT), path_);
  if (countValues(attribute) == 0) return std::nullopt;
  if (countValues(attribute) > kMaxAttributeValues ||
      H5Tget_size(*Handle(H5Aget_type(*attribute))) > kMaxAttributeBytes) {
    throwError(fmt::format("has an attribute {} that is too large: the limit is {} values of {} bytes", *name,
                           kMaxAttributeValues, kMaxAttributeBytes));
  }
  return attribute;
}

std::vector<double> Node::readNumbersAttribute(std::string_view name) const {
  const auto attribute = findAttribute(name);
  if (!attribute) return {};
  if (!isNumeric(H5Tget_class(*Handle(H5Aget_type(**attribute))))) {
    throwError(fmt::format("has an attribute {} that is not a number", name));
  }
  std::vector<double> values(countValues(*attribute));
  checkStatus(H5Aread(**attribute, H5T_NATIVE_DOUBLE, values.data()), path_);
  return values;
}

std::vector<std::string> Node::readStringsAttribute(std::string_view name) const {
  const auto attribute = findAttribute(name);
  if (!attribute) return {};
  const Handle type(H5Aget_type(**attribute));
  if (H5Tget_class(*type) != H5T_STRING)
    throwError(fmt::format("has an attribute {} that is not text", name));
  return readStrings(type, countValues(*attribute),
                     [&](void* buffer) { checkStatus(H5Aread(**attribute, *type, buffer), path_); });
}

std::optional<double> Node::readNumberAttribute(std::string_view name) const {
  return getSingleValue(readNumbersAttribute(name), *this, name);
}

std::optional<std::string> Node::readStringAttribute(std::string_view name) const {
  return getSingleValue(readStringsAttribute(name), *this, name);
}

Handle Node::getDataType() const {
  if (isGroup()) throwError("must be a dataset, not a group");
  return Handle(H5Dget_type(*handle_), path_);
}

std::size_t Node::getElementBytes() const { return H5Tget_size(*getDataType()); }

Shape Node::getShape() const {
  if (isGroup()) throwError("must be a dataset, not a group");
  const Handle space(H5Dget_space(*handle_), path_);
  if (H5Sget_simple_extent_type(*space) == H5S_NULL) return {0};
  Shape extents(checkStatus(H5Sget_simple_extent_ndims(*space)));
  checkStatus(H5Sget_simple_extent_dims(*space, extents.data(), nullptr));
  return extents;
}

Shape Node::getChunkShape() const {
  Shape chunk(getShape().size(), 1);
  const Handle creation(H5Dget_create_plist(*handle_));
  if (H5Pget_layout(*creation) == H5D_CHUNKED) {
    checkStatus(H5Pget_chunk(*creation, static_cast<int>(chunk.size()), chunk.data()), path_);
  }
  return chunk;
}

void Node::requireShape(bool isValid, std::string_view expectedShape) const {
  if (!isValid) {
    throwError(fmt::format("has the shape ({}), but must be {}", fmt::join(getShape(), ", "), expectedShape));
  }
}

void Node::requireStored(const Shape& count) const {
  const auto elementBytes = static_cast<double>(getElementBytes());
  for (const Shape& shape : {count, getChunkShape()}) {
    if (countElements(shape) * elementBytes > kAlwaysAllowedBytes + kMaxDeflateRatio * fileBytes_) {
      throwError(fmt::format("declares the shape ({}), which a file of {} bytes cannot hold",
                             fmt::join(shape, ", "), fileBytes_));
    }
  }
}

template <typename Number>
void Node::requireElementType() const {
  const H5T_class_t kind = H5Tget_class(*getDataType());
  if (!isNumeric(kind)) throwError("must hold numbers");
  if (std::is_integral_v<Number> && kind == H5T_FLOAT) throwError("must hold integers");
}

template <typename Number>
void Node::readAll(Number* values) const {
  if (countElements(getShape()) == 0) return;
  requireElementType<Number>();
  requireStored(getShape());
  checkStatus(H5Dread(*handle_, getNativeType<Number>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values), path_);
}

std::vector<double> Node::readReals(double factor) const {
  requireStored(getShape());
  std::vector<double> values(static_cast<std::size_t>(countElements(getShape())));
  readReals(values.data(), factor);
  return values;
}

void Node::readReals(double* values, double factor) const {
  readAll(values);
  for (double& value : std::span(values, static_cast<std::size_t>(countElements(getShape()))))
    value *= factor;
}

// HDF5 clamps wider values to the int32 range, whose ends are not valid indices.
void Node::readIntegers(std::int32_t* values) const { readAll(values); }

template <typename Number>
std::vector<Number> Node::readBlock(const Shape& start, const Shape& count) const {
  if (countElements(count) == 0) return {};
  requireElementType<Number>();
  requireStored(count);
  std::vector<Number> values(static_cast<std::size_t>(countElements(count)));
  const Hyperslab block(*handle_, start, count);
  checkStatus(H5Dread(*handle_, getNativeType<Number>(), *block.memorySpace, *block.fileSpace, H5P_DEFAULT,
                      values.data()),
              path_);
  return values;
}

std::vector<double> Node::readRealBlock(const Shape& start, const Shape& count) const {
  return readBlock<double>(start, count);
}

std::vector<std::int64_t> Node::readIntegerBlock(const Shape& start, const Shape& count) const {
  return readBlock<std::int64_t>(start, count);
}

std::vector<std::string> Node::readStringBlock(const Shape& start, const Shape& count) const {
  const Handle type = getDataType();
  if (H5Tget_class(*type) != H5T_STRING) throwError("must hold strings");
  requireStored(count);
  const Hyperslab block(*handle_, start, count);
  return readStrings(type, static_cast<std::size_t>(countElements(count)), [&](void* buffer) {
    checkStatus(H5Dread(*handle_, *type, *block.memorySpace, *block.fileSpace, H5P_DEFAULT, buffer), path_);
  });
}

}  // namespace pairbench::hdf5
