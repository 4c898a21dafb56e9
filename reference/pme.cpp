#include "reference/pme.h"

#include <fmt/format.h>
#include <omp.h>

#include <numbers>
#include <numeric>

#include "engine/model/errors.h"
#include "reference/b_spline.h"
#include "reference/coordinate_rounding.h"
#include "reference/fft_grid.h"
#include "reference/result_builder.h"

namespace pairbench::reference {
namespace {

// Relative errors of a single-precision mesh. docs/physics.md derives them.
constexpr double kMeshForceRounding = 64 * kFloatRounding;
constexpr double kDensityRounding = 16 * kFloatRounding;
/// Where the atoms' weights cancel on the grid, this fraction of their norm replaces that of the density.
constexpr double kMinDensityFraction = 0.125;

/// Sums over the full spectrum that bound the error of sum(c |rho|^2 / 2), for coefficients c >= 0.
struct QuadraticFormSums {
  double coefficients = 0;
  double terms = 0;             // of c |rho|^2
  double squaredGradients = 0;  // of c^2 |rho|^2

  void add(double coefficient, double power, double multiplicity) {
    coefficients += multiplicity * coefficient;
    terms += multiplicity * coefficient * power;
    squaredGradients += multiplicity * square(coefficient) * power;
  }
  void add(const QuadraticFormSums& other) {
    coefficients += other.coefficients;
    terms += other.terms;
    squaredGradients += other.squaredGradients;
  }
  /// `densityNorm` is the 2-norm of the real-space grid of `pointCount` points.
  [[nodiscard]] double computeRounding(double densityNorm, double pointCount) const {
    const double densityError = kDensityRounding * densityNorm;
    return kIndependentRounding * terms / 2 + densityError * std::sqrt(pointCount * squaredGradients) +
           square(densityError) * coefficients / 2;
  }
};

/// Over the full spectrum.
struct SpectrumSums {
  WaveSums waves;
  QuadraticFormSums energy, virial;
  double power = 0;                // of |rho|^2
  double squaredFieldFactors = 0;  // of (2 pi |m| C)^2

  void add(const SpectrumSums& other) {
    waves.add(other.waves);
    energy.add(other.energy);
    virial.add(other.virial);
    power += other.power;
    squaredFieldFactors += other.squaredFieldFactors;
  }
};

void validateReferenceGrid(const PmeGrid& grid) {
  const auto [x, y, z] = grid.size;
  if (grid.order < kMinSplineOrder || grid.order > kMaxSplineOrder) {
    throw InputError(fmt::format("the reference's PME order must be {} to {}, not {}", kMinSplineOrder,
                                 kMaxSplineOrder, grid.order));
  }
  if (std::min({x, y, z}) < grid.order || 1.0 * x * y * z > static_cast<double>(kMaxGridPointCount)) {
    throw InputError(
        fmt::format("the PME grid {} of order {} must have at least {} points along each box vector, and at "
                    "most {} points in total",
                    formatGridSize(grid.size), grid.order, grid.order, kMaxGridPointCount));
  }
}

class PmeMesh {
 public:
  PmeMesh(const EwaldKernel& kernel, const PmeGrid& grid, const Frame& frame, bool isParallel)
      : kernel_(kernel),
        frame_(frame),
        size_(grid.size),
        order_(grid.order),
        isParallel_(isParallel),
        reciprocalVectors_(computeReciprocalVectors(frame.box)),
        grid_(size_, isParallel) {
    for (int axis = 0; axis < 3; ++axis) moduli_[axis] = computeSplineModuli(size_[axis], order_);
    sortAtomsByRow();
  }

  void addToResult(ReferenceResult& result) {
    spreadWeights();
    grid_.transformForward();
    const SpectrumSums sums = solve();
    grid_.transformBackward();

    const auto pointCount = static_cast<double>(countGridPoints(size_));
    const std::vector<double>& weights = kernel_.weights();
    const double weightNorm =
        std::sqrt(std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0));
    // A stencil of p^3 points that sum to 1 has a 2-norm of at least p^-1.5.
    const double densityNorm = std::max(std::sqrt(sums.power / pointCount),
                                        kMinDensityFraction * weightNorm * std::pow(order_, -1.5));
    kernel_.addEnergyAndVirial(sums.waves, sums.energy.computeRounding(densityNorm, pointCount),
                               sums.virial.computeRounding(densityNorm, pointCount), result);
    gatherForces(densityNorm * std::sqrt(sums.squaredFieldFactors), std::sqrt(sums.energy.squaredGradients),
                 result);
  }

 private:
  [[nodiscard]] double computeGridCoordinate(std::int32_t atom, int axis) const {
    return size_[axis] * computeFractionalCoordinate(reciprocalVectors_[axis], frame_.positions[atom]);
  }

