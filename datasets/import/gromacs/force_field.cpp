#include "datasets/import/gromacs/force_field.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/errors.h"

namespace pairbench::importing {
namespace {

void requireLennardJones(const TopLine& line, std::size_t column) {
  const std::string name = normalizeKeyword(line.words[column]);
  if (name == "lj") return;
  if (name == "buckingham" || line.readInteger(column, "the nonbonded function", 1, 2) == 2) {
    line.fail(formatUnsupported("the Buckingham potential"));
  }
}

ForceField::Parameters readParameters(const TopLine& line, std::size_t column) {
  return {line.readReal(column, "a Lennard-Jones parameter"),
          line.readReal(column + 1, "a Lennard-Jones parameter")};
}

}  // namespace

void ForceField::readDefaults(const TopLine& line) {
  if (rule_) line.fail("[ defaults ] occurs twice");
  line.requireWords(2, "a nonbonded function and a combination rule");
  requireLennardJones(line, 0);
  constexpr std::array<std::string_view, 3> kRuleNames = {"geometric", "arithmetic", "geomsigeps"};
  const auto* name = std::ranges::find(kRuleNames, normalizeKeyword(line.words[1]));
  rule_ = static_cast<CombinationRule>(name != kRuleNames.end()
                                           ? name - kRuleNames.begin()
                                           : line.readInteger(1, "the combination rule", 1, 3) - 1);
  generatesPairs_ = line.words.size() > 2 && toLowercase(line.words[2]).starts_with('y');
  // grompp stops at the first column that is not a number, and keeps the defaults from there.
  std::array<double, 3> values = {1, 1, 12};
  for (std::size_t i = 0; i < values.size() && 3 + i < line.words.size(); ++i) {
    if (isPlainText(line.words[3 + i])) break;
    values[i] = line.readReal(3 + i, std::array{"fudgeLJ", "fudgeQQ", "the repulsion power"}[i]);
  }
  fudgeLj_ = values[0];
  fudgeQq_ = values[1];
  if (values[2] != 12) line.fail(formatUnsupported(fmt::format("a repulsion power of {}", values[2])));
}

void ForceField::readAtomType(const TopLine& line) {
  if (!rule_) line.fail("[ defaults ] must come before [ atomtypes ]");
  // The bonded type and the atomic number are optional, so the particle type's column locates the others.
  const Words& words = line.words;
  const auto isSingleLetter = [&](std::size_t column) {
    return column < words.size() && words[column].size() == 1 && isLetter(words[column][0]);
  };
  const std::size_t column = isSingleLetter(5) ? 5 : isSingleLetter(3) ? 3 : 4;
  line.requireWords(column + 3, "a name, a mass, a charge, a particle type and two parameters");
  const std::string particleType = toLowercase(words[column]);
  if (!isSingleLetter(column) || !contains("ansbvd", particleType)) {
    line.fail(fmt::format("unknown particle type {}", quoteExcerpt(words[column])));
  }
  // A later definition replaces an earlier one.
  const auto [entry, isNew] =
      typeIndices_.try_emplace(std::string(words[0]), static_cast<std::int32_t>(types_.size()));
  if (isNew) types_.emplace_back();
  types_[entry->second] = {readParameters(line, column + 1), line.readReal(column - 1, "the charge"),
                           particleType == "s", tryParseReal(words[column - 2]).value_or(0)};
}

void ForceField::readTypePair(const TopLine& line, ParametersByTypePair& destination) const {
  line.requireWords(5, "two types, a function and two parameters");
  requireLennardJones(line, 2);
  destination[std::minmax({findType(line, 0), findType(line, 1)})] = readParameters(line, 3);
}

void ForceField::readNonbondParams(const TopLine& line) { readTypePair(line, nonbondParams_); }

void ForceField::readPairType(const TopLine& line) {
  if (!pairTypeError_.empty()) return;
  try {
    if (line.words.size() > 2 && line.readInteger(2, "the function", 1, 2) != 1) {
      line.fail("only function 1 is supported in [ pairtypes ]");
    }
    readTypePair(line, pairTypes_);
    if (line.words.size() > 6 && readParameters(line, 5) != readParameters(line, 3)) {
      line.fail("a B state is not supported in [ pairtypes ]");
    }
  } catch (const InputError& error) {
    pairTypeError_ = error.what();
  }
}

std::int32_t ForceField::findType(const TopLine& line, std::size_t column) const {
  const auto entry = typeIndices_.find(line.words[column]);
  if (entry == typeIndices_.end())
    line.fail(fmt::format("unknown atom type {}", quoteExcerpt(line.words[column])));
  return entry->second;
}

LennardJonesTerms ForceField::convertParameters(const Parameters& parameters) const {
  if (rule_ == CombinationRule::GeometricC6C12) return {parameters[0], parameters[1]};
  LennardJonesTerms terms = convertSigmaEpsilon(parameters[0], parameters[1]);
  if (parameters[0] < 0) terms.c6 = 0;  // a negative sigma selects repulsion only
  return terms;
}

LennardJonesTerms ForceField::readTerms(const TopLine& line, std::size_t column) const {
  return convertParameters(readParameters(line, column));
}

LennardJonesTerms ForceField::getNonbondedTerms(std::int32_t i, std::int32_t j) const {
  if (const auto entry = nonbondParams_.find(std::minmax(i, j)); entry != nonbondParams_.end()) {
    return convertParameters(entry->second);
  }
  const Parameters& a = types_[i].parameters;
  const Parameters& b = types_[j].parameters;
  const double second = std::sqrt(a[1] * b[1]);
  if (rule_ == CombinationRule::GeometricC6C12) return {std::sqrt(a[0] * b[0]), second};
  const double sigma = rule_ == CombinationRule::ArithmeticSigma ? (std::abs(a[0]) + std::abs(b[0])) / 2
                                                                 : std::sqrt(std::abs(a[0] * b[0]));
  return convertParameters({a[0] < 0 || b[0] < 0 ? -sigma : sigma, second});
}

LennardJonesTerms ForceField::getOneFourTerms(std::int32_t i, std::int32_t j,
                                              const FileLocation& location) const {
  if (!pairTypeError_.empty()) throw InputError(pairTypeError_);
  if (const auto entry = pairTypes_.find(std::minmax(i, j)); entry != pairTypes_.end()) {
    return convertParameters(entry->second);
  }
  if (!generatesPairs_) location.fail("[ pairtypes ] has no entry for this pair, and gen-pairs is off");
  const auto [c6, c12] = getNonbondedTerms(i, j);
  return {fudgeLj_ * c6, fudgeLj_ * c12};
}

std::vector<std::int32_t> ForceField::buildTables(const std::vector<bool>& isUsed,
                                                  const FileLocation& location,
                                                  Interactions& interactions) const {
  using Overrides = std::map<std::int32_t, Parameters>;  // by the other type
  std::vector<Overrides> overrides(types_.size());
  for (const auto& [pair, parameters] : nonbondParams_) {
    if (!isUsed[pair.first] || !isUsed[pair.second]) continue;
    overrides[pair.first][pair.second] = overrides[pair.second][pair.first] = parameters;
  }
  std::map<std::pair<Parameters, Overrides>, std::int32_t> rowByKey;
  std::vector<std::int32_t> rowByType(types_.size());
  std::vector<std::int32_t> typeByRow;
  for (std::int32_t type = 0; type < std::ssize(types_); ++type) {
    if (!isUsed[type]) continue;
    Parameters parameters = types_[type].parameters;
    if (rule_ != CombinationRule::GeometricC6C12 && parameters[1] == 0)
      parameters = {};  // sigma has no effect
    const auto [entry, isNew] = rowByKey.try_emplace({parameters, std::move(overrides[type])},
                                                     static_cast<std::int32_t>(typeByRow.size()));
    if (isNew) typeByRow.push_back(type);
    if (typeByRow.size() > kMaxTypes) {
      location.fail(fmt::format("too many distinct atom types in use: the limit is {}", kMaxTypes));
    }
    rowByType[type] = entry->second;
  }
  fillTables(interactions, typeByRow.size(),
             [&](std::size_t i, std::size_t j) { return getNonbondedTerms(typeByRow[i], typeByRow[j]); });
  return rowByType;
}

}  // namespace pairbench::importing
