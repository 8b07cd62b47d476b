#include "host/recording/trace_file.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <utility>

#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

void expect_in_trace(bool holds, const char* otherwise) {
  if (!holds) throw InputError(otherwise);
}

template <class Header>
Header header_in(const std::string& bytes) {
  Header header;
  std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

}  // namespace

TraceFile::TraceFile(std::string file_path, bool checks_data)
    : path(std::move(file_path)), file_(nullptr, std::fclose) {
  about_file(path, [&] {
    std::error_code error;
    const std::uint64_t size = std::filesystem::file_size(path, error);
    if (!error) file_.reset(std::fopen(path.c_str(), "rbe"));
    if (!file_)
      throw InputError(
          fmt::format("cannot read it: {}", error ? error.message() : std::strerror(errno)));
    const char* foreign = "it is not a trace; clprec record writes one";
    expect_in_trace(size >= sizeof(TraceHeader), foreign);
    const auto header = header_in<TraceHeader>(bytes_at(0, sizeof(TraceHeader)));
    expect_in_trace(header.magic == TraceHeader().magic, foreign);
    if (header.version > trace_version)
      throw InputError(
          fmt::format("it has trace format {}, and this version reads {}; use a newer clprec",
                      header.version, trace_version));
    expect_in_trace(header.version != 0 && header.stop <= TraceStop::write_error,
                    "it is damaged in its header");
    stop = header.stop;
    for (whole_bytes = sizeof header; whole_bytes + sizeof(RecordHeader) <= size;) {
      const auto record = header_in<RecordHeader>(bytes_at(whole_bytes, sizeof(RecordHeader)));
      const std::uint64_t start = whole_bytes + sizeof record;
      const bool is_sound =
          record.check == record.due_check() && record.bytes != 0 && record.bytes <= longest_record;
      if (is_sound && start + record.bytes > size) break;
      about_file(fmt::format("it is damaged at byte {}", whole_bytes), [&] {
        expect_in_trace(is_sound, "a record's header is wrong");
        if (!checks_data && bytes_at(start, 1)[0] == static_cast<char>(StepKind::data)) return;
        const std::string body = bytes_at(start, record.bytes);
        std::string_view rest = body;
        expect_in_trace(short_hash(body) == record.hash, "a record's checksum is wrong");
        std::optional<Step> step = take_step(rest);
        expect_in_trace(step && rest.empty() && step->kind != StepKind::digest,
                        "a record is no step");
        if (!checks_data) step->pieces.clear();
        if (step->kind == StepKind::data)
          pieces_[whole_bytes] = {start + record.bytes - step->text.size(), step->text.size()};
        expect_in_trace(!checks_data || step->kind != StepKind::write || !step->pieces.empty(),
                        "a write has no data");
        take(std::move(*step));
      });
      whole_bytes = start + record.bytes;
      if (steps.size() > most_trace_steps)
        throw InputError(
            fmt::format("it has more than the limit of {} steps", with_commas(most_trace_steps)));
    }
  });
}

std::string TraceFile::bytes_at(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  expect_in_trace(pread(fileno(file_.get()), bytes.data(), count, static_cast<off_t>(offset)) ==
                      std::ssize(bytes),
                  "the trace has changed, or cannot be read");
  return bytes;
}

void TraceFile::check_range(BufferRange& range) const {
  const auto found = buffers_.find(range.buffer);
  expect_in_trace(found != buffers_.end(), "a step uses a buffer that does not exist");
  const std::uint64_t size = found->second.bytes;
  expect_in_trace(range.bytes != 0 && range.bytes <= size && range.offset <= size - range.bytes,
                  "a step reaches outside its buffer");
  range.buffer = found->second.buffer;
}

void TraceFile::check_launch(Step& launch) const {
  expect_in_trace(program_places_.contains(launch.id), "a launch has no program");
  launch.id = program_places_.at(launch.id);
  const auto fits = [&launch](const auto& sizes) {
    return sizes.empty() || sizes.size() == launch.global.size();
  };
  expect_in_trace(!launch.global.empty() && launch.global.size() <= 3 && fits(launch.local) &&
                      fits(launch.first_item) &&
                      std::count(launch.global.begin(), launch.global.end(), 0) +
                              std::count(launch.local.begin(), launch.local.end(), 0) ==
                          0,
                  "a launch has impossible sizes");
  for (StepArgument& argument : launch.arguments) {
    expect_in_trace(argument.range.bytes <= largest_trace_buffer &&
                        (argument.value.empty() || argument.range == BufferRange()),
                    "a launch has an impossible argument");
    if (argument.range.buffer != 0) check_range(argument.range);
  }
}

