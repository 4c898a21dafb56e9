#include "datasets/import/openmm/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "datasets/import/common/text.h"
#include "support/errors.h"

namespace pairbench::importing {
namespace {

constexpr int kMaxPower = 64;
constexpr std::size_t kMaxExpressionLength = 10'000;
constexpr std::size_t kMaxExpressionDepth = 100;
constexpr std::size_t kMaxArgumentCount = 3;

/// The functions of OpenMM that are not powers.
std::optional<Expression::Function> findBuiltInFunction(const std::string& name) {
  static const std::map<std::string, double (*)(double)> kUnaryFunctions = {
      {"exp", std::exp},
      {"log", std::log},
      {"sin", std::sin},
      {"cos", std::cos},
      {"tan", std::tan},
      {"asin", std::asin},
      {"acos", std::acos},
      {"atan", std::atan},
      {"sinh", std::sinh},
      {"cosh", std::cosh},
      {"tanh", std::tanh},
      {"erf", std::erf},
      {"erfc", std::erfc},
      {"abs", std::fabs},
      {"ceil", std::ceil},
      {"floor", std::floor},
      {"step", [](double x) { return x >= 0 ? 1.0 : 0.0; }},
      {"delta", [](double x) { return x == 0 ? 1.0 : 0.0; }}};
  static const std::map<std::string, double (*)(double, double)> kBinaryFunctions = {
      {"min", std::fmin}, {"max", std::fmax}, {"atan2", std::atan2}};
  if (const auto entry = kUnaryFunctions.find(name); entry != kUnaryFunctions.end()) {
    return {{1, [function = entry->second](auto x) { return function(x[0]); }}};
  }
  if (const auto entry = kBinaryFunctions.find(name); entry != kBinaryFunctions.end()) {
    return {{2, [function = entry->second](auto x) { return function(x[0], x[1]); }}};
  }
  return {};
}

}  // namespace

LaurentPolynomial LaurentPolynomial::makeInvalid() {
  LaurentPolynomial result;
  result.isValid_ = false;
  return result;
}

bool LaurentPolynomial::hasOnlyPowers(std::initializer_list<int> powers) const {
  return isValid_ && std::ranges::all_of(terms(), [&](const Term& term) {
           return std::ranges::count(powers, term.power) != 0;
         });
}

double LaurentPolynomial::getCoefficient(int power) const {
  const auto term = std::ranges::find(terms(), power, &Term::power);
  return term != terms().end() ? term->coefficient : 0;
}

void LaurentPolynomial::addTerm(Term term) {
  if (term.coefficient == 0) return;
  for (std::size_t i = 0; i < termCount_; ++i) {
    if (terms_[i].power != term.power) continue;
    terms_[i].coefficient += term.coefficient;
    if (terms_[i].coefficient == 0) terms_[i] = terms_[--termCount_];
    return;
  }
  if (termCount_ == terms_.size() || std::abs(term.power) > kMaxPower) {
    isValid_ = false;
  } else {
    terms_[termCount_++] = term;
  }
}

LaurentPolynomial LaurentPolynomial::operator+(const LaurentPolynomial& other) const {
  if (!other.isValid_) return other;
  LaurentPolynomial sum = *this;
  for (const Term& term : other.terms()) sum.addTerm(term);
  return sum;
}

LaurentPolynomial LaurentPolynomial::operator*(const LaurentPolynomial& other) const {
  if (!isValid_ || !other.isValid_) return makeInvalid();
  LaurentPolynomial product;
  for (const Term& a : terms()) {
    for (const Term& b : other.terms()) product.addTerm({a.power + b.power, a.coefficient * b.coefficient});
  }
  return product;
}

LaurentPolynomial LaurentPolynomial::raiseTo(double exponent) const {
  if (!isValid_) return *this;
  if (isConstant()) return LaurentPolynomial(std::pow(getCoefficient(0), exponent));
  const auto isSmallInteger = [](double x) { return std::abs(x) <= kMaxPower && x == std::floor(x); };
  if (const double power = terms_[0].power * exponent; termCount_ == 1 && isSmallInteger(power)) {
    return LaurentPolynomial(std::pow(terms_[0].coefficient, exponent), static_cast<int>(power));
  }
  if (exponent < 0 || !isSmallInteger(exponent)) return makeInvalid();
  LaurentPolynomial product(1);
  for (int i = 0; i < static_cast<int>(exponent); ++i) product = product * *this;
  return product;
}

/// A recursive-descent parser. Its parse functions return the index of the instruction with their result.
class Expression::Parser {
 public:
  Parser(std::string_view text, const FunctionLookup& findFunction, Expression& expression)
      : text_(text), findFunction_(findFunction), expression_(expression) {
    if (text.size() > kMaxExpressionLength) {
      throw InputError(fmt::format("it is longer than the limit of {} characters", kMaxExpressionLength));
    }
    std::erase_if(text_, isWhitespace);
    definitions_.push_back({.body = getTextBefore(text_, ";")});
    for (auto list = getTextAfter(text_, ";"); !list.empty(); list = getTextAfter(list, ";")) {
      const auto definition = getTextBefore(list, ";");
      definitions_.push_back({getTextBefore(definition, "="), getTextAfter(definition, "=")});
    }
  }

