#include "host/source/origins.hpp"

#include <algorithm>

#include "host/source/tokens.hpp"
#include "host/support/text_file.hpp"
#include "host/support/unified_diff.hpp"

namespace clprec {
namespace {

/// Fewer atoms in a row than this, such as `( float x )`, occur in unrelated code too.
constexpr std::size_t telling_atoms = 8;
constexpr std::size_t no_atom = SIZE_MAX;

std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  for (text = without_byte_order_mark(text); !text.empty();)
    plain.append(take_line(text)).append("\n");
  return plain;
}

std::vector<std::string_view> split_into_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_line(text));
  return lines;
}

/// The number of line ends before `offset`.
std::size_t line_index(std::string_view text, std::size_t offset) {
  return std::count(text.begin(), text.begin() + offset, '\n');
}

/// The atoms of a text, without the quotes and escapes that a script puts around code.
class CodeAtoms {
 public:
  explicit CodeAtoms(std::string_view text) : code_(text) {
    for (std::size_t at = 0; at < code_.size(); ++at) {
      const bool is_escape = code_[at] == '\\';
      if (is_escape && (code_[at + 1] == 'n' || code_[at + 1] == 't'))
        code_[at + 1] = code_[at + 1] == 'n' ? '\n' : ' ';
      if (is_escape || code_[at] == '"' || code_[at] == '\'') code_[at] = ' ';
    }
    atoms = atoms_of(code_);
    std::size_t done = 0;
    for (const std::string_view atom : atoms) {
      const std::size_t at = offset_in(code_, atom);
      lines.push_back((lines.empty() ? 0 : lines.back()) +
                      line_index(text.substr(done), at - done));
      done = at;
    }
  }
  CodeAtoms(const CodeAtoms&) = delete;
  CodeAtoms& operator=(const CodeAtoms&) = delete;

  std::vector<std::string_view> atoms;
  /// The index of each atom's line.
  std::vector<std::size_t> lines;

 private:
  std::string code_;
};

/// Pairs the atoms of a source with those of a file, in long runs that may come in any order.
class AtomMatcher {
 public:
  AtomMatcher(const std::vector<std::string_view>& source,
              const std::vector<std::string_view>& file)
      : places(source.size(), no_atom), source_(source), file_(file) {
    for (std::size_t at = 0; at + telling_atoms <= file.size(); ++at)
      starts_[hash_at(file, at)].push_back(at);
    for (std::size_t at = 0; at + telling_atoms <= source.size();) {
      const auto [start, length] = longest_run(at);
      if (length >= telling_atoms) add_run(at, start, length);
      at += length >= telling_atoms ? length : 1;
    }
    fill_gap(source.size(), std::min(file.size(), next_in_file_ + source.size() - next_in_source_));
  }

  /// For each atom of the source, its index in the file, or `no_atom`.
  std::vector<std::size_t> places;

 private:
  static std::size_t hash_at(const std::vector<std::string_view>& atoms, std::size_t at) {
    std::size_t hash = 0;
    for (std::size_t i = at; i < at + telling_atoms; ++i)
      hash = hash * 31 + std::hash<std::string_view>()(atoms[i]);
    return hash;
  }

  /// Its start in the file, and its length. Of equal runs, the first after the last run is taken.
  std::pair<std::size_t, std::size_t> longest_run(std::size_t at) {
    // Without a limit, a table of equal numbers would take quadratic time.
    constexpr std::size_t most_tried = 256;
    const std::vector<std::size_t>& starts = starts_[hash_at(source_, at)];
    const std::size_t next =
        std::lower_bound(starts.begin(), starts.end(), next_in_file_) - starts.begin();
    std::pair<std::size_t, std::size_t> best{0, 0};
    for (std::size_t i = 0; i < std::min(starts.size(), most_tried); ++i) {
      const std::size_t start = starts[(next + i) % starts.size()];
      const auto from = source_.begin() + at;
      const std::size_t length =
          std::mismatch(from, source_.end(), file_.begin() + start, file_.end()).first - from;
      if (length > best.second) best = {start, length};
    }
    return best;
  }

  void add_run(std::size_t at, std::size_t start, std::size_t length) {
    if (next_in_source_ == 0) next_in_file_ = start - std::min(start, at);
    fill_gap(at, start);
    for (std::size_t i = 0; i < length; ++i) places[at + i] = start + i;
    next_in_source_ = at + length;
    next_in_file_ = start + length;
  }

  /// Pairs what it can of a short stretch after the last run, such as a template's placeholders.
  void fill_gap(std::size_t source_end, std::size_t file_end) {
    constexpr std::size_t longest_gap = 256;
    if (source_end - next_in_source_ > longest_gap || file_end - next_in_file_ > longest_gap)
      return;
    for (const auto& [ours, theirs] :
         common_items({source_.begin() + next_in_source_, source_.begin() + source_end},
                      {file_.begin() + next_in_file_, file_.begin() + file_end}))
      places[next_in_source_ + ours] = next_in_file_ + theirs;
  }

  const std::vector<std::string_view>& source_;
  const std::vector<std::string_view>& file_;
  std::map<std::size_t, std::vector<std::size_t>> starts_;
  std::size_t next_in_source_ = 0;
  std::size_t next_in_file_ = 0;
};

/// How much of a source one file has.
struct Likeness {
  /// The file's line for each line of the source that it has most of, both as indices.
  std::map<std::size_t, std::size_t> lines;
  std::size_t atoms = 0;
};

