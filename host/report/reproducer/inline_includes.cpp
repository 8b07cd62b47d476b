#include <filesystem>
#include <set>

#include "host/report/reproducer/c_program.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_inlined = std::size_t{16} << 20;

/// What follows `#word` in a line. Empty if the line is no such directive.
std::string_view after_directive(std::string_view line, std::string_view word) {
  line = trimmed(line);
  if (!line.starts_with('#')) return {};
  line = trimmed(line.substr(1));
  return line.starts_with(word) ? trimmed(line.substr(word.size())) : std::string_view{};
}

class Inliner {
 public:
  explicit Inliner(fs::path top) : top_(std::move(top)) {}

  void add(const fs::path& file, std::string_view source) {
    open_.insert(file);
    while (!source.empty()) {
      const std::string_view line = take_line(source);
      const fs::path included = included_by(file, line);
      if (after_directive(line, "pragma") == "once") {
        once_.insert(file);
      } else if (included.empty()) {
        text.append(line).append("\n");
      } else if (!open_.contains(included) && !once_.contains(included)) {
        add(included, about_file(included, [&] { return read_text(included, largest_inlined); }));
      }
      if (text.size() > largest_inlined)
        throw InputError("a reproducer's source is limited to 16 MiB, with its included files");
    }
    open_.erase(file);
  }

  std::string text;

 private:
  /// Empty unless the line includes a file that exists.
  fs::path included_by(const fs::path& file, std::string_view line) const {
    const std::string_view rest = after_directive(line, "include");
    if (rest.size() < 2) return {};
    const std::string_view name = rest.substr(1, rest.find_first_of("\">", 1) - 1);
    std::error_code error;
    for (const fs::path& folder : {file.parent_path(), top_}) {
      if (fs::is_regular_file(folder / name, error)) return fs::canonical(folder / name, error);
    }
    return {};
  }

  fs::path top_;
  /// A file that includes itself can only be relying on its include guard.
  std::set<fs::path> open_;
  std::set<fs::path> once_;
};

}  // namespace

std::string with_includes_inlined(const UserCode& code) {
  const fs::path file = fs::absolute(code.path);
  Inliner inliner(file.parent_path());
  inliner.add(file, code.source);
  return inliner.text;
}

}  // namespace clprec
