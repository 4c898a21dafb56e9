#include <gmock/gmock.h>

#include "datasets/import/openmm/expression.h"
#include "support/errors.h"

namespace pairbench::test {
namespace {

/// Evaluates `text` with r as its only variable.
importing::LaurentPolynomial evaluateExpression(const std::string& text) {
  importing::Expression expression(text, [](const std::string& name) -> importing::Expression::Function {
    throw InputError("unknown function " + name);
  });
  EXPECT_THAT(expression.variables(), testing::Each(testing::Eq("r"))) << text;
  return expression.evaluate(std::vector(expression.variables().size(), importing::LaurentPolynomial(1, 1)));
}

TEST(Expression, FollowsOpenmmsPrecedenceAndScopes) {
  const std::vector<std::pair<std::string, double>> cases = {{"2-3-4", -5},
                                                             {"2--3", 5},
                                                             {"-2^2", -4},
                                                             {"2^3^2", 512},
                                                             {"2^-1*4", 2},
                                                             {"8/2/2", 2},
                                                             {"8/-2*2", -8},
                                                             {"1+2*3", 7},
                                                             {"1e1-.5E+1", 5},
                                                             {"r/r", 1},
                                                             {"r-r", 0},
                                                             {"a*a; a=b+1; b=2;", 9},
                                                             {"a; a=a+1; a=1", 2},
                                                             {"select(0, exp(r), 3)", 3},
                                                             {"max(step(0), delta(1))+min(abs(-2), 3)", 3}};
  for (const auto& [text, expected] : cases) {
    const auto value = evaluateExpression(text);
    EXPECT_TRUE(value.isConstant()) << text;
    EXPECT_EQ(value.getCoefficient(0), expected) << text;
  }
}

TEST(Expression, CollectsPowersOfTheDistance) {
  const auto value = evaluateExpression("(2/r^6-1)^2-1+sqrt(9/r^2)");
  EXPECT_TRUE(value.hasOnlyPowers({-12, -6, -1}));
  EXPECT_EQ((std::array{value.getCoefficient(-12), value.getCoefficient(-6), value.getCoefficient(-1)}),
            (std::array{4.0, -4.0, 3.0}));
  for (const auto* text :
       {"exp(-r)", "1/(1+r^6)", "sqrt(r)", "2^r", "step(1-r)/r^6", "r^1000", "select(r,1,2)"}) {
    EXPECT_FALSE(evaluateExpression(text).isValid()) << text;
  }
}

TEST(Expression, RejectsMalformedText) {
  for (const std::string& text : std::vector<std::string>{
           "", "1+", "(r", "r)", "2r", "min(1)", "foo(1)", "1**2",
           std::string(200, '(') + "r" + std::string(200, ')'), std::string(20'000, '1')}) {
    EXPECT_THROW(evaluateExpression(text), InputError) << text;
  }
}

}  // namespace
}  // namespace pairbench::test
