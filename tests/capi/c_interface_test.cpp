// What only a C caller can do. tests/python covers the rest of the interface.
#include <gmock/gmock.h>
#include <pairbench.h>

#include <thread>

#include "datasets/io/files.h"
#include "tests/support/support.h"

namespace pairbench {
namespace {

using testing::HasSubstr;

#define ASSERT_OK(call) ASSERT_EQ(call, PAIRBENCH_OK) << pairbench_get_message()

void expectInputError(pairbench_status status, const char* expectedMessage) {
  EXPECT_EQ(status, PAIRBENCH_INPUT_ERROR) << expectedMessage;
  EXPECT_THAT(pairbench_get_message(), HasSubstr(expectedMessage));
}

class CInterface : public testing::Test {
 protected:
  void SetUp() override {
    pairbench_system_info info{};
    ASSERT_OK(pairbench_load_system("peptide", nullptr, &system));
    ASSERT_OK(pairbench_get_system_info(system, &info));
    positions.resize(3 * info.topology.atom_count);
    forces.resize(positions.size());
    ASSERT_OK(pairbench_get_frame(system, 0, positions.data(), nullptr));
  }
  void TearDown() override {
    pairbench_destroy_engine(engine);
    pairbench_destroy_system(system);
  }

  /// The engine outlives its device handle.
  void createEngine(Device& owner, Stream& stream) {
    const pairbench_engine_options options{.terms = "all"};
    const auto backend = owner.info().backend == Backend::Cuda ? PAIRBENCH_CUDA : PAIRBENCH_OPENCL;
    pairbench_device* device = nullptr;
    pairbench_destroy_engine(engine);
    ASSERT_OK(pairbench_open_stream_device(backend, stream.getNativeHandle(), &device));
    ASSERT_OK(pairbench_create_engine(device, system, &options, &engine));
    pairbench_destroy_device(device);
  }

  void expectVerdict(const pairbench_comparison& comparison, std::size_t checkCount) const {
    pairbench_verdict* verdict = nullptr;
    ASSERT_OK(pairbench_verify_forces(system, &comparison, &verdict));
    EXPECT_TRUE(verdict->passed) << verdict->reason;
    EXPECT_EQ(verdict->check_count, checkCount);
    pairbench_destroy_verdict(verdict);
  }

