#include "engine/nonbonded/curve_fit.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

namespace pairbench {
namespace {

using Values = std::vector<double>;

constexpr int kFitPoints = 160;
constexpr int kCheckPoints = 1000;
constexpr int kFitRounds = 8;
constexpr double kFitTolerance = 3e-7;
constexpr int kDegreeWithOffset = 3;  // higher degrees use no offset

/// Chebyshev-Lobatto points, which are densest at the ends, where errors are largest.
Values makeChebyshevPoints(double low, double high, int count) {
  Values points;
  for (int k = 0; k < count; ++k) {
    points.push_back(std::lerp(low, high, (1 - std::cos(std::numbers::pi * k / (count - 1))) / 2));
  }
  return points;
}

/// Least squares by modified Gram-Schmidt. The last column is the right-hand side.
Values solveLeastSquares(std::vector<Values> columns) {
  const auto dot = [](const Values& a, const Values& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const int unknowns = static_cast<int>(columns.size()) - 1;
  std::vector<Values> upper(unknowns, Values(unknowns + 1));
  for (int k = 0; k < unknowns; ++k) {
    const double norm = dot(columns[k], columns[k]);
    for (int later = k + 1; later <= unknowns; ++later) {
      upper[k][later] = dot(columns[k], columns[later]) / norm;
      for (std::size_t row = 0; row < columns[k].size(); ++row)
        columns[later][row] -= upper[k][later] * columns[k][row];
    }
  }
  Values solution(unknowns);
  for (int k = unknowns - 1; k >= 0; --k) {
    solution[k] = upper[k][unknowns];
    for (int later = k + 1; later < unknowns; ++later) solution[k] -= upper[k][later] * solution[later];
  }
  return solution;
}

double evaluate(std::span<const float> coefficients, double x) {
  return std::accumulate(coefficients.rbegin(), coefficients.rend(), 0.0,
                         [x](double sum, float c) { return sum * x + c; });
}

/// The sum of the terms' magnitudes over the magnitude of their sum: how much rounding is magnified.
double computeCancellation(std::span<const float> coefficients, double x) {
  const double magnitudes = std::accumulate(coefficients.rbegin(), coefficients.rend(), 0.0,
                                            [x](double sum, float c) { return sum * x + std::abs(c); });
  return magnitudes / std::abs(evaluate(coefficients, x));
}

/// Iteratively solves numerator - curve * denominator = 0, weighted by the previous denominator.
kernels::Rational fitRationalWithDegree(const Curve& curve, double end, int numeratorDegree, int degree) {
  const Values points = makeChebyshevPoints(0, end, kFitPoints);
  kernels::Rational fit{{}, {1}};
  for (int round = 0; round < kFitRounds; ++round) {
    std::vector<Values> columns(numeratorDegree + degree + 2);
    for (const double x : points) {
      const double y = curve(x);
      double term = 1 / (y * evaluate(fit.denominator, x));
      columns.back().push_back(y * term);
      for (int k = 0; k <= degree; ++k, term *= x) {
        if (k <= numeratorDegree) columns[k].push_back(term);
        if (k > 0) columns[numeratorDegree + k].push_back(-y * term);
      }
    }
    const Values solution = solveLeastSquares(std::move(columns));
    std::copy_n(solution.begin(), numeratorDegree + 1, fit.numerator);
    std::copy_n(solution.begin() + numeratorDegree + 1, degree, fit.denominator + 1);
  }
  return fit;
}

/// Lawson's iteration: least squares, reweighted by the error, converges to the minimax solution.
Values solveMinimax(std::vector<Values> columns) {
  const std::vector<Values> original = columns;
  Values solution;
  for (int round = 0; round < kFitRounds; ++round) {
    solution = solveLeastSquares(columns);
    for (int row = 0; row < kFitPoints; ++row) {
      double error = -original.back()[row];
      for (std::size_t k = 0; k < solution.size(); ++k) error += solution[k] * original[k][row];
      for (Values& column : columns) column[row] *= std::sqrt(std::abs(error) / kFitTolerance + 1e-3);
    }
  }
  return solution;
}

/// A screened form of r^-power, between two values of log2 r^2.
struct ScreenedCurve {
  Curve curve;
  int power;
  double low, high;

  /// The lower limit keeps the relative error small where screening is strong.
  [[nodiscard]] double computeWeight(double x) const {
    return std::max(curve(x) * std::pow(x, power / 2.0), 0.002);
  }

  /// Weighted columns for the polynomial's coefficients, the slope and the right-hand side.
  [[nodiscard]] std::vector<Values> buildEquations(int degree, double offset) const {
    std::vector<Values> columns(degree + 3);
    for (const double logarithm : makeChebyshevPoints(low, high, kFitPoints)) {
      const double x = std::exp2(logarithm);
      double term = computeWeight(x);
      columns[degree + 1].push_back(term * (x + offset));
      columns[degree + 2].push_back(term * std::log2(curve(x)));
      for (int k = 0; k <= degree; ++k, term *= std::log2(x + offset)) columns[k].push_back(term);
    }
    return columns;
  }

  /// Uses Gauss-Newton steps. The constant term absorbs what the offset adds through the slope.
  [[nodiscard]] float findBestOffset(int degree) const {
    double offset = 0;
    for (int step = 0; step < 4; ++step) {
      std::vector<Values> columns = buildEquations(degree, offset);
      const Values coefficients = solveLeastSquares(columns);
      Values change;
      for (const double logarithm : makeChebyshevPoints(low, high, kFitPoints)) {
        const double s = std::exp2(logarithm) + offset;
        double derivative = 0;
        for (int k = degree; k > 0; --k) derivative = derivative * std::log2(s) + k * coefficients[k];
        change.push_back(computeWeight(s - offset) * derivative / (s * std::numbers::ln2));
      }
      columns.insert(columns.begin(), std::move(change));
      // A larger offset would reduce the precision of LJ, for which the kernel subtracts it again.
      offset = std::clamp(offset + solveMinimax(std::move(columns))[0], 0.0, 0.2 * std::exp2(low));
    }
    return static_cast<float>(offset);
  }

  [[nodiscard]] kernels::LogPolynomial fit(int degree, float offset) const {
    std::vector<Values> columns = buildEquations(degree, offset);
    // The slope is rounded first, so that the polynomial compensates for that rounding.
    kernels::LogPolynomial form{offset, static_cast<float>(solveMinimax(columns)[degree + 1])};
    for (int row = 0; row < kFitPoints; ++row)
      columns[degree + 2][row] -= form.slope * columns[degree + 1][row];
    columns.erase(columns.begin() + degree + 1);
    std::ranges::copy(solveMinimax(std::move(columns)), form.power);
    return form;
  }

  [[nodiscard]] bool isAccurate(const kernels::LogPolynomial& form) const {
    return std::ranges::all_of(makeChebyshevPoints(low, high, kCheckPoints), [&](double logarithm) {
      const double x = std::exp2(logarithm);
      const double s = x + form.offset;
      const double value = std::exp2(form.slope * s + evaluate(form.power, std::log2(s)));
      return std::abs(value / curve(x) - 1) * computeWeight(x) <= kFitTolerance;
    });
  }
};

}  // namespace

std::optional<Fit<kernels::Rational>> fitRational(const Curve& curve, double cutoff) {
  const Values checks = makeChebyshevPoints(0, cutoff * cutoff, kCheckPoints);
  for (int degree = 4; degree <= kernels::MaxFitDegree; ++degree) {
    // A curve that falls far needs a lower numerator, or the numerator's terms cancel.
    for (int numeratorDegree = degree; numeratorDegree >= degree - 4; --numeratorDegree) {
      const kernels::Rational fit = fitRationalWithDegree(curve, cutoff * cutoff, numeratorDegree, degree);
      const auto isAccurateAt = [&](double x) {
        const double denominator = evaluate(fit.denominator, x);
        return denominator > 0 &&
               std::abs(evaluate(fit.numerator, x) / denominator / curve(x) - 1) <= kFitTolerance &&
               computeCancellation(fit.numerator, x) + computeCancellation(fit.denominator, x) < 10;
      };
      if (std::ranges::all_of(checks, isAccurateAt)) return Fit<kernels::Rational>{fit, degree};
    }
  }
  return std::nullopt;
}

std::optional<Fit<kernels::LogPolynomial>> fitLogPolynomial(const Curve& curve, int power, double start,
                                                            double cutoff) {
  const ScreenedCurve screened{curve, power, 2 * std::log2(start), 2 * std::log2(cutoff)};
  for (int degree = kDegreeWithOffset; degree <= kernels::MaxFitDegree; ++degree) {
    const kernels::LogPolynomial fit =
        screened.fit(degree, degree == kDegreeWithOffset ? screened.findBestOffset(degree) : 0);
    if (screened.isAccurate(fit)) return Fit<kernels::LogPolynomial>{fit, degree};
  }
  return std::nullopt;
}

}  // namespace pairbench
