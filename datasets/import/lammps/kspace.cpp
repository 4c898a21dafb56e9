#include "datasets/import/lammps/kspace.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "support/errors.h"

namespace pairbench::importing::lammps {
namespace {

constexpr int kMinPppmOrder = 2;
constexpr int kMaxPppmOrder = 7;

/// The coefficients of the error of ik-differentiated P3M for each order (Deserno and Holm, 1998).
constexpr std::array<std::array<double, kMaxPppmOrder>, kMaxPppmOrder - kMinPppmOrder + 1> kErrorCoefficients{
    {
        {1. / 50, 5. / 294},
        {1. / 588, 7. / 1440, 21. / 3872},
        {1. / 4320, 3. / 1936, 7601. / 2271360, 143. / 28800},
        {1. / 23232, 7601. / 13628160, 143. / 69120, 517231. / 106536960, 106640677. / 11737571328},
        {691. / 68140800, 13. / 57600, 47021. / 35512320, 9694607. / 2095994880, 733191589. / 59609088000,
         326190917. / 11700633600},
        {1. / 345600, 3617. / 35512320, 745739. / 838397952, 56399353. / 12773376000, 25091609. / 1560084480,
         1755948832039. / 36229939200000, 4887769399. / 37838389248},
    }};

/// Estimates of the RMS force error.
struct ErrorModel {
  Box box;
  double atomCount, cutoff;
  double squaredCharges;  // the sum of q^2, times the Coulomb constant over the dielectric constant
  int order;

  [[nodiscard]] double estimateRealSpaceError(double beta) const {
    return 2 * squaredCharges * std::exp(-beta * beta * cutoff * cutoff) /
           std::sqrt(atomCount * cutoff * box[0][0] * box[1][1] * box[2][2]);
  }

  [[nodiscard]] double estimateMeshError(double beta, int axis, double spacing) const {
    const double length = box[axis][axis];
    double series = 0;
    for (int power = 0; power < order; ++power)
      series += kErrorCoefficients[order - kMinPppmOrder][power] * std::pow(spacing * beta, 2 * power);
    return squaredCharges * std::pow(spacing * beta, order) / (length * length) *
           std::sqrt(beta * length * std::sqrt(2 * std::numbers::pi) * series / atomCount);
  }
};

int convertGridSize(double size) {
  if (!(size <= kMaxGridSize))
    throw InputError(fmt::format(
        "the kspace accuracy needs a grid beyond the limit of {} points along an axis", kMaxGridSize));
  return static_cast<int>(size);
}

GridSize chooseGridSize(const ErrorModel& model, double beta, double accuracy, bool isTriclinic) {
  const Box& box = model.box;
  GridSize size{};
  for (int axis = 0; axis < 3; ++axis) {
    int& count = size[axis] = convertGridSize(box[axis][axis] * beta + 1);
    if (model.estimateMeshError(beta, axis, 1 / beta) <= accuracy) continue;
    do {
      count = convertGridSize(count + 1);
    } while (model.estimateMeshError(beta, axis, box[axis][axis] / count) > accuracy);
    ++count;  // LAMMPS takes one point more than the estimate needs
  }
  if (!isTriclinic) return size;
  GridSize skewed{};
  for (int row = 0; row < 3; ++row) {
    double count = 0;
    for (int axis = 0; axis <= row; ++axis)
      count += std::abs(box[row][axis]) * (size[axis] / box[axis][axis]);
    skewed[row] = convertGridSize(std::floor(count) + 1);
  }
  return skewed;
}

/// Makes the two errors equal by Newton's method. LAMMPS stops at a loose absolute tolerance, often after one
/// step, so the result depends on these constants and on the initial `beta`.
double balanceErrors(const ErrorModel& model, const GridSize& size, double beta) {
  constexpr double kTolerance = 1e-5;
  constexpr double kDifferenceStep = 1e-6;
  constexpr int kMaxIterations = 10'000;
  const Box& box = model.box;
  Vec3d density{};  // grid points per length; solves box * density = size
  for (int row = 0; row < 3; ++row) {
    density[row] = size[row];
    for (int axis = 0; axis < row; ++axis) density[row] -= box[row][axis] * density[axis];
    density[row] /= box[row][row];
  }
  const auto computeImbalance = [&](double value) {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis)
      sum += std::pow(model.estimateMeshError(value, axis, 1 / density[axis]), 2);
    return model.estimateRealSpaceError(value) - std::sqrt(sum / 3);
  };
  for (int iteration = 0; iteration < kMaxIterations && std::isfinite(beta); ++iteration) {
    const double imbalance = computeImbalance(beta);
    beta -= imbalance * kDifferenceStep / (computeImbalance(beta + kDifferenceStep) - imbalance);
    if (std::abs(computeImbalance(beta)) < kTolerance) return beta;
  }
  throw InputError("no Ewald parameter fits the kspace settings: set one with kspace_modify gewald");
}

}  // namespace

