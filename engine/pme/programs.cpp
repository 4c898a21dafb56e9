#include "engine/pme/programs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <set>
#include <string_view>

#include "engine/pme/fft_codelets.h"
#include "engine/runtime/kernel_source.h"

namespace pairbench::embedded {

std::string_view getPmeParametersSource();
std::string_view getPmeCommonSource();
std::string_view getPmeBinningSource();
std::string_view getPmeWindowSource();
std::string_view getPmeSpreadSource();
std::string_view getPmeGatherSource();
std::string_view getPmeComplexSource();
std::string_view getPmeButterflySource();
std::string_view getPmeRowsSource();
std::string_view getPmeInfluenceSource();
std::string_view getPmeColumnsSource();

}  // namespace pairbench::embedded

namespace pairbench::pme {
namespace {

/// `Layout` must consist of 32-bit words.
template <class Layout>
std::string generatePreamble(CodeOptions code, const Layout& layout) {
  const auto words = std::bit_cast<std::array<uint, sizeof(Layout) / sizeof(uint)>>(layout);
  return fmt::format(
      "{}#define OVERLAPS_LAUNCHES {:d}\n#define SPECIALIZED {:d}\n#define "
      "LAYOUT_INITIALIZER {}\n{}{}",
      embedded::getKernelPrelude(), code.overlapsLaunches, code.isSpecialized,
      code.isSpecialized ? fmt::format("{{{}U}}", fmt::join(words, "U, ")) : "layoutArgument",
      embedded::getPmeParametersSource(), embedded::getPmeCommonSource());
}

std::string defineShape(std::string_view prefix, const KernelShape& shape) {
  return fmt::format(
      "#define {0}_GROUP_SIZE {1}\n#define {0}_GROUPS_PER_UNIT {2}\n#define {0}_SHARED_BYTES {3}\n", prefix,
      shape.launch.groupSize, shape.groupsPerUnit, shape.launch.dynamicSharedBytes);
}

std::set<int> listRadices(const FftPlan& plan) {
  std::set<int> radices;
  for (const FftAxis& axis : {plan.layout.x, plan.layout.y, plan.layout.z}) {
    for (uint stage = 0; stage < axis.stageCount; ++stage) radices.insert(axis.stages[stage].radix);
  }
  for (int radix = 2; radix <= kMaxRadix && !plan.code.isSpecialized; ++radix) {
    if (isFftSize(radix)) radices.insert(radix);
  }
  return radices;
}

}  // namespace

std::string generateTileSource(const TilePlan& plan) {
  // An NVIDIA compute unit has 65,536 registers, and allocates them to a lane in multiples of 8.
  const int maxRegisters =
      std::min(65536 / (plan.shape.launch.groupSize * plan.shape.groupsPerUnit) / 8 * 8, 248);
  return fmt::format(
      "{}{}#define MAX_REGISTERS {}\n#define ORDER {}\n#define WINDOW_X {}\n#define WINDOW_Y {}\n#define "
      "WINDOW_Z {}\n{}{}{}{}",
      generatePreamble(plan.code, plan.layout), defineShape("TILE", plan.shape), maxRegisters, plan.order,
      plan.window[0], plan.window[1], plan.window[2], embedded::getPmeBinningSource(),
      embedded::getPmeWindowSource(), embedded::getPmeSpreadSource(), embedded::getPmeGatherSource());
}

std::string generateFftSource(const FftPlan& plan) {
  const std::set<int> radices = listRadices(plan);
  const FftLayout& layout = plan.layout;
  const uint stageCount =
      plan.code.isSpecialized ? std::max({layout.x.stageCount, layout.y.stageCount, layout.z.stageCount}) : 0;
  return fmt::format(
      "{}{}{}{}#define USES_PLANES {:d}\n#define MAX_RADIX {}\n#define MAX_STAGE_COUNT {}\n{}{}{}{}{}{}",
      generatePreamble(plan.code, plan.layout), defineShape("ROW", plan.rows),
      defineShape("Y", plan.yColumns), defineShape("X", plan.xColumns), plan.usesPlanes, *radices.rbegin(),
      stageCount, embedded::getPmeComplexSource(), generateFftCodelets(radices),
      embedded::getPmeButterflySource(), embedded::getPmeRowsSource(), embedded::getPmeInfluenceSource(),
      embedded::getPmeColumnsSource());
}

}  // namespace pairbench::pme
