// Evaluates the expressions of OpenMM's custom forces symbolically in the distance r. This recognises a
// Lennard-Jones or Coulomb term exactly, however it is written.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pairbench::importing {

/// A sum of integer powers of r. Any other function of r is represented as invalid.
class LaurentPolynomial {
 public:
  struct Term {
    int power = 0;
    double coefficient = 0;  // never 0
  };

  LaurentPolynomial() = default;
  explicit LaurentPolynomial(double coefficient, int power = 0) { addTerm({power, coefficient}); }
  static LaurentPolynomial makeInvalid();

  [[nodiscard]] bool isValid() const { return isValid_; }
  [[nodiscard]] bool isConstant() const { return hasOnlyPowers({0}); }
  /// False if invalid.
  [[nodiscard]] bool hasOnlyPowers(std::initializer_list<int> powers) const;
  [[nodiscard]] double getCoefficient(int power) const;

  [[nodiscard]] LaurentPolynomial operator+(const LaurentPolynomial& other) const;
  [[nodiscard]] LaurentPolynomial operator*(const LaurentPolynomial& other) const;
  [[nodiscard]] LaurentPolynomial raiseTo(double exponent) const;

 private:
  [[nodiscard]] std::span<const Term> terms() const { return {terms_.data(), termCount_}; }
  void addTerm(Term term);

  std::array<Term, 6> terms_{};
  std::size_t termCount_ = 0;
  bool isValid_ = true;
};

/// A parsed expression with its intermediate definitions, such as "e*(s^12-s^6); s=sigma/r".
class Expression {
 public:
  /// A function of constant arguments.
  struct Function {
    std::size_t argumentCount = 0;
    std::function<double(std::span<const double>)> evaluate;
  };
  /// Returns the force's tabulated function of a name that is not built in. Throws if there is none.
  using FunctionLookup = std::function<Function(const std::string& name)>;

  /// Throws InputError if `text` is malformed.
  Expression(std::string_view text, const FunctionLookup& findFunction);

  /// The names that the result depends on and that the text does not define.
  [[nodiscard]] const std::vector<std::string>& variables() const { return variables_; }
  /// `values` is parallel to variables().
  LaurentPolynomial evaluate(std::span<const LaurentPolynomial> values);

 private:
  enum class Operation : std::uint8_t { Constant, Variable, Add, Multiply, Power, Select, Call };

  struct Instruction {
    Operation operation{};
    std::vector<std::size_t> operands;  // indices of earlier instructions
    double constant = 0;
    std::size_t index = 0;  // into variables_ or functions_
  };

  class Parser;

  [[nodiscard]] LaurentPolynomial execute(const Instruction& instruction,
                                          std::span<const LaurentPolynomial> values) const;

  std::vector<Instruction> instructions_;
  std::size_t resultIndex_ = 0;
  std::vector<std::string> variables_;
  std::vector<Function> functions_;
  std::vector<LaurentPolynomial> results_;  // scratch, one per instruction
};

}  // namespace pairbench::importing