void TraceFile::take(Step step) {
  if (step.kind == StepKind::end) wait_status = static_cast<int>(step.id);
  if (step.kind == StepKind::gap)
    step.id == refused_launch ? void(refused_kernels.insert(step.text)) : gaps.push_back(step.text);
  // A program may try sizes until one is accepted.
  if (step.kind == StepKind::launch) refused_kernels.erase(step.text);
  if (step.kind == StepKind::device && std::count(devices.begin(), devices.end(), step.text) == 0)
    devices.push_back(step.text);
  if (step.kind == StepKind::launch && gaps.empty()) ++launches;
  if (!gaps.empty() || step.kind < StepKind::program || step.kind > StepKind::read) return;
  if (step.kind == StepKind::program) {
    expect_in_trace(!step.sources.empty(), "a program has no source");
    const std::uint64_t id = std::exchange(step.id, 0);
    const BufferRange when = std::exchange(step.range, {});
    const auto [place, is_new] =
        places_by_hash_.emplace(short_hash(record_of(step)), programs.size());
    program_places_[id] = place->second;
    if (is_new) programs.push_back(std::move(step));
    if (when.bytes == built_before_results) programs[place->second].range = when;
    return;
  }
  // Only the fields of its kind are kept, so that no unchecked one is ever used.
  Step kept{.kind = step.kind, .range = step.range};
  if (step.kind == StepKind::launch) {
    check_launch(step);
    step.range = step.from = {};
    return steps.push_back(std::move(step));
  }
  if (step.kind == StepKind::create) {
    expect_in_trace(
        step.range.buffer != 0 && step.range.bytes != 0 && step.range.bytes <= largest_trace_buffer,
        "a buffer has an impossible size");
    expect_in_trace(step.id <= static_cast<std::uint64_t>(BufferHome::host),
                    "a buffer has an unknown kind of memory");
    kept.id = step.id;
    kept.range = buffers_[step.range.buffer] = {++last_buffer_, 0, step.range.bytes};
  } else if (step.kind == StepKind::release) {
    const auto gone = buffers_.extract(step.range.buffer);
    if (!gone) return;  // A process that forks releases its buffers twice.
    kept.range = {gone.mapped().buffer};
  } else {
    check_range(kept.range);
  }
  if (kept.kind == StepKind::copy) {
    check_range(kept.from = step.from);
    expect_in_trace(kept.from.bytes == kept.range.bytes, "a copy has two lengths");
  } else if (kept.kind == StepKind::fill) {
    kept.text = step.text;
    expect_in_trace(std::has_single_bit(kept.text.size()) && kept.text.size() <= 128 &&
                        kept.range.bytes % kept.text.size() == 0,
                    "a fill has an impossible pattern");
  } else if (kept.kind == StepKind::write || kept.kind == StepKind::read) {
    kept.pieces = std::move(step.pieces);
    std::uint64_t left = kept.pieces.empty() ? 0 : kept.range.bytes;
    for (const std::uint64_t piece : kept.pieces) {
      expect_in_trace(left != 0 && pieces_.contains(piece) &&
                          pieces_.at(piece).bytes == std::min(left, piece_bytes),
                      "a step's data is missing");
      left -= pieces_.at(piece).bytes;
    }
    expect_in_trace(left == 0, "a step's data is missing");
  }
  steps.push_back(std::move(kept));
}

std::string TraceFile::data(const Step& step, std::size_t offset, std::size_t bytes) const {
  std::string all;
  for (std::size_t at = offset; at < offset + bytes; at = offset + all.size()) {
    const Piece& piece = pieces_.at(step.pieces.at(at / piece_bytes));
    all += bytes_at(piece.offset + at % piece_bytes,
                    std::min(piece.bytes - at % piece_bytes, offset + bytes - at));
  }
  return all;
}

std::string TraceFile::why_partial() const {
  if (!gaps.empty()) {
    return fmt::format("this cannot be replayed: {}{}", fmt::join(at_most(gaps, 5), "; "),
                       gaps[0].find("binary") == std::string::npos
                           ? ""
                           : ". Clear the program's cache, or record it with --refuse-binaries");
  }
  if (stop != TraceStop::none)
    return stop == TraceStop::size_limit
               ? "the recording stopped at its size limit, which --max-size raises"
               : "the recording stopped when the trace could not be written";
  if (!wait_status)
    return "the trace has no end: its recording was killed, or the file is cut short";
  if (WIFSIGNALED(*wait_status))
    return fmt::format("the program was ended by signal {}", WTERMSIG(*wait_status));
  if (refused_kernels.empty()) return "";
  const std::string& name = *refused_kernels.rbegin();
  return "the driver refused a launch of " + (name.empty() ? "an invalid kernel" : name);
}

}  // namespace clprec
