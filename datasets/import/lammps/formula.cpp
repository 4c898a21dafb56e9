#include "datasets/import/lammps/formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numbers>

#include "datasets/import/common/text.h"
#include "support/errors.h"

namespace pairbench::importing::lammps {
namespace {

constexpr int kMaxFormulaDepth = 32;

struct BinaryOperator {
  std::string_view symbol;
  int precedence;
  double (*apply)(double, double);
};

constexpr double toNumber(bool value) { return value ? 1 : 0; }

/// All associate to the left, and bind less tightly than a sign: -2^2 is 4. A symbol precedes its prefixes.
constexpr std::array<BinaryOperator, 15> kBinaryOperators{{
    {"||", 1, [](double a, double b) { return toNumber(a != 0 || b != 0); }},
    {"|^", 1, [](double a, double b) { return toNumber((a != 0) != (b != 0)); }},
    {"&&", 2, [](double a, double b) { return toNumber(a != 0 && b != 0); }},
    {"==", 3, [](double a, double b) { return toNumber(a == b); }},
    {"!=", 3, [](double a, double b) { return toNumber(a != b); }},
    {"<=", 4, [](double a, double b) { return toNumber(a <= b); }},
    {">=", 4, [](double a, double b) { return toNumber(a >= b); }},
    {"<", 4, [](double a, double b) { return toNumber(a < b); }},
    {">", 4, [](double a, double b) { return toNumber(a > b); }},
    {"+", 5, [](double a, double b) { return a + b; }},
    {"-", 5, [](double a, double b) { return a - b; }},
    {"*", 6, [](double a, double b) { return a * b; }},
    {"/", 6, [](double a, double b) { return a / b; }},
    {"%", 6, [](double a, double b) { return std::fmod(a, b); }},
    {"^", 7, [](double a, double b) { return std::pow(a, b); }},
}};

struct MathFunction {
  std::string_view name;
  double (*apply)(double);
};

constexpr std::array<MathFunction, 11> kMathFunctions{{
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"exp", [](double x) { return std::exp(x); }},
    {"ln", [](double x) { return std::log(x); }},
    {"log", [](double x) { return std::log10(x); }},
    {"abs", [](double x) { return std::abs(x); }},
    {"sin", [](double x) { return std::sin(x); }},
    {"cos", [](double x) { return std::cos(x); }},
    {"tan", [](double x) { return std::tan(x); }},
    {"ceil", [](double x) { return std::ceil(x); }},
    {"floor", [](double x) { return std::floor(x); }},
    {"round", [](double x) { return std::round(x); }},
}};

class FormulaParser {
 public:
  FormulaParser(std::string_view formula, const std::function<double(std::string_view)>& getVariable)
      : formula_(formula), remainder_(formula), getVariable_(getVariable) {}

  double parse() {
    const double value = parseBinary(1, 0);
    if (!remainder_.empty()) fail(fmt::format("{} is unexpected", quoteExcerpt(remainder_)));
    return value;
  }

 private:
  [[noreturn]] void fail(std::string_view reason) const {
    throw InputError(fmt::format("cannot evaluate {}: {}", quoteExcerpt(formula_), reason));
  }

  bool consume(std::string_view symbol) {
    remainder_ = trimWhitespace(remainder_);
    if (!remainder_.starts_with(symbol)) return false;
    remainder_.remove_prefix(symbol.size());
    return true;
  }

  [[nodiscard]] double requireFinite(double value) const {
    if (!std::isfinite(value)) fail("a result is not finite");
    return value;
  }

  double parseBinary(int minPrecedence, int depth) {
    double value = requireFinite(parseOperand(depth));
    while (true) {
      remainder_ = trimWhitespace(remainder_);
      const auto* match = std::ranges::find_if(kBinaryOperators, [&](const BinaryOperator& entry) {
        return remainder_.starts_with(entry.symbol);
      });
      if (match == kBinaryOperators.end() || match->precedence < minPrecedence) return value;
      remainder_.remove_prefix(match->symbol.size());
      value = requireFinite(match->apply(value, parseBinary(match->precedence + 1, depth)));
    }
  }

  double parseParenthesized(int depth) {
    const double value = parseBinary(1, depth + 1);
    if (!consume(")")) fail("a ')' is missing");
    return value;
  }

  double parseOperand(int depth) {
    if (depth > kMaxFormulaDepth) fail(fmt::format("the nesting exceeds the limit of {}", kMaxFormulaDepth));
    if (consume("-")) return -parseOperand(depth + 1);
    if (consume("!")) return toNumber(parseOperand(depth + 1) == 0);
    if (consume("(")) return parseParenthesized(depth);
    if (remainder_.empty() || !isLetter(remainder_[0])) {
      double value = 0;
      const auto [end, error] =
          std::from_chars(remainder_.data(), remainder_.data() + remainder_.size(), value);
      if (error != std::errc()) fail(fmt::format("expected a number at {}", quoteExcerpt(remainder_)));
      remainder_.remove_prefix(end - remainder_.data());
      return value;
    }
    const std::string_view name(remainder_.begin(),
                                std::ranges::find_if_not(remainder_, isIdentifierCharacter));
    remainder_.remove_prefix(name.size());
    if (name.starts_with("v_")) return getVariable_(name.substr(2));
    if (name == "PI") return std::numbers::pi;
    const auto* function = std::ranges::find(kMathFunctions, name, &MathFunction::name);
    if (function == kMathFunctions.end() || !consume("("))
      fail(fmt::format("{} is not supported", quoteExcerpt(name)));
    return function->apply(parseParenthesized(depth));
  }

  std::string_view formula_, remainder_;
  const std::function<double(std::string_view)>& getVariable_;
};

}  // namespace

double evaluateFormula(std::string_view formula, const std::function<double(std::string_view)>& getVariable) {
  return FormulaParser(formula, getVariable).parse();
}

}  // namespace pairbench::importing::lammps
