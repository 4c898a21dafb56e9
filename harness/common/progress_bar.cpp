#include "harness/common/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace pairbench {

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), isTerminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::update(double fraction, std::string_view stage) {
  if (!isTerminal_ || (isVisible_ && stage == stage_ && sinceRedraw_.seconds() < 0.1)) return;
  constexpr int kWidth = 20;
  const double clamped = fraction > 0 ? std::min(fraction, 1.0) : 0;
  const std::string bar(static_cast<std::size_t>(clamped * kWidth), '#');
  // The line must stay under 80 columns, because a carriage return cannot erase a wrapped line.
  fmt::print(stderr, "\r\033[K{:.28} [{:-<{}}] {:3.0f}% {:.22}", label_, bar, kWidth, 100 * clamped, stage);
  stage_ = stage;
  sinceRedraw_ = {};
  isVisible_ = true;
}

void ProgressBar::clear() {
  if (std::exchange(isVisible_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace pairbench
