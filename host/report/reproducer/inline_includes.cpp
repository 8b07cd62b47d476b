#include <filesystem>
#include <set>

#include "host/report/reproducer/c_program.hpp"
#include "host/support/build_options.hpp"
#include "host/support/includes.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;

class Inliner {
 public:
  explicit Inliner(std::vector<fs::path> folders) : folders_(std::move(folders)) {}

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
        add(included,
            about_file(included, [&] { return read_text(included, largest_included_file); }));
      }
      if (text.size() > largest_included_file)
        throw InputError("a reproducer's source is limited to 16 MiB, with its included files");
    }
    open_.erase(file);
  }

  std::string text;

 private:
  /// The first file that a line of `file` may include. Empty if there is none.
  fs::path included_by(const fs::path& file, std::string_view line) const {
    for (const Include& include : find_includes(line, file.parent_path(), folders_)) {
      if (include.is_plain && !include.files.empty()) return fs::canonical(include.files[0]);
    }
    return {};
  }

  std::vector<fs::path> folders_;
  /// A file that includes itself can only be relying on its include guard.
  std::set<fs::path> open_;
  std::set<fs::path> once_;
};

}  // namespace

std::string with_includes_inlined(const UserCode& code, const std::string& options) {
  const fs::path file = fs::absolute(code.path);
  std::vector<fs::path> folders = parse_build_options(options).folders;
  folders.push_back(file.parent_path());
  Inliner inliner(folders);
  inliner.add(file, code.source);
  return inliner.text;
}

}  // namespace clprec
