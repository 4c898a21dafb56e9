#pragma once

#include <string>
#include <string_view>

#include "support/clock.h"

namespace pairbench {

/// A progress bar on standard error. It is drawn only on a terminal, and the destructor erases it.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// `fraction` is clamped to [0, 1]. Redraws when `stage` changes, and otherwise at most every 0.1 s.
  void update(double fraction, std::string_view stage = {});
  /// Erases the bar, so that a message can be printed. The next update() redraws it.
  void clear();

 private:
  std::string label_;
  std::string stage_;
  bool isTerminal_;
  bool isVisible_ = false;
  Stopwatch sinceRedraw_;
};

}  // namespace pairbench
