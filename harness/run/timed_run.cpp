#include "harness/run/timed_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "harness/common/device_record.h"
#include "harness/run/power_sampler.h"
#include "harness/verify/frame_verifier.h"
#include "reports/analysis/verdict.h"
#include "reports/io/json.h"
#include "reports/record/derived.h"

namespace pairbench {
namespace {

template <class T>
void appendAll(std::vector<T>& target, const std::vector<T>& values) {
  target.insert(target.end(), values.begin(), values.end());
}

template <class T>
void addToTotal(std::optional<T>& total, const std::optional<T>& value) {
  total = total.value_or(0) + value.value_or(0);
}

/// A run keeps the full checks of its worst step only, and this summary of each verified step.
reports::Check summarizeStep(std::string name, const reports::Verification& verification) {
  const bool passed = reports::evaluateVerdict(verification).passed;
  return {.name = std::move(name),
          .outcome = passed ? reports::Outcome::Passed : reports::Outcome::Failed,
          .detail = fmt::format("{} at pair-list age {}, with an RMS force error of {:.2g}",
                                passed ? "passed" : "failed", verification.listAge.value_or(0),
                                verification.relativeRmsError.value_or(0))};
}

class TimedRun {
 public:
  TimedRun(LoadedSystem& loaded, std::span<Device* const> devices, const RunOptions& options, Ranks& ranks)
      : loaded_(loaded),
        devices_(devices.first(std::min<std::size_t>(devices.size(), options.configuration.domains))),
        options_(options),
        ranks_(ranks),
        motion_(selectMotion(loaded, options.motion)),
        stepper_(makeStepper(loaded.system, motion_.motion, devices_, options.configuration, &ranks)),
        progress_(loaded.name),
        run_{.configuration = makeConfigurationRecord(options), .notes = motion_.notes} {
    if (!loaded.missingTermsNote.empty()) addNote(loaded.missingTermsNote);
    if (devices_.size() < devices.size())
      run_.notes.emplace_back("some devices are unused, because there are more devices than domains");
  }

  reports::Run measure() && {
    recordConfiguration();
    // Only rank 0 verifies, so the others keep nothing but their domain's atoms.
    if (ranks_.rank() != 0) loaded_.system = {loaded_.system.interactions};
    progress_.update(0, "verifying");
    const reports::Verification first = verifyStep(0);
    run_.verification = first;
    if (ranks_.broadcast(reports::evaluateVerdict(first).passed ? 1 : 0) == 0) return std::move(run_);

    StepPasses passes(*stepper_, options_.stopping, options_.energyInterval, ranks_, progress_);
    passes.warmUp();
    recordTimes(passes.measureSteps());
    if (!devices_.empty()) recordMemoryAndLists();
    recordTransports();

    progress_.update(1, "verifying");
    const reports::Verification last = verifyStep(passes.advanceToOldestLists());
    keepWorstVerification(run_.verification, last);
    run_.verification.checks.push_back(summarizeStep("first_step", first));
    run_.verification.checks.push_back(summarizeStep("last_step", last));
    if (run_.pairsInRange) run_.pairsPerSecond = *run_.pairsInRange / (run_.stepUs * 1e-6);

    recordBreakdown(passes);
    recordEnergy(passes);
    if (ranks_.size() > 1) gatherRankRecords();
    return std::move(run_);
  }

 private:
  void recordConfiguration() {
    reports::Configuration& record = run_.configuration;
    emptyVerification_ = makeVerificationRecord(loaded_, devices_);
    run_.atoms = emptyVerification_.atoms;
    record.system = emptyVerification_.system;
    record.motion = motion_.motion.name();
    record.ranks = ranks_.size();
    for (const Device* device : devices_) record.devices.push_back(makeDeviceRecord(device->info()));

    if (devices_.empty()) {
      record = {.system = record.system,
                .devices = {reports::makeReferenceDeviceRecord()},
                .streams = "single",
                .search = "host",
                .data = "offload",
                .motion = record.motion,
                .deterministic = record.deterministic,
                .energyInterval = 1,
                .kernel = "reference"};
      run_.notes.emplace_back(
          "the reference has one domain, no pair lists and no timers, computes energies and tolerances on "
          "every step, and was compared with itself");
    }
    for (const Device* device : devices_) {
      const DeviceInfo& info = device->info();
      if (info.kind == DeviceKind::Cpu) {
        addNote(fmt::format("{} is a CPU: its times say nothing about a GPU", info.id));
      }
      if (options_.configuration.engine.streams == StreamMode::Priority &&
          !info.capabilities.streamPriorities) {
        record.streams = getName(StreamMode::Dual);
        addNote(fmt::format("{} has no stream priorities, so `priority` ran as `dual`", info.id));
      }
    }
  }