  [[nodiscard]] std::array<Stencil, 3> makeStencils(std::int32_t atom) const {
    const auto makeStencil = [&](int axis) {
      return Stencil(computeGridCoordinate(atom, axis), size_[axis], order_);
    };
    return {makeStencil(0), makeStencil(1), makeStencil(2)};
  }

  /// A counting sort of the atoms with a nonzero weight by the first row of their stencils, for locality.
  void sortAtomsByRow() {
    const auto forEachAtom = [&](const auto& visit) {
      for (std::int32_t atom = 0; atom < std::ssize(frame_.positions); ++atom) {
        if (kernel_.weights()[atom] == 0) continue;
        const auto x = static_cast<int>(computeGridCoordinate(atom, 0)) % size_[0];
        const auto y = static_cast<int>(computeGridCoordinate(atom, 1)) % size_[1];
        visit(atom, rowOffsets_[x * size_[1] + y]);
      }
    };
    rowOffsets_.resize(size_[0] * size_[1] + 1);
    forEachAtom([](std::int32_t /*atom*/, std::int32_t& count) { ++count; });
    std::partial_sum(rowOffsets_.begin(), rowOffsets_.end(), rowOffsets_.begin());
    sortedAtoms_.resize(rowOffsets_.back());
    forEachAtom([&](std::int32_t atom, std::int32_t& offset) { sortedAtoms_[--offset] = atom; });
  }

  /// Each thread writes only its own range of x planes, so no atomic operation is needed.
  void spreadWeights() {
#pragma omp parallel if (isParallel_)
    {
      const std::int64_t thread = omp_get_thread_num();
      const auto begin = static_cast<int>(size_[0] * thread / omp_get_num_threads());
      const auto end = static_cast<int>(size_[0] * (thread + 1) / omp_get_num_threads());
      const int sourcePlaneCount = begin == end ? 0 : std::min(end - begin + order_ - 1, size_[0]);
      for (int plane = begin; plane < begin + sourcePlaneCount; ++plane) {
        const int row = plane % size_[0] * size_[1];
        for (int index = rowOffsets_[row]; index < rowOffsets_[row + size_[1]]; ++index) {
          spreadAtom(sortedAtoms_[index], begin, end);
        }
      }
    }
  }

  void spreadAtom(std::int32_t atom, int beginPlane, int endPlane) {
    const auto [x, y, z] = makeStencils(atom);
    for (int i = 0; i < order_; ++i) {
      if (x.indices[i] < beginPlane || x.indices[i] >= endPlane) continue;
      for (int j = 0; j < order_; ++j) {
        const double weight = kernel_.weights()[atom] * x.values[i] * y.values[j];
        double* row = grid_.getRealRow(x.indices[i], y.indices[j]);
        for (int k = 0; k < order_; ++k) row[z.indices[k]] += weight * z.values[k];
      }
    }
  }

  /// Multiplies the spectrum by the influence function C.
  SpectrumSums solve() {
    std::vector<SpectrumSums> planeSums(size_[0]);
#pragma omp parallel for schedule(dynamic) if (isParallel_)
    for (int x = 0; x < size_[0]; ++x) {
      SpectrumSums sums;
      for (int y = 0; y < size_[1]; ++y) {
        std::complex<double>* row = grid_.getSpectrumRow(x, y);
        for (int z = 0; z < grid_.spectrumRowLength(); ++z) {
          row[z] *= solvePoint({x, y, z}, std::norm(row[z]), sums);
        }
      }
      planeSums[x] = sums;
    }
    SpectrumSums total;
    for (const SpectrumSums& sums : planeSums) total.add(sums);
    return total;
  }

  /// Adds one point of the half spectrum, with |rho|^2 = `power`, to `sums`. Returns its influence function.
  double solvePoint(const std::array<int, 3>& index, double power, SpectrumSums& sums) const {
    // The point also represents its complex conjugate. That has the opposite wave numbers, except that a
    // Nyquist wave number is -size / 2 for both.
    Vec3d waveNumbers{};
    Vec3d conjugateWaveNumbers{};
    bool hasNyquistIndex = false;
    double denominator = computeCellVolume(frame_.box);
    for (int axis = 0; axis < 3; ++axis) {
      const bool isNyquist = 2 * index[axis] == size_[axis];
      waveNumbers[axis] = 2 * index[axis] < size_[axis] ? index[axis] : index[axis] - size_[axis];
      conjugateWaveNumbers[axis] = isNyquist ? waveNumbers[axis] : -waveNumbers[axis];
      hasNyquistIndex = hasNyquistIndex || isNyquist;
      denominator *= moduli_[axis][index[axis]];
    }
    const double multiplicity = index[2] == 0 || 2 * index[2] == size_[2] ? 1 : 2;
    sums.power += multiplicity * power;
    const auto addWave = [&](const Vec3d& numbers, double count) {
      const Vec3d m = combineRows(reciprocalVectors_, numbers);
      const double m2 = dot(m, m);
      const KernelValue value = kernel_.evaluate(m2);
      const double influence = value.theta / denominator;
      sums.waves.add(m, value, count * power / (2 * denominator));
      sums.energy.add(std::abs(influence), power, count);
      sums.virial.add((std::abs(value.theta) / 2 + std::abs(value.derivative) * m2) / denominator, power,
                      count);
      sums.squaredFieldFactors += count * square(2 * std::numbers::pi * influence) * m2;
      return influence;
    };
    if (!hasNyquistIndex) return addWave(waveNumbers, multiplicity);
    const double influence = addWave(waveNumbers, multiplicity / 2);
    return (influence + addWave(conjugateWaveNumbers, multiplicity / 2)) / 2;
  }

