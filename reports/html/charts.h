// Charts as inline SVG. They escape all text, and omit values that are not finite.
#pragma once

#include <string>
#include <vector>

namespace pairbench::reports {

struct Block {
  double start = 0, length = 0;
  std::string name;  // blocks with equal names share a legend entry
  std::string colour;
  std::string tooltip;
};

struct Lane {
  std::string heading;  // above the lane
  std::string label;    // left of the lane
  std::vector<Block> blocks;
};

/// Stacked bars or a timeline, in µs, at full page width.
std::string renderLaneChart(const std::string& title, const std::string& subtitle,
                            const std::vector<Lane>& lanes);

struct Line {
  std::string name;  // an unnamed line is drawn in grey, behind the others
  std::vector<double> x, y;
};

enum class LineChartKind {
  TimeSeries,   // linear axes; a line is interrupted where samples are missing
  Logarithmic,  // both axes; the x axis has only integer ticks
  Percentage    // the same x axis, and a linear y axis that includes 0 and 100
};

std::string renderLineChart(const std::string& title, const std::string& xLabel,
                            const std::vector<Line>& lines, LineChartKind kind);

struct Bar {
  std::string upperEdge;  // the label of the bin's upper edge
  double count = 0;
  bool failed = false;
};

/// The y axis is logarithmic, so that a count of 1 is visible beside one of a million.
std::string renderBarChart(const std::string& title, const std::string& xLabel, const std::vector<Bar>& bars);

struct Marker {
  double value = 0;
  std::string name;
};

struct Distribution {
  std::string title, subtitle, xLabel;
  std::vector<double> values;
  std::vector<Marker> outliers;  // worst first; not included in `values`
  Marker expected;
};

std::string renderDistributionChart(const Distribution& distribution);

}  // namespace pairbench::reports
