#include "reference/b_spline.h"

#include <complex>
#include <numbers>

namespace pairbench::reference {

Stencil::Stencil(double coordinate, int gridSize, int order) {
  const auto base = static_cast<int>(coordinate);
  const double fraction = coordinate - base;
  values[0] = 1;
  // values[j] is M_n(fraction + j), for n = 2 to `order` in turn.
  for (int n = 2; n <= order; ++n) {
    const double scale = 1.0 / (n - 1);
    values[n - 1] = 0;
    for (int j = n - 1; j >= 0; --j) {
      const double lower = j > 0 ? values[j - 1] : 0;
      derivatives[j] = values[j] - lower;
      values[j] = ((fraction + j) * values[j] + (n - j - fraction) * lower) * scale;
    }
  }
  const int first = base % gridSize;
  for (int j = 0; j < order; ++j) indices[j] = j <= first ? first - j : first - j + gridSize;
}

std::vector<double> computeSplineModuli(int gridSize, int order) {
  const Stencil stencil(0, gridSize, order);
  std::vector<double> moduli(gridSize);
  for (int n = 0; n < gridSize; ++n) {
    std::complex<double> sum;
    for (int j = 0; j < order; ++j) {
      sum += std::polar(stencil.values[j], 2 * std::numbers::pi * j * n / gridSize);
    }
    moduli[n] = std::norm(sum);
  }
  // An odd order has a zero at the Nyquist index.
  if (order % 2 == 1 && gridSize % 2 == 0) {
    moduli[gridSize / 2] = (moduli[gridSize / 2 - 1] + moduli[gridSize / 2 + 1]) / 2;
  }
  return moduli;
}

}  // namespace pairbench::reference
