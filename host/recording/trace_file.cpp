#include "host/recording/trace_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>
#include <utility>

#include "host/os/process.hpp"
#include "host/recording/version_1.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"
#include "host/trace/image.hpp"
#include "host/trace/step_bytes.hpp"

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

/// Whether a launch does the work of one that was refused: it has the same kernel and arguments,
/// and no fewer work-items but for rounding to whole groups.
bool is_retry(const step::Launch& launch, const step::Launch& refused) {
  const auto is_same = [](const LaunchArgument& a, const LaunchArgument& b) {
    return a.range == b.range && a.value == b.value;
  };
  bool covers = launch.global.size() == refused.global.size();
  for (std::size_t d = 0; covers && d < refused.global.size(); ++d) {
    const std::uint64_t group = d < refused.local.size() ? refused.local[d] : 1;
    const bool was_rounded = group != 0 && refused.global[d] % group == 0;
    covers = launch.global[d] + (was_rounded ? group : 1) > refused.global[d];
  }
  return covers && launch.kernel == refused.kernel && launch.first_item == refused.first_item &&
         std::equal(launch.arguments.begin(), launch.arguments.end(), refused.arguments.begin(),
                    refused.arguments.end(), is_same);
}

}  // namespace

TraceFile::TraceFile(std::string file_path, bool checks_data)
    : path(std::move(file_path)), checks_data_(checks_data) {
  about_file(path, [&] {
    std::uint64_t size = 0;
    try {
      size = std::filesystem::file_size(path);
      file_ = os::File(path, os::File::Mode::read);
    } catch (const std::system_error& error) {
      throw InputError("cannot read it: " + error.code().message());
    }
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
        read_record(record, header.version);
      });
      whole_bytes = start + record.bytes;
      if (steps.size() > most_trace_steps)
        throw InputError(
            fmt::format("it has more than the limit of {} steps", with_commas(most_trace_steps)));
    }
    take_arrivals();
    for (const step::Launch& refused : refusals_) refused_kernels.insert(refused.kernel);
  });
}

std::string TraceFile::bytes_at(std::uint64_t offset, std::size_t count) const {
  std::string bytes = file_.read_at(offset, count);
  expect_in_trace(bytes.size() == count, "the trace has changed, or cannot be read");
  return bytes;
}

void TraceFile::read_record(const RecordHeader& record, std::uint32_t version) {
  const std::uint64_t start = whole_bytes + sizeof record;
  if (!checks_data_ && starts_piece(bytes_at(start, 1)[0])) return;
  const std::string body = bytes_at(start, record.bytes);
  expect_in_trace(short_hash(body) == record.hash, "a record's checksum is wrong");
  std::string_view rest = body;
  std::optional<Step> step = version == 1 ? take_step_of_version_1(rest) : take_step(rest);
  expect_in_trace(step && rest.empty(), "a record is no step");
  if (const auto* piece = step->as<step::Piece>()) {
    if (!piece->bytes.empty())
      pieces_[whole_bytes] = {start + (piece->bytes.data() - body.data()), piece->bytes.size()};
  } else {
    take(std::move(*step));
  }
}

void TraceFile::check(const auto& /*step*/) { throw InputError("a record is no step of a trace"); }

void TraceFile::check(BufferRange& range) const {
  const auto found = buffers_.find(range.buffer);
  expect_in_trace(found != buffers_.end(), "a step uses a buffer that does not exist");
  const std::uint64_t size = found->second.bytes;
  expect_in_trace(range.bytes != 0 && range.bytes <= size && range.offset <= size - range.bytes,
                  "a step reaches outside its buffer");
  range.buffer = found->second.buffer;
}

void TraceFile::check(step::Launch& launch) const {
  expect_in_trace(program_places_.contains(launch.program), "a launch has no program");
  launch.program = program_places_.at(launch.program);
  const auto fits = [&launch](const auto& sizes) {
    return sizes.empty() || sizes.size() == launch.global.size();
  };
  expect_in_trace(!launch.global.empty() && launch.global.size() <= 3 && fits(launch.local) &&
                      fits(launch.first_item) &&
                      std::count(launch.global.begin(), launch.global.end(), 0) +
                          !std::ranges::contains(launch.local, 0),
                  "a launch has impossible sizes");
  for (auto& [range, value, local_bytes] : launch.arguments) {
    const bool has_range = range != BufferRange();
    expect_in_trace(
        local_bytes <= largest_trace_buffer &&
            (has_range ? value.empty() && local_bytes == 0 : value.empty() || local_bytes == 0),
        "a launch has an impossible argument");
    if (has_range) check(range);
  }
  check_images(launch);
}

