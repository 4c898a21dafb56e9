// Vectors, bounding boxes and periodic images.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/model/system.h"

namespace pairbench::reference {

inline double dot(const Vec3d& a, const Vec3d& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double norm(const Vec3d& v) { return std::sqrt(dot(v, v)); }
inline double square(double value) { return value * value; }
/// Returns a + factor * b.
inline Vec3d addScaled(const Vec3d& a, double factor, const Vec3d& b) {
  return {a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]};
}
inline Vec3d subtract(const Vec3d& a, const Vec3d& b) { return addScaled(a, -1, b); }
inline Vec3d convertToDouble(const Vec3f& v) { return {v[0], v[1], v[2]}; }

struct BoundingBox {
  static constexpr double kMaxDouble = std::numeric_limits<double>::max();
  Vec3d low{kMaxDouble, kMaxDouble, kMaxDouble};
  Vec3d high{-kMaxDouble, -kMaxDouble, -kMaxDouble};

  void addPoint(const Vec3d& point) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point[axis]);
      high[axis] = std::max(high[axis], point[axis]);
    }
  }
  [[gnu::always_inline]] [[nodiscard]] double computeSquaredDistance(double x, double y, double z) const {
    const double dx = x - std::min(std::max(x, low[0]), high[0]);
    const double dy = y - std::min(std::max(y, low[1]), high[1]);
    const double dz = z - std::min(std::max(z, low[2]), high[2]);
    return dx * dx + dy * dy + dz * dz;
  }
};

inline double computeCellVolume(const Box& box) { return box[0][0] * box[1][1] * box[2][2]; }

/// Returns the reciprocal vectors (1/nm) as rows: row a times box vector b is 1 if a = b, and otherwise 0.
inline Matrix3d computeReciprocalVectors(const Box& box) {
  const auto& [a, b, c] = box;
  return {{{1 / a[0], -b[0] / (a[0] * b[1]), (b[0] * c[1] - b[1] * c[0]) / computeCellVolume(box)},
           {0, 1 / b[1], -c[1] / (b[1] * c[2])},
           {0, 0, 1 / c[2]}}};
}

/// Returns the sum of the rows of `basis`, each times its coefficient.
inline Vec3d combineRows(const Matrix3d& basis, const Vec3d& coefficients) {
  Vec3d sum{};
  for (int row = 0; row < 3; ++row) sum = addScaled(sum, coefficients[row], basis[row]);
  return sum;
}

/// Returns the coordinate, from 0 to 1, of `position` along the box vector that is dual to
/// `reciprocalVector`.
inline double computeFractionalCoordinate(const Vec3d& reciprocalVector, const Vec3f& position) {
  const double coordinate = dot(reciprocalVector, convertToDouble(position));
  return coordinate - std::floor(coordinate);
}

/// Returns the image of `position` in the rectangular unit cell from the origin to (ax, by, cz).
inline Vec3d wrapIntoCell(const Box& box, const Vec3f& position) {
  Vec3d point = convertToDouble(position);
  for (int axis = 2; axis >= 0; --axis) {
    point = addScaled(point, -std::floor(point[axis] / box[axis][axis]), box[axis]);
  }
  return point;
}

/// Calls visit(shift, sign) for each lattice vector that brings a part of the unit cell within `radius` of
/// `bounds`, along every axis. Opposite vectors have opposite signs, and only the zero vector has sign 0.
template <class Visitor>
void forEachShift(const Box& box, const BoundingBox& bounds, double radius, Visitor visit) {
  const auto findFirst = [&](int axis, const Vec3d& shift) {
    return static_cast<int>(std::floor((bounds.low[axis] - radius - shift[axis]) / box[axis][axis]));
  };
  const auto findLast = [&](int axis, const Vec3d& shift) {
    return static_cast<int>(std::floor((bounds.high[axis] + radius - shift[axis]) / box[axis][axis]));
  };
  for (int c = findFirst(2, {}); c <= findLast(2, {}); ++c) {
    const Vec3d layer = addScaled({}, c, box[2]);
    for (int b = findFirst(1, layer); b <= findLast(1, layer); ++b) {
      const Vec3d row = addScaled(layer, b, box[1]);
      const int rowSign = c != 0 ? c : b;
      for (int a = findFirst(0, row); a <= findLast(0, row); ++a) {
        visit(addScaled(row, a, box[0]), rowSign != 0 ? rowSign : a);
      }
    }
  }
}

/// Calls visit(image) for each periodic image of `point` whose components are all within `halfWidths`.
template <class Visitor>
void forEachImage(const Box& box, const Vec3d& point, const Vec3d& halfWidths, Visitor visit) {
  const auto forEachAlong = [&](int axis, const Vec3d& start, const auto& visitNext) {
    const double period = box[axis][axis];
    const auto last = static_cast<std::int64_t>(std::floor((halfWidths[axis] - start[axis]) / period));
    auto index = static_cast<std::int64_t>(std::ceil((-halfWidths[axis] - start[axis]) / period));
    for (; index <= last; ++index) visitNext(addScaled(start, static_cast<double>(index), box[axis]));
  };
  forEachAlong(2, point, [&](const Vec3d& layer) {
    forEachAlong(1, layer, [&](const Vec3d& row) { forEachAlong(0, row, visit); });
  });
}

/// Returns the minimum-image vector from atom `j` to atom `i`. Exchanging the atoms gives exactly the same
/// norm.
inline Vec3d findMinimumImage(const Frame& frame, std::int32_t i, std::int32_t j) {
  Vec3d reduced = subtract(convertToDouble(frame.positions[std::min(i, j)]),
                           convertToDouble(frame.positions[std::max(i, j)]));
  for (int axis = 2; axis >= 0; --axis) {
    reduced = addScaled(reduced, -std::round(reduced[axis] / frame.box[axis][axis]), frame.box[axis]);
  }
  const double bound = norm(reduced);
  Vec3d shortest = reduced;
  forEachImage(frame.box, reduced, {bound, bound, bound}, [&](const Vec3d& image) {
    if (dot(image, image) < dot(shortest, shortest)) shortest = image;
  });
  return addScaled({}, i < j ? 1 : -1, shortest);
}

}  // namespace pairbench::reference
