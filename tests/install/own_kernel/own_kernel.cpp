// A kernel that uses the installed prelude positions two atoms, and a ForceCalculator reads them from its
// buffer.
#include <engine/device/discovery.h>
#include <engine/force_calculator.h>
#include <engine/runtime/kernel_source.h>

#include <cmath>

namespace pb = pairbench;

constexpr const char* kSource = R"(
KERNEL(32, 1) writePositions(GLOBAL float4* positions) {
  if (GLOBAL_ID < 2) positions[GLOBAL_ID] = makeFloat4(0.5f * GLOBAL_ID, 0, 0, 0);
})";

int main() {
  const pb::System system{
      .interactions = {.coulomb = pb::CoulombKind::None, .typeCount = 1, .c6 = {1}, .c12 = {0}},
      .charges = {0, 0},
      .species = {0, 0}};
  const auto device = pb::openDevice("auto");
  const auto stream = device->createStream("caller", pb::StreamPriority::Normal);
  const auto positions = device->createBuffer(8 * sizeof(float));
  pb::Program& program = device->compile("own", std::string(pb::embedded::getKernelPrelude()) + kSource);
  stream->launch(program.getKernel("writePositions"), {}, {pb::writes(pb::getFullRegion(*positions))});

  std::array<pb::Vec3f, 2> forces{};
  pb::ForceCalculator(*device, system)
      .compute({.box = {{{3, 0, 0}, {0, 3, 0}, {0, 0, 3}}},
                .positions = {.buffer = positions.get(), .layout = {.atomStride = 4}},
                .forces = {.host = forces.data()},
                .stream = stream.get()});
  return std::abs(forces[0][0] - 6 / std::pow(0.5, 7)) < 0.01 ? 0 : 1;
}
