#include "reports/record/format.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <locale>

namespace pairbench::reports {

std::string sanitizeText(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  std::string sanitized;
  while (!text.empty()) {
    const auto* begin = reinterpret_cast<const char8_t*>(text.data());
    const char8_t* end = begin;
    std::mbstate_t state{};
    char32_t codePoint = 0;
    char32_t* outputEnd = nullptr;
    utf8.in(state, begin, begin + text.size(), end, &codePoint, &codePoint + 1, outputEnd);
    const std::string_view character = text.substr(0, std::max<std::size_t>(end - begin, 1));
    const bool invalid = end == begin || (codePoint >= 0xD800 && codePoint <= 0xDFFF);
    const bool control = codePoint < 0x20 || (codePoint >= 0x7F && codePoint < 0xA0);
    const bool forbiddenInXml = codePoint == 0xFFFE || codePoint == 0xFFFF;
    if (invalid) {
      sanitized += "\uFFFD";
    } else {
      sanitized += control || forbiddenInXml ? " " : character;
    }
    text.remove_prefix(character.size());
  }
  return sanitized;
}

std::string escapeMarkup(std::string_view text) {
  std::string escaped;
  for (const char c : sanitizeText(text)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return escaped;
}

std::size_t countCodePoints(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

std::string formatInteger(std::int64_t number) {
  std::string digits = std::to_string(number);
  for (auto offset = std::ssize(digits) - 3; offset > (number < 0 ? 1 : 0); offset -= 3)
    digits.insert(offset, ",");
  return digits;
}

std::string formatCount(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", formatInteger(number), noun, number == 1 ? "" : "s");
}

std::string formatNumber(std::optional<double> number) {
  if (!number) return "";
  const double magnitude = std::abs(*number);
  if (magnitude == 0) return "0";
  if (!(magnitude >= 1e-3 && magnitude < 1e9)) return fmt::format("{:.2e}", *number);
  if (magnitude >= 99.95) return formatInteger(std::llround(*number));
  return fmt::format("{:#.3g}", *number);
}

std::string formatQuantity(std::optional<double> number, std::string_view unit) {
  std::string text = formatNumber(number);
  if (number) appendItem(text, unit == "us" ? "µs" : unit, " ");
  return text;
}

std::string formatPercent(double fraction) { return fmt::format("{:.1f} %", 100 * fraction); }

std::string formatSpeedup(std::optional<double> factor) {
  return factor ? fmt::format("{:.2f}×", *factor) : "";
}

std::string formatEnergy(std::optional<double> joules) {
  return joules && *joules < 1 ? formatQuantity(*joules * 1e3, "mJ") : formatQuantity(joules, "J");
}

std::string formatTimeStep(std::optional<double> picoseconds) {
  return picoseconds ? fmt::format("{:.4g} fs", *picoseconds * 1e3) : "";
}

std::string formatByteSize(double bytes) {
  if (bytes < 1e3) return fmt::format("{:.0f} B", bytes);
  if (bytes < 1e6) return formatQuantity(bytes / 1e3, "kB");
  return bytes < 1e9 ? formatQuantity(bytes / 1e6, "MB") : formatQuantity(bytes / 1e9, "GB");
}

void appendItem(std::string& list, std::string_view item, std::string_view separator) {
  if (!list.empty() && !item.empty()) list += separator;
  list += item;
}

std::string formatOutcome(Outcome outcome) {
  constexpr std::array kNames = {"passed", "warning", "not checked", "FAILED"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

std::string formatOutcome(bool passed) { return formatOutcome(passed ? Outcome::Passed : Outcome::Failed); }

std::string formatLabel(const SystemRecord& system) {
  if (system.tile == std::array{1, 1, 1}) return system.name;
  return fmt::format("{} {}", system.name, fmt::join(system.tile, "x"));
}

std::string formatLabel(const DeviceRecord& device) {
  if (device.backend == "reference") return "the reference (a CPU)";
  return fmt::format("{} {}{}", device.id, device.name, device.kind == "cpu" ? " (a CPU)" : "");
}

std::string formatLabel(const Verification& verification) {
  std::string label = formatLabel(verification.system);
  if (verification.frame) label += fmt::format(" frame {}", *verification.frame);
  if (verification.step) label += fmt::format(" step {}", *verification.step);
  if (verification.subject.empty()) return label;
  return fmt::format("{}: {} against {}", label, verification.subject, verification.against);
}

std::string formatLabel(const Configuration& configuration) {
  return formatLabel(configuration.system) + ", " + formatSettings(configuration);
}

std::string formatSettings(const Configuration& configuration) {
  const Configuration& c = configuration;
  std::string text = formatCount(c.domains, "domain");
  if (c.ranks > 1) text += " on " + formatCount(c.ranks, "rank");
  for (const auto& [value, noun] : {std::pair{&c.streams, c.streams == "single" ? " stream" : " streams"},
                                    {&c.search, " search"},
                                    {&c.data, " data"},
                                    {&c.motion, " motion"}}) {
    if (!value->empty()) appendItem(text, *value + noun);
  }
  if (c.overridesHalo()) appendItem(text, c.halo + " halo");
  if (c.deterministic) appendItem(text, "deterministic");
  if (!c.vectorAtomics) appendItem(text, "no vector atomics");
  if (c.energyInterval > 0) appendItem(text, fmt::format("nstcalcenergy {}", c.energyInterval));
  if (c.bufferNm) appendItem(text, fmt::format("buffer {} nm", *c.bufferNm));
  if (c.searchInterval) appendItem(text, fmt::format("nstlist {}", *c.searchInterval));
  if (c.system.terms != kShortRangeTerms) appendItem(text, c.system.terms + " terms");
  if (const std::string grids = formatPmeGrids(c.system); !grids.empty()) {
    appendItem(text, fmt::format("cut-off {:g} nm, grid {}", c.system.cutoffNm.value_or(0), grids));
  }
  return text;
}

std::string formatPmeGrids(const SystemRecord& system) {
  std::string text;
  if (system.pmeOrder) text = fmt::format("{} order {}", system.pmeGrid, *system.pmeOrder);
  if (system.ljPmeOrder) {
    appendItem(text, fmt::format("LJ-PME {} order {}", system.ljPmeGrid, *system.ljPmeOrder), " + ");
  }
  return text;
}

std::string formatTermCoverage(const std::string& terms) {
  return terms == "all" ? "all nonbonded terms" : "the " + terms + " terms";
}

std::string formatMetricTitle(std::string_view name) {
  // The first match counts. The rest of the name follows after a comma.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kTitles = {
      {{"kernel_rate_together", "Force kernel rate under sustained load"},
       {"kernel_rate_kept", "Final force kernel rate over the initial one"},
       {"kernel_rate", "Force kernel rate"},
       {"h2d_bandwidth", "Host-to-device bandwidth"},
       {"d2h_bandwidth", "Device-to-host bandwidth"},
       {"p2p_bandwidth", "Peer-to-peer bandwidth"},
       {"memory_bandwidth", "Device memory bandwidth"},
       {"launch_latency", "Kernel launch latency"},
       {"slowest_step", "Slowest step of each pass"},
       {"step_us", "Step time"},
       {"device_us", "Kernel time per step"},
       {"sm_clock", "SM clock"},
       {"power", "Power draw"},
       {"temperature", "GPU temperature"}}};
  std::string title;
  for (const auto& [prefix, words] : kTitles) {
    if (name != prefix && !name.starts_with(std::string(prefix) + '_')) continue;
    title = words;
    name.remove_prefix(std::min(name.size(), prefix.size() + 1));
    break;
  }
  appendItem(title, name);
  std::ranges::replace(title, '_', ' ');
  if (!title.empty()) title[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(title[0])));
  return title;
}

std::string formatDevices(const Configuration& configuration) {
  std::string text;
  for (const DeviceRecord& device : configuration.devices) appendItem(text, formatLabel(device));
  return text;
}

std::string formatCheckDetail(const Check& check) {
  if (!check.detail.empty()) return check.detail;
  std::string text = formatQuantity(check.value, check.unit);
  if (check.limit) appendItem(text, "limit " + formatQuantity(check.limit, check.unit));
  return text;
}

}  // namespace pairbench::reports
