// Approximations of the Ewald special functions, fitted over the distances in use.
#pragma once

#include <functional>
#include <optional>

#include "engine/nonbonded/layout.h"

namespace pairbench {

/// A positive function of r^2.
using Curve = std::function<double(double)>;

template <class Form>
struct Fit {
  Form form{};  // the coefficients above the degree are 0
  int degree = 0;
};

/// Returns the lowest-degree fit that is accurate to single precision from 0 to `cutoff`, if there is one.
std::optional<Fit<kernels::Rational>> fitRational(const Curve& curve, double cutoff);

/// Likewise from `start` to `cutoff`, for a screened form of r^-power, with errors relative to r^-power.
std::optional<Fit<kernels::LogPolynomial>> fitLogPolynomial(const Curve& curve, int power, double start,
                                                            double cutoff);

}  // namespace pairbench
