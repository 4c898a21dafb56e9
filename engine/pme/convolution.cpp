#include "engine/pme/convolution.h"

#include <algorithm>
#include <complex>
#include <numbers>
#include <span>
#include <vector>

#include "engine/pme/box_matrices.h"
#include "engine/pme/programs.h"
#include "engine/runtime/launch.h"

namespace pairbench::pme {
namespace {

std::complex<double> getRootOfUnity(uint power, uint size) {
  return std::polar(1.0, -2 * std::numbers::pi * power / size);
}

std::vector<std::array<float, 2>> computeTwiddles(const FftLayout& layout) {
  std::vector<std::array<float, 2>> twiddles;
  for (const FftAxis& axis : {layout.x, layout.y, layout.z}) {
    for (const FftStage& stage : std::span(axis.stages, axis.stageCount)) {
      const uint size = stage.radix * stage.stride;
      twiddles.resize(std::max<std::size_t>(twiddles.size(), stage.twiddleOffset + size));
      for (uint i = 0; i < size; ++i) {
        const std::complex<float> root(getRootOfUnity(i / stage.stride * (i % stage.stride), size));
        twiddles[stage.twiddleOffset + i] = {root.real(), root.imag()};
      }
    }
  }
  return twiddles;
}

/// Returns the cardinal B-spline of that order at `x`.
double evaluateBSpline(int order, double x) {
  if (order == 1) return x >= 0 && x < 1 ? 1 : 0;
  return (x * evaluateBSpline(order - 1, x) + (order - x) * evaluateBSpline(order - 1, x - 1)) / (order - 1);
}

/// Returns the squared modulus of the DFT of the B-spline's values at the integers.
double computeModulus(int order, uint frequency, uint size) {
  // An odd order has a zero at the Nyquist frequency. It takes the mean of its neighbours, which are equal.
  if (order % 2 == 1 && 2 * frequency == size) --frequency;
  std::complex<double> sum;
  for (int j = 1; j < order; ++j) sum += evaluateBSpline(order, j) * getRootOfUnity(j * frequency, size);
  return std::norm(sum);
}

std::vector<float> computeInverseModuli(const FftLayout& layout, int order) {
  std::vector<float> values(layout.x.size + layout.y.size + layout.z.size);
  for (const FftAxis& axis : {layout.x, layout.y, layout.z}) {
    for (uint k = 0; k < axis.size; ++k) {
      values[axis.modulusOffset + k] = static_cast<float>(1 / computeModulus(order, k, axis.size));
    }
  }
  return values;
}

template <class T>
void uploadTable(Device& device, Stream& stream, const std::vector<T>& values, Array<T>& table) {
  table.allocate(device, values.size(), Placement::Device);
  stream.upload(table.all().region, values.data());
  stream.synchronize();
}

}  // namespace

std::size_t Convolution::estimateDeviceBytes(const GridSize& size) {
  const std::size_t gridBytes = countGridWords(size) * sizeof(uint);
  const std::size_t columnCount = countGridWords(size) / 2 / size[0];
  constexpr std::size_t kTableBytesPerPoint = 20;
  return (isTransformInPlace(size) ? 2 : 3) * gridBytes + (columnCount / 8 + 1) * sizeof(EnergySums) +
         kTableBytesPerPoint * (size[0] + size[1] + size[2]);
}

Convolution::Convolution(Device& device, Stream& stream, const FftPlan& plan, const PmeGrid& grid)
    : plan_(plan), program_(device.compile("pme_fft", generateFftSource(plan))) {
  const auto allocateZeros = [&](Array<std::uint32_t>& array, std::size_t count) {
    array.allocate(device, count, Placement::Device);
    stream.fill(array.all().region, 0);
  };
  const std::size_t wordCount = countGridWords(grid.size);
  allocateZeros(spectrum_, wordCount);
  if (plan.layout.clearsGrid) allocateZeros(separateGrid_, wordCount);
  allocateZeros(carries_, wordCount);
  allocateZeros(hasCarries_, 1);
  groupSums_.allocate(device, plan.xColumns.launch.groups, Placement::Both);
  uploadTable(device, stream, computeTwiddles(plan.layout), twiddles_);
  uploadTable(device, stream, computeInverseModuli(plan.layout, grid.order), inverseModuli_);
}

FixedPointGrid Convolution::getGrid() const {
  return {plan_.layout.clearsGrid ? separateGrid_.all() : spectrum_.all(), carries_.all(), hasCarries_.all(),
          plan_.layout.clearsGrid != 0};
}

void Convolution::enqueue(Stream& stream, const Box& box, double beta, bool computeEnergies) {
  const FixedPointGrid grid = getGrid();
  const FftLayout& layout = plan_.layout;
  const auto twiddles = reads(twiddles_.all());
  const auto spectrum = writes(spectrum_.all());
  const double waveFactor = std::numbers::pi / beta;
  const auto waveMatrix = invertBox<FloatTriangle>(box, {waveFactor, waveFactor, waveFactor});

  launch(stream, program_.getKernel("transformRowsForward"), plan_.rows.launch, layout, twiddles,
         reads(grid.words), writes(grid.carries), reads(grid.hasCarries), spectrum);
  if (!plan_.usesPlanes) {
    launch(stream, program_.getKernel("transformColumnsForward"), plan_.yColumns.launch, layout, twiddles,
           spectrum);
  }
  if (computeEnergies) {
    launch(stream, program_.getKernel("convolveColumnsWithEnergy"), plan_.xColumns.launch, layout, waveMatrix,
           twiddles, reads(inverseModuli_.all()), spectrum, writes(grid.hasCarries),
           writes(groupSums_.all()));
  } else {
    launch(stream, program_.getKernel("convolveColumns"), plan_.xColumns.launch, layout, waveMatrix, twiddles,
           reads(inverseModuli_.all()), spectrum, writes(grid.hasCarries));
  }
  if (!plan_.usesPlanes) {
    launch(stream, program_.getKernel("transformColumnsInverse"), plan_.yColumns.launch, layout, twiddles,
           spectrum);
  }
  launch(stream, program_.getKernel("transformRowsInverse"), plan_.rows.launch, layout, twiddles,
         writes(grid.words), spectrum);
}

}  // namespace pairbench::pme
