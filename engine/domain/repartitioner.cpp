#include "engine/domain/repartitioner.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace pairbench::domain {

Repartitioner::Repartitioner(const DomainTable& domains, const std::vector<Domain*>& localDomains,
                             Interconnect& interconnect)
    : domains_(domains),
      localDomains_(localDomains),
      interconnect_(interconnect),
      channel_(interconnect, selectStreams(domains), selectStreams(domains),
               {Phase::Partition, Phase::Partition, Phase::Partition, Phase::Partition}) {}

Decomposition Repartitioner::run(const Box& box, double haloWidth, bool hasHalos) {
  Partition partition(box, interconnect_.domainCount(), haloWidth);
  migrateAtoms(partition, splitBox(partition));
  Decomposition result{std::vector<std::size_t>(domains_.size())};
  for (const Partition::Cell& cell : partition.cells()) result.homeCounts[cell.index] = cell.atomCount;
  result.links =
      buildHalos(partition, hasHalos ? partition.findLinks() : std::vector<HaloLink>{}, result.homeCounts);
  return result;
}

Repartitioner::Histograms Repartitioner::splitBox(Partition& partition) {
  Histograms histograms;
  for (bool isFirstSplit = true; partition.getSplitAxis(); isFirstSplit = false) {
    for (Domain* domain : localDomains_) domain->atoms().enqueueHistogram(partition, isFirstSplit);
    histograms.clear();
    for (Domain* domain : localDomains_) histograms.push_back(domain->atoms().waitForHistogram());

    const auto scope = localDomains_.front()->getStream().timeHostWork(Phase::Partition);
    std::vector<std::uint32_t> counts(partition.cells().size() * BinCount);
    for (const auto histogram : histograms)
      std::ranges::transform(histogram, counts, counts.begin(), std::plus());
    interconnect_.sumOverRanks(counts);
    partition.split(counts);
  }
  return histograms;
}

/// A domain's own histograms of the last split tell how many of its atoms each domain gets.
void Repartitioner::migrateAtoms(const Partition& partition, const Histograms& histograms) {
  const std::vector<Partition::Cell>& cells = partition.cells();
  std::vector<std::uint32_t> counts(domains_.size() * cells.size());  // by sender, then cell
  for (std::size_t local = 0; local < localDomains_.size(); ++local) {
    for (std::size_t cell = 0; !histograms[local].empty() && cell < cells.size(); ++cell) {
      const auto bins = histograms[local].first(cells[cell].endBin).subspan(cells[cell].firstBin);
      counts[localDomains_[local]->index() * cells.size() + cell] = std::reduce(bins.begin(), bins.end());
    }
  }
  interconnect_.sumOverRanks(counts);

  std::vector<Run> runs;
  std::vector<std::vector<FractionBox>> destinations(domains_.size());
  for (std::size_t entry = 0; entry < counts.size(); ++entry) {
    if (counts[entry] == 0) continue;
    const auto sender = static_cast<int>(entry / cells.size());
    runs.push_back({sender, cells[entry % cells.size()].index, counts[entry]});
    destinations[sender].push_back(cells[entry % cells.size()].bounds);
  }
  if (std::ranges::all_of(runs, [](const Run& run) { return run.sender == run.receiver; })) return;

  std::vector<Slice<AtomRecord>> packed(domains_.size());
  for (Domain* domain : localDomains_) {
    packed[domain->index()] =
        domain->atoms().packByDestination(partition.reciprocalBox(), destinations[domain->index()]);
  }
  const auto runStarts = sendRuns(runs, packed);
  for (Domain* domain : localDomains_) domain->atoms().mergeIncoming(runStarts[domain->index()]);
}

std::vector<ActiveLink> Repartitioner::buildHalos(const Partition& partition, std::span<const HaloLink> links,
                                                  std::span<const std::size_t> homeCounts) {
  std::vector<std::vector<FractionBox>> regions(domains_.size());  // by owner
  std::vector<std::size_t> regionIndices;                          // by link
  for (const HaloLink& link : links) {
    regionIndices.push_back(regions[link.owner].size());
    regions[link.owner].push_back(link.region);
  }
  for (Domain* domain : localDomains_)
    domain->atoms().selectExports(partition.reciprocalBox(), regions[domain->index()]);
  std::vector<std::size_t> exclusionCounts(domains_.size());
  for (Domain* domain : localDomains_)
    exclusionCounts[domain->index()] = domain->atoms().waitForExports().getTotalSize().exclusions;

  std::vector<std::uint32_t> sizes(2 * links.size());  // each link's atoms and exclusions
  for (std::size_t index = 0; index < links.size(); ++index) {
    if (!domains_[links[index].owner]) continue;
    const SelectionSize size = domains_[links[index].owner]->atoms().exports().getSize(regionIndices[index]);
    sizes[2 * index] = size.atoms;
    sizes[2 * index + 1] = size.exclusions;
  }
  sizes.push_back(0);  // so that the sum synchronises the ranks even if there is no link
  interconnect_.sumOverRanks(sizes);

  std::vector<ActiveLink> activeLinks;
  std::vector<Run> runs;
  std::vector<std::size_t> atomCounts(homeCounts.begin(), homeCounts.end());
  std::vector<std::size_t> exportCounts(domains_.size());
  for (std::size_t index = 0; index < links.size(); ++index) {
    const auto [importer, owner, region] = links[index];
    const std::size_t atomCount = sizes[2 * index];
    if (atomCount == 0) continue;
    activeLinks.push_back({importer, owner, regionIndices[index], atomCounts[importer], atomCount});
    runs.push_back({owner, importer, atomCount});
    atomCounts[importer] += atomCount;
    exportCounts[owner] += atomCount;
    exclusionCounts[importer] += sizes[2 * index + 1];
  }
  std::vector<Slice<AtomRecord>> packed(domains_.size());
  for (Domain* domain : localDomains_)
    packed[domain->index()] = domain->atoms().packExports(exportCounts[domain->index()]);
  const auto runStarts = sendRuns(runs, packed);
  for (Domain* domain : localDomains_)
    domain->atoms().unpack(runStarts[domain->index()], exclusionCounts[domain->index()]);
  return activeLinks;
}

std::vector<std::vector<std::int32_t>> Repartitioner::sendRuns(std::span<const Run> runs,
                                                               std::span<const Slice<AtomRecord>> packed) {
  std::vector<std::vector<std::int32_t>> runStarts(domains_.size(), {0});
  std::vector<std::size_t> destinationOffsets;  // by run
  for (const Run& run : runs) {
    std::vector<std::int32_t>& starts = runStarts[run.receiver];
    destinationOffsets.push_back(starts.back());
    starts.push_back(starts.back() + static_cast<std::int32_t>(run.atomCount));
  }
  std::vector<Slice<AtomRecord>> incoming(domains_.size());
  for (Domain* domain : localDomains_)
    incoming[domain->index()] = domain->atoms().reserveIncoming(runStarts[domain->index()].back());

  std::vector<Message> messages;
  std::vector<std::size_t> sourceOffsets(domains_.size());
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const auto [sender, receiver, atomCount] = runs[index];
    Message& message = messages.emplace_back(Message{sender, receiver});
    if (domains_[sender]) message.source = packed[sender].slice(sourceOffsets[sender], atomCount).region;
    if (domains_[receiver])
      message.destination = incoming[receiver].slice(destinationOffsets[index], atomCount).region;
    sourceOffsets[sender] += atomCount;
  }
  channel_.connect(messages);
  channel_.runRound();
  return runStarts;
}

}  // namespace pairbench::domain