  pairbench_system* system = nullptr;
  pairbench_engine* engine = nullptr;
  std::vector<float> positions, forces;
};

TEST_F(CInterface, ComputesAllTermsInOneBufferOfTheCaller) {
  const std::size_t bytes = positions.size() * sizeof(float);
  for (Device* device : test::getTestDevices()) {
    const auto stream = device->createStream("caller", StreamPriority::Normal);
    const auto buffer = device->createBuffer(2 * bytes);
    ASSERT_NO_FATAL_FAILURE(createEngine(*device, *stream));
    pairbench_energies energies{};
    pairbench_step step{.positions = buffer->getNativeHandle(),
                        .position_layout = {PAIRBENCH_DEVICE},
                        .forces = buffer->getNativeHandle(),
                        .force_layout = {.memory = PAIRBENCH_DEVICE, .offset = positions.size()},
                        .stream = stream->getNativeHandle(),
                        .energies = &energies};
    stream->upload({buffer.get(), 0, bytes}, positions.data());
    ASSERT_OK(pairbench_compute_forces(engine, &step));
    stream->download(forces.data(), {buffer.get(), bytes, bytes});
    stream->synchronize();
    expectVerdict({.terms = "all",
                   .forces = forces.data(),
                   .energy_coulomb = &energies.coulomb,
                   .energy_vdw = &energies.vdw,
                   .virial = energies.virial},
                  5);

    step.force_layout.offset = std::size_t{1} << 40;
    expectInputError(pairbench_compute_forces(engine, &step), "forces");
    if (device->info().backend != Backend::OpenCl) continue;
    step.force_layout.offset = positions.size();
    step.stream = nullptr;
    expectInputError(pairbench_compute_forces(engine, &step), "stream");
  }
}

TEST_F(CInterface, NamesInvalidArguments) {
  pairbench_system* other = system;
  pairbench_verdict* verdict = nullptr;
  expectInputError(pairbench_load_system(nullptr, nullptr, &other), "name is null");
  EXPECT_EQ(other, nullptr);
  expectInputError(pairbench_load_system("water", nullptr, nullptr), "system is null");
  const pairbench_system_options negativeTile{.tile = {2, -1, 1}};
  expectInputError(pairbench_load_system("water", &negativeTile, &other), "tile");
  const pairbench_system_options twoResolutions{.pme_grid = {32, 32, 32}, .pme_spacing = 0.1};
  expectInputError(pairbench_load_system("water", &twoResolutions, &other), "pme_grid and pme_spacing");
  pairbench_system_definition definition{.topology = {.atom_count = 2}};
  expectInputError(pairbench_build_system(&definition, nullptr, &other), "charges is null");
  definition.topology.atom_count = -1;
  expectInputError(pairbench_build_system(&definition, nullptr, &other), "the limit is");
  expectInputError(pairbench_get_frame(system, 1, nullptr, nullptr), "no frame 1");
  expectInputError(pairbench_create_engine(nullptr, system, nullptr, &engine), "device is null");
  expectInputError(pairbench_compute_forces(nullptr, nullptr), "engine is null");
  expectInputError(pairbench_verify_forces(system, nullptr, &verdict), "comparison is null");

  const auto verifyForces = [&](const void* array, const pairbench_layout& layout) {
    const pairbench_comparison comparison{.forces = array, .force_layout = layout};
    return pairbench_verify_forces(system, &comparison, &verdict);
  };
  expectInputError(verifyForces(nullptr, {}), "forces is null");
  expectInputError(verifyForces(forces.data(), {PAIRBENCH_DEVICE}), "forces must be in host memory");
  expectInputError(verifyForces(forces.data(), {.atom_stride = 2}), "forces has overlapping elements");
  expectInputError(verifyForces(forces.data() + 1, {.type = PAIRBENCH_FLOAT64}), "forces is not aligned");
}

TEST_F(CInterface, KeepsOneMessageForEachThread) {
  expectInputError(pairbench_get_frame(nullptr, 0, nullptr, nullptr), "system is null");
  std::thread([this] { EXPECT_EQ(pairbench_get_frame(system, 0, nullptr, nullptr), PAIRBENCH_OK); }).join();
  EXPECT_STREQ(pairbench_get_message(), "system is null");
  ASSERT_OK(pairbench_get_frame(system, 0, nullptr, nullptr));
  EXPECT_STREQ(pairbench_get_message(), "");
}

TEST_F(CInterface, ImportsOpenmmXmlWithTheGridOfItsContext) {
  const std::string directory = "tests/data/import/openmm-chains/";
  const std::string systemXml = test::readFile(directory + "system.xml");
  const std::string stateXml = test::readFile(directory + "state.xml");
  const StoredForces stored = readForcesFile(directory + "pme-forces.h5");
  pairbench_openmm_input input{stateXml.c_str(), systemXml.c_str()};
  pairbench_destroy_system(system);
  expectInputError(pairbench_import_openmm(&input, nullptr, &system), "system_xml");

  input = {systemXml.c_str(), stateXml.c_str()};
  ASSERT_OK(pairbench_import_openmm(&input, nullptr, &system));
  const pairbench_comparison comparison{
      .terms = "all", .forces = stored.forces.force.data(), .force_layout = {.type = PAIRBENCH_FLOAT64}};
  expectVerdict(comparison, 2);

  pairbench_destroy_system(system);
  std::ranges::fill(input.coulomb_grid, 11);
  ASSERT_OK(pairbench_import_openmm(&input, nullptr, &system));
  pairbench_verdict* verdict = nullptr;
  ASSERT_OK(pairbench_verify_forces(system, &comparison, &verdict));
  EXPECT_FALSE(verdict->passed);
  pairbench_destroy_verdict(verdict);
}

}  // namespace
}  // namespace pairbench