  /// Definition 0 is the main expression. The others are parsed on their first use.
  std::size_t parseDefinition(std::size_t index) {
    if (!definitions_[index].resultIndex) {
      const auto outerRemainder = std::exchange(remainder_, definitions_[index].body);
      const std::size_t outerIndex = std::exchange(definitionIndex_, index);
      definitions_[index].resultIndex = parseSum();
      if (!remainder_.empty()) failWithSyntaxError();
      remainder_ = outerRemainder;
      definitionIndex_ = outerIndex;
    }
    return *definitions_[index].resultIndex;
  }

 private:
  struct Definition {
    std::string_view name, body;
    std::optional<std::size_t> resultIndex;
  };

  [[noreturn]] void failWithSyntaxError() const {
    throw InputError(
        fmt::format("syntax error at {}", remainder_.empty() ? "its end" : quoteExcerpt(remainder_)));
  }

  bool consume(char character) {
    if (!remainder_.starts_with(character)) return false;
    remainder_.remove_prefix(1);
    return true;
  }

  std::size_t emit(Instruction instruction) {
    expression_.instructions_.push_back(std::move(instruction));
    return expression_.instructions_.size() - 1;
  }

  std::size_t emitWithConstant(Operation operation, std::size_t operand, double constant) {
    return emit({operation, {operand, emit({.operation = Operation::Constant, .constant = constant})}});
  }

  std::size_t parseSum() {
    std::size_t sum = parseProduct();
    // A '-' stays in place, and is parsed as the sign of the next term.
    while (consume('+') || remainder_.starts_with('-')) sum = emit({Operation::Add, {sum, parseProduct()}});
    return sum;
  }

  std::size_t parseProduct() {
    for (std::size_t product = parsePower();;) {
      if (consume('*')) {
        product = emit({Operation::Multiply, {product, parsePower()}});
      } else if (consume('/')) {
        product =
            emit({Operation::Multiply, {product, emitWithConstant(Operation::Power, parsePower(), -1)}});
      } else {
        return product;
      }
    }
  }

  /// '^' is right-associative, and has precedence over a unary minus.
  std::size_t parsePower() {
    if (++depth_ > kMaxExpressionDepth) {
      throw InputError(fmt::format("its nesting exceeds the limit of {} levels", kMaxExpressionDepth));
    }
    std::size_t result = 0;
    if (consume('-')) {
      result = emitWithConstant(Operation::Multiply, parsePower(), -1);
    } else {
      result = parsePrimary();
      if (consume('^')) result = emit({Operation::Power, {result, parsePower()}});
    }
    --depth_;
    return result;
  }

  std::size_t parsePrimary() {
    if (consume('(')) {
      const std::size_t result = parseSum();
      if (!consume(')')) failWithSyntaxError();
      return result;
    }
    if (remainder_.find_first_of("0123456789.") == 0) {
      double value = 0;
      const auto [end, error] =
          std::from_chars(remainder_.data(), remainder_.data() + remainder_.size(), value);
      if (error != std::errc()) failWithSyntaxError();
      remainder_.remove_prefix(end - remainder_.data());
      return emit({.operation = Operation::Constant, .constant = value});
    }
    const std::string name(remainder_.substr(0, remainder_.find_first_of("+-*/^(),")));
    if (name.empty()) failWithSyntaxError();
    remainder_.remove_prefix(name.size());
    return consume('(') ? parseCall(name) : resolveName(name);
  }

