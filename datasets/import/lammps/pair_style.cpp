#include "datasets/import/lammps/pair_style.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/errors.h"

namespace pairbench::importing::lammps {
namespace {

struct StyleDefinition {
  std::string_view name;
  CoulombKind coulomb;
  VdwKind vdw;
};

constexpr std::array<StyleDefinition, 5> kPairStyles{{
    {"lj/cut", CoulombKind::None, VdwKind::Cutoff},
    {"lj/cut/coul/cut", CoulombKind::ReactionField, VdwKind::Cutoff},
    {"lj/cut/coul/long", CoulombKind::Ewald, VdwKind::Cutoff},
    {"lj/charmm/coul/long", CoulombKind::Ewald, VdwKind::CharmmPotentialSwitch},
    {"lj/charmmfsw/coul/long", CoulombKind::Ewald, VdwKind::LammpsForceSwitch},
}};

/// In the order of MixingRule.
constexpr std::array<std::string_view, 3> kMixingRuleNames{"geometric", "arithmetic", "sixthpower"};

std::size_t getTriangleIndex(std::size_t i, std::size_t j) { return j * (j + 1) / 2 + i; }

double mixDistances(MixingRule rule, double a, double b) {
  if (a == b) return a;  // exactly, as cut-offs are compared
  if (rule == MixingRule::SixthPower) return std::pow((std::pow(a, 6) + std::pow(b, 6)) / 2, 1.0 / 6);
  return rule == MixingRule::Geometric ? std::sqrt(a * b) : (a + b) / 2;
}

LjParameters mixParameters(MixingRule rule, const LjParameters& a, const LjParameters& b) {
  LjParameters mixed{std::sqrt(a.epsilon * b.epsilon), mixDistances(rule, a.sigma, b.sigma)};
  if (rule == MixingRule::SixthPower && mixed.sigma > 0)
    mixed.epsilon *= std::pow(a.sigma * b.sigma, 3) / std::pow(mixed.sigma, 6);
  return mixed;
}

}  // namespace

void PairStyle::setStyle(const Command& command) {
  const auto* style =
      std::ranges::find(kPairStyles, removeAcceleratorSuffix(command.getWord(0)), &StyleDefinition::name);
  if (style == kPairStyles.end()) {
    std::string advice = "the supported styles are";
    for (const StyleDefinition& entry : kPairStyles)
      advice += fmt::format("{} {}", &entry == kPairStyles.data() ? "" : ",", entry.name);
    command.rejectArgument(0, advice);
  }
  if (style->name != name) {
    *this = {};
    name = style->name;
    coulomb = style->coulomb;
    vdw = style->vdw;
    if (isSwitched(vdw)) mixingRule_ = MixingRule::Arithmetic;
  }
  const std::size_t cutoffIndex = isSwitched(vdw) ? 2 : 1;
  command.requireArgumentCount(cutoffIndex + 1, cutoffIndex + (coulomb == CoulombKind::None ? 1 : 2));
  if (isSwitched(vdw)) vdwSwitch = command.getReal(1);
  vdwCutoff = command.getPositiveReal(cutoffIndex);
  coulombCutoff = command.getPositiveReal(command.arguments.size() - 1);
  for (PairCoefficients& entry : coefficients_) {
    entry.vdwCutoff = vdwCutoff;
    entry.coulombCutoff = coulombCutoff;
  }
}

void PairStyle::modify(const Command& command) {
  if (name.empty()) command.fail("pair_modify needs an earlier pair_style");
  for (std::size_t index = 0; index < command.arguments.size(); index += 2) {
    const std::string& keyword = command.arguments[index];
    if (keyword == "mix") {
      const auto* rule = std::ranges::find(kMixingRuleNames, command.getWord(index + 1));
      if (rule == kMixingRuleNames.end()) command.rejectArgument(index + 1);
      mixingRule_ = static_cast<MixingRule>(rule - kMixingRuleNames.begin());
    } else if (keyword == "shift") {
      isShifted = command.getBoolean(index + 1) && !isSwitched(vdw);
    } else if (keyword == "tail") {
      hasTailCorrection = command.getBoolean(index + 1);
    } else if (keyword == "nofdotr") {
      --index;  // it has no value
    } else if (!isListed(keyword, "table table/disp tabinner tabinner/disp compute neigh/trim")) {
      command.rejectArgument(index);
    }
  }
}

void PairStyle::setCoefficients(const Command& command, const TypeSet& types) {
  if (name.empty()) command.fail("pair coefficients need an earlier pair_style command");
  const std::size_t count = command.arguments.size();
  command.requireArgumentCount(4, isSwitched(vdw) || coulomb == CoulombKind::ReactionField ? 6 : 5);
  const LjParameters lj{command.getReal(2), command.getReal(3)};
  PairCoefficients entry{lj, lj, vdwCutoff, coulombCutoff};
  if (count > 4 && isSwitched(vdw)) {
    entry.oneFour = {command.getReal(4), command.getReal(5)};
  } else if (count > 4) {
    entry.vdwCutoff = command.getReal(4);
    if (coulomb == CoulombKind::ReactionField) entry.coulombCutoff = command.getReal(count - 1);
  }

  IndexRange rows = types.parseTypes(command.arguments[0], command);
  IndexRange columns = types.parseTypes(command.arguments[1], command);
  const bool hasWildcard = contains(command.arguments[0], "*") || contains(command.arguments[1], "*");
  if (!hasWildcard && rows.begin > columns.begin) std::swap(rows, columns);
  if (rows.begin >= columns.end) command.fail("the type ranges contain no pair I, J with I <= J");
  coefficientIndices_.resize(getTriangleIndex(0, types.count), -1);
  for (std::int64_t j = std::max(columns.begin, rows.begin); j < columns.end; ++j) {
    std::fill_n(&coefficientIndices_[getTriangleIndex(rows.begin, j)], std::min(rows.end, j + 1) - rows.begin,
                static_cast<std::int32_t>(coefficients_.size()));
  }
  coefficients_.push_back(entry);
}

const PairCoefficients* PairStyle::findExplicit(int typeI, int typeJ) const {
  const std::size_t offset = getTriangleIndex(std::min(typeI, typeJ), std::max(typeI, typeJ));
  if (offset >= coefficientIndices_.size() || coefficientIndices_[offset] < 0) return nullptr;
  return &coefficients_[coefficientIndices_[offset]];
}

PairCoefficients PairStyle::getCoefficients(int typeI, int typeJ) const {
  if (const PairCoefficients* entry = findExplicit(typeI, typeJ)) return *entry;
  const PairCoefficients* a = findExplicit(typeI, typeI);
  const PairCoefficients* b = findExplicit(typeJ, typeJ);
  if (a == nullptr || b == nullptr)
    throw InputError(
        fmt::format("atom type {} has no pair coefficients", (a == nullptr ? typeI : typeJ) + 1));
  return {mixParameters(mixingRule_, a->lj, b->lj), mixParameters(mixingRule_, a->oneFour, b->oneFour),
          mixDistances(mixingRule_, a->vdwCutoff, b->vdwCutoff),
          mixDistances(mixingRule_, a->coulombCutoff, b->coulombCutoff)};
}

std::string PairStyle::formatLabel() const {
  return fmt::format("pair_style {} with {} mixing", name,
                     kMixingRuleNames[static_cast<std::size_t>(mixingRule_)]);
}

}  // namespace pairbench::importing::lammps
