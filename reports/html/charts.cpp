#include "reports/html/charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "reports/record/format.h"
#include "support/statistics.h"

namespace pairbench::reports {
namespace {

constexpr double kPageWidth = 1080;
constexpr double kChartWidth = 520;
constexpr double kChartHeight = 220;
constexpr double kLeft = 56, kRight = kChartWidth - 20, kTop = 14, kBottom = kChartHeight - 40;
constexpr std::string_view kBlue = "#2a6fb0", kRed = "#c62828", kGrey = "#b9c0c8";

enum class Scale { Linear, Logarithmic };

/// Larger values would overflow in the arithmetic of an axis.
bool isDrawable(double value, Scale scale = Scale::Linear) {
  return std::abs(value) < 1e100 && (scale == Scale::Linear || value > 1e-100);
}

/// Maps values to pixels. Call includeValue() for every value, then addMargin().
struct Axis {
  double startPixel = 0, endPixel = 0;
  Scale scale = Scale::Linear;
  bool integerTicks = false;
  double low = INFINITY, high = -INFINITY;

  [[nodiscard]] double applyScale(double value) const {
    return scale == Scale::Linear ? value : std::log10(value);
  }
  void includeValue(double value) {
    low = std::min(low, applyScale(value));
    high = std::max(high, applyScale(value));
  }
  /// `margin` is a fraction of the range. Also widens the range to at least 2 % of its magnitude.
  void addMargin(double margin) {
    if (low > high) low = high = 0;
    const double size = std::max(std::abs(low), std::abs(high));
    const double minRange = size < 1e-100 ? 1 : 0.02 * size;
    const double extra = std::max(margin * (high - low), (minRange - (high - low)) / 2);
    low -= extra;
    high += extra;
  }
  [[nodiscard]] double operator()(double value) const {
    return startPixel + (endPixel - startPixel) * (applyScale(value) - low) / (high - low);
  }

  [[nodiscard]] std::vector<double> computeTicks() const {
    std::vector<double> values;
    if (scale == Scale::Logarithmic && high - low > 0.7) {
      const int stride = 1 + static_cast<int>((high - low) / 7);
      for (int power = static_cast<int>(std::floor(low)); power <= high; power += stride) {
        for (const double digit : {1, 2, 5}) {
          const double value = digit * std::pow(10, power);
          if ((digit == 1 || high - low < 2.2) && applyScale(value) >= low && applyScale(value) <= high)
            values.push_back(value);
        }
      }
      return values;
    }
    const double first = scale == Scale::Linear ? low : std::pow(10, low);
    const double last = scale == Scale::Linear ? high : std::pow(10, high);
    const double minStep = (last - first) / 6;
    double step = std::pow(10, std::ceil(std::log10(minStep)));
    step /= step / 5 >= minStep ? 5 : (step / 2 >= minStep ? 2 : 1);
    if (integerTicks) step = std::max(step, 1.0);
    for (auto i = std::llround(std::ceil(first / step)); static_cast<double>(i) * step <= last; ++i) {
      values.push_back(static_cast<double>(i) * step);
    }
    return values;
  }
};

std::string formatTick(double value) {
  if (std::abs(value) >= 1e6) return fmt::format("{:.5g}M", value / 1e6);
  return std::abs(value) >= 1e4 ? fmt::format("{:.5g}k", value / 1e3) : fmt::format("{:.5g}", value);
}

class SvgCanvas {
 public:
  void drawRectangle(double x, double y, double width, double height, std::string_view colour,
                     std::string_view tooltip) {
    body_ += fmt::format(
        "<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}'><title>{}</title></rect>", x, y,
        width, height, colour, escapeMarkup(tooltip));
  }
  void drawLine(double x1, double y1, double x2, double y2, std::string_view style) {
    body_ += fmt::format("<path class='{}' d='M{:.1f} {:.1f}L{:.1f} {:.1f}'/>", style, x1, y1, x2, y2);
  }
  void drawText(double x, double y, std::string_view text, std::string_view style) {
    body_ += fmt::format("<text x='{:.1f}' y='{:.1f}' class='{}'>{}</text>", x, y, style, escapeMarkup(text));
  }
  void drawPolyline(const std::string& points, std::string_view colour, bool withMarkers) {
    body_ += fmt::format("<polyline points='{}' stroke='{}'/>", points, colour);
    if (!withMarkers) return;
    for (std::size_t start = 0, end = 0; (end = points.find(' ', start)) != std::string::npos;
         start = end + 1) {
      body_ +=
          fmt::format("<path class='dot' d='M{}h0' stroke='{}'/>", points.substr(start, end - start), colour);
    }
  }
  void drawXAxis(const Axis& x, double top, double bottom, std::string_view label) {
    for (const double tick : x.computeTicks()) {
      drawLine(x(tick), top, x(tick), bottom, "grid");
      drawText(x(tick), bottom + 15, formatTick(tick), "middle faint");
    }
    drawText((x.startPixel + x.endPixel) / 2, bottom + 33, label, "middle faint");
  }
  void drawYAxis(const Axis& y) {
    for (const double tick : y.computeTicks()) {
      drawLine(kLeft, y(tick), kRight, y(tick), "grid");
      drawText(kLeft - 6, y(tick) + 4, formatTick(tick), "end faint");
    }
  }
  void addToLegend(const std::string& name, std::string_view colour) {
    if (!legendNames_.insert(name).second) return;
    legend_ += fmt::format("<span><i style='background:{}'></i>{}</span> ", colour, escapeMarkup(name));
  }
  [[nodiscard]] std::string renderFigure(std::string_view title, std::string_view subtitle, double width,
                                         double height) const {
    return fmt::format(
        "<figure><figcaption>{0} <small>{1}</small></figcaption><svg viewBox='0 0 {2} {3}' role='img' "
        "aria-label='{0}'>{4}</svg><div class='legend'>{5}</div></figure>\n",
        escapeMarkup(title), escapeMarkup(subtitle), width, height, body_, legend_);
  }

