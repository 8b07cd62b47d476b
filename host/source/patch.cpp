#include "host/source/patch.hpp"

#include <algorithm>

#include "host/source/clang.hpp"
#include "host/source/tokens.hpp"
#include "host/support/temporary_folder.hpp"
#include "host/support/text_file.hpp"
#include "host/support/unified_diff.hpp"

namespace clprec {
namespace {

std::ptrdiff_t open_parentheses(std::string_view text) {
  const std::vector<std::string_view> atoms = atoms_of(text);
  return std::count(atoms.begin(), atoms.end(), "(") - std::count(atoms.begin(), atoms.end(), ")");
}

/// For each of the user's lines, the preprocessed text that it gives, without blanks.
std::map<SourceLine, std::string> squeezed_lines(std::string_view text,
                                                 const std::map<std::size_t, SourceLine>& lines) {
  std::map<SourceLine, std::string> squeezed;
  for (const auto& [start, line] : lines) {
    for (const char c : text.substr(start, text.find('\n', start) - start)) {
      if (c != ' ' && c != '\t') squeezed[line] += c;
    }
  }
  return squeezed;
}

/// Turns the edits of a preprocessed line, `expanded`, into edits of the user's text, `own`. With
/// `is_coarse`, only the start and the end of the two texts are lined up.
std::vector<Edit> carried_back(std::string_view expanded, std::span<const Edit> edits,
                               std::string_view own, bool is_coarse) {
  const std::vector<std::string_view> ours = atoms_of(expanded);
  const std::vector<std::string_view> theirs = atoms_of(own);
  const auto pairs = common_items(ours, theirs, is_coarse);
  // A stretch is an atom that both texts have, or what lies between two such atoms.
  struct Stretch {
    std::size_t begin, end, own_begin, own_end;
  };
  std::vector<Stretch> stretches;
  std::pair<std::size_t, std::size_t> next{0, 0};
  const auto add_until = [&](std::size_t a, std::size_t b) {
    if (a != next.first && b != next.second) {
      stretches.push_back({offset_in(expanded, ours[next.first]),
                           offset_in(expanded, ours[a - 1]) + ours[a - 1].size(),
                           offset_in(own, theirs[next.second]),
                           offset_in(own, theirs[b - 1]) + theirs[b - 1].size()});
    }
    next = {a, b};
  };
  for (const auto& [a, b] : pairs) {
    add_until(a, b);
    add_until(a + 1, b + 1);
  }
  add_until(ours.size(), theirs.size());

  std::vector<Edit> carried;
  for (auto stretch = stretches.begin(); !edits.empty() && stretch != stretches.end(); ++stretch) {
    Stretch all = *stretch;
    std::size_t count = 0;
    const auto is_within = [&](const Edit& e) {
      return e.begin < all.end || (e.closes && e.begin == all.end) ||
             stretch + 1 == stretches.end();
    };
    for (; count < edits.size() && is_within(edits[count]); ++count) {
      while (stretch + 1 != stretches.end() && edits[count].end > (stretch + 1)->begin) {
        all.end = (++stretch)->end;
        all.own_end = stretch->own_end;
      }
    }
    const std::span<const Edit> here = edits.first(count);
    edits = edits.subspan(count);
    const auto is_at_edge = [&](const Edit& e) {
      return e.begin == e.end && (e.begin <= all.begin || e.begin >= all.end);
    };
    if (std::all_of(here.begin(), here.end(), is_at_edge)) {
      for (const Edit& edit : here) {
        const std::size_t at = edit.begin <= all.begin ? all.own_begin : all.own_end;
        carried.push_back({at, at, edit.text});
      }
    } else {
      carried.push_back({all.own_begin, all.own_end,
                         edited(expanded, std::min(all.begin, here.front().begin),
                                std::max(all.end, here.back().end), here)});
    }
  }
  return carried;
}

class Patcher {
 public:
  Patcher(const SyntaxTree& tree, std::span<const Edit> edits)
      : tree_(tree), text_(tree.expanded.text) {
    for (Edit edit : edits) {
      const std::size_t start = std::prev(tree.expanded.lines.upper_bound(edit.begin))->first;
      edit.begin -= start;
      edit.end -= start;
      by_line_[start].push_back(edit);
    }
    wanted_ = squeezed_lines(text_, tree.expanded.lines);
    for (const auto& [start, of_line] : by_line_) {
      const SourceLine& line = tree.expanded.lines.at(start);
      const std::string_view before = line_at(start);
      wanted_[line] = squeezed_lines(edited(before, 0, before.size(), of_line), {{0, line}})[line];
      if (!texts_.contains(line.file)) texts_[line.file] = text_of_file(tree.source, line.file);
    }
  }

