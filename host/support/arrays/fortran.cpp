// Raw binary, and Fortran's unformatted sequential files. There, each record has its length in
// bytes before and after it. A record of over 2 GiB is cut into segments, and the first length of
// each segment but the last is negative.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "host/support/arrays/formats.hpp"
#include "reference/numbers/counts.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

struct Segment {
  std::size_t start;
  std::size_t size;
  bool ends_record;
};

class RecordFile {
 public:
  RecordFile(std::shared_ptr<MappedBytes> bytes, std::size_t marker_size, bool big_endian)
      : is_big_endian(big_endian), bytes_(std::move(bytes)), marker_size_(marker_size) {}

  /// Moves past the next segment. Empty at the end of the file, or if the lengths before and after
  /// the segment disagree or exceed the file.
  std::optional<Segment> next_segment() {
    const std::size_t left = bytes_->size() - offset_;
    if (left < 2 * marker_size_) return std::nullopt;
    const auto [size, is_negative] = marker_at(offset_);
    const std::size_t start = offset_ + marker_size_;
    if (size > left - 2 * marker_size_ || marker_at(start + size).first != size)
      return std::nullopt;
    offset_ = start + size + marker_size_;
    return Segment{start, size, !is_negative};
  }

  /// Moves past the next record and returns its size. Empty if one of its segments is missing.
  std::optional<std::size_t> skip_record() {
    std::size_t size = 0;
    while (const auto segment = next_segment()) {
      size += segment->size;
      if (segment->ends_record) return size;
    }
    return std::nullopt;
  }

  bool has_ended() const { return offset_ == bytes_->size(); }

  /// The next `size` bytes of the records' content.
  ByteSource content(std::size_t size) const {
    return ByteSource(
        [file = *this, segment = Segment{}, size](char* bytes, std::size_t count) mutable {
          count = std::min(count, size);
          for (std::size_t done = 0; done < count;) {
            if (segment.size == 0) segment = file.next_segment().value();
            const std::size_t part = std::min(count - done, segment.size);
            file.bytes_->copy(segment.start, bytes + done, part);
            segment = {segment.start + part, segment.size - part, false};
            done += part;
          }
          size -= count;
          return count;
        },
        size);
  }

  bool is_big_endian;

 private:
  /// The length that is stored at `offset`, and whether it is stored negated.
  std::pair<std::uint64_t, bool> marker_at(std::size_t offset) const {
    std::uint64_t bits = 0;
    bytes_->copy(offset, &bits, marker_size_);
    const std::size_t spare = 64 - 8 * marker_size_;
    const std::int64_t length =
        static_cast<std::int64_t>(is_big_endian ? std::byteswap(bits) : bits << spare) >> spare;
    return {length < 0 ? 0 - static_cast<std::uint64_t>(length) : length, length < 0};
  }

  std::shared_ptr<MappedBytes> bytes_;
  std::size_t marker_size_;
  std::size_t offset_ = 0;
};

struct RecordSurvey {
  RecordFile file;
  std::size_t count = 0;
  std::size_t total_size = 0;
  /// The size of the first record that is not empty, and whether all such records have it.
  std::size_t first_size = 0;
  bool are_alike = true;
  /// The sizes of the first records.
  std::vector<std::string> sizes{};
};

/// Empty unless the whole file consists of records, and one of the first is not empty. A raw file
/// of zeros would otherwise pass for empty records.
std::optional<RecordSurvey> survey_records(const std::shared_ptr<MappedBytes>& bytes) {
  constexpr std::size_t most_leading_empty = 1000;
  for (const std::size_t marker_size : {4, 8}) {
    for (const bool is_big_endian : {false, true}) {
      RecordFile file(bytes, marker_size, is_big_endian);
      RecordSurvey survey{file};
      while (const auto size = file.skip_record()) {
        if (survey.first_size == 0) survey.first_size = *size;
        if (survey.first_size == 0 && survey.count == most_leading_empty) break;
        survey.are_alike = survey.are_alike && (*size == 0 || *size == survey.first_size);
        survey.total_size += *size;
        if (++survey.count <= 8) survey.sizes.push_back(std::to_string(*size));
        if (file.has_ended() && survey.first_size != 0) return survey;
      }
    }
  }
  return std::nullopt;
}

void check_whole_elements(std::uint64_t size, const ArrayInfo& info, const std::string& whose) {
  if (size % (info.element->bytes * (info.is_complex ? 2 : 1)) != 0)
    throw InputError(fmt::format("{} {} bytes are no whole number of {}{} values", whose, size,
                                 info.is_complex ? "complex " : "", info.element->name));
}

std::unique_ptr<ArrayReader> record_reader(const RecordSurvey& survey, const ArrayName& name,
                                           ArrayInfo info) {
  RecordFile file = survey.file;
  std::size_t size = survey.total_size;
  if (name.parts.size() == 1) {
    for (std::size_t i = index_numbered(name.parts[0], survey.count, "record"); i > 0; --i)
      file.skip_record();
    size = RecordFile(file).skip_record().value();
  } else if (!survey.are_alike || !name.parts.empty()) {
    throw InputError(
        fmt::format("it is Fortran's unformatted output, with {} records of {}{} bytes. Choose "
                    "one, as in FILE:{}:2; "
                    "or add :raw if it is not from Fortran",
                    survey.count, fmt::join(survey.sizes, ", "),
                    survey.count > survey.sizes.size() ? ", ..." : "", info.element->name));
  }
  check_whole_elements(name.parts.empty() ? survey.first_size : size, info, "a record's");
  if (name.framing == ArrayName::Framing::unstated && name.parts.empty()) {
    info.notes.push_back(
        fmt::format("it is read as {}, in which a matrix goes column by column; add :raw if it is "
                    "not from Fortran",
                    counted(survey.count, "unformatted Fortran record")));
  }
  return binary_reader(file.content(size), std::move(info), file.is_big_endian);
}

}  // namespace

std::unique_ptr<ArrayReader> raw_or_fortran_reader(ByteSource source, const ArrayName& name) {
  using Framing = ArrayName::Framing;
  ArrayInfo info{.element = name.element, .is_flat = true, .is_complex = name.is_complex};
  const bool asks_for_records =
      name.framing == Framing::fortran || (name.framing != Framing::raw && !name.parts.empty());
  if (asks_for_records || (name.framing == Framing::unstated && source.is_regular_file())) {
    const std::optional<RecordSurvey> survey = survey_records(source.map());
    if (!survey && asks_for_records)
      throw InputError("it does not consist of whole unformatted Fortran records");
    // As a float, a record's length is a tiny number that no real data starts with. As an integer,
    // it is ordinary: 4, 7, 4 may be three values.
    if (survey && (asks_for_records || name.element->format != nullptr))
      return record_reader(*survey, name, info);
    if (survey)
      info.notes.emplace_back(
          "it is read as raw binary, but may be unformatted Fortran records; if so, add :fortran");
  }
  if (!name.parts.empty())
    throw InputError(
        fmt::format("raw binary has no parts, so ':{}' does not apply", name.parts[0]));
  check_whole_elements(source.remaining().value_or(0), info, "its");
  return binary_reader(std::move(source), std::move(info), false);
}

}  // namespace clprec