KspaceSettings::KspaceSettings(const Command& command) {
  const std::string_view style = removeAcceleratorSuffix(command.getWord(0));
  if (style == "none") return;
  if (!isListed(style, "ewald pppm pppm/cg pppm/stagger"))
    command.rejectArgument(0, "the supported styles are ewald, pppm, pppm/cg and pppm/stagger");
  method = style == "ewald" ? Method::Ewald : Method::Pppm;
  isStaggered = style == "pppm/stagger";
  accuracy = std::abs(command.getReal(1));
}

void KspaceSettings::modify(const Command& command) {
  if (method == Method::None) command.fail("kspace_modify needs an earlier kspace_style");
  for (std::size_t index = 0; index < command.arguments.size(); ++index) {
    const std::string& keyword = command.arguments[index];
    if (keyword == "mesh") {
      for (int& count : gridSize) count = command.getInteger(++index, 0, kMaxGridSize);
      if (gridSize != GridSize{} && countGridPoints(gridSize) == 0)
        command.fail("the mesh sizes must be all positive or all 0");
    } else if (keyword == "order") {
      order = command.getInteger(++index, kMinPppmOrder, kMaxPppmOrder);
    } else if (keyword == "gewald") {
      beta = command.getReal(++index);
    } else if (keyword == "force") {
      absoluteAccuracy = command.getReal(++index);
    } else if (keyword == "diff") {
      hasAnalyticDerivative = command.getWord(++index) == "ad";
    } else if (keyword == "kmax/ewald") {
      index += 3;
    } else if (isListed(keyword,
                        "collective compute cutoff/adjust fftbench minorder overlap pressure/scalar")) {
      ++index;
    } else {
      command.rejectArgument(index);
    }
  }
}

KspaceParameters chooseKspaceParameters(const KspaceSettings& settings, const DataFile& data, double cutoff,
                                        double coulombConstant, double dielectric) {
  ErrorModel model{data.box, static_cast<double>(data.atoms.size()), cutoff, 0, settings.order};
  for (const Atom& atom : data.atoms) model.squaredCharges += atom.charge * atom.charge;
  model.squaredCharges *= coulombConstant / dielectric;
  const double accuracy =
      settings.absoluteAccuracy > 0 ? settings.absoluteAccuracy : settings.accuracy * coulombConstant;

  KspaceParameters parameters{settings.beta};
  if (settings.beta == 0) {
    const double ratio = accuracy / model.estimateRealSpaceError(0);
    parameters.beta = (ratio < 1 ? std::sqrt(-std::log(ratio)) : 1.35 - 0.15 * std::log(accuracy)) / cutoff;
  }
  if (!(parameters.beta > 0 && std::isfinite(parameters.beta)))
    throw InputError(fmt::format("the kspace settings give the Ewald parameter {}, which must be positive",
                                 parameters.beta));
  if (settings.method == KspaceSettings::Method::Ewald) return parameters;

  const bool hasErrorModel = !settings.isStaggered && !settings.hasAnalyticDerivative;
  parameters.isBetaEstimated = settings.beta == 0 && !hasErrorModel;
  if (settings.gridSize == GridSize{} && !hasErrorModel) return parameters;
  GridSize size = settings.gridSize;
  if (size == GridSize{}) size = chooseGridSize(model, parameters.beta, accuracy, data.isTriclinic);
  for (int& count : size) count = roundUpToFftSize(count, 5);
  parameters.gridSize = size;
  if (settings.beta == 0 && hasErrorModel && model.squaredCharges > 0)
    parameters.beta = balanceErrors(model, size, parameters.beta);
  return parameters;
}

}  // namespace pairbench::importing::lammps
