#include "reference/direct_ewald.h"

#include <fmt/format.h>

#include <complex>
#include <numbers>

#include "engine/model/errors.h"

namespace pairbench::reference {
namespace {

constexpr double kMaxWaveCount = 1 << 24;

struct Wave {
  std::array<int, 3> numbers;
  Vec3d m;  // 1/nm
  std::complex<double> structureFactor;
  double forceFactor = 0;
};

/// Returns the |m| (1/nm) at which the sum has converged to 1e-10.
double computeWaveCutoff(const EwaldKernel& kernel) { return 5.5 * kernel.beta() / std::numbers::pi; }

/// Returns m = 0, followed by one of each two opposite wave vectors within `cutoff`.
std::vector<Wave> listWaves(const Matrix3d& reciprocalVectors, const std::array<int, 3>& limits,
                            double cutoff) {
  std::vector<Wave> waves;
  for (int a = 0; a <= limits[0]; ++a) {
    for (int b = a == 0 ? 0 : -limits[1]; b <= limits[1]; ++b) {
      for (int c = a == 0 && b == 0 ? 0 : -limits[2]; c <= limits[2]; ++c) {
        const Vec3d m = combineRows(reciprocalVectors, {1.0 * a, 1.0 * b, 1.0 * c});
        if (norm(m) <= cutoff) waves.push_back({{a, b, c}, m});
      }
    }
  }
  return waves;
}

/// exp(2 pi i m x) for one atom, as a product of one factor for each box vector.
class PhaseTable {
 public:
  PhaseTable(const Matrix3d& reciprocalVectors, const std::array<int, 3>& limits, const Vec3f& position)
      : limits_(limits) {
    for (int axis = 0; axis < 3; ++axis) {
      const double angle =
          2 * std::numbers::pi * computeFractionalCoordinate(reciprocalVectors[axis], position);
      for (int n = -limits[axis]; n <= limits[axis]; ++n)
        factors_[axis].push_back(std::polar(1.0, n * angle));
    }
  }

  [[nodiscard]] std::complex<double> computePhase(const Wave& wave) const {
    const auto [a, b, c] = wave.numbers;
    return factors_[0][a + limits_[0]] * factors_[1][b + limits_[1]] * factors_[2][c + limits_[2]];
  }

 private:
  std::array<int, 3> limits_;
  std::array<std::vector<std::complex<double>>, 3> factors_;
};

}  // namespace

double estimateWaveCount(const EwaldKernel& kernel, const Box& box) {
  double count = std::numbers::pi / 12;  // half of an ellipsoid, over its bounding box
  for (int axis = 0; axis < 3; ++axis) count *= 2 * computeWaveCutoff(kernel) * box[axis][axis] + 1;
  return count;
}

void addDirectEwaldSum(const EwaldKernel& kernel, const Frame& frame, ReferenceResult& result) {
  const double waveCount = estimateWaveCount(kernel, frame.box);
  if (waveCount > kMaxWaveCount) {
    throw InputError(
        fmt::format("the direct Ewald sum needs {:.3g} wave vectors in this box: the limit is {}", waveCount,
                    kMaxWaveCount));
  }
  const double cutoff = computeWaveCutoff(kernel);
  const Matrix3d reciprocalVectors = computeReciprocalVectors(frame.box);
  std::array<int, 3> limits{};
  for (int axis = 0; axis < 3; ++axis) limits[axis] = static_cast<int>(cutoff * norm(frame.box[axis]));
  std::vector<Wave> waves = listWaves(reciprocalVectors, limits, cutoff);

  const std::vector<double>& weights = kernel.weights();
  for (std::size_t atom = 0; atom < weights.size(); ++atom) {
    if (weights[atom] == 0) continue;
    const PhaseTable phases(reciprocalVectors, limits, frame.positions[atom]);
    for (Wave& wave : waves) wave.structureFactor += weights[atom] * phases.computePhase(wave);
  }

  const double volume = computeCellVolume(frame.box);
  WaveSums sums;
  for (Wave& wave : waves) {
    const double multiplicity = &wave == waves.data() ? 1 : 2;
    const KernelValue value = kernel.evaluate(dot(wave.m, wave.m));
    sums.add(wave.m, value, multiplicity * std::norm(wave.structureFactor) / (2 * volume));
    wave.forceFactor = multiplicity * 2 * std::numbers::pi * value.theta / volume;
  }
  kernel.addEnergyAndVirial(sums, 0, 0, result);

  for (std::size_t atom = 0; atom < weights.size(); ++atom) {
    if (weights[atom] == 0) continue;
    const PhaseTable phases(reciprocalVectors, limits, frame.positions[atom]);
    Vec3d field{};
    for (const Wave& wave : waves) {
      const double sine = (std::conj(wave.structureFactor) * phases.computePhase(wave)).imag();
      field = addScaled(field, wave.forceFactor * sine, wave.m);
    }
    result.forces.force[atom] = addScaled(result.forces.force[atom], weights[atom], field);
  }
}

}  // namespace pairbench::reference