void TraceFile::check_images(const step::Launch& launch) {
  for (const auto& [argument, shape] : launch.images) {
    expect_in_trace(argument < launch.arguments.size() && image_type_of(shape) != nullptr &&
                        pixel_bytes(shape) != 0,
                    "a launch has an unknown kind of image");
    const std::uint64_t room = launch.arguments[argument].range.bytes;
    const ByteBox pixels = pixels_of(shape);
    // The divisions keep the sizes from overflowing.
    expect_in_trace(
        shape.width != 0 && shape.width <= room && shape.height != 0 && shape.slices != 0 &&
            pixels.row_pitch >= pixels.size[0] && pixels.row_pitch <= largest_trace_buffer &&
            shape.height <= (room / pixels.row_pitch + 1) / shape.slices && pixels.end() <= room,
        "an image reaches outside its buffer");
  }
  for (const SamplerArgument& sampler : launch.samplers)
    expect_in_trace(sampler.argument < launch.arguments.size(), "a sampler is no argument");
}

void TraceFile::check(step::Create& create) {
  expect_in_trace(create.buffer != 0 && create.bytes != 0 && create.bytes <= largest_trace_buffer,
                  "a buffer has an impossible size");
  expect_in_trace(create.home <= BufferHome::host, "a buffer has an unknown kind of memory");
  buffers_[create.buffer] = {++last_buffer_, 0, create.bytes};
  create.buffer = last_buffer_;
}

void TraceFile::check(step::Fill& fill) const {
  check(fill.range);
  const std::size_t size = fill.pattern.size();
  expect_in_trace(std::has_single_bit(size) && size <= 128 && fill.range.bytes % size == 0,
                  "a fill has an impossible pattern");
}

void TraceFile::check(step::Copy& copy) const {
  check(copy.to);
  check(copy.from);
  expect_in_trace(copy.from.bytes == copy.to.bytes, "a copy has two lengths");
}

void TraceFile::check(step::Write& write) const {
  expect_in_trace(!write.pieces.empty() || write.ticket != 0, "a write has no data");
  check_transfer(write);
}

void TraceFile::check_transfer(Transfer& transfer) const {
  check(transfer.range);
  check_pieces(transfer);
}

void TraceFile::check_pieces(Transfer& transfer) const {
  if (!checks_data_) return;
  std::uint64_t left = transfer.pieces.empty() ? 0 : transfer.range.bytes;
  for (const std::uint64_t piece : transfer.pieces) {
    expect_in_trace(left != 0 && pieces_.contains(piece) &&
                        pieces_.at(piece).bytes == std::min(left, piece_bytes),
                    "a step's data is missing");
    left -= pieces_.at(piece).bytes;
  }
  expect_in_trace(left == 0, "a step's data is missing");
}

void TraceFile::take_program(step::Program program) {
  expect_in_trace(!program.units.empty(), "a program has no source");
  const std::uint64_t id = std::exchange(program.id, 0);
  const bool precedes_results = std::exchange(program.precedes_results, false);
  const auto [place, is_new] =
      places_by_hash_.emplace(short_hash(record_of(program)), programs.size());
  program_places_[id] = place->second;
  if (is_new) programs.push_back(std::move(program));
  if (precedes_results) programs[place->second].precedes_results = true;
}

void TraceFile::take_arrivals() {
  for (auto next = steps.begin(); next != steps.end(); ++next) {
    Transfer* transfer = next->as<step::Write>();
    if (transfer == nullptr) transfer = next->as<step::Read>();
    if (transfer == nullptr || transfer->ticket == 0) continue;
    const auto arrival = arrivals_.find(transfer->ticket);
    if (arrival != arrivals_.end() && !arrival->second.empty()) {
      transfer->pieces = arrival->second;
      check_pieces(*transfer);
    } else if (next->as<step::Write>() != nullptr) {
      const auto is_launch = [](const Step& step) { return step.as<step::Launch>() != nullptr; };
      const auto is_read = [](const Step& step) { return step.as<step::Read>() != nullptr; };
      const std::size_t lost = std::count_if(next, steps.end(), is_launch);
      if (stop == TraceStop::none && (lost != 0 || std::any_of(next, steps.end(), is_read)))
        gaps.emplace_back("a write that the program did not wait for");
      launches -= lost;
      return void(steps.erase(next, steps.end()));
    }
  }
}