  void addNote(const std::string& text) {
    if (std::ranges::find(run_.notes, text) == run_.notes.end()) run_.notes.push_back(text);
  }

  /// After the timed pass, `time` is the most recent step, and the forces of that launch are verified too.
  reports::Verification verifyStep(std::int64_t time) {
    const Terms& terms = loaded_.system.interactions.terms;
    std::optional<FrameVerifier> verifier;
    if (ranks_.rank() == 0) verifier.emplace(loaded_.system, motion_.motion.frame(time));
    StepOutputs outputs{.step = time};
    if (ranks_.broadcast(verifier && verifier->hasReferenceForces() ? 1 : 0) != 0) {
      std::optional<Forces> timedForces;
      if (run_.steps > 0) timedForces = stepper_->gatherResult();
      outputs = collectStepOutputs(*stepper_, time, terms);
      if (timedForces) outputs.results.push_back(std::move(*timedForces));
    }
    if (!verifier) return emptyVerification_;
    ++run_.verifiedSteps;
    if (terms.shortRange) run_.pairsInRange = static_cast<double>(verifier->pairsInRange());
    return verifier->verifyOutputs(emptyVerification_, outputs);
  }

  void recordTimes(const TimedPass& pass) {
    run_.steps = pass.wallTime.stepCount();
    run_.searchSteps = pass.counts.searches;
    run_.pruneSteps = pass.counts.prunes;
    run_.replayedSteps = pass.counts.replays;
    run_.stepUs = pass.wallTime.computeMeanUs();
    run_.stepNoise = pass.wallTime.computeNoise();
    constexpr double kDefaultTimeStepPs = 0.002;
    const double timeStepPs = options_.timeStepPs.value_or(
        loaded_.timeStep.value_or(motion_.frameInterval.value_or(kDefaultTimeStepPs)));
    run_.timeStepPs = timeStepPs;
    run_.nsPerDay = reports::computeNsPerDay(run_.stepUs, timeStepPs);
    if (pass.endedMidLifetime) {
      addNote(
          "timing stopped within a pair-list lifetime, so searches are over-weighted: raise --time-limit");
    }
    if (run_.stepNoise == 0) addNote("there were too few steps to estimate the noise");
  }

  void recordMemoryAndLists() {
    for (const Device* device : devices_) {
      addToTotal(run_.deviceBytes, {static_cast<std::int64_t>(device->allocatedBytes())});
    }
    if (!loaded_.system.interactions.terms.shortRange) return;
    run_.innerBufferNm = stepper_->getLatestBuffers().inner;
    run_.outerBufferNm = stepper_->getLatestBuffers().outer;
    for (int domain = 0; domain < options_.configuration.domains; ++domain) {
      const Engine* engine = stepper_->getEngine(domain);
      if (engine == nullptr) continue;
      for (const Locality locality : {Locality::Local, Locality::NonLocal}) {
        const ListStatistics lists = engine->getListStatistics(locality);
        addToTotal(run_.clusterPairs, {lists.clusterPairs});
        addToTotal(run_.pairsEvaluated, {static_cast<double>(lists.pairsEvaluated)});
      }
    }
  }

  void recordTransports() {
    std::array<std::uint32_t, kTransportNames.size()> rankCounts{};
    for (const Transport transport : stepper_->getUsedTransports())
      rankCounts.at(static_cast<std::size_t>(transport)) = 1;
    ranks_.sumOverRanks(rankCounts);
    const auto wasUsed = [&](Transport transport) {
      return rankCounts.at(static_cast<std::size_t>(transport)) > 0;
    };
    for (std::size_t index = 0; index < rankCounts.size(); ++index) {
      if (rankCounts.at(index) == 0) continue;
      run_.haloTransport.append(run_.haloTransport.empty() ? "" : "+").append(kTransportNames.at(index));
    }
    if (options_.configuration.engine.getHaloMode() == HaloMode::Host) return;
    if (wasUsed(Transport::Host))
      addNote("some pairs of devices have no peer access, so their halos were staged through the host");
    if (wasUsed(Transport::MpiHost))
      addNote(
          "some pairs of ranks have neither CUDA IPC nor CUDA-aware MPI, so their halos were staged through "
          "the host");
  }

