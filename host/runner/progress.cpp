#include "host/runner/progress.hpp"

#include <fmt/format.h>

#include "host/os/system.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

constexpr double seconds_between_log_lines = 10;

bool on_terminal() {
  const char* kind = std::getenv("TERM");
  return os::standard_error_is_terminal() && (kind == nullptr || std::string_view(kind) != "dumb");
}

constexpr std::string_view erase_line = "\r\x1b[K";

void write_progress(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

std::string progress_label(std::size_t place, std::size_t devices) {
  return devices > 1 ? fmt::format("{} of {}: ", place + 1, devices) : "";
}

ProgressLine::ProgressLine() : is_on_terminal_(on_terminal()) {}

void ProgressLine::show(std::size_t device, const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (!is_on_terminal_) return write_progress(text.empty() ? "" : text + "\n");
  parts_[device] = text;
  if (text.empty()) parts_.erase(device);
  constexpr std::string_view between = " | ";
  const std::size_t room = os::terminal_columns() - 1;
  const std::size_t each = (room + between.size()) / std::max<std::size_t>(parts_.size(), 1);
  std::string line;
  for (const auto& [place, part] : parts_) {
    line += line.empty() ? "" : between;
    line += part.substr(0, std::max(each, between.size()) - between.size());
  }
  write_progress(fmt::format("\r{}\x1b[K", line.substr(0, room)));
}

void ProgressLine::note(const std::string& text) {
  const std::lock_guard lock(mutex_);
  write_progress(fmt::format("{}{}\n", parts_.empty() ? "" : erase_line, printable(text)));
}

Progress::Progress(ProgressLine& line, std::size_t device, std::string label, double total)
    : line_(line),
      device_(device),
      label_(std::move(label)),
      total_(total),
      next_update_(line.is_on_terminal() ? 0 : seconds_between_log_lines) {}

bool Progress::is_due() {
  if (clock_.seconds() < next_update_ || total_ <= 0) return false;
  next_update_ = clock_.seconds() + (line_.is_on_terminal() ? 0.1 : seconds_between_log_lines);
  return true;
}

void Progress::update(double done, const std::string& activity) {
  share_ = total_ > 0 ? std::min(done / total_, 1.0) : 0;
  const double now = clock_.seconds();
  if (now < waits_until_ || !is_due()) return;
  const std::string left = now > 1 && share_ > 0
                               ? ", about " + duration_text(now * (1 - share_) / share_) + " left"
                               : "";
  line_.show(device_, fmt::format("{}{:3.0f}%{}: {}", label_, 100 * share_, left, activity));
}

void Progress::tell(const std::string& activity) {
  if (is_due())
    line_.show(device_, fmt::format("{}{}: {}", label_, duration_text(clock_.seconds()), activity));
}

void Progress::wait(const std::string& what) {
  waits_until_ = clock_.seconds() + 0.5;
  if (is_due()) line_.show(device_, fmt::format("{}{:3.0f}%, {}", label_, 100 * share_, what));
}

}  // namespace clprec