  /// As in OpenMM, a definition sees only those that follow it.
  std::size_t resolveName(const std::string& name) {
    for (std::size_t index = definitionIndex_ + 1; index < definitions_.size(); ++index) {
      if (definitions_[index].name == name) return parseDefinition(index);
    }
    auto& variables = expression_.variables_;
    const std::size_t index = std::ranges::find(variables, name) - variables.begin();
    if (index == variables.size()) variables.push_back(name);
    return emit({.operation = Operation::Variable, .index = index});
  }

  std::size_t parseCall(const std::string& name) {
    std::vector<std::size_t> arguments = {parseSum()};
    while (consume(',')) arguments.push_back(parseSum());
    if (!consume(')')) failWithSyntaxError();
    const auto requireArgumentCount = [&](std::size_t count) {
      if (arguments.size() == count) return;
      throw InputError(fmt::format("{} takes {} arguments, not {}", name, count, arguments.size()));
    };
    static const std::map<std::string, double> kExponents = {
        {"sqrt", 0.5}, {"square", 2}, {"cube", 3}, {"recip", -1}};
    if (const auto exponent = kExponents.find(name); exponent != kExponents.end()) {
      requireArgumentCount(1);
      return emitWithConstant(Operation::Power, arguments[0], exponent->second);
    }
    if (name == "pow" || name == "select") {
      requireArgumentCount(name == "pow" ? 2 : 3);
      return emit({name == "pow" ? Operation::Power : Operation::Select, arguments});
    }
    auto& functions = expression_.functions_;
    const auto [entry, isNew] = functionIndices_.try_emplace(name, functions.size());
    if (isNew) {
      auto builtIn = findBuiltInFunction(name);
      functions.push_back(builtIn ? std::move(*builtIn) : findFunction_(name));
    }
    requireArgumentCount(functions[entry->second].argumentCount);
    return emit({.operation = Operation::Call, .operands = arguments, .index = entry->second});
  }

  std::string text_;  // without whitespace
  const FunctionLookup& findFunction_;
  Expression& expression_;
  std::vector<Definition> definitions_;
  std::map<std::string, std::size_t> functionIndices_;
  std::string_view remainder_;  // of the current definition
  std::size_t definitionIndex_ = 0, depth_ = 0;
};

Expression::Expression(std::string_view text, const FunctionLookup& findFunction) {
  resultIndex_ = Parser(text, findFunction, *this).parseDefinition(0);
  results_.resize(instructions_.size());
}

LaurentPolynomial Expression::evaluate(std::span<const LaurentPolynomial> values) {
  for (std::size_t i = 0; i < instructions_.size(); ++i) results_[i] = execute(instructions_[i], values);
  return results_[resultIndex_];
}

LaurentPolynomial Expression::execute(const Instruction& instruction,
                                      std::span<const LaurentPolynomial> values) const {
  const auto getOperand = [&](std::size_t i) -> const LaurentPolynomial& {
    return results_[instruction.operands[i]];
  };
  switch (instruction.operation) {
    case Operation::Constant:
      return LaurentPolynomial(instruction.constant);
    case Operation::Variable:
      return values[instruction.index];
    case Operation::Add:
      return getOperand(0) + getOperand(1);
    case Operation::Multiply:
      return getOperand(0) * getOperand(1);
    case Operation::Power:
      if (!getOperand(1).isConstant()) return LaurentPolynomial::makeInvalid();
      return getOperand(0).raiseTo(getOperand(1).getCoefficient(0));
    case Operation::Select:
      if (!getOperand(0).isConstant()) return LaurentPolynomial::makeInvalid();
      return getOperand(getOperand(0).getCoefficient(0) != 0 ? 1 : 2);
    case Operation::Call:
      break;
  }
  std::array<double, kMaxArgumentCount> arguments{};
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    if (!getOperand(i).isConstant()) return LaurentPolynomial::makeInvalid();
    arguments.at(i) = getOperand(i).getCoefficient(0);
  }
  return LaurentPolynomial(functions_[instruction.index].evaluate(arguments));
}

}  // namespace pairbench::importing