  struct Interpolation {
    Vec3d gradient{};  // of the potential, per grid spacing along each box vector
    double maxPotential = 0;
  };

  Interpolation interpolatePotential(std::int32_t atom) {
    const auto [x, y, z] = makeStencils(atom);
    Interpolation result;
    for (int i = 0; i < order_; ++i) {
      for (int j = 0; j < order_; ++j) {
        const double* row = grid_.getRealRow(x.indices[i], y.indices[j]);
        double value = 0;
        double derivative = 0;
        double maxPotential = 0;
        for (int k = 0; k < order_; ++k) {
          const double potential = row[z.indices[k]];
          value += potential * z.values[k];
          derivative += potential * z.derivatives[k];
          maxPotential = std::max(maxPotential, std::abs(potential));
        }
        result.gradient[0] += x.derivatives[i] * y.values[j] * value;
        result.gradient[1] += x.values[i] * y.derivatives[j] * value;
        result.gradient[2] += x.values[i] * y.values[j] * derivative;
        result.maxPotential = std::max(result.maxPotential, maxPotential);
      }
    }
    return result;
  }

  /// `fieldNoise` is the RMS field that white noise with the density's norm would cause.
  void gatherForces(double fieldNoise, double rmsPotential, ReferenceResult& result) {
    Matrix3d gridVectors{};  // the gradients of the grid coordinates, in 1/nm
    double inverseSpacing = 0;
    for (int axis = 0; axis < 3; ++axis) {
      gridVectors[axis] = addScaled({}, size_[axis], reciprocalVectors_[axis]);
      inverseSpacing = std::max(inverseSpacing, norm(gridVectors[axis]));
    }
    double netForce[3] = {};
    double squaredScales = 0;
#pragma omp parallel for reduction(+ : netForce[:3], squaredScales) if (isParallel_)
    for (std::size_t index = 0; index < sortedAtoms_.size(); ++index) {  // NOLINT(modernize-loop-convert)
      const std::int32_t atom = sortedAtoms_[index];
      const double weight = kernel_.weights()[atom];
      const Interpolation interpolation = interpolatePotential(atom);
      const Vec3d force = addScaled({}, -weight, combineRows(gridVectors, interpolation.gradient));
      const double scale =
          std::abs(weight) * (fieldNoise + (rmsPotential + interpolation.maxPotential) * inverseSpacing);
      result.forces.force[atom] = addScaled(result.forces.force[atom], 1, force);
      result.forceScale[atom] += scale;
      result.forceTolerance[atom].rounding += kMeshForceRounding * scale;
      for (int axis = 0; axis < 3; ++axis) netForce[axis] += force[axis];
      squaredScales += square(scale);
    }
    result.netForce = addScaled(result.netForce, 1, std::to_array(netForce));
    // Unlike the errors of pair forces, those that repeat on every atom do not cancel in the sum.
    const double correlationFactor = computeCorrelationFactor(std::ssize(sortedAtoms_));
    result.netForceTolerance.rounding += kMeshForceRounding * correlationFactor * std::sqrt(squaredScales);
  }

  const EwaldKernel& kernel_;
  const Frame& frame_;
  GridSize size_;
  int order_;
  bool isParallel_;
  Matrix3d reciprocalVectors_;
  FftGrid grid_;
  std::array<std::vector<double>, 3> moduli_;
  std::vector<std::int32_t> sortedAtoms_;
  std::vector<std::int32_t> rowOffsets_;  // into sortedAtoms_, for each (x, y), followed by its size
};

}  // namespace

void addPmeMesh(const EwaldKernel& kernel, const PmeGrid& grid, const Frame& frame, Threads threads,
                ReferenceResult& result) {
  validateReferenceGrid(grid);
  constexpr std::int64_t kMinWorkForThreads = 200'000;  // grid points, plus stencil rows
  const std::int64_t work =
      countGridPoints(grid.size) + std::ssize(frame.positions) * grid.order * grid.order;
  PmeMesh(kernel, grid, frame, threads == Threads::All && work > kMinWorkForThreads).addToResult(result);
}

}  // namespace pairbench::reference