/// The index of each atom that names a kernel in its definition.
std::vector<std::size_t> kernel_names_in(const std::vector<std::string_view>& atoms) {
  std::vector<std::size_t> names;
  bool is_in_head = false;
  for (std::size_t a = 0; a + 1 < atoms.size(); ++a) {
    is_in_head =
        is_in_head || atoms[a] == "kernel" || atoms[a] == "__kernel" || atoms[a] == "KERNEL";
    if (atoms[a] == "void" && std::exchange(is_in_head, false)) names.push_back(a + 1);
  }
  return names;
}

/// Empty unless the file has all of the source. Or else it must have a kernel of the same name, and
/// most of the code of one of the two must be in the other.
Likeness likeness_of(const CodeAtoms& source, const CodeAtoms& file) {
  const std::vector<std::size_t> places = AtomMatcher(source.atoms, file.atoms).places;
  const std::vector<std::size_t> names = kernel_names_in(source.atoms);
  if (std::ranges::contains(places, no_atom) &&
      std::all_of(names.begin(), names.end(), [&](std::size_t a) { return places[a] == no_atom; }))
    return {};
  Likeness likeness;
  for (std::size_t first = 0, end = 0; first < places.size(); first = end) {
    std::vector<std::size_t> found;
    for (; end < places.size() && source.lines[end] == source.lines[first]; ++end) {
      if (places[end] != no_atom) found.push_back(places[end]);
    }
    if (2 * found.size() <= end - first) continue;
    likeness.lines[source.lines[first]] = file.lines[found[0]];
    likeness.atoms += found.size();
  }
  return 2 * likeness.atoms > std::min(source.atoms.size(), file.atoms.size()) ? likeness
                                                                               : Likeness();
}

}  // namespace

OriginFinder::OriginFinder(std::vector<NearbyFile> files) {
  for (NearbyFile& file : files) {
    std::string text = with_plain_line_ends(file.bytes);
    const std::vector<std::string_view> lines = split_into_lines(trimmed(text));
    if (lines.empty()) continue;
    // The last line may run on into the text that follows the file.
    const auto longest = std::max_element(lines.begin(), lines.end() - 1,
                                          [](auto a, auto b) { return a.size() < b.size(); });
    std::string telling_line(trimmed(*longest));
    const bool may_hold_code = kind_of_file(file.path) == FileKind::opencl ||
                               ((file.is_named || kind_of_file(file.path) == FileKind::host_code) &&
                                (text.contains("get_global_id") || text.contains("kernel void")));
    candidates_.push_back(
        {std::move(file), std::move(text), std::move(telling_line), may_hold_code});
  }
}

std::vector<Origin> OriginFinder::origins_of(std::string_view text) {
  const std::string plain = with_plain_line_ends(text);
  std::vector<Origin> origins(line_index(plain, plain.size()));
  // If the script that was run has the source within it, a file of the same text is a bystander.
  const bool is_in_script =
      std::any_of(candidates_.begin(), candidates_.end(), [&plain](const Candidate& candidate) {
        return candidate.file.is_named && trimmed(candidate.text) != trimmed(plain) &&
               candidate.text.contains(trimmed(plain));
      });
  if (!is_in_script) add_copies(plain, origins);
  add_likeness(plain, origins);
  return origins;
}

void OriginFinder::add_copies(std::string_view text, std::vector<Origin>& origins) {
  const std::vector<std::string_view> lines = split_into_lines(text);
  std::set<std::string_view> known;
  for (const std::string_view line : lines) known.insert(trimmed(line));
  std::multimap<std::size_t, const Candidate*, std::greater<>> by_size;
  for (const Candidate& candidate : candidates_) {
    if (known.contains(candidate.telling_line) && atoms_of(candidate.text).size() >= telling_atoms)
      by_size.emplace(trimmed(candidate.text).size(), &candidate);
  }
  std::map<std::string_view, std::string> first_with_text;
  for (const auto& [size, candidate] : by_size) {
    const std::string& path = candidate->file.path;
    const std::string_view piece = trimmed(candidate->text);
    if (const auto [first, is_new] = first_with_text.emplace(piece, path); !is_new) {
      twins.emplace(first->second, path);
      continue;
    }
    const std::vector<std::string_view> own = split_into_lines(candidate->text);
    const std::size_t skipped = line_index(candidate->text, offset_in(candidate->text, piece));
    const std::size_t count = line_index(piece, size) + 1;
    for (std::size_t at = 0; (at = text.find(piece, at)) != std::string_view::npos; at += size) {
      const std::size_t first = line_index(text, at);
      for (std::size_t i = 0; i < count; ++i) {
        if (!origins[first + i].line.file.empty()) continue;
        origins[first + i] = {{path, skipped + i + 1}, lines[first + i] == own[skipped + i]};
        used.try_emplace(path, candidate->file.bytes);
      }
    }
  }
}

void OriginFinder::add_likeness(std::string_view text, std::vector<Origin>& origins) {
  std::string rest;
  for (const Origin& origin : origins) {
    const std::string_view line = take_line(text);
    rest.append(origin.line.file.empty() ? line : "").append("\n");
  }
  const CodeAtoms source(rest);
  Likeness best;
  const NearbyFile* file = nullptr;
  for (const Candidate& candidate : candidates_) {
    if (!candidate.may_hold_code || best.atoms == source.atoms.size()) continue;
    Likeness likeness = likeness_of(source, CodeAtoms(candidate.text));
    if (likeness.atoms <= best.atoms) continue;
    best = std::move(likeness);
    file = &candidate.file;
  }
  if (file == nullptr) return;
  for (const auto& [ours, theirs] : best.lines) origins[ours] = {{file->path, theirs + 1}};
  used.try_emplace(file->path, file->bytes);
}

}  // namespace clprec
