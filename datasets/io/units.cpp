#include "datasets/io/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "engine/model/errors.h"
#include "support/strings.h"

namespace pairbench {
namespace {

struct Quantity {
  double scale = 1;
  std::array<int, 5> powers{};  // of length, time, charge, molar energy and moles
  double energyScale = 1;       // the part of `scale` that comes from energy units
};

constexpr std::size_t kEnergyDimension = 3;

struct NamedUnit {
  std::string_view names;  // lower case, each between spaces
  Quantity quantity;
};

constexpr std::array kUnits{
    NamedUnit{" nm nanometer nanometers nanometre nanometres ", {1, {1}}},
    NamedUnit{" a \u00c5 \u00e5 \u212b ang angstrom angstroms \u00c5ngstr\u00f6m \u00e5ngstr\u00f6m ",
              {0.1, {1}}},
    NamedUnit{" pm ", {1e-3, {1}}},
    NamedUnit{" m ", {1e9, {1}}},
    NamedUnit{" bohr ", {0.0529177210903, {1}}},
    NamedUnit{" fs femtosecond femtoseconds ", {1e-3, {0, 1}}},
    NamedUnit{" ps picosecond picoseconds ", {1, {0, 1}}},
    NamedUnit{" ns nanosecond nanoseconds ", {1e3, {0, 1}}},
    NamedUnit{" akma ", {0.04888821, {0, 1}}},
    NamedUnit{" s second seconds ", {1e12, {0, 1}}},
    NamedUnit{" e ", {1, {0, 0, 1}}},
    NamedUnit{" j ", {1e-3, {0, 0, 0, 1, 1}}},
    NamedUnit{" kj kilojoule kilojoules ", {1, {0, 0, 0, 1, 1}}},
    NamedUnit{" kcal kilocalorie kilocalories ", {4.184, {0, 0, 0, 1, 1}}},
    NamedUnit{" ev ", {96.48533212331, {0, 0, 0, 1}}},
    NamedUnit{" mol mole ", {1, {0, 0, 0, 0, 1}}},
};

bool consumePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Consumes a number or a unit's name.
std::optional<Quantity> consumeBase(std::string_view& text) {
  Quantity number;
  if (std::isdigit(static_cast<unsigned char>(text.front())) != 0) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number.scale);
    text.remove_prefix(end - text.data());
    return error == std::errc() ? std::optional(number) : std::nullopt;
  }
  const auto name = text.substr(0, text.find_first_of(" */()^+-0123456789"));
  text.remove_prefix(name.size());
  for (const auto& unit : kUnits) {
    if (unit.names.find(fmt::format(" {} ", name)) != std::string_view::npos) return unit.quantity;
  }
  return std::nullopt;
}

/// Consumes "6", "+6", "-1", "^6" or "**6". The power is 1 if there is none.
int consumePower(std::string_view& text) {
  if (!consumePrefix(text, "**")) consumePrefix(text, "^");
  consumePrefix(text, "+");
  std::int8_t power = 1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), power);
  text.remove_prefix(end - text.data());
  return error == std::errc::result_out_of_range ? INT8_MAX : power;
}

std::optional<Quantity> parseUnit(std::string_view text) {
  Quantity product;
  int groupSign = 1;  // -1 inside "/(...)"
  int sign = 1;       // -1 just after "/"
  while (!text.empty()) {
    if (consumePrefix(text, " ") || consumePrefix(text, "*")) continue;
    if (consumePrefix(text, "/")) {
      sign = -1;
    } else if (consumePrefix(text, "(")) {
      groupSign = std::exchange(sign, 1);
    } else if (consumePrefix(text, ")")) {
      groupSign = 1;
    } else {
      const auto base = consumeBase(text);
      if (!base) return std::nullopt;
      const int power = consumePower(text) * groupSign * std::exchange(sign, 1);
      product.scale *= std::pow(base->scale, power);
      if (base->powers[kEnergyDimension] != 0) product.energyScale *= std::pow(base->scale, power);
      for (std::size_t i = 0; i < product.powers.size(); ++i) product.powers[i] += power * base->powers[i];
    }
  }
  return product;
}

}  // namespace

double computeUnitFactor(std::string_view unit, std::string_view targetUnit) {
  const auto from = parseUnit(trimAndLowercase(unit));
  const auto to = parseUnit(trimAndLowercase(targetUnit));
  if (!from || !to || from->powers != to->powers || !std::isnormal(from->scale)) {
    throw InputError(fmt::format("the unit {:?} cannot be converted to {}", unit, targetUnit));
  }
  return from->scale / to->scale;
}

double computeEnergyFactor(std::string_view unit) {
  return parseUnit(trimAndLowercase(unit)).value().energyScale;
}

}  // namespace pairbench
