// Timings of the work that was enqueued, for the breakdown of a step.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/device/device.h"
#include "engine/runtime/locality.h"

namespace pairbench {

enum class Phase {
  AtomDataH2d,
  PairlistH2d,
  GridH2d,
  ShiftVectorsH2d,
  XH2d,
  XD2h,
  XConvert,
  Clear,
  Partition,
  Search,
  Prune,
  Force,
  ForceEnergy,
  PairCount,
  FReduce,
  FD2h,
  EnergyD2h,
  ReportD2h,
  Halo,
  Motion,
  PmeSpread,
  PmeFft,
  PmeSolve,
  PmeGather,
  ExclusionCorrection,
  OneFour,
  HaloXD2d,
  HaloFD2d,
  MeshX,
  MeshF,
};
inline constexpr auto kPhaseNames = std::to_array<std::string_view>({"atom_data_h2d",
                                                                     "pairlist_h2d",
                                                                     "grid_h2d",
                                                                     "shift_vectors_h2d",
                                                                     "x_h2d",
                                                                     "x_d2h",
                                                                     "x_convert",
                                                                     "clear",
                                                                     "partition",
                                                                     "search",
                                                                     "prune",
                                                                     "force",
                                                                     "force_energy",
                                                                     "pair_count",
                                                                     "f_reduce",
                                                                     "f_d2h",
                                                                     "energy_d2h",
                                                                     "report_d2h",
                                                                     "halo",
                                                                     "motion",
                                                                     "pme_spread",
                                                                     "pme_fft",
                                                                     "pme_solve",
                                                                     "pme_gather",
                                                                     "exclusion_correction",
                                                                     "one_four",
                                                                     "halo_x_d2d",
                                                                     "halo_f_d2d",
                                                                     "mesh_x",
                                                                     "mesh_f"});
constexpr std::string_view getName(Phase phase) { return kPhaseNames.at(static_cast<std::size_t>(phase)); }

/// An engine's streams. With StreamMode::Single, all work is on Local.
enum class StreamId { Local, NonLocal, Pme };
inline constexpr std::array<std::string_view, 3> kStreamNames = {"local", "nonlocal", "pme"};
constexpr std::string_view getName(StreamId id) { return kStreamNames.at(static_cast<std::size_t>(id)); }

enum class WorkKind { Kernel, Copy, Host };

struct PhaseRecord {
  Phase phase{};
  Locality locality{};
  WorkKind kind{};
  std::int64_t step = 0;  // as numbered by Engine::launchLocal; work between steps counts for the next one
  std::size_t bytes = 0;  // of a copy
  std::string kernel;     // the force kernel's variant
  Interval interval;
  StreamId stream{};  // on which the work ran; not used for host work
};

/// Labels work with NVTX ranges, and times it while enabled.
class Timeline {
 public:
  /// Times the host work, or the commands enqueued on a stream, during its lifetime. Scopes do not nest.
  class Scope {
   public:
    Scope(Timeline& timeline, PhaseRecord record, Stream* stream);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() noexcept(false);

   private:
    Timeline& timeline_;
    Stream* stream_;
    int uncaughtExceptionCount_;
  };

  explicit Timeline(Device& device) : device_(device) {}

  void setEnabled(bool enabled) { enabled_ = enabled; }
  [[nodiscard]] bool enabled() const { return enabled_; }
  void setStep(std::int64_t step) { step_ = step; }
  /// Work on a stream that is not registered is recorded as StreamId::Local.
  void registerStream(const Stream& stream, StreamId id) { streamIds_[&stream] = id; }

  [[nodiscard]] Scope timeKernels(Phase phase, Locality locality, Stream& stream,
                                  std::string_view kernel = {});
  [[nodiscard]] Scope timeCopy(Phase phase, Locality locality, Stream& stream, std::size_t bytes);
  [[nodiscard]] Scope timeHostWork(Phase phase, Locality locality, std::size_t bytes = 0);

  /// Waits for the timed work, and returns the records since the previous call, in launch order.
  [[nodiscard]] std::vector<PhaseRecord> take();

 private:
  struct PendingRecord {
    PhaseRecord record;
    std::unique_ptr<Timer> timer;  // null for host work
  };

  Device& device_;
  bool enabled_ = false;
  std::int64_t step_ = 0;
  std::map<const Stream*, StreamId> streamIds_;
  std::vector<PendingRecord> pending_;
  std::vector<std::unique_ptr<Timer>> timerPool_;
};

}  // namespace pairbench
