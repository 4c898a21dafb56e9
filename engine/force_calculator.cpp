#include "engine/force_calculator.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/model/errors.h"
#include "engine/model/validate.h"
#include "engine/runtime/kernel_source.h"
#include "engine/runtime/launch.h"

namespace pairbench {
namespace embedded {
std::string_view getTransferSource();
}  // namespace embedded
namespace {

constexpr int kTransferGroupSize = 256;
constexpr std::string_view kPreviousPositions = "positions of the previous step";

EngineOptions selectResidentMode(EngineOptions options) {
  options.data = DataMode::Resident;
  options.reportsEarly = true;
  return options;
}

template <class Pointer>
void validateArgument(std::string_view name, const VectorArray<Pointer>& array, std::size_t atomCount) {
  validateVectorArray(name, array.buffer ? array.buffer->getNativeHandle() : array.host, array.layout,
                      atomCount);
  const std::size_t extent = array.layout.computeExtentBytes(atomCount);
  if (array.buffer && array.buffer->bytes() < extent) {
    throw InputError(fmt::format("{} has {} bytes, but {} atoms in its layout need {}", name,
                                 array.buffer->bytes(), atomCount, extent));
  }
}

InputError makeOverlapError(std::string_view argumentName, std::size_t atom) {
  return InputError(
      fmt::format("{}: atom {} overlaps another atom, so its force is not finite", argumentName, atom));
}

void requireFiniteForces(std::span<const Vec3f> forces) {
  constexpr std::size_t kMinParallelCount = 20'000;
  std::size_t firstInvalid = forces.size();
#pragma omp parallel for reduction(min : firstInvalid) if (forces.size() > kMinParallelCount)
  for (std::size_t atom = 0; atom < forces.size(); ++atom) {
    const auto& [x, y, z] = forces[atom];
    if (!std::isfinite(x) || !std::isfinite(y) || !std::isfinite(z))
      firstInvalid = std::min(firstInvalid, atom);
  }
  if (firstInvalid < forces.size()) throw makeOverlapError("positions", firstInvalid);
}

}  // namespace

class ForceCalculator::Implementation {
 public:
  Implementation(Device& device, const System& system, const EngineOptions& options,
                 const ListSettings& lists)
      : device_(device),
        atomCount_(system.atomCount()),
        engine_(device, system.interactions, selectResidentMode(options)),
        initialSchedule_(engine_.range(), lists, options.search),
        controller_(makeController()),
        inputsReady_(device.createEvent()),
        forcesStored_(device.createEvent()) {
    engine_.setAtoms(allAtoms(system));
    nonFiniteAtom_.allocate(device, 1, Placement::Both);
    clearNonFiniteAtom();
  }

  std::optional<Energies> compute(const ForceCalculation& calculation) {
    validateArgument("positions", calculation.positions, atomCount_);
    validateArgument("forces", calculation.forces, atomCount_);
    if (calculation.box != box_) validate(calculation.box, engine_.range());
    box_ = calculation.box;
    if (atomCount_ == 0) return calculation.computesEnergies ? std::optional(Energies{}) : std::nullopt;

    Stream* callerStream = calculation.stream != &stream() ? calculation.stream : nullptr;
    if (callerStream && (calculation.positions.buffer || calculation.forces.buffer)) {
      callerStream->record(*inputsReady_);
      stream().waitFor(*inputsReady_);
    }
    try {
      loadPositions(calculation.positions);
      // This waits for a valid report, so the positions have been read when it returns.
      controller_.launch(time_++, calculation.computesEnergies ? Output::ForcesAndEnergies : Output::Forces);
    } catch (...) {
      controller_ = makeController();
      stream().synchronize();                 // the caller may now free the positions
      checkDeviceForces(kPreviousPositions);  // the likely cause of a position that is not finite
      throw;
    }
    checkDeviceForces(kPreviousPositions);
    if (calculation.forces.buffer) {
      if (calculation.computesEnergies) {  // the host waits for the force kernels anyway
        launchStore({.layout = calculation.forces.layout}, calculation.writeMode);
        stream().synchronize();
        checkDeviceForces("positions");
      }
      storeDeviceForces(calculation, callerStream);
    } else {
      engine_.fetchForces();
      requireFiniteForces(engine_.forces());
      scatterVectors(engine_.forces(), calculation.forces.host, calculation.forces.layout,
                     calculation.writeMode);
    }
    return calculation.computesEnergies ? std::optional(engine_.energies()) : std::nullopt;
  }

  Stream& stream() { return engine_.stream(Locality::Local); }
  [[nodiscard]] const StepTotals& totals() const { return controller_.totals(); }

 private:
  struct TransferKernels {
    Kernel *loadPositions = nullptr, *storeForces = nullptr;
  };

  StepController makeController() {
    const auto launchStep = [this](std::int64_t /*time*/, Step step) {
      step.box = *box_;
      const std::int64_t number = engine_.launchLocal(step);
      engine_.launchNonLocal();
      return number;
    };
    const auto readReport = [this](std::int64_t stepNumber) {
      try {
        return engine_.report(stepNumber);
      } catch (const InputError& error) {
        throw InputError(fmt::format("positions: {}", error.what()));
      }
    };
    return {initialSchedule_, launchStep, readReport};
  }