  void recordBreakdown(StepPasses& passes) {
    Breakdown breakdown;
    if (devices_.empty()) {
      breakdown.appendPhaseRows(0, run_.phases);
      return;
    }
    std::vector<int> domainDevices(options_.configuration.domains);
    for (std::size_t domain = 0; domain < domainDevices.size(); ++domain) {
      domainDevices[domain] = static_cast<int>(domain % devices_.size());
    }
    passes.profileSteps(run_.steps, domainDevices, breakdown);
    breakdown.writeTo(run_);
  }

  /// Has a pass of its own, because sampling could disturb the timed steps, and those are often too short.
  void recordEnergy(StepPasses& passes) {
    const double timeLimit = options_.stopping.timeLimit;
    if (timeLimit < kMinPowerSeconds) return;
    PowerSampler sampler(devices_);
    if (ranks_.broadcast(sampler.isAvailable() ? 1 : 0) == 0) return;
    const MeanStepTimes times = passes.repeatSteps(kMinPowerSeconds * std::max(timeLimit, 1.0));
    const std::optional<double> loadWatts = sampler.finishSampling();
    const std::optional<double> idleWatts = times.hostMotionSeconds > 0 ? measureIdlePower(devices_) : 0.0;
    if (!loadWatts || !idleWatts) return;
    run_.energyPerStepJ = computeStepEnergy(times, *loadWatts, *idleWatts);
    if (run_.energyPerStepJ)
      run_.powerW = *run_.energyPerStepJ / (times.wallSeconds - times.hostMotionSeconds);
  }

  /// Ranks that share a GPU measured the same energy.
  void addRankEnergy(const reports::Run& other) {
    const std::string& uuid = other.configuration.devices.at(0).uuid;
    if (!uuid.empty() &&
        std::ranges::count(run_.configuration.devices, uuid, &reports::DeviceRecord::uuid) > 0)
      return;
    if (run_.powerW && other.powerW) {
      addToTotal(run_.powerW, other.powerW);
      addToTotal(run_.energyPerStepJ, other.energyPerStepJ);
    } else {
      run_.powerW = run_.energyPerStepJ = std::nullopt;
    }
  }

  /// The step time and the budget remain rank 0's, because the ranks synchronise on every step.
  void gatherRankRecords() {
    reports::Result local = reports::startResult("");
    local.runs.push_back(run_);
    const auto texts = ranks_.gather(reports::toJson(local));
    for (std::size_t rank = 1; rank < texts.size(); ++rank) {
      const reports::Run other =
          reports::parseResult(texts[rank].value(), fmt::format("rank {}", rank)).runs.at(0);
      addRankEnergy(other);
      appendAll(run_.configuration.devices, other.configuration.devices);
      appendAll(run_.phases, other.phases);
      appendAll(run_.timeline, other.timeline);
      addToTotal(run_.deviceUs, other.deviceUs);
      addToTotal(run_.deviceBytes, other.deviceBytes);
      addToTotal(run_.clusterPairs, other.clusterPairs);
      addToTotal(run_.pairsEvaluated, other.pairsEvaluated);
      run_.deviceNoise = std::max(run_.deviceNoise, other.deviceNoise);
      for (const std::string& text : other.notes) addNote(text);
    }
  }

  LoadedSystem& loaded_;
  std::span<Device* const> devices_;
  const RunOptions& options_;
  Ranks& ranks_;
  SelectedMotion motion_;
  std::unique_ptr<Stepper> stepper_;
  ProgressBar progress_;
  reports::Verification emptyVerification_;
  reports::Run run_;
};

}  // namespace

reports::Configuration makeConfigurationRecord(const RunOptions& options) {
  const auto& [domains, engine, lists] = options.configuration;
  reports::Configuration record;
  record.domains = domains;
  record.streams = getName(engine.streams);
  record.search = getName(engine.search);
  record.data = getName(engine.data);
  if (domains > 1) record.halo = getName(engine.getHaloMode());
  record.motion = kMotionModeNames.at(static_cast<std::size_t>(options.motion));
  record.deterministic = engine.deterministic;
  record.vectorAtomics = engine.vectorAtomics;
  record.energyInterval = options.energyInterval;
  record.bufferNm = lists.innerBuffer;
  record.searchInterval = lists.searchInterval;
  return record;
}

reports::Run measureRun(LoadedSystem& loaded, std::span<Device* const> devices, const RunOptions& options,
                        Ranks& ranks) {
  return TimedRun(loaded, devices, options, ranks).measure();
}

}  // namespace pairbench
