#include "engine/force_calculator.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "datasets/load.h"
#include "engine/model/errors.h"
#include "reference/judge.h"
#include "tests/support/support.h"

namespace pairbench {
namespace {

constexpr double kInitialElement = 0.5;

/// A caller's array, whose elements are all kInitialElement at first. It is indexed without the code under
/// test.
template <class Element>
class CallerArray {
 public:
  CallerArray(Device& device, const VectorLayout& layout, std::size_t atomCount, bool isOnDevice)
      : layout_(layout), atomCount_(atomCount), elements_(getIndex(atomCount - 1, 2) + 1, kInitialElement) {
    if (isOnDevice) buffer_ = device.createBuffer(elements_.size() * sizeof(Element));
  }

  void write(std::span<const Vec3f> vectors, Stream& stream) {
    for (std::size_t atom = 0; atom < vectors.size(); ++atom) {
      for (int axis = 0; axis < 3; ++axis) elements_[getIndex(atom, axis)] = vectors[atom][axis];
    }
    if (buffer_) stream.upload(getFullRegion(*buffer_), elements_.data());
  }

  /// Returns the vectors minus `subtrahend`, and resets them. The other elements must not have changed.
  Forces readAndReset(Stream& stream, double subtrahend) {
    if (buffer_) stream.download(elements_.data(), getFullRegion(*buffer_));
    stream.synchronize();
    Forces result{.force = std::vector<Vec3d>(atomCount_)};
    for (std::size_t atom = 0; atom < atomCount_; ++atom) {
      for (int axis = 0; axis < 3; ++axis) {
        result.force[atom][axis] =
            std::exchange(elements_[getIndex(atom, axis)], kInitialElement) - subtrahend;
      }
    }
    EXPECT_EQ(std::ranges::count(elements_, kInitialElement), std::ssize(elements_));
    return result;
  }

  template <class Pointer>
  VectorArray<Pointer> getArgument() {
    return {elements_.data(), buffer_.get(), layout_};
  }

 private:
  [[nodiscard]] std::size_t getIndex(std::size_t atom, int axis) const {
    return layout_.offset + atom * layout_.atomStride + axis * layout_.componentStride;
  }

