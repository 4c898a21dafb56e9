// A real three-dimensional grid that is Fourier-transformed in place.
#pragma once

#include <complex>
#include <vector>

#include "engine/model/pme_grid.h"

namespace pairbench::reference {

/// Holds either real values, or the half spectrum with the indices 0 to size[2] / 2 along the last axis.
class FftGrid {
 public:
  /// All values start at zero. Each size must be at least 2.
  FftGrid(const GridSize& size, bool isParallel);

  [[nodiscard]] int spectrumRowLength() const { return spectrumRowLength_; }
  /// These return the row along the last axis at the indices `x` and `y`.
  std::complex<double>* getSpectrumRow(int x, int y) {
    return values_.data() + (static_cast<std::size_t>(x) * size_[1] + y) * spectrumRowLength_;
  }
  double* getRealRow(int x, int y) { return reinterpret_cast<double*>(getSpectrumRow(x, y)); }

  /// Neither transform is normalised.
  void transformForward();
  void transformBackward();

 private:
  enum class Direction { Forward, Backward };

  void transformRows(Direction direction);
  void transformColumns(int axis, Direction direction);

  GridSize size_;
  int spectrumRowLength_;
  bool isParallel_;
  std::vector<std::complex<double>> values_;
};

}  // namespace pairbench::reference
