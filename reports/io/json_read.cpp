// Reads results and baselines. Each error names the field's path.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <exception>
#include <filesystem>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "reports/analysis/measurements.h"
#include "reports/io/fields.h"
#include "reports/io/json.h"
#include "support/errors.h"
#include "support/input_file.h"

namespace pairbench::reports {
namespace {

constexpr std::size_t kMaxJsonBytes = std::size_t{256} << 20;

/// The parser inserts members with operator[], and would silently keep the last of two with one key.
template <class Key, class Value, class Compare, class Allocator>
struct UniqueKeyMap : std::map<Key, Value, Compare, Allocator> {
  using std::map<Key, Value, Compare, Allocator>::map;

  Value& operator[](const Key& key) {
    const auto [entry, inserted] = this->try_emplace(key);
    if (!inserted) throw InputError(fmt::format("the key \"{}\" is given twice", sanitizeText(key)));
    return entry->second;
  }
};

using InputJson = nlohmann::basic_json<UniqueKeyMap>;

InputJson parseJson(std::string_view text, const std::string& source) {
  try {
    return InputJson::parse(text);
  } catch (const InputJson::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.parse_error.101] parse error at..."
    throw InputError(
        source + " is not valid JSON in UTF-8:" + sanitizeText(message.substr(message.find(']') + 1, 200)));
  } catch (const InputError& error) {
    throw InputError(source + ": " + error.what());
  }
}

/// A JSON value with its path in the document, and the field visitor that decodes it.
struct JsonReader {
  const InputJson& json;
  const JsonReader* parent = nullptr;
  std::string_view key;  // the source name at the root; empty for an array element
  std::size_t index = 0;

  [[nodiscard]] std::string formatPath() const {
    if (parent == nullptr) return std::string(key) + ": ";
    if (key.empty()) return fmt::format("{}[{}]", parent->formatPath(), index);
    return fmt::format("{}{}{}", parent->formatPath(), parent->parent == nullptr ? "" : ".", key);
  }
  [[noreturn]] void throwError(std::string_view message) const {
    throw InputError(fmt::format("{} {}", formatPath(), message));
  }
  /// Empty unless the value is a string.
  [[nodiscard]] std::string_view getString() const {
    return json.is_string() ? std::string_view(json.get_ref<const std::string&>()) : "";
  }
  /// Null if the value is not an object, or has no such member.
  [[nodiscard]] const InputJson* findMember(const char* name) const {
    const auto member = json.find(std::string_view(name));
    return member == json.end() ? nullptr : &*member;
  }

  void decodeValue(bool& value) const {
    if (!json.is_boolean()) throwError("must be true or false");
    value = json.get<bool>();
  }
  void decodeValue(std::string& value) const {
    if (!json.is_string()) throwError("must be a string");
    value = getString();
  }
  void decodeValue(double& value) const {
    const std::string_view text = getString();
    if (!json.is_number() && text != "nan" && text != "inf" && text != "-inf") throwError("must be a number");
    value = json.is_number() ? json.get<double>() : std::stod(std::string(text));
  }
  template <class T>
  void decodeValue(T& value) const {
    if constexpr (std::integral<T>) {
      const double maxValue = std::min(0x1p53, static_cast<double>(std::numeric_limits<T>::max()));
      const double number = json.is_number() ? json.get<double>() : NAN;
      if (!(std::abs(number) <= maxValue) || number != std::floor(number))
        throwError(fmt::format("must be an integer of magnitude at most {:.0f}", maxValue));
      value = static_cast<T>(number);
    } else if constexpr (std::is_enum_v<T>) {
      const auto names = getEnumNames(value);
      const auto found = std::ranges::find(names, getString());
      if (found == names.end()) throwError(fmt::format("must be one of {}", fmt::join(names, ", ")));
      value = static_cast<T>(found - names.begin());
    } else if constexpr (OptionalType<T>) {
      if (!json.is_null()) decodeValue(value.emplace());
    } else if constexpr (VectorType<T> || TripleType<T>) {
      if (!json.is_array()) throwError("must be an array");
      if constexpr (VectorType<T>) value.resize(json.size());
      if (json.size() != value.size()) throwError("must have three elements");
      for (std::size_t i = 0; i < value.size(); ++i) JsonReader{json[i], this, {}, i}.decodeValue(value[i]);
    } else {
      if (!json.is_object()) throwError("must be an object");
      visitFields(*this, value);
    }
  }

