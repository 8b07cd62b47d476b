#include "host/precision/patch_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/os/file.hpp"
#include "host/source/nearby_files.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"
#include "host/support/unified_diff.hpp"

namespace clprec {
namespace {

/// The line of a file in which a change of a source's line is made.
SourceLine line_to_patch(const UserSource& source, const SourceLine& line) {
  const Origin* origin = source.origin_of(line);
  return origin != nullptr && origin->is_copy ? origin->line : line;
}

bool lies_below(const std::filesystem::path& file, const std::filesystem::path& folder) {
  return *file.lexically_relative(folder).begin() != "..";
}

std::string last_name(const std::string& path) { return std::filesystem::path(path).filename(); }

std::string joined_change(const std::map<std::size_t, ChangedLine>& lines,
                          std::string ChangedLine::* text) {
  std::string all;
  for (const auto& [number, line] : lines) {
    if (!all.empty() && !trimmed(line.*text).empty()) all += ' ';
    all += trimmed(line.*text);
  }
  return all;
}

}  // namespace

PatchWriter::File& PatchWriter::file_at(const UserSource& source, const std::string& path) {
  const std::string shown = workload_.shown_name(path);
  if (const auto known = files_.find(shown); known != files_.end()) return known->second;
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(shown, error);
  const std::string present =
      is_regular_file(real, error) ? os::first_bytes(real, largest_included_file) : "";
  const std::string* saved = workload_.saved_file(path);
  if (saved == nullptr) saved = path == source.path ? &source.bytes : &present;
  return files_.emplace(shown, File{FileChange(*saved), *saved == present ? real : ""})
      .first->second;
}

bool PatchWriter::add(const SyntaxTree& unit, std::span<const Edit> edits,
                      const std::string& heading) {
  const UserSource& source = unit.source;
  const auto lines = changed_lines(unit, edits);
  if (!lines) return false;
  for (const ChangedLine& line : *lines) {
    const SourceLine target = line_to_patch(source, line.line);
    File& file = file_at(source, target.file);
    if (!file.change.replace(target.number, line.before, line.after)) return false;
    if (file.on_disk.empty()) add_by_hand(source, file.change.bytes, line);
  }
  if (lines->empty() || heading.empty()) return true;
  const SourceLine& first = std::prev(unit.expanded.lines.upper_bound(edits[0].begin))->second;
  if (add_heading_at(source, first, heading).on_disk.empty()) add_heading_by_hand(heading);
  return true;
}

PatchWriter::File& PatchWriter::add_heading_at(const UserSource& source, const SourceLine& first,
                                               const std::string& heading) {
  // A generated source cannot take the heading, so it goes into the file of the first change.
  File* headed = &file_at(source, source.path);
  if (headed->on_disk.empty()) headed = &file_at(source, line_to_patch(source, first).file);
  // The longer of two programs' headings has all lines of the shorter.
  if (heading.size() > headed->change.heading.size()) headed->change.heading = heading;
  return *headed;
}

std::filesystem::path PatchWriter::add_heading(const SyntaxTree& unit, const std::string& heading) {
  // The first line that comes from a file of the user's stands for the first change.
  const auto& lines = unit.expanded.lines;
  const auto copied = std::ranges::find_if(lines, [&unit](const auto& entry) {
    const Origin* origin = unit.source.origin_of(entry.second);
    return origin != nullptr && origin->is_copy;
  });
  const File& file = add_heading_at(
      unit.source, (copied != lines.end() ? copied : lines.begin())->second, heading);
  if (file.on_disk.empty() && obstacles.empty())
    obstacles.insert("the source is in no file of its own");
  return file.on_disk;
}

void PatchWriter::add_as_preprocessed(const SyntaxTree& unit, std::span<const Edit> edits,
                                      const std::string& heading) {
  if (!edits.empty()) add_heading_by_hand(heading);
  const std::string& text = unit.expanded.text;
  while (!edits.empty()) {
    const std::size_t begin = edits[0].begin == 0 ? 0 : text.rfind('\n', edits[0].begin - 1) + 1;
    std::size_t end = edits[0].begin;
    std::size_t count = 0;
    for (; count < edits.size() && edits[count].begin <= end; ++count)
      end = std::min(text.find('\n', std::max(end, edits[count].end)), text.size());
    SourceLine place = unit.expanded.line_at(edits[0].begin);
    place.file = workload_.shown_name(place.file);
    by_hand_[{place, unit.source.path}][begin] = {place, text.substr(begin, end - begin),
                                                  edited(text, begin, end, edits.first(count))};
    edits = edits.subspan(count);
  }
}

void PatchWriter::add_heading_by_hand(std::string_view heading) {
  while (!heading.empty()) heading_by_hand_.emplace(take_line(heading));
}

void PatchWriter::add_by_hand(const UserSource& source, std::string_view text,
                              const ChangedLine& line) {
  const Origin* origin = source.origin_of(line.line);
  SourceLine place = origin != nullptr ? origin->line : line.line;
  const bool is_generated = origin == nullptr && source.origins.contains(place.file);
  place.file = workload_.shown_name(place.file);
  const std::string name = last_name(place.file);
  obstacles.insert(is_generated ? "the source is generated, or its file was not found"
                   : origin == nullptr || origin->is_copy   ? name + " is gone or has changed"
                   : kind_of_file(name) == FileKind::opencl ? "the source is generated from " + name
                                                            : "the source is inside " + name);
  std::map<std::size_t, ChangedLine>& lines = by_hand_[{place, source.path}];
  const bool is_first = lines.empty();
  lines[line.line.number] = line;
  if (origin == nullptr || !is_first) return;
  for (SourceLine other{line.line.file, 1}; !text.empty(); ++other.number) {
    const std::string_view unchanged = take_line(text);
    const Origin* its = source.origin_of(other);
    if (its != nullptr && its->line == origin->line)
      lines.try_emplace(other.number,
                        ChangedLine{other, std::string(unchanged), std::string(unchanged)});
  }
}

std::filesystem::path PatchWriter::folder() const {
  const auto holds_all = [this](const std::filesystem::path& folder) {
    return std::all_of(files_.begin(), files_.end(), [&folder](const auto& entry) {
      return entry.second.on_disk.empty() || lies_below(entry.second.on_disk, folder);
    });
  };
  std::filesystem::path folder = std::filesystem::current_path();
  if (holds_all(folder)) return folder;
  for (const auto& [path, file] : files_) {
    if (!file.on_disk.empty()) folder = file.on_disk.parent_path();
  }
  while (!holds_all(folder)) folder = folder.parent_path();
  return folder;
}

std::string PatchWriter::diff() const {
  const std::filesystem::path top = folder();
  std::string all;
  for (const auto& [path, file] : files_) {
    const std::string name =
        file.on_disk.empty() ? last_name(path) : file.on_disk.lexically_relative(top).string();
    all += unified_diff(name, file.change.bytes, file.change.changed());
  }
  for (const auto& [path, text] : whole_files_) {
    std::error_code error;
    const std::string name = path.is_absolute() ? path.lexically_relative(top) : path;
    all += exists(path, error) ? unified_diff(name, os::whole_file(path), text)
                               : new_file_diff(name, text);
  }
  return all;
}

std::string PatchWriter::change_by_hand() const {
  constexpr std::size_t most_shown = 12;
  std::vector<std::string> places;
  for (const auto& [key, lines] : by_hand_) {
    const std::string text = fmt::format(
        "{}:{}\n- {}\n+ {}", last_name(key.first.file), key.first.number,
        joined_change(lines, &ChangedLine::before), joined_change(lines, &ChangedLine::after));
    if (!std::ranges::contains(places, text)) places.push_back(text);
  }
  const bool is_cut = places.size() > most_shown;
  const std::string heading =
      heading_by_hand_.empty()
          ? ""
          : fmt::format("At the start of the source\n+ {}\n", fmt::join(heading_by_hand_, "\n+ "));
  return fmt::format("{}{}{}", heading, fmt::join(at_most(places, most_shown), "\n"),
                     !is_cut          ? ""
                     : files_.empty() ? " lines"
                                      : " lines, which --patch writes");
}

std::vector<std::string> PatchWriter::doubts() const {
  std::vector<std::string> sentences;
  for (const auto& [path, file] : files_) {
    const auto twin = workload_.twin_files.find(path);
    if (twin != workload_.twin_files.end() && file.change.changed() != file.change.bytes)
      sentences.push_back(fmt::format(
          "The patch changes {}, but the program may have read {}, which has the same text.", path,
          twin->second));
  }
  return sentences;
}

}  // namespace clprec