 private:
  std::string body_, legend_;
  std::set<std::string> legendNames_;
};

using ChartPoints = std::vector<std::pair<double, double>>;

/// A long line keeps each bucket's minimum and maximum, so that brief dips stay visible.
ChartPoints decimatePoints(const ChartPoints& points) {
  constexpr std::size_t kBucketCount = 200;
  if (points.size() <= 2 * kBucketCount) return points;
  ChartPoints decimated;
  for (std::size_t i = 0; i < kBucketCount; ++i) {
    const auto getBucketStart = [&](std::size_t bucket) {
      return points.data() + bucket * points.size() / kBucketCount;
    };
    const auto [lowest, highest] = std::ranges::minmax_element(getBucketStart(i), getBucketStart(i + 1), {},
                                                               &std::pair<double, double>::second);
    decimated.push_back(*std::min(lowest, highest));
    decimated.push_back(*std::max(lowest, highest));
  }
  return decimated;
}

/// The longest interval between two samples that a line may join: a multiple of the usual one.
double computeMaxSampleInterval(const std::vector<double>& times) {
  constexpr double kGapFactor = 3;
  std::vector<double> intervals;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] > times[i - 1] && isDrawable(times[i] - times[i - 1]))
      intervals.push_back(times[i] - times[i - 1]);
  }
  // Two samples have no usual interval, and nothing is known of the time between them.
  return intervals.size() < 2 ? 0 : kGapFactor * computeMedian(std::move(intervals));
}

/// The runs of drawable points that are at most maxInterval apart in x.
std::vector<ChartPoints> splitAtGaps(const Line& line, Scale xScale, Scale yScale, double maxInterval) {
  std::vector<ChartPoints> segments;
  bool isContinued = false;
  for (std::size_t i = 0; i < std::min(line.x.size(), line.y.size()); ++i) {
    const bool isValid = isDrawable(line.x[i], xScale) && isDrawable(line.y[i], yScale);
    if (isValid && (!isContinued || line.x[i] - line.x[i - 1] > maxInterval)) segments.emplace_back();
    if (isValid) segments.back().emplace_back(line.x[i], line.y[i]);
    isContinued = isValid;
  }
  for (ChartPoints& segment : segments) segment = decimatePoints(segment);
  return segments;
}

/// An isolated point always gets a marker, because it has no line.
void drawSegments(SvgCanvas& canvas, const Axis& x, const Axis& y, const std::vector<ChartPoints>& segments,
                  std::string_view colour, bool withMarkers) {
  for (const ChartPoints& segment : segments) {
    std::string points;
    for (const auto& [xValue, yValue] : segment)
      points += fmt::format("{:.1f},{:.1f} ", x(xValue), y(yValue));
    canvas.drawPolyline(points, colour, withMarkers || segment.size() == 1);
  }
}

}  // namespace

