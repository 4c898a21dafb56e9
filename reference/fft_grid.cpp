#include "reference/fft_grid.h"

#include <algorithm>
#include <unsupported/Eigen/FFT>

namespace pairbench::reference {
namespace {

using LineTransform = Eigen::FFT<double>;

LineTransform makeLineTransform() {
  LineTransform transform;
  transform.SetFlag(LineTransform::Unscaled);
  transform.SetFlag(LineTransform::HalfSpectrum);
  return transform;
}

}  // namespace

FftGrid::FftGrid(const GridSize& size, bool isParallel)
    : size_(size),
      spectrumRowLength_(size[2] / 2 + 1),
      isParallel_(isParallel),
      values_(static_cast<std::size_t>(size[0]) * size[1] * spectrumRowLength_) {}

void FftGrid::transformForward() {
  transformRows(Direction::Forward);
  transformColumns(1, Direction::Forward);
  transformColumns(0, Direction::Forward);
}

void FftGrid::transformBackward() {
  transformColumns(0, Direction::Backward);
  transformColumns(1, Direction::Backward);
  transformRows(Direction::Backward);
}

void FftGrid::transformRows(Direction direction) {
#pragma omp parallel if (isParallel_)
  {
    LineTransform transform = makeLineTransform();
    std::vector<std::complex<double>> input(spectrumRowLength_);
#pragma omp for collapse(2)
    for (int x = 0; x < size_[0]; ++x) {
      for (int y = 0; y < size_[1]; ++y) {
        std::copy_n(getSpectrumRow(x, y), spectrumRowLength_, input.begin());
        if (direction == Direction::Forward) {
          transform.fwd(getSpectrumRow(x, y), reinterpret_cast<const double*>(input.data()), size_[2]);
        } else {
          transform.inv(getRealRow(x, y), input.data(), size_[2]);
        }
      }
    }
  }
}

/// Transforms along axis 0 or 1. Each plane is transposed into a buffer, so that memory is accessed by rows.
void FftGrid::transformColumns(int axis, Direction direction) {
  const std::size_t length = size_[axis];
#pragma omp parallel if (isParallel_)
  {
    LineTransform transform = makeLineTransform();
    std::vector<std::complex<double>> columns(length * spectrumRowLength_);
    std::vector<std::complex<double>> input(length);
#pragma omp for
    for (int plane = 0; plane < size_[1 - axis]; ++plane) {
      const auto forEachElement = [&](const auto& visit) {
        for (int index = 0; index < size_[axis]; ++index) {
          std::complex<double>* row = axis == 0 ? getSpectrumRow(index, plane) : getSpectrumRow(plane, index);
          for (int z = 0; z < spectrumRowLength_; ++z) visit(row[z], columns[z * length + index]);
        }
      };
      forEachElement([](const auto& inGrid, auto& inBuffer) { inBuffer = inGrid; });
      for (int z = 0; z < spectrumRowLength_; ++z) {
        std::complex<double>* column = &columns[z * length];
        std::copy_n(column, length, input.begin());
        if (direction == Direction::Forward) {
          transform.fwd(column, input.data(), size_[axis]);
        } else {
          transform.inv(column, input.data(), size_[axis]);
        }
      }
      forEachElement([](auto& inGrid, const auto& inBuffer) { inGrid = inBuffer; });
    }
  }
}

}  // namespace pairbench::reference
