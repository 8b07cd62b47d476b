#include "host/workload/replay.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "host/runner/run_task.hpp"

namespace clprec {
namespace {

constexpr std::size_t part_bytes = 1 << 20;
/// Kernels that read a little past a buffer get away with it on most devices.
constexpr std::size_t slack_bytes = 8192;
/// A workload's buffers are numbered below this, and the tables from it on.
constexpr std::uint64_t first_table = std::uint64_t{1} << 39;

}  // namespace

const Recoding* Encoding::of_buffer(std::uint64_t buffer) const {
  const auto found = buffers.find(buffer);
  return found == buffers.end() ? nullptr : found->second.get();
}

Encoding as_recorded(const Workload& workload) {
  Encoding encoding;
  for (const WorkProgram& program : workload.programs) encoding.programs.push_back(program.sources);
  return encoding;
}

void for_each_part(const BufferRange& range, std::size_t bytes,
                   const std::function<void(const BufferRange&)>& visit) {
  const std::size_t most = std::max<std::size_t>(part_bytes / bytes, 1) * bytes;
  for (std::size_t done = 0; done < range.bytes; done += most)
    visit({range.buffer, range.offset + done, std::min(most, range.bytes - done)});
}

Replay::Replay(const Workload& workload, StepData data, Encoding variant, const Target& target)
    : encoding(std::move(variant)), workload_(workload), data_(std::move(data)), target_(target) {
  static std::uint64_t replays = 0;
  id_base_ = ++replays * 2 * first_table;
  for (const std::vector<NamedText>& sources : encoding.programs) {
    Step build{.kind = StepKind::program, .sources = sources};
    std::string text;
    append_step(build, text);
    program_ids_.push_back(build.id = short_hash(text));
    queue(build);
  }
  for (std::size_t p = 0; p < encoding.tables.size(); ++p) {
    const BufferRange range = table_range(p);
    queue({.kind = StepKind::create, .range = range});
    queue({.kind = StepKind::write,
           .range = range,
           .text = {reinterpret_cast<const char*>(encoding.tables[p].data()), range.bytes}});
  }
  for (const auto& [place, echo] : workload.echoes) last_echoes_[echo.read] = place.first;
}

Replay::~Replay() {
  if (is_lost_) return;
  try {
    script_.clear();
    asked_digests_ = 0;
    for (const std::uint64_t buffer : live_)
      append_step({.kind = StepKind::release, .range = {buffer}}, script_);
    flush();
  } catch (const std::exception&) {
    return;  // The buffers have gone with the worker.
  }
}

BufferRange Replay::table_range(std::size_t program) const {
  return {id_base_ + first_table + program, 0,
          encoding.tables[program].size() * sizeof(std::uint32_t)};
}

BufferRange Replay::held(const BufferRange& range) const {
  const Recoding* recoding = encoding.of_buffer(range.buffer);
  if (recoding == nullptr) return {id_base_ + range.buffer, range.offset, range.bytes};
  return {id_base_ + range.buffer, recoding->held_bytes(range.offset),
          recoding->held_bytes(range.bytes)};
}

void Replay::queue(const Step& step) {
  if (script_.size() > part_bytes) flush();
  if (step.kind == StepKind::create) live_.insert(step.range.buffer);
  append_step(step, script_);
  if (step.kind == StepKind::release) live_.erase(step.range.buffer);
}

std::string Replay::flush() {
  if (script_.empty()) return "";
  const std::string script = std::exchange(script_, "");
  is_lost_ = true;
  TaskResult result = run_task(
      target_, {.source = "", .buffers = {TaskBuffer::holding(script)}, .is_script = true});
  is_lost_ = false;
  if (!result.build_error.empty()) throw WorkerLost(result.build_error, WorkerLost::Kind::failure);
  seconds_ += result.seconds.at(0);
  std::string& bytes = result.contents.at(0);
  // A read is sent at once, so every digest comes before it.
  const std::size_t count = std::exchange(asked_digests_, 0);
  for (std::size_t i = 0; i < count; ++i)
    std::memcpy(&digests_.emplace_back(), &bytes[i * sizeof(RangeDigest)], sizeof(RangeDigest));
  return std::move(bytes.erase(0, count * sizeof(RangeDigest)));
}

std::string Replay::from_host(const Recoding* recoding, std::string bytes, std::size_t argument,
                              std::size_t offset) {
  const auto echo = workload_.echoes.find({next_, argument});
  const bool is_echo = echo != workload_.echoes.end();
  if (recoding == nullptr && !is_echo) return bytes;
  std::string items =
      recoding == nullptr
          ? bytes
          : recoding->held.converted(recoding->through,
                                     recoding->through.converted(recoding->native, bytes));
  if (!is_echo) return items;
  const Step& read = workload_.steps[echo->second.read];
  const Recoding* source = encoding.of_buffer(read.range.buffer);
  const std::size_t start = echo->second.offset + offset;
  const std::string recorded = data_(read, start, bytes.size());
  const BufferRange part = held({read.range.buffer, start, bytes.size()});
  std::string ours = echoed_.at(echo->second.read).substr(part.offset, part.bytes);
  if (source != nullptr &&
      !source->native.is_like(recoding != nullptr ? recoding->native : source->native))
    return items;
  const Recoding* either = recoding != nullptr ? recoding : source;
  if (either != nullptr) {
    ours = (recoding != nullptr ? recoding->held : either->native)
               .converted(source != nullptr ? source->held : either->native, ours);
  }
  // Without a type, eight bytes make sure that no number is half replaced.
  const std::size_t size = either != nullptr ? either->native.bytes : 8;
  const std::size_t held_size = recoding != nullptr ? recoding->held.bytes : size;
  for (std::size_t i = 0; i * size < bytes.size(); ++i) {
    if (bytes.compare(i * size, size, recorded, i * size, size) == 0)
      items.replace(i * held_size, held_size, ours, i * held_size, held_size);
  }
  return items;
}

void Replay::write(const Step& step) {
  const Recoding* recoding = encoding.of_buffer(step.range.buffer);
  for_each_part(
      step.range, recoding != nullptr ? recoding->native.bytes : 8, [&](const BufferRange& part) {
        const std::size_t offset = part.offset - step.range.offset;
        queue({.kind = StepKind::write,
               .range = held(part),
               .text = from_host(recoding, data_(step, offset, part.bytes), written_data, offset)});
      });
}

void Replay::fill(const Step& step) {
  constexpr std::size_t longest_pattern = 128;
  const Recoding* recoding = encoding.of_buffer(step.range.buffer);
  const std::size_t period =
      std::lcm(step.text.size(), recoding != nullptr ? recoding->native.bytes : 1);
  const auto repeated = [&](std::size_t bytes) {
    std::string text;
    while (text.size() < bytes) text += step.text;
    return from_host(recoding, text.substr(0, bytes), 0, 0);
  };
  const std::string pattern = repeated(period);
  if (std::has_single_bit(pattern.size()) && pattern.size() <= longest_pattern &&
      held(step.range).offset % pattern.size() == 0 && step.range.bytes % period == 0)
    return queue({.kind = StepKind::fill, .range = held(step.range), .text = pattern});
  for_each_part(step.range, period, [&](const BufferRange& part) {
    queue({.kind = StepKind::write, .range = held(part), .text = repeated(part.bytes)});
  });
}

void Replay::launch(Step step) {
  const auto recodings = encoding.parameters.find({step.id, step.text});
  for (std::size_t a = 0; a < step.arguments.size(); ++a) {
    auto& [range, value] = step.arguments[a];
    const Recoding* recoding =
        recodings != encoding.parameters.end() ? recodings->second.at(a).get() : nullptr;
    if (!value.empty()) {
      value = from_host(recoding, value, a, 0);
      if (encoding.change_value && !workload_.echoes.contains({next_, a}))
        encoding.change_value(workload_.steps[next_], a, value);
    } else if (range.buffer != 0) {
      range = held(range);
    } else if (recoding != nullptr) {
      range.bytes = recoding->held_bytes(range.bytes);
    }
  }
  if (!encoding.tables.empty())
    step.arguments.insert(step.arguments.begin(), {table_range(step.id)});
  if (encoding.runs_one_group)
    step.global =
        step.local.empty() ? std::vector<std::uint64_t>(step.global.size(), 1) : step.local;
  step.id = program_ids_.at(step.id);
  queue(step);
}

void Replay::run_to(std::size_t end) {
  for (; next_ < end; ++next_) {
    const Step& step = workload_.steps[next_];
    if (step.kind == StepKind::create) {
      BufferRange range = held(step.range);
      range.bytes = (range.bytes + slack_bytes) / 16 * 16;
      queue({.kind = StepKind::create, .range = range});
      queue({.kind = StepKind::fill, .range = range, .text = std::string(16, encoding.blank)});
    } else if (step.kind == StepKind::write) {
      write(step);
    } else if (step.kind == StepKind::fill) {
      fill(step);
    } else if (step.kind == StepKind::launch) {
      launch(step);
    } else if (step.kind == StepKind::copy) {
      queue({.kind = step.kind, .range = held(step.range), .from = held(step.from)});
    } else if (step.kind == StepKind::release) {
      queue({.kind = step.kind, .range = held(step.range)});
    } else if (last_echoes_.contains(next_)) {
      echoed_[next_] = read(step.range);
    }
    std::erase_if(echoed_,
                  [this](const auto& kept) { return last_echoes_.at(kept.first) <= next_; });
  }
}

std::string Replay::read(const BufferRange& range) {
  queue({.kind = StepKind::read, .range = held(range)});
  return flush();
}

std::vector<double> Replay::values(const BufferRange& range, const Packing& native) {
  const Recoding* recoding = encoding.of_buffer(range.buffer);
  return (recoding != nullptr ? recoding->held : native).values_in(read(range));
}

std::vector<std::uint32_t> Replay::table(std::size_t program) {
  queue({.kind = StepKind::read, .range = table_range(program)});
  const std::string bytes = flush();
  std::vector<std::uint32_t> words(encoding.tables[program].size());
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

void Replay::ask_digest(const BufferRange& range, std::size_t number_bytes) {
  queue({.kind = StepKind::digest, .id = number_bytes, .range = held(range)});
  ++asked_digests_;
}

std::vector<RangeDigest> Replay::take_digests() {
  flush();
  return std::exchange(digests_, {});
}

double Replay::seconds() {
  flush();
  return seconds_;
}

}  // namespace clprec