std::string renderLaneChart(const std::string& title, const std::string& subtitle,
                            const std::vector<Lane>& lanes) {
  constexpr double kLaneHeight = 24;
  constexpr double kHeadingHeight = 28;
  constexpr double kCharacterWidth = 6.6;
  const auto isVisible = [](const Block& block) {
    return isDrawable(block.start) && isDrawable(block.length) && block.length >= 0;
  };
  Axis x{130, kPageWidth - 24};
  double height = 0;
  for (const Lane& lane : lanes) {
    height += lane.heading.empty() ? kLaneHeight : kLaneHeight + kHeadingHeight;
    for (const Block& block : lane.blocks) {
      if (!isVisible(block)) continue;
      x.includeValue(block.start);
      x.includeValue(block.start + block.length);
    }
  }
  x.addMargin(0);
  SvgCanvas canvas;
  canvas.drawXAxis(x, 0, height, "µs");
  double y = 0;
  for (const Lane& lane : lanes) {
    if (!lane.heading.empty()) {
      y += kHeadingHeight;
      canvas.drawText(0, y - 7, lane.heading, "halo");
    }
    canvas.drawText(x.startPixel - 8, y + 15, lane.label, "end faint");
    for (const Block& block : lane.blocks) {
      if (!isVisible(block)) continue;
      const double width = x(block.start + block.length) - x(block.start);
      canvas.drawRectangle(x(block.start), y, std::max(width - 0.5, 0.7), kLaneHeight - 3, block.colour,
                           block.tooltip);
      canvas.addToLegend(block.name, block.colour);
      if (width > kCharacterWidth * static_cast<double>(block.name.size()) + 8) {
        canvas.drawText(x(block.start) + width / 2, y + 15, block.name, "middle inside");
      }
    }
    y += kLaneHeight;
  }
  return canvas.renderFigure(title, subtitle, kPageWidth, height + 40);
}

std::string renderLineChart(const std::string& title, const std::string& xLabel,
                            const std::vector<Line>& lines, LineChartKind kind) {
  constexpr std::array kColours = {"#2a6fb0", "#d9730d", "#2e8b57", "#8e5bb5",
                                   "#c62828", "#1596a8", "#8c6d31", "#d45d9c"};
  constexpr std::size_t kMaxMarkers = 24;
  const bool isTimeSeries = kind == LineChartKind::TimeSeries;
  Axis x{kLeft, kRight, isTimeSeries ? Scale::Linear : Scale::Logarithmic, !isTimeSeries};
  Axis y{kBottom, kTop, kind == LineChartKind::Logarithmic ? Scale::Logarithmic : Scale::Linear};
  if (kind == LineChartKind::Percentage) {
    y.includeValue(0);
    y.includeValue(100);
  }
  std::vector<std::vector<ChartPoints>> segmentsByLine;
  for (const Line& line : lines) {
    segmentsByLine.push_back(
        splitAtGaps(line, x.scale, y.scale, isTimeSeries ? computeMaxSampleInterval(line.x) : INFINITY));
    for (const ChartPoints& segment : segmentsByLine.back()) {
      for (const auto& [xValue, yValue] : segment) {
        x.includeValue(xValue);
        y.includeValue(yValue);
      }
    }
  }
  x.addMargin(isTimeSeries ? 0 : 0.04);
  y.addMargin(0.08);
  SvgCanvas canvas;
  canvas.drawXAxis(x, kTop, kBottom, xLabel);
  canvas.drawYAxis(y);
  std::size_t colourIndex = 0;
  for (const bool named : {false, true}) {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const Line& line = lines[i];
      if (line.name.empty() == named) continue;
      const std::string_view colour = named ? kColours.at(colourIndex++ % kColours.size()) : kGrey;
      drawSegments(canvas, x, y, segmentsByLine[i], colour, named && line.x.size() <= kMaxMarkers);
      canvas.addToLegend(named ? line.name : "others", colour);
    }
  }
  return canvas.renderFigure(title, "", kChartWidth, kChartHeight);
}