  VectorLayout layout_;
  std::size_t atomCount_;
  std::vector<Element> elements_;
  std::unique_ptr<Buffer> buffer_;
};

/// Moves all atoms slightly, and sometimes swaps two distant ones, which makes the pair list stale.
void moveAtoms(Frame& frame, std::mt19937& random) {
  std::uniform_real_distribution<float> displacement(-0.002F, 0.002F);
  for (Vec3f& position : frame.positions) {
    for (float& coordinate : position) coordinate += displacement(random);
  }
  if (random() % 4 == 0) std::swap(frame.positions.front(), frame.positions[frame.positions.size() / 2]);
}

template <class Element>
void expectValidStepsInEveryLayout(Device& device, ScalarType type) {
  const LoadedSystem argon = loadSystem("argon");
  const std::size_t atomCount = argon.system.atomCount();
  Frame frame = argon.frame(0);
  std::mt19937 random(1);
  const auto stream = device.createStream("caller", StreamPriority::Normal);
  const std::array<VectorLayout, 3> layouts{{{type}, {type, 5, 4, 1}, {type, 0, 1, atomCount + 3}}};
  ForceCalculator calculator(device, argon.system);

  for (std::size_t step = 0; step < 24; ++step) {
    SCOPED_TRACE(step);
    moveAtoms(frame, random);
    CallerArray<Element> positions(device, layouts[step % 3], atomCount, step / 3 % 2 == 0);
    CallerArray<Element> forces(device, layouts[(step + 1) % 3], atomCount, step / 6 % 2 == 0);
    const bool accumulates = step < 12;
    positions.write(frame.positions, *stream);
    forces.write({}, *stream);
    calculator.compute({.box = frame.box,
                        .positions = positions.template getArgument<const void*>(),
                        .forces = forces.template getArgument<void*>(),
                        .writeMode = accumulates ? WriteMode::Accumulate : WriteMode::Overwrite,
                        .stream = stream.get()});
    const reference::Verdict verdict = reference::judge(
        argon.system, frame, forces.readAndReset(*stream, accumulates ? kInitialElement : 0));
    ASSERT_TRUE(verdict.passed) << verdict.reason;
  }
  EXPECT_GT(calculator.totals().replays, 0);
  EXPECT_LT(calculator.totals().searches, calculator.totals().steps);
}

TEST(ForceCalculator, WritesOnlyValidForcesInEveryLayout) {
  for (Device* device : test::getTestDevices()) {
    SCOPED_TRACE(device->info().id);
    expectValidStepsInEveryLayout<float>(*device, ScalarType::Float32);
    expectValidStepsInEveryLayout<double>(*device, ScalarType::Float64);
  }
}

TEST(ForceCalculator, KeepsThePrecisionOfDistantDoublePositions) {
  const LoadedSystem loaded = loadSystem("datasets/systems/dodecahedron.h5");
  const Frame frame = loaded.frame(0);
  std::vector<Vec3d> positions;
  for (const Vec3f& position : frame.positions) {
    const auto shiftCount = static_cast<double>(positions.size() * 37 % 2001) - 1000;
    Vec3d& shifted = positions.emplace_back();
    for (int axis = 0; axis < 3; ++axis) shifted[axis] = position[axis] + shiftCount * frame.box[2][axis];
  }
  const VectorLayout layout{ScalarType::Float64};
  for (Device* device : test::getTestDevices()) {
    Forces forces{.force = std::vector<Vec3d>(positions.size())};
    ForceCalculator(*device, loaded.system)
        .compute({frame.box, {positions.data(), nullptr, layout}, {forces.force.data(), nullptr, layout}});
    const reference::Verdict verdict = reference::judge(loaded.system, frame, forces);
    EXPECT_TRUE(verdict.passed) << verdict.reason;
  }
}

TEST(ForceCalculator, LeavesForcesUnchangedAfterAnErrorAndRecovers) {
  const LoadedSystem argon = loadSystem("argon");
  const Frame frame = argon.frame(0);
  for (Device* device : test::getTestDevices()) {
    ForceCalculator calculator(*device, argon.system);
    CallerArray<float> forces(*device, {}, frame.positions.size(), true);
    // The first error is in a step that searches, and the others are in steps that do not.
    for (const float invalid : {NAN, INFINITY, 2e6F}) {
      std::vector<Vec3f> positions = frame.positions;
      const ForceCalculation calculation{frame.box, {positions.data()}, forces.getArgument<void*>()};
      forces.write({}, calculator.stream());
      positions[7][1] = invalid;
      EXPECT_THAT([&] { calculator.compute(calculation); },
                  testing::ThrowsMessage<InputError>(testing::ContainsRegex("^positions: .*atom 7 ")));
      EXPECT_THAT(forces.readAndReset(calculator.stream(), kInitialElement).force, testing::Each(Vec3d{}));
      positions[7] = frame.positions[7];
      calculator.compute(calculation);
      EXPECT_TRUE(reference::judge(argon.system, frame, forces.readAndReset(calculator.stream(), 0)).passed);
    }
  }
}

TEST(ForceCalculator, ReportsOverlappingAtomsWithForcesOnTheDevice) {
  const LoadedSystem argon = loadSystem("argon");
  const Frame frame = argon.frame(0);
  std::vector<Vec3f> overlapping = frame.positions;
  overlapping[8] = overlapping[7];
  std::vector<Vec3f> integrated = frame.positions;
  integrated[7][0] = NAN;
  const auto throwsOverlapError = [](const std::string& positions) {
    return testing::ThrowsMessage<InputError>(
        testing::ContainsRegex("^" + positions + ": atom [78] overlaps"));
  };
  for (Device* device : test::getTestDevices()) {
    ForceCalculator calculator(*device, argon.system);
    CallerArray<float> forces(*device, {}, frame.positions.size(), true);
    const auto compute = [&](const std::vector<Vec3f>& positions, bool computesEnergies) {
      calculator.compute({.box = frame.box,
                          .positions = {positions.data()},
                          .forces = forces.getArgument<void*>(),
                          .computesEnergies = computesEnergies});
    };
    forces.write({}, calculator.stream());
    EXPECT_THAT([&] { compute(overlapping, true); }, throwsOverlapError("positions"));
    EXPECT_THAT(forces.readAndReset(calculator.stream(), kInitialElement).force, testing::Each(Vec3d{}));

    for (const std::vector<Vec3f>& next : {frame.positions, integrated}) {
      compute(overlapping, false);
      EXPECT_THAT([&] { compute(next, false); }, throwsOverlapError("positions of the previous step"));
      compute(frame.positions, false);
      EXPECT_TRUE(reference::judge(argon.system, frame, forces.readAndReset(calculator.stream(), 0)).passed);
    }
  }
}

TEST(VectorLayout, RejectsOverlapsAndNegativeStrides) {
  const std::array<double, 1> array{};
  const auto validateStrides = [&](std::size_t atomStride, std::size_t componentStride) {
    validateVectorArray("forces", array.data(),
                        {.atomStride = atomStride, .componentStride = componentStride}, 10);
  };
  EXPECT_NO_THROW(validateStrides(3, 1));
  EXPECT_NO_THROW(validateStrides(1, 10));
  EXPECT_THROW(validateStrides(2, 1), InputError);
  EXPECT_THROW(validateStrides(1, 9), InputError);
  EXPECT_THROW(validateStrides(0, 1), InputError);
  EXPECT_THROW(validateStrides(3, 0), InputError);
  EXPECT_THROW(validateStrides(-3, 1), InputError);
}

}  // namespace
}  // namespace pairbench
