// Moves the atoms that changed domain, and rebuilds the halos. The host sees only counts.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/domain/channel.h"
#include "engine/domain/domain.h"

namespace pairbench::domain {

/// A HaloLink that has atoms.
struct ActiveLink {
  int importer = 0, owner = 0;
  std::size_t region = 0;     // in the owner's DomainAtoms::exports()
  std::size_t firstAtom = 0;  // among the importer's home and halo atoms
  std::size_t atomCount = 0;
};

/// The same in every process.
struct Decomposition {
  std::vector<std::size_t> homeCounts;  // by domain
  std::vector<ActiveLink> links;
};

class Repartitioner {
 public:
  /// The arguments must outlive it. `localDomains` are the entries of `domains` that are not null.
  Repartitioner(const DomainTable& domains, const std::vector<Domain*>& localDomains,
                Interconnect& interconnect);

  /// Reads the domains' home positions on their local streams, and waits for all earlier steps. Without
  /// `hasHalos`, `haloWidth` (nm) only shapes the grid. On return the last commands are still running.
  Decomposition run(const Box& box, double haloWidth, bool hasHalos);

 private:
  /// A run of records that one domain sends to another, or keeps.
  struct Run {
    int sender = 0, receiver = 0;
    std::size_t atomCount = 0;
  };
  using Histograms = std::vector<std::span<const std::uint32_t>>;  // by local domain

  Histograms splitBox(Partition& partition);
  void migrateAtoms(const Partition& partition, const Histograms& histograms);
  std::vector<ActiveLink> buildHalos(const Partition& partition, std::span<const HaloLink> links,
                                     std::span<const std::size_t> homeCounts);
  /// `packed` has each local sender's runs in the order of `runs`. Returns each domain's run starts.
  std::vector<std::vector<std::int32_t>> sendRuns(std::span<const Run> runs,
                                                  std::span<const Slice<AtomRecord>> packed);

  const DomainTable& domains_;
  const std::vector<Domain*>& localDomains_;
  Interconnect& interconnect_;
  Channel channel_;
};

}  // namespace pairbench::domain
