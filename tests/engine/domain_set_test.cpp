#include "engine/domain/domain_set.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "datasets/load.h"
#include "engine/domain/atom_selection.h"
#include "engine/model/errors.h"
#include "tests/device/doubles/thread_ranks.h"
#include "tests/support/support.h"

namespace pairbench {
namespace {

constexpr ListBuffers kDomainTestBuffers{0.05, 0.1};

void writeHomePositions(DomainSet& domains, const Frame& frame) {
  for (const int domain : domains.localDomains()) {
    std::ranges::transform(domains.getHomeAtoms(domain), domains.positions(domain).begin(),
                           [&](std::int32_t atom) { return frame.positions[atom]; });
  }
}

void runSearchStep(DomainSet& domains, const Frame& frame) {
  writeHomePositions(domains, frame);
  EXPECT_TRUE(domains.report(domains.launch({frame.box, Output::Forces, kDomainTestBuffers})).valid);
}

Frame translateFrame(Frame frame, float distance) {
  for (Vec3f& position : frame.positions) position[0] += distance;
  return frame;
}

TEST(DomainSet, PrefixSumsAreExactAtEverySize) {
  std::mt19937 random(1);
  for (Device* device : test::getTestDevices()) {
    const auto stream = device->createStream("test", StreamPriority::Normal);
    const domain::PrefixSum scan(*device);
    for (const std::size_t size : {1, 17, 4096, 4097, 1'100'001}) {
      std::vector<std::uint32_t> words(size);
      std::ranges::generate(words, std::ref(random));
      std::vector<std::uint32_t> expected(size);
      std::transform_exclusive_scan(words.begin(), words.end(), expected.begin(), 0U, std::plus(),
                                    [](std::uint32_t word) { return std::popcount(word); });
      Array<std::uint32_t> array;
      array.allocate(*device, size, Placement::Device);
      stream->upload(array.all().region, words.data());
      scan.enqueue(*stream, array.all(), domain::PrefixSum::Summand::BitCount, array.all());
      stream->download(words.data(), array.all().region);
      stream->synchronize();
      EXPECT_TRUE(words == expected) << size << " words on " << device->info().id;
    }
  }
}

TEST(DomainSet, HomeAtomsAreBalancedSortedAndIndependentOfEarlierSearches) {
  const LoadedSystem loaded = loadSystem("argon");
  const std::vector<Device*> devices(6, test::getTestDevices().front());
  DomainSet fresh(loaded.system, devices);
  DomainSet used(loaded.system, devices);
  runSearchStep(used, translateFrame(loaded.frame(0), 1.3F));
  for (DomainSet* domains : {&fresh, &used}) runSearchStep(*domains, loaded.frame(0));

  std::vector<int> ownerCounts(loaded.system.atomCount());
  for (const int domain : used.localDomains()) {
    const auto atoms = used.getHomeAtoms(domain);
    EXPECT_TRUE(std::ranges::equal(atoms, fresh.getHomeAtoms(domain)));
    EXPECT_TRUE(std::ranges::is_sorted(atoms));
    EXPECT_NEAR(static_cast<double>(atoms.size()), static_cast<double>(ownerCounts.size()) / 6, 5);
    for (const std::int32_t atom : atoms) ++ownerCounts.at(atom);
  }
  EXPECT_THAT(ownerCounts, testing::Each(1));
}

/// Counts the bytes that a rank sends to single peers.
class CountingCommunicator final : public Communicator {
 public:
  explicit CountingCommunicator(const Communicator& inner) : inner_(inner) {}

  void exchange(std::span<const Outgoing> sends, std::span<const Incoming> receives) const override {
    for (const Outgoing& message : sends) sentBytes += message.bytes.size();
    inner_.exchange(sends, receives);
  }
  void allGather(std::span<const std::byte> local, std::span<std::byte> all) const override {
    inner_.allGather(local, all);
  }
  void sumOverRanks(std::span<std::uint32_t> values) const override { inner_.sumOverRanks(values); }
  [[nodiscard]] int getNodeId() const override { return 0; }
  [[nodiscard]] bool acceptsDeviceMemory() const override { return false; }

  mutable std::size_t sentBytes = 0;

 private:
  const Communicator& inner_;
};

TEST(DomainSet, ASearchSendsOnlyTheAtomsThatChangedDomain) {
  LoadedSystem loaded = loadSystem("argon");
  loaded.system.interactions.terms = {.shortRange = false, .oneFour = true};  // no halo and no mesh
  loaded.system.oneFourPairs.emplace();
  test::runThreadRanks(2, [&](int rank, const Communicator& ranks) {
    std::vector<Device*> devices(2);
    devices[rank] = test::getTestDevices().front();
    const CountingCommunicator communicator(ranks);
    DomainSet domains(loaded.system, devices, {}, &communicator);
    runSearchStep(domains, loaded.frame(0));
    const std::vector before(domains.getHomeAtoms(rank).begin(), domains.getHomeAtoms(rank).end());
    communicator.sentBytes = 0;
    runSearchStep(domains, translateFrame(loaded.frame(0), 0.2F));
    std::vector<std::int32_t> departed;
    std::ranges::set_difference(before, domains.getHomeAtoms(rank), std::back_inserter(departed));
    EXPECT_GT(departed.size(), 0);
    EXPECT_LT(departed.size(), before.size() / 4);
    EXPECT_EQ(communicator.sentBytes, departed.size() * sizeof(domain::AtomRecord));
  });
}

TEST(DomainSet, RejectsMisuseAndStaysUsable) {
  using testing::HasSubstr;
  using testing::ThrowsMessage;
  const LoadedSystem loaded = loadSystem("argon");
  Device* device = test::getTestDevices().front();
  EXPECT_THROW(DomainSet(loaded.system, {}), InputError);
  EXPECT_THROW(DomainSet(loaded.system, std::vector<Device*>{device, nullptr}), InputError);

  DomainSet domains(loaded.system, std::vector<Device*>(2, device));
  Frame frame = loaded.frame(0);
  EXPECT_THROW(std::ignore = domains.positions(2), std::logic_error);
  EXPECT_THROW(domains.launch({frame.box}), std::logic_error);
  EXPECT_THROW(domains.launch({Box{}, Output::Forces, kDomainTestBuffers}), InputError);
  EXPECT_THROW(makeStepController(domains, {}, {}, 1), InputError);
  frame.positions[700][1] = NAN;
  EXPECT_THAT([&] { runSearchStep(domains, frame); }, ThrowsMessage<InputError>(HasSubstr("atom 700 ")));
  runSearchStep(domains, loaded.frame(0));
}

}  // namespace
}  // namespace pairbench