void TraceFile::take_process(const step::Process& process) {
  if (!process.exits) {
    processes_[process.id].reset();
  } else if (process.exit_status == 0) {
    processes_.erase(process.id);
  } else if (processes_.contains(process.id)) {
    processes_[process.id] = process.exit_status;
  }
}

void TraceFile::take_end(const step::End& end) {
  wait_status = static_cast<int>(end.wait_status);
  processes_.erase(end.process);
}

/// A program may try sizes until one is accepted. Any other launch ends the chance of that.
void TraceFile::settle_refusals(const step::Launch& accepted) {
  std::erase_if(refusals_, [&](const step::Launch& refused) {
    if (refused.global.empty()) return refused.kernel == accepted.kernel;
    if (!is_retry(accepted, refused)) refused_kernels.insert(refused.kernel);
    return true;
  });
}

void TraceFile::take(Step step) {
  const auto* launch = step.as<step::Launch>();
  if (launch != nullptr) settle_refusals(*launch);
  if (const auto* end = step.as<step::End>()) {
    take_end(*end);
  } else if (const auto* process = step.as<step::Process>()) {
    take_process(*process);
  } else if (auto* arrival = step.as<step::Arrival>()) {
    arrivals_[arrival->ticket] = std::move(arrival->pieces);
  } else if (const auto* gap = step.as<step::Gap>()) {
    if (gaps.empty()) first_gap_lacks_source_ = gap->lacks_source;
    gaps.push_back(gap->what);
  } else if (const auto* refusal = step.as<step::Refusal>()) {
    refusals_.push_back(refusal->launch);
  } else if (const auto* device = step.as<step::Device>()) {
    if (!std::ranges::contains(devices, *device)) devices.push_back(*device);
  } else if (!gaps.empty()) {
    return;
  } else if (auto* program = step.as<step::Program>()) {
    take_program(std::move(*program));
  } else if (const auto* release = step.as<step::Release>()) {
    // A process that forks releases its buffers twice.
    if (const auto gone = buffers_.extract(release->buffer))
      steps.emplace_back(step::Release{gone.mapped().buffer});
  } else {
    std::visit([this](auto& kind) { this->check(kind); }, step);
    launches += launch != nullptr ? 1 : 0;
    steps.push_back(std::move(step));
  }
}

std::string TraceFile::data(const Transfer& transfer, std::size_t offset, std::size_t bytes) const {
  std::string all;
  for (std::size_t at = offset; at < offset + bytes; at = offset + all.size()) {
    const Piece& piece = pieces_.at(transfer.pieces.at(at / piece_bytes));
    all += bytes_at(piece.offset + at % piece_bytes,
                    std::min(piece.bytes - at % piece_bytes, offset + bytes - at));
  }
  return all;
}

std::string TraceFile::why_partial() const {
  if (!gaps.empty()) {
    return fmt::format("this cannot be replayed: {}{}", fmt::join(at_most(gaps, 5), "; "),
                       !first_gap_lacks_source_
                           ? ""
                           : ". Clear the program's cache, or record it with --refuse-binaries");
  }
  if (std::string why = why_cut_short(); !why.empty() || refused_kernels.empty()) return why;
  const std::string& name = *refused_kernels.rbegin();
  return "the driver refused a launch of " + (name.empty() ? "an invalid kernel" : name);
}

std::string TraceFile::why_cut_short() const {
  if (stop != TraceStop::none)
    return stop == TraceStop::size_limit
               ? "the recording stopped at its size limit, which --max-size raises"
               : "the recording stopped when the trace could not be written";
  if (!wait_status)
    return "the trace has no end: its recording was killed, or the file is cut short";
  if (const auto signal = os::ending_signal(*wait_status))
    return fmt::format("the program was ended by signal {}", *signal);
  // A pipeline or a script may hide how one of its processes ended.
  for (const auto& [id, status] : processes_) {
    if (!status)
      return "a process that launched kernels was killed, ended without exit(), or outlived the "
             "program";
    if (os::exit_code(*wait_status) == 0)
      return fmt::format("a process that launched kernels failed with exit status {}", *status);
  }
  return "";
}

}  // namespace clprec
