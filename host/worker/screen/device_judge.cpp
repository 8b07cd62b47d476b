#include "host/worker/screen/device_judge.hpp"

#include <algorithm>
#include <functional>

#include "host/worker/screen/screen_source.hpp"
#include "reference/numbers/big.hpp"

namespace clprec {
namespace {

using backend::Argument;

constexpr std::size_t most_groups = 2048;

/// With more pixels, an image could have more rows than the 8,192 that every device allows.
constexpr std::size_t largest_image_launch = 1 << 24;

std::size_t capacity_for(const Session& session, const Launcher& launcher, unsigned workers) {
  const std::size_t memory = session.device().limits().memory_bytes / 4 / workers;
  const std::size_t budget = std::min(memory, std::size_t{session.is_cpu() ? 64U : 2048U} << 20);
  const std::size_t column = session.device().limits().largest_buffer / sizeof(Bits);
  const std::size_t most = is_image(launcher.rules().function.spelling.facility)
                               ? largest_image_launch
                               : largest_device_launch;
  return std::max(std::min({budget / launcher.bytes_per_input(), column, most}) / granule,
                  std::size_t{1}) *
         granule;
}

template <class Record>
std::vector<Record> read_records(backend::Queue& queue, const backend::Buffer& buffer,
                                 std::size_t count) {
  std::vector<Record> records(count);
  if (count != 0) queue.read(buffer, records.data(), count * sizeof(Record));
  return records;
}

}  // namespace

DeviceJudge::DeviceJudge(Session& session, Launcher& launcher, const backend::Program& screen,
                         std::size_t slots, unsigned workers)
    : session_(session),
      launcher_(launcher),
      slots_(slots),
      capacity_(capacity_for(session, launcher, workers)),
      // A compute unit holds two, three or four work-groups at once, so it takes twelve in whole
      // rounds.
      groups_(
          std::clamp<std::size_t>(12 * session.device().limits().compute_units, 1, most_groups)),
      make_inputs_(screen.kernel("make_inputs")),
      judge_(screen.kernel("judge")) {
  std::vector<std::size_t> sizes{sizeof(records::Counters),
                                 most_groups * all_widths.size() * sizeof(records::Best),
                                 records::most_candidates * sizeof(records::Candidate),
                                 records::most_audits * sizeof(records::Audit),
                                 most_groups * sizeof(Box),
                                 largest_device_launch / block_size * sizeof(records::Curve),
                                 records::turn_count * sizeof(portable::Turn)};
  const Function& function = rules().function;
  for (std::size_t a = 0; a < function.arguments.size(); ++a)
    sizes.push_back(capacity_ * rules().argument_bytes(a));
  for (std::size_t i = 0; i < slots * function.outputs.size(); ++i)
    sizes.push_back(capacity_ * rules().output_bytes(i % function.outputs.size()));
  const std::vector<backend::Buffer>& buffers = session.device_buffers(sizes);
  auto next = buffers.begin();
  for (backend::Buffer* buffer :
       {&counters_, &bests_, &candidates_, &audits_, &boxes_, &curves_, &turns_})
    *buffer = *next++;
  // A column that the job lacks is given the first, and is neither read nor written.
  for (std::size_t a = 0; a < inputs_.size(); ++a)
    inputs_[a] = a < function.arguments.size() ? *next++ : inputs_[0];
  for (std::size_t slot = 0; slot < outputs_.size(); ++slot) {
    for (std::size_t o = 0; o < max_outputs; ++o)
      outputs_[slot][o] = slot < slots && o < function.outputs.size() ? *next++ : outputs_[0][0];
  }
  if (!has_curves(rules())) return;
  fit_curves_ = screen.kernel("fit_curves");
  if (function.outputs[0].screen.wave != Screen::Wave::none)
    session.queue().launch(*screen.kernel("make_turns"), records::turn_count, {{turns_}});
}

void DeviceJudge::fit_curves(const LaunchInputs& inputs) {
  const std::size_t blocks = inputs.count / block_size;
  const std::size_t group = fit_curves_->group_size();
  session_.queue().launch(*fit_curves_, (blocks / group + 1) * group,
                          {Argument::of(static_cast<std::uint32_t>(inputs.source_first)),
                           Argument::of(static_cast<std::uint32_t>(blocks)),
                           {curves_}});
}

std::size_t DeviceJudge::inputs_per_group(const LaunchInputs& inputs) const {
  if (!inputs.boxes.empty()) return inputs.size / inputs.boxes.size();
  return (inputs.size / block_size + groups_ - 1) / groups_ * block_size;
}

void DeviceJudge::make_inputs(const LaunchInputs& inputs) {
  backend::Queue& queue = session_.queue();
  if (inputs.source == records::Source::counted && counts_from_ == inputs.source_first &&
      inputs.size <= poisoned_)
    return;
  const std::size_t arity = rules().function.arguments.size();
  if (inputs.source == records::Source::uploaded) {
    const std::size_t stride = inputs.size * sizeof(Bits);
    std::vector<std::byte> bytes(arity * stride);
    std::array<std::byte*, max_arguments> columns{};
    for (std::size_t a = 0; a < arity; ++a) columns[a] = &bytes[a * stride];
    inputs.inputs->fill(inputs.first, inputs.size, columns);
    for (std::size_t a = 0; a < arity; ++a)
      queue.write(inputs_[a], columns[a], inputs.size * rules().argument_bytes(a));
    return;
  }
  if (!inputs.boxes.empty()) queue.write(boxes_, inputs.boxes.data(), inputs.boxes.size_bytes());
  std::vector<Argument> arguments{
      Argument::of(inputs.source),
      Argument::of(inputs.source_first),
      Argument::of(inputs.seed),
      Argument::of(static_cast<std::uint32_t>(inputs_per_group(inputs))),
      {boxes_}};
  for (const backend::Buffer& column : inputs_) arguments.push_back({column});
  queue.launch(*make_inputs_, inputs.size / 4, arguments);
}

JudgedLaunch DeviceJudge::launch(const LaunchInputs& inputs, const WantedWitnesses& wanted,
                                 int poison) {
  make_inputs(inputs);
  backend::Queue& queue = session_.queue();
  const bool counts = inputs.source == records::Source::counted;
  for (std::size_t slot = 0; slot < slots_ && (poison != 0 || inputs.size > poisoned_); ++slot)
    launcher_.enqueue_poison(queue, outputs_[slot], inputs.size, poison);
  poisoned_ = inputs.count;
  counts_from_ = counts ? std::optional(inputs.source_first + inputs.count) : std::nullopt;
  std::vector<backend::Ticket> calls;
  std::array<std::uint32_t, 8> masks{};
  for (std::size_t slot = 0; slot < slots_; ++slot) {
    calls.push_back(launcher_.enqueue_call(queue, inputs_, outputs_[slot], slot, inputs.size));
    masks[slot] = wanted[slot];
    masks[all_widths.size()] |= wanted[slot];
  }
  if (counts && fit_curves_) fit_curves(inputs);
  const std::size_t per_group = inputs_per_group(inputs);
  const std::size_t groups = (inputs.count + per_group - 1) / per_group;
  queue.fill(counters_, 0, sizeof(std::uint32_t),
             sizeof(records::Counters) / sizeof(std::uint32_t));
  std::vector<Argument> arguments{Argument::of(inputs.first)};
  for (const std::size_t value :
       {inputs.count, per_group, inputs.audited, std::size_t{inputs.audit_interval - 1},
        std::size_t{counts}, inputs.source_first, std::size_t{!inputs.boxes.empty()}})
    arguments.push_back(Argument::of(static_cast<std::uint32_t>(value)));
  arguments.insert(arguments.end(), {Argument::of(inputs.known),
                                     Argument::of(masks),
                                     {counters_},
                                     {bests_},
                                     {candidates_},
                                     {audits_},
                                     {curves_},
                                     {turns_}});
  for (const backend::Buffer& column : inputs_) arguments.push_back({column});
  for (const auto& columns : outputs_) {
    for (const backend::Buffer& column : columns) arguments.push_back({column});
  }
  queue.launch(*judge_, groups * judge_->group_size(), arguments);
  const records::Counters counters = read_records<records::Counters>(queue, counters_, 1)[0];
  JudgedLaunch judged;
  judged.overflowed = counters.candidates > records::most_candidates;
  judged.has_witnesses = counters.has_witnesses != 0;
  judged.followed = counters.followed;
  if (!judged.overflowed) {
    judged.bests = read_records<records::Best>(queue, bests_, groups * slots_);
    collect(inputs, counters, judged);
  }
  for (const backend::Ticket& call : calls) judged.kernel_seconds.push_back(call->seconds());
  reset_floating_point_environment();
  return judged;
}

void DeviceJudge::collect(const LaunchInputs& inputs, const records::Counters& counters,
                          JudgedLaunch& judged) {
  const auto sample_at = [&inputs](std::uint64_t offset, const OutputBits& got) {
    return Sample{inputs.first + offset, got, Finding::none,
                  static_cast<std::uint32_t>(inputs.size)};
  };
  std::vector<std::uint64_t> left(slots_, inputs.count);
  judged.pending.reserve(counters.candidates);
  for (const auto& candidate :
       read_records<records::Candidate>(session_.queue(), candidates_, counters.candidates)) {
    judged.pending.push_back({sample_at(candidate.offset, candidate.got), candidate.slots});
    for (std::size_t slot = 0; slot < slots_; ++slot) left[slot] -= candidate.slots >> slot & 1;
  }
  for (const auto& audit :
       read_records<records::Audit>(session_.queue(), audits_,
                                    std::min<std::size_t>(counters.audits, records::most_audits))) {
    judged.audits.emplace_back(inputs.first + audit.offset, audit);
  }
  judged.tallies.resize(slots_);
  for (std::size_t slot = 0; slot < slots_; ++slot) {
    Tally& tally = judged.tallies[slot];
    for (const records::Counts& counts : {counters.tallies[slot], counters.tallies[slots_]}) {
      for (std::size_t f = 0; f < finding_count; ++f) tally.findings[f] += counts.findings[f];
      for (std::size_t bin = 0; bin < histogram_bins; ++bin)
        tally.histogram[bin] += counts.histogram[bin];
    }
    if (tally.inputs() > left[slot])
      throw AuditError("the device's screen counted more results than there were");
    tally.add_settled(0, left[slot] - tally.inputs());
    for (std::size_t i = slot; i < judged.bests.size(); i += slots_) {
      const records::Best& best = judged.bests[i];
      tally.digest += best.digest;
      if (best.rank <= tally.worst_rank) continue;
      tally.worst_rank = best.rank;
      tally.worst = sample_at(best.offset, best.got);
    }
  }
}

unsigned DeviceJudge::poisoned_outputs(const Pending& pending) const {
  unsigned outputs = 0;
  for (std::size_t o = 0; o < rules().function.outputs.size(); ++o) {
    if (rules().function.outputs[o].may_stay_unwritten) continue;
    outputs |= pending.sample.got[o] == poison_bits(rules().output_bytes(o), 0) ? 1U << o : 0;
  }
  return outputs;
}

/// Repeats the launch with the other poison. An output that equals both poisons was never written.
void DeviceJudge::find_unwritten(const LaunchInputs& inputs, const WantedWitnesses& wanted,
                                 JudgedLaunch& judged) {
  const auto is_suspect = [this](const Pending& pending) { return poisoned_outputs(pending) != 0; };
  if (std::none_of(judged.pending.begin(), judged.pending.end(), is_suspect)) return;
  JudgedLaunch again = launch(inputs, wanted, 1);
  // The other poison may be a wrong value that floods the candidates, but not in a smaller launch.
  judged.overflowed = again.overflowed;
  std::vector<Pending>& written = again.pending;
  std::erase_if(written, std::not_fn(is_suspect));
  const auto by_index = [](const Pending& a, const Pending& b) {
    return a.sample.index < b.sample.index;
  };
  std::sort(written.begin(), written.end(), by_index);
  std::vector<Pending> missing;
  for (Pending& pending : judged.pending) {
    const unsigned outputs = poisoned_outputs(pending);
    if (outputs == 0) continue;
    std::uint32_t slots = pending.slots;
    const auto [begin, end] = std::equal_range(written.begin(), written.end(), pending, by_index);
    for (const Pending& repeated : std::span(begin, end))
      slots &= (outputs & ~poisoned_outputs(repeated)) == 0 ? ~repeated.slots : ~0U;
    if (slots == 0) continue;
    missing.push_back({pending.sample, slots});
    missing.back().sample.finding = Finding::unwritten;
    pending.slots &= ~slots;
  }
  std::erase_if(judged.pending, [](const Pending& pending) { return pending.slots == 0; });
  judged.pending.append_range(missing);
}

JudgedLaunch DeviceJudge::run(const LaunchInputs& inputs, const WantedWitnesses& wanted) {
  const auto lock = session_.lock();
  JudgedLaunch judged = launch(inputs, wanted, 0);
  find_unwritten(inputs, wanted, judged);
  return judged;
}

}  // namespace clprec
