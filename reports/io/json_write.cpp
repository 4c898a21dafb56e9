// Writes results, baselines and their schema.
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "reports/io/fields.h"
#include "reports/io/json.h"

namespace pairbench::reports {
namespace {

using OutputJson = nlohmann::ordered_json;

std::string dumpCompact(const OutputJson& json) {
  return json.dump(-1, ' ', false, OutputJson::error_handler_t::replace);
}

/// Keeps an array of primitives, or a flat object in an array, on one line. That makes files a third of the
/// size, and lets grep return a whole phase.
void appendIndented(const OutputJson& json, const std::string& indent, bool inArray, std::string& text) {
  const auto isPrimitive = [](const OutputJson& item) { return item.is_primitive(); };
  if (json.is_primitive() || json.empty() ||
      ((inArray || json.is_array()) && std::ranges::all_of(json, isPrimitive))) {
    text += dumpCompact(json);
    return;
  }
  const std::string innerIndent = indent + "  ";
  text += json.is_array() ? '[' : '{';
  for (auto item = json.begin(); item != json.end(); ++item) {
    text.append(item == json.begin() ? "\n" : ",\n").append(innerIndent);
    if (json.is_object()) text.append(quoteJsonString(item.key())).append(": ");
    appendIndented(*item, innerIndent, json.is_array(), text);
  }
  text.append("\n").append(indent).append(json.is_array() ? "]" : "}");
}

std::string formatDocument(const OutputJson& json) {
  std::string text;
  appendIndented(json, "", false, text);
  return text + '\n';
}

struct JsonWriter {
  OutputJson object = OutputJson::object();

  template <class T>
  static OutputJson encodeValue(const T& value) {
    if constexpr (ScalarType<T>) {
      return value;
    } else if constexpr (std::floating_point<T>) {
      // Not null, which a script's `<` would treat as a small number.
      if (std::isnan(value)) return "nan";
      return std::isinf(value) ? OutputJson(value > 0 ? "inf" : "-inf") : OutputJson(value);
    } else if constexpr (std::is_enum_v<T>) {
      return getEnumName(value);
    } else if constexpr (OptionalType<T>) {
      return value ? encodeValue(*value) : OutputJson();
    } else if constexpr (VectorType<T> || TripleType<T>) {
      OutputJson list = OutputJson::array();
      for (const auto& item : value) list.push_back(encodeValue(item));
      return list;
    } else {
      JsonWriter writer;
      visitFields(writer, value);
      return std::move(writer.object);
    }
  }

  void addField(const char* name, OutputJson value) { object[name] = std::move(value); }
  void operator()(const char* name, const auto& member, const char* /*description*/) {
    addField(name, encodeValue(member));
  }
  void visitDefaulted(const char* name, const auto& member, const char* /*description*/) {
    addField(name, encodeValue(member));
  }
  void visitDerived(const char* name, auto value, const char* /*description*/) {
    addField(name, encodeValue(value()));
  }
};

struct SchemaWriter {
  OutputJson properties = OutputJson::object();
  OutputJson required = OutputJson::array();

  static OutputJson makeKeyword(const char* name, OutputJson value) {
    OutputJson schema;
    schema[name] = std::move(value);
    return schema;
  }

  template <class T>
  static OutputJson describeType() {
    if constexpr (std::same_as<T, bool>) {
      return makeKeyword("type", "boolean");
    } else if constexpr (ScalarType<T>) {
      return makeKeyword("type", std::integral<T> ? "integer" : "string");
    } else if constexpr (std::floating_point<T>) {
      return makeKeyword("$ref", "#/$defs/number");
    } else if constexpr (std::is_enum_v<T>) {
      return makeKeyword("enum", getEnumNames(T{}));
    } else if constexpr (OptionalType<T>) {
      return makeKeyword(
          "anyOf", OutputJson::array({describeType<typename T::value_type>(), makeKeyword("type", "null")}));
    } else if constexpr (VectorType<T> || TripleType<T>) {
      OutputJson schema = makeKeyword("type", "array");
      schema["items"] = describeType<typename T::value_type>();
      if (TripleType<T>) schema["minItems"] = schema["maxItems"] = 3;
      return schema;
    } else if constexpr (std::same_as<T, Check>) {
      return makeKeyword("$ref", "#/$defs/check");
    } else if constexpr (std::same_as<T, DeviceRecord>) {
      return makeKeyword("$ref", "#/$defs/device");
    } else if constexpr (std::same_as<T, Verification>) {
      return makeKeyword("$ref", "#/$defs/verification");
    } else {
      return describeRecord<T>();
    }
  }

  template <class T>
  static OutputJson describeRecord() {
    SchemaWriter writer;
    const T example{};
    visitFields(writer, example);
    return writer.buildSchema();
  }

  OutputJson buildSchema() {
    OutputJson schema = makeKeyword("type", "object");
    schema["required"] = std::move(required);
    schema["properties"] = std::move(properties);
    return schema;
  }
  void addField(const char* name, OutputJson schema, const char* description, bool isRequired) {
    if (*description != '\0') schema["description"] = description;
    properties[name] = std::move(schema);
    if (isRequired) required.push_back(name);
  }
  template <class T>
  void operator()(const char* name, const T& /*member*/, const char* description) {
    addField(name, describeType<T>(), description, !OptionalType<T>);
  }
  template <class T>
  void visitDefaulted(const char* name, const T& /*member*/, const char* description) {
    addField(name, describeType<T>(), description, false);
  }
  void visitDerived(const char* name, auto value, const char* description) {
    addField(name, describeType<decltype(value())>(), description, !OptionalType<decltype(value())>);
  }
};

}  // namespace

std::string quoteJsonString(std::string_view text) { return dumpCompact(text); }

std::string toJson(const Result& result) { return formatDocument(JsonWriter::encodeValue(result)); }
std::string toJson(const Baseline& baseline) { return formatDocument(JsonWriter::encodeValue(baseline)); }

std::string generateResultSchema() {
  OutputJson schema = SchemaWriter::makeKeyword("$schema", "https://json-schema.org/draft/2020-12/schema");
  schema["title"] = fmt::format("pairbench result, schema_version {}", kSchemaVersion);
  schema.update(SchemaWriter::describeRecord<Result>());
  OutputJson& definitions = schema["$defs"];
  definitions["number"]["anyOf"] =
      OutputJson::array({SchemaWriter::makeKeyword("type", "number"),
                         SchemaWriter::makeKeyword("enum", {"nan", "inf", "-inf"})});
  definitions["check"] = SchemaWriter::describeRecord<Check>();
  definitions["device"] = SchemaWriter::describeRecord<DeviceRecord>();
  definitions["verification"] = SchemaWriter::describeRecord<Verification>();
  definitions["baseline"] = SchemaWriter::describeRecord<Baseline>();
  definitions["minimal_record"] = SchemaWriter::describeRecord<MinimalRecord>();
  return formatDocument(schema);
}

}  // namespace pairbench::reports
