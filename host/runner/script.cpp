#include "host/runner/script.hpp"

#include <atomic>
#include <bit>
#include <utility>

#include "host/trace/hash.hpp"
#include "host/trace/step_bytes.hpp"

namespace clprec {

Script::~Script() {
  if (is_lost_) return;
  try {
    unsent_.clear();
    asked_digests_ = 0;
    for (const std::uint64_t buffer : buffers_) append_step(step::Release{buffer}, unsent_);
    send();
  } catch (const std::exception&) {
    return;  // The buffers have gone with the worker.
  }
}

std::string Script::send() {
  if (unsent_.empty()) return "";
  const std::string steps = std::exchange(unsent_, "");
  WorkerProcess& worker = *target_.worker;
  is_lost_ = true;
  worker.send({.platform = target_.platform,
               .device = target_.device,
               .settings = {},
               .jobs = {},
               .script_bytes = steps.size()});
  worker.send_bytes(steps);
  std::optional<ScriptResult> result;
  while (!result) result = worker.receive().script;
  std::string data = worker.receive_bytes(result->data_bytes);
  is_lost_ = false;
  const std::size_t digests = std::exchange(asked_digests_, 0);
  if (!result->build_error.empty()) throw BuildRejected(result->build_error);
  seconds_ += result->seconds;
  description_ = std::move(result->description);
  for (std::size_t i = 0; i < digests; ++i)
    std::memcpy(&digests_.emplace_back(), &data[i * sizeof(RangeDigest)], sizeof(RangeDigest));
  data.erase(0, digests * sizeof(RangeDigest));
  return data;
}

void Script::add(const Step& step) {
  if (unsent_.size() > part_bytes) send();
  append_step(step, unsent_);
}

std::uint64_t Script::build(std::vector<ProgramUnit> units, std::string link_options) {
  step::Program program{.units = std::move(units), .link_options = std::move(link_options)};
  std::string bytes;
  append_step(program, bytes);
  program.id = short_hash(bytes);
  add(program);
  return program.id;
}

std::uint64_t Script::build(std::string source, std::string options) {
  return build(std::vector{ProgramUnit{std::move(source), std::move(options)}});
}

BufferRange Script::allocate(std::size_t bytes) {
  static std::atomic<std::uint64_t> last_buffer = 0;
  const std::uint64_t buffer = buffers_.emplace_back(++last_buffer);
  // OpenCL has no empty buffer.
  add(step::Create{buffer, std::max<std::size_t>(bytes, 1)});
  return {buffer, 0, bytes};
}

BufferRange Script::create(std::size_t bytes, char blank) {
  // A driver may store one copy of the pattern at a time, so a long pattern fills faster.
  constexpr std::size_t long_pattern = 16;
  const BufferRange range = allocate(bytes);
  const std::size_t rest = bytes % long_pattern;
  if (bytes != rest)
    add(step::Fill{{range.buffer, 0, bytes - rest}, std::string(long_pattern, blank)});
  write({range.buffer, bytes - rest, rest}, std::string(rest, blank));
  return range;
}

BufferRange Script::holding(std::string_view content) {
  const BufferRange range = allocate(content.size());
  write(range, content);
  return range;
}

void Script::write(const BufferRange& range, std::string_view content) {
  for (std::size_t done = 0; done < range.bytes; done += part_bytes) {
    const std::string_view part = content.substr(done, std::min(part_bytes, range.bytes - done));
    add(step::Upload{{range.buffer, range.offset + done, part.size()}, part});
  }
}

std::string Script::read(const BufferRange& range) {
  if (range.bytes != 0) add(step::Read{{range}});
  return send();
}

Description Script::describe(std::uint64_t program, bool with_parameters) {
  add(step::Describe{program, with_parameters});
  send();
  return description_;
}

void Script::ask_digest(const BufferRange& range, std::size_t number_bytes) {
  add(step::Digest{range, number_bytes});
  ++asked_digests_;
}

std::vector<RangeDigest> Script::take_digests() {
  send();
  return std::exchange(digests_, {});
}

double Script::finish() {
  send();
  return std::exchange(seconds_, 0);
}

std::size_t group_size_for(const Target& target, const std::string& source, std::size_t most) {
  Script script(target);
  for (const KernelInfo& kernel : script.describe(script.build(source)).kernels)
    most = std::min({most, kernel.largest_group, kernel.longest_sides.at(0)});
  return std::bit_floor(std::max<std::size_t>(most, 1));
}

}  // namespace clprec