std::string renderBarChart(const std::string& title, const std::string& xLabel,
                           const std::vector<Bar>& bars) {
  Axis y{kBottom, kTop, Scale::Logarithmic};
  y.includeValue(0.5);
  y.includeValue(200);
  for (const Bar& bar : bars) y.includeValue(std::max(1.5 * bar.count, 1.0));
  SvgCanvas canvas;
  canvas.drawYAxis(y);
  const double width = (kRight - kLeft) / static_cast<double>(std::max<std::size_t>(bars.size(), 1));
  const std::size_t stride = 1 + bars.size() / 13;
  for (std::size_t i = 0; i < bars.size(); ++i) {
    const Bar& bar = bars[i];
    const double left = kLeft + width * static_cast<double>(i);
    if (bar.count >= 1) {
      canvas.drawRectangle(left + 1, y(bar.count), 0.94 * width, kBottom - y(bar.count),
                           bar.failed ? kRed : kBlue, formatInteger(std::llround(bar.count)));
    }
    if (i % stride == 0) canvas.drawText(left + width, kBottom + 15, bar.upperEdge, "middle faint small");
    if (bar.failed && i > 0 && !bars[i - 1].failed) canvas.drawLine(left, kTop, left, kBottom, "leader");
  }
  canvas.drawText((kLeft + kRight) / 2, kBottom + 33, xLabel, "middle faint");
  return canvas.renderFigure(title, "", kChartWidth, kChartHeight);
}

std::string renderDistributionChart(const Distribution& distribution) {
  constexpr int kBins = 70;
  constexpr std::size_t kMaxLabels = 6;
  Axis x{24, kRight};
  std::vector<double> values = distribution.values;
  std::vector<Marker> outliers = distribution.outliers;
  std::erase_if(values, [](double value) { return !isDrawable(value); });
  std::erase_if(outliers, [](const Marker& marker) { return !isDrawable(marker.value); });
  const Marker& expected = distribution.expected;
  for (const double value : values) x.includeValue(value);
  for (const Marker& marker : outliers) x.includeValue(marker.value);
  if (isDrawable(expected.value)) x.includeValue(expected.value);
  x.addMargin(0.05);

  SvgCanvas canvas;
  canvas.drawXAxis(x, kTop, kBottom, distribution.xLabel);
  const double width = (x.endPixel - x.startPixel) / kBins;
  std::map<double, std::int64_t> bins;
  std::int64_t maxCount = 1;
  for (const double value : values)
    maxCount =
        std::max(maxCount, ++bins[x.startPixel + width * std::floor((x(value) - x.startPixel) / width)]);
  for (const auto& [left, count] : bins) {
    const double height =
        std::max(3.0, (kBottom - kTop - 6) * static_cast<double>(count) / static_cast<double>(maxCount));
    canvas.drawRectangle(left, kBottom - height, width - 0.7, height, kBlue, formatCount(count, "device"));
  }
  if (isDrawable(expected.value)) {
    canvas.drawLine(x(expected.value), kTop, x(expected.value), kBottom, "expected");
    canvas.drawText(x(expected.value), kTop - 3, expected.name, "middle faint");
  }
  for (std::size_t i = 0; i < outliers.size(); ++i) {
    const double xPixel = x(outliers[i].value);
    canvas.drawRectangle(xPixel - 2.5, kBottom - 12, 5, 12, kRed, outliers[i].name);
    if (i < kMaxLabels)
      canvas.drawLine(xPixel, kTop + 22 + 17 * static_cast<double>(i), xPixel, kBottom, "leader");
  }
  for (std::size_t i = 0; i < std::min(outliers.size(), kMaxLabels); ++i) {
    const double xPixel = x(outliers[i].value);
    const bool onLeft = xPixel < kChartWidth / 2;
    canvas.drawText(xPixel + (onLeft ? 5 : -5), kTop + 31 + 17 * static_cast<double>(i), outliers[i].name,
                    onLeft ? "bad halo" : "end bad halo");
  }
  if (outliers.size() > kMaxLabels)
    canvas.addToLegend(formatCount(std::ssize(outliers), "outlier") + ", the worst labelled", kRed);
  return canvas.renderFigure(distribution.title, distribution.subtitle, kChartWidth, kChartHeight);
}

}  // namespace pairbench::reports