  /// Empty unless Clang confirms that the files preprocess to the edited text. A line
  /// that comes out wrong is tried once more, with its macros expanded.
  std::optional<std::vector<ChangedLine>> lines() {
    for (int round = 0; round < 2; ++round) {
      std::vector<ChangedText> changed = attempt();
      std::map<SourceLine, std::string> got;
      try {
        const Preprocessed again = preprocess(changed);
        got = squeezed_lines(again.text, again.lines);
      } catch (const ClangFailure&) {
        got.clear();
      }
      if (joined(got) == joined(wanted_)) return lines_of(changed);
      for (const auto& [line, text] : wanted_) {
        if (got[line] != text) coarse_.insert(line);
      }
    }
    return std::nullopt;
  }

 private:
  struct ChangedText {
    std::string path;
    std::string text;
  };

  std::vector<ChangedLine> lines_of(const std::vector<ChangedText>& files) const {
    std::vector<ChangedLine> changed;
    for (const auto& [path, text] : files) {
      std::string_view before = texts_.at(path);
      std::string_view after = text;
      for (std::size_t number = 1; !before.empty(); ++number) {
        const ChangedLine line{
            {path, number}, std::string(take_line(before)), std::string(take_line(after))};
        if (line.before != line.after) changed.push_back(line);
      }
      if (!after.empty()) throw ClangFailure("a change adds a line");
    }
    return changed;
  }

  static std::string joined(const std::map<SourceLine, std::string>& lines) {
    std::string all;
    for (const auto& [line, text] : lines) all += text;
    return all;
  }

  std::string_view line_at(std::size_t start) const {
    return text_.substr(start, text_.find('\n', start) - start);
  }

  std::vector<ChangedText> attempt() const {
    std::vector<ChangedText> changed;
    for (const auto& [file, text] : texts_) {
      std::vector<std::size_t> starts;
      for (std::string_view rest = text; !rest.empty(); take_line(rest))
        starts.push_back(text.size() - rest.size());
      starts.push_back(text.size());
      std::vector<Edit> all;
      for (const auto& [start, edits] : by_line_) {
        const SourceLine& line = tree_.expanded.lines.at(start);
        if (line.file != file || line.number == 0 || line.number >= starts.size()) continue;
        // A macro's arguments, or a line that ends in a backslash, go on in the next lines.
        const std::size_t first = starts[line.number - 1];
        std::string_view own;
        for (std::size_t last = line.number; last < starts.size(); ++last) {
          own = std::string_view(text).substr(first, starts[last] - first);
          if (open_parentheses(own) <= open_parentheses(line_at(start)) &&
              !trimmed(own).ends_with('\\'))
            break;
        }
        for (Edit edit : carried_back(line_at(start), edits, own, coarse_.contains(line))) {
          // The replaced newlines are put back, so that later lines keep their numbers.
          const std::string_view replaced = own.substr(edit.begin, edit.end - edit.begin);
          edit.text.append(std::count(replaced.begin(), replaced.end(), '\n'), '\n');
          all.push_back({first + edit.begin, first + edit.end, edit.text});
        }
      }
      changed.push_back({file, edited(text, 0, text.size(), all)});
    }
    return changed;
  }

  Preprocessed preprocess(const std::vector<ChangedText>& changed) const {
    const TemporaryFolder folder;
    UserSource source = tree_.source;
    for (const ChangedText& file : changed) {
      if (file.path == source.path) {
        source.text = file.text;
      } else {
        source.stand_ins[file.path] =
            folder.write(std::to_string(source.stand_ins.size()), file.text);
      }
    }
    return Preprocessed(source);
  }

  const SyntaxTree& tree_;
  std::string_view text_;
  /// The edits of each preprocessed line, by the line's offset. Their own offsets count from the
  /// start of the line.
  std::map<std::size_t, std::vector<Edit>> by_line_;
  std::map<SourceLine, std::string> wanted_;
  std::map<std::string, std::string> texts_;
  std::set<SourceLine> coarse_;
};

}  // namespace

std::string text_of_file(const UserSource& source, const std::string& file) {
  if (file == source.path) return source.text;
  return about_file(file, [&] { return read_text(file, largest_included_file); });
}

std::optional<std::vector<ChangedLine>> changed_lines(const SyntaxTree& tree,
                                                      std::span<const Edit> edits) {
  if (edits.empty()) return std::vector<ChangedLine>();
  try {
    return Patcher(tree, edits).lines();
  } catch (const InputError&) {
    return std::nullopt;  // An edit spans lines, or #line names a file that is not there.
  }
}

bool FileChange::replace(std::size_t number, std::string_view before, const std::string& after) {
  std::string_view rest = without_byte_order_mark(bytes);
  for (std::size_t n = 1; n < number; ++n) take_line(rest);
  return take_line(rest) == before && lines_.emplace(number, after).first->second == after;
}

std::string FileChange::changed() const {
  std::string_view rest = without_byte_order_mark(bytes);
  std::string result = bytes.substr(0, offset_in(bytes, rest));
  const char* line_end = rest.contains("\r\n") ? "\r\n" : "\n";
  for (std::string_view lines = heading; !lines.empty();)
    result.append(take_line(lines)).append(line_end);
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    const auto found = lines_.find(number);
    result += found != lines_.end() ? found->second : line;
    result.append(line.data() + line.size(), rest.data());
  }
  return result;
}

}  // namespace clprec
