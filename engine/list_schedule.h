// When to search and to prune, and with which buffers. One schedule serves all the domains of a system.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/model/options.h"

namespace pairbench {

/// The state of the pair lists in one step.
struct StepReport {
  /// False if a list overflowed, or atoms moved so far that a pair could be missing. The results of this step
  /// and of later ones are then invalid: search, and replay from this step.
  bool valid = true;
  int listAge = 0;         // steps since the search
  double approach = 0;     // nm: upper bound on how far two atoms have approached since the search
  double maxApproach = 0;  // nm: the outer buffer, which a very small box reduces below the requested one
  bool pruned = false;
  double innerApproach = 0;  // nm: as `approach`, but since the last prune before this step
};

/// Merges two domains' reports of one step.
StepReport combine(const StepReport& a, const StepReport& b);

struct ListSettings {
  std::optional<double> innerBuffer;  // nm; automatic if empty
  std::optional<int> searchInterval;  // nstlist, the maximum steps between searches; automatic if empty
  bool hostSearch = false;            // a host search costs much more, so wider buffers are faster
};

/// Its decisions depend only on the order of the calls and their arguments, never on time.
class ListSchedule {
 public:
  /// Throws InputError for a buffer below 0 or above the range, or an interval below 1.
  ListSchedule(double range, ListSettings settings);
  /// Takes ListSettings::hostSearch from the engines' search mode.
  ListSchedule(double range, const ListSettings& settings, SearchMode mode)
      : ListSchedule(range, {settings.innerBuffer, settings.searchInterval, mode == SearchMode::Host}) {}

  /// Call once before each launch. Returns the buffers if that step must search.
  [[nodiscard]] std::optional<ListBuffers> nextStep();
  /// Returns Step::prune for the step of the latest nextStep(). Without it, the device decides in every step.
  [[nodiscard]] PruneMode getPruneMode() const;
  /// Pass the reports in order; they may lag by a few steps. After an invalid one, discard those of the steps
  /// that were already launched.
  void observe(const StepReport& report);
  /// Makes the next step search.
  void requestSearch() { searchRequested_ = true; }

  /// Whether nextStep() would search now.
  [[nodiscard]] bool isSearchDue() const;
  [[nodiscard]] bool isSearchRequested() const { return searchRequested_; }

 private:
  [[nodiscard]] double predictApproach(int age) const;
  [[nodiscard]] ListBuffers chooseBuffers() const;
  void raiseEnvelope(int age, double approach);
  [[nodiscard]] int choosePruneInterval(double innerBuffer) const;

  double range_;
  ListSettings settings_;
  int interval_;
  bool searchRequested_ = true;
  int listAge_ = 0;  // of the latest step
  std::optional<ListBuffers> buffers_;
  std::optional<StepReport> latestReport_;  // of the current list
  std::vector<double> approachByAge_;       // running maximum, for the latest list with a report
  double firstStepApproach_ = 0;
  /// The largest approach within each number of steps, after any recent search or prune.
  std::vector<double> envelope_{0};
  int pruneInterval_ = 0;     // of the current list; 0 if the device decides
  int reportedPruneAge_ = 0;  // steps between the latest report and its prune
};

}  // namespace pairbench
