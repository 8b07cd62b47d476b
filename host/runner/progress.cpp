#include "host/runner/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "host/support/terminal.hpp"

namespace clprec {
namespace {

constexpr double seconds_between_log_lines = 10;

bool on_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void show(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Progress::Progress(const std::string& title, double total, bool alone)
    : total_(total),
      terminal_(alone && on_terminal()),
      next_update_(terminal_ ? 0 : seconds_between_log_lines) {
  show(printable(title) + "\n");
}

Progress::~Progress() {
  if (terminal_) show("\r\x1b[K");
}

void Progress::update(double done, const std::string& activity) {
  const double now = clock_.seconds();
  if (now < next_update_ || total_ <= 0) return;
  next_update_ = now + (terminal_ ? 0.1 : seconds_between_log_lines);
  const double share = std::min(done / total_, 1.0);
  const std::string left =
      now > 1 && share > 0 ? ", about " + duration_text(now * (1 - share) / share) + " left" : "";
  const std::string line = fmt::format("{:3.0f}%{}: {}", 100 * share, left, activity);
  show(terminal_ ? "\r" + line.substr(0, terminal_columns() - 1) + "\x1b[K" : line + "\n");
}

void Progress::note(const std::string& text) const {
  show((terminal_ ? "\r\x1b[K" : "") + printable(text) + "\n");
}

}  // namespace clprec