  template <class T>
  void operator()(const char* name, T& member, const char* /*description*/) const {
    if (const InputJson* item = findMember(name)) {
      JsonReader{*item, this, name}.decodeValue(member);
    } else if (!OptionalType<T>) {
      JsonReader{json, this, name}.throwError("is missing");
    }
  }
  void visitDefaulted(const char* name, auto& member, const char* /*description*/) const {
    if (const InputJson* item = findMember(name)) JsonReader{*item, this, name}.decodeValue(member);
  }
  void visitDerived(const char* /*name*/, auto /*computeValue*/, const char* /*description*/) const {}
};

JsonReader openDocument(const InputJson& json, const std::string& source) {
  const JsonReader document{json, nullptr, source};
  if (document.findMember("schema_version") == nullptr) {
    throw InputError(source + " is not a pairbench result: it has no schema_version");
  }
  int version = 0;
  document("schema_version", version, "");
  if (version < 1 || version > kSchemaVersion) {
    throw InputError(fmt::format("{} has schema_version {}, but this pairbench reads up to {}", source,
                                 version, kSchemaVersion));
  }
  return document;
}

Result decodeResult(const JsonReader& document) {
  Result result;
  if (document.findMember("runs") != nullptr) {
    document.decodeValue(result);
  } else {
    MinimalRecord record;
    document.decodeValue(record);
    result = {.version = record.version,
              .command = record.command,
              .host = record.host,
              .started = record.started,
              .complete = true,
              .timings = record.timings};
  }
  // A stored failure is kept even if its cause is in a field that this release does not know.
  bool passed = false;
  document("passed", passed, "");
  if (!passed && evaluateVerdict(result).passed) {
    result.checks.push_back({"passed", Outcome::Failed, "the file has \"passed\": false"});
  }
  return result;
}

void validateBaseline(const Baseline& baseline, const std::string& source) {
  if (baseline.entries.empty()) throw InputError(source + ": the baseline has no entries");
  std::map<MeasurementKey, double> valueByKey;
  for (const auto& [model, measurement, sampleCount] : baseline.entries) {
    const MeasurementKey key = makeMeasurementKey(model, measurement);
    const std::string subject = sanitizeText(source + ": " + formatMeasurementKey(key));
    if (!isPositiveFinite(measurement.value))
      throw InputError(fmt::format("{} is {}, but must be positive and finite", subject, measurement.value));
    const double firstValue = valueByKey.try_emplace(key, measurement.value).first->second;
    if (firstValue != measurement.value)
      throw InputError(fmt::format("{} has two values, {} and {}", subject, firstValue, measurement.value));
  }
}

std::vector<StoredResult> listDistinctFiles(std::span<const std::string> files) {
  std::vector<StoredResult> distinct;
  std::set<std::filesystem::path> canonicalPaths;
  for (const std::string& file : files) {
    std::error_code error;  // reading the file reports it
    const std::filesystem::path path = std::filesystem::canonical(file, error);
    if (canonicalPaths.insert(error ? std::filesystem::path(file) : path).second) distinct.push_back({file});
  }
  return distinct;
}

}  // namespace

Result parseResult(std::string_view json, const std::string& source) {
  const InputJson root = parseJson(json, source);
  const JsonReader document = openDocument(root, source);
  if (document.findMember("baseline") != nullptr)
    throw InputError(source + " is a baseline, not a result: give it to --baseline");
  return decodeResult(document);
}

Baseline parseBaseline(std::string_view json, const std::string& source) {
  const InputJson root = parseJson(json, source);
  const JsonReader document = openDocument(root, source);
  if (document.findMember("baseline") == nullptr) {
    const Result result = decodeResult(document);
    try {
      return makeBaseline({&result, 1});
    } catch (const InputError& error) {
      throw InputError(source + ": " + error.what());
    }
  }
  Baseline baseline;
  document.decodeValue(baseline);
  validateBaseline(baseline, source);
  return baseline;
}

Result readResult(const std::string& path) { return parseResult(readInput(path, kMaxJsonBytes), path); }
Baseline readBaseline(const std::string& path) { return parseBaseline(readInput(path, kMaxJsonBytes), path); }

std::vector<StoredResult> readResults(std::span<const std::string> files) {
  std::vector<StoredResult> results = listDistinctFiles(files);
  std::vector<std::exception_ptr> exceptions(results.size());
  std::size_t unreadableCount = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : unreadableCount)
  for (std::size_t i = 0; i < results.size(); ++i) {
    try {
      results[i].result = readResult(results[i].file);
    } catch (const InputError& error) {
      results[i].result.error = Error{ErrorKind::Input, error.what()};
      ++unreadableCount;
    } catch (...) {
      exceptions[i] = std::current_exception();
    }
  }
  for (const std::exception_ptr& exception : exceptions) {
    if (exception) std::rethrow_exception(exception);
  }
  if (unreadableCount > 0 && unreadableCount == results.size())
    throw InputError(results[0].result.error->message);
  return results;
}

}  // namespace pairbench::reports