  const TransferKernels& getKernels(ScalarType type) {
    const bool isDouble = type == ScalarType::Float64;
    TransferKernels& kernels = isDouble ? doubleKernels_ : floatKernels_;
    if (kernels.loadPositions) return kernels;
    Program& program =
        device_.compile("transfer", fmt::format("{}#define GROUP_SIZE {}\n#define REAL {}\n#define IS_DOUBLE "
                                                "{:d}\n#define MAX_COORDINATE {:e}\n{}",
                                                embedded::getKernelPrelude(), kTransferGroupSize,
                                                isDouble ? "double" : "float", isDouble, kMaxCoordinate,
                                                embedded::getTransferSource()));
    return kernels = {&program.getKernel("loadPositions"), &program.getKernel("storeForces")};
  }

  template <class Vector>
  Region uploadPositions(const VectorArray<const void*>& positions, Array<Vector>& staging) {
    staging.reserve(device_, atomCount_, Placement::Both, 0);
    gatherVectors(positions.host, positions.layout, std::span(staging.host(), atomCount_));
    const Region region = staging.slice(0, atomCount_).region;
    stream().upload(region, staging.host());
    return region;
  }

  void loadPositions(const VectorArray<const void*>& positions) {
    VectorLayout layout = positions.layout;
    Region source{positions.buffer, 0, layout.computeExtentBytes(atomCount_)};
    if (!positions.buffer) {
      source = layout.type == ScalarType::Float32 ? uploadPositions(positions, floatStaging_)
                                                  : uploadPositions(positions, doubleStaging_);
      layout = {.type = layout.type};
    }
    launch(stream(), *getKernels(layout.type).loadPositions, makeLaunchShape(atomCount_, kTransferGroupSize),
           static_cast<int>(atomCount_), reads(source), layout.offset, layout.atomStride,
           layout.componentStride, *box_, writes(engine_.devicePositions()));
  }

  void clearNonFiniteAtom() {
    *nonFiniteAtom_.host() = 0;
    stream().fill(nonFiniteAtom_.all().region, 0);
  }

  /// Throws InputError, once, if launchStore() met a force that is not finite. Its commands must be complete.
  void checkDeviceForces(std::string_view argumentName) {
    const std::uint32_t flag = *nonFiniteAtom_.host();
    if (flag == 0) return;
    clearNonFiniteAtom();
    throw makeOverlapError(argumentName, flag - 1);
  }

  /// Without a buffer in `forces`, it only checks them.
  void launchStore(const VectorArray<void*>& forces, WriteMode writeMode) {
    const VectorLayout& layout = forces.layout;
    const Slice<std::uint32_t> flag = nonFiniteAtom_.all();
    Buffer* mappedFlag = nonFiniteAtom_.getMappedHostBuffer();
    launch(
        stream(), *getKernels(layout.type).storeForces, makeLaunchShape(3 * atomCount_, kTransferGroupSize),
        static_cast<int>(atomCount_), reads(engine_.deviceForces()),
        forces.buffer ? writes(Region{forces.buffer, 0, layout.computeExtentBytes(atomCount_)}) : Argument{},
        layout.offset, layout.atomStride, layout.componentStride, int{writeMode == WriteMode::Accumulate},
        writes(mappedFlag ? getFullRegion(*mappedFlag) : flag.region));
    if (!mappedFlag) stream().download(flag.host, flag.region);
  }

  void storeDeviceForces(const ForceCalculation& calculation, Stream* callerStream) {
    launchStore(calculation.forces, calculation.writeMode);
    if (callerStream) {
      stream().record(*forcesStored_);
      callerStream->waitFor(*forcesStored_);
    }
    stream().flush();
  }

  Device& device_;
  std::size_t atomCount_;
  // See storeForces(). It outlives the engine, whose destructor waits for the device.
  Array<std::uint32_t> nonFiniteAtom_;
  Engine engine_;
  ListSchedule initialSchedule_;
  StepController controller_;
  std::int64_t time_ = 0;
  std::optional<Box> box_;  // of the latest step; it is valid
  std::unique_ptr<Event> inputsReady_, forcesStored_;
  TransferKernels floatKernels_, doubleKernels_;
  Array<Vec3f> floatStaging_;  // for positions on the host
  Array<Vec3d> doubleStaging_;
};

ForceCalculator::ForceCalculator(Device& device, const System& system, const EngineOptions& options,
                                 const ListSettings& lists)
    : self_(std::make_unique<Implementation>(device, system, options, lists)) {}

ForceCalculator::~ForceCalculator() = default;

std::optional<Energies> ForceCalculator::compute(const ForceCalculation& calculation) {
  return self_->compute(calculation);
}
Stream& ForceCalculator::stream() { return self_->stream(); }
const StepTotals& ForceCalculator::totals() const { return self_->totals(); }

}  // namespace pairbench
