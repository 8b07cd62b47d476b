#include "host/worker/launcher.hpp"

#include <utility>

#include "host/support/stopwatch.hpp"
#include "host/worker/screen/screen_source.hpp"
#include "reference/numbers/big.hpp"
#include "reference/numbers/isa.hpp"

namespace clprec {
namespace {

bool contains(const std::byte* column, int bytes, std::size_t count, Bits bits) {
  return with_word(bytes, [&](auto zero) {
    using Word = decltype(zero);
    return vectorised([=, wanted = static_cast<Word>(bits)] {
      Word found = 0;
      for (std::size_t i = 0; i < count; ++i)
        found |= load<Word>(column, i) == wanted ? ~Word{0} : 0;
      return found != 0;
    });
  });
}

void fill(std::byte* column, int bytes, std::size_t count, Bits bits) {
  with_word(bytes, [&](auto zero) {
    vectorised([=, word = static_cast<decltype(zero)>(bits)] {
      for (std::size_t i = 0; i < count; ++i) store(column, i, word);
    });
  });
}

}  // namespace

Launcher::Launcher(Session& session, const Compiled& code, const Job& job,
                   std::size_t largest_group)
    : session_(session),
      job_(job),
      rules_(*job.function, *job.format, session.traits_for(job, code)),
      caller_(code.code->caller(code.entry, job, largest_group)) {
  reset_floating_point_environment();
}

std::size_t Launcher::bytes_per_input() const {
  std::size_t bytes = 0;
  for (std::size_t a = 0; a < rules_.function.arguments.size(); ++a)
    bytes += rules_.argument_bytes(a);
  for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o)
    bytes += rules_.output_bytes(o) * job_.widths.size();
  return bytes;
}

Workspace& Launcher::reserve(std::size_t thread, std::size_t size, std::size_t slots,
                             bool separate_queue) {
  const auto lock = session_.lock();
  Workspace& workspace = session_.workspace(thread, separate_queue);
  for (std::size_t a = 0; a < rules_.function.arguments.size(); ++a) {
    session_.reserve(workspace.inputs[a], size * rules_.argument_bytes(a));
  }
  for (std::size_t slot = 0; slot < slots; ++slot) {
    for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o) {
      MirroredColumn& output = workspace.outputs[slot][o];
      session_.reserve(output, size * rules_.output_bytes(o));
      if (size != 0) workspace.queue->give_to_host(*output);
    }
  }
  return workspace;
}

void Launcher::load(Workspace& workspace, const InputSet& inputs, const Chunk& chunk) {
  session_.draws.fill(rules_, inputs, chunk.first, chunk.size, workspace.host_inputs());
}

Watchdog::Watch Launcher::watch(const InputSet& inputs, const Chunk& chunk) const {
  std::vector<LaunchedInputs> launched;
  launched.reserve(job_.widths.size());
  for (const int width : job_.widths)
    launched.push_back({chunk.first, chunk.size, width, inputs.extra_kind()});
  return {session_.watchdog, std::move(launched)};
}

void Launcher::send(Workspace& workspace, const Chunk& chunk) {
  const auto lock = session_.lock_to_launch();
  for (std::size_t a = 0; a < rules_.function.arguments.size(); ++a) {
    backend::Mirror& input = *workspace.inputs[a];
    if (chunk.enumerate_from) {
      caller_->enumerate(*workspace.queue, input.device, a, *chunk.enumerate_from, chunk.size);
    } else {
      workspace.queue->send(input, chunk.size * rules_.argument_bytes(a));
    }
  }
}

Workspace& Launcher::send_repeated(std::span<const ArgumentBits> calls, const Chunk& chunk,
                                   std::size_t slots) {
  Workspace& workspace = reserve(0, chunk.size, slots);
  for (std::size_t a = 0; a < rules_.function.arguments.size(); ++a) {
    const int bytes = rules_.argument_bytes(a);
    for (std::size_t i = 0, call = 0; i < chunk.size;
         ++i, call = call + 1 == calls.size() ? 0 : call + 1) {
      store_bits(workspace.inputs[a]->host, bytes, i, calls[call][a]);
    }
  }
  send(workspace, chunk);
  return workspace;
}

backend::Ticket Launcher::enqueue_call(backend::Queue& queue,
                                       const backend::Columns<max_arguments>& inputs,
                                       const backend::Columns<max_outputs>& outputs,
                                       std::size_t slot, std::size_t size) {
  return caller_->call(queue, inputs, outputs, job_.widths[slot], size);
}

std::span<MirroredColumn> Launcher::outputs_of(Workspace& workspace, std::size_t slot) const {
  return std::span(workspace.outputs[slot]).first(rules_.function.outputs.size());
}

backend::Columns<max_arguments> Launcher::device_inputs(const Workspace& workspace) const {
  backend::Columns<max_arguments> columns;
  for (std::size_t a = 0; a < rules_.function.arguments.size(); ++a)
    columns[a] = workspace.inputs[a]->device;
  return columns;
}

backend::Columns<max_outputs> Launcher::device_outputs(Workspace& workspace,
                                                       std::size_t slot) const {
  backend::Columns<max_outputs> columns;
  backend::Buffer* column = columns.data();
  for (const MirroredColumn& output : outputs_of(workspace, slot)) {
    workspace.queue->give_to_device(*output);
    *column++ = output->device;
  }
  return columns;
}

void Launcher::enqueue_poison(backend::Queue& queue, const backend::Columns<max_outputs>& outputs,
                              std::size_t size, int poison) const {
  for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o)
    queue.fill(outputs[o], poison_bits(rules_.output_bytes(o), poison), rules_.output_bytes(o),
               size);
}

/// Like commands go together: a GPU that several processes share loses its turn each time that it
/// changes between copying and computing.
std::vector<std::pair<backend::Ticket, backend::Ticket>> Launcher::enqueue_slots(
    Workspace& workspace, std::size_t begin, std::size_t end, std::size_t size, int poison) {
  backend::Queue& queue = *workspace.queue;
  const backend::Columns<max_arguments> in = device_inputs(workspace);
  std::vector<backend::Columns<max_outputs>> out(end - begin);
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i] = device_outputs(workspace, begin + i);
    if (!on_cpu()) enqueue_poison(queue, out[i], size, poison);
  }
  std::vector<std::pair<backend::Ticket, backend::Ticket>> tickets(out.size());
  for (std::size_t i = 0; i < out.size(); ++i)
    tickets[i].first = enqueue_call(queue, in, out[i], begin + i, size);
  for (std::size_t i = 0; i < out.size(); ++i) {
    std::size_t o = 0;
    for (const MirroredColumn& output : outputs_of(workspace, begin + i))
      tickets[i].second = queue.fetch(*output, size * rules_.output_bytes(o++));
  }
  return tickets;
}

/// Between launches, a CPU's outputs are mapped, and the host poisons them. That costs its driver
/// much less than a fill and a read.
std::vector<Launched> Launcher::launch(Workspace& workspace, std::size_t begin, std::size_t end,
                                       std::size_t size, int poison,
                                       const std::function<void()>& after_each) {
  for (std::size_t slot = begin; on_cpu() && slot < end; ++slot) {
    for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o) {
      const int bytes = rules_.output_bytes(o);
      fill(workspace.outputs[slot][o]->host, bytes, size, poison_bits(bytes, poison));
    }
  }
  auto lock = session_.lock_to_launch();
  Stopwatch stopwatch;
  const auto tickets = enqueue_slots(workspace, begin, end, size, poison);
  workspace.queue->flush();
  // A GPU's queue must never run dry. On a CPU, threads that wait on one queue slow each other.
  if (lock && (!session_.is_cpu() || workspace.queue.get() != &session_.queue())) lock.unlock();
  std::vector<Launched> launches;
  for (const auto& [call, read] : tickets) {
    call->wait();
    launches.push_back({std::exchange(stopwatch, {}).seconds(), {}, call->seconds()});
    if (after_each) after_each();
  }
  for (const auto& [call, read] : tickets) read->wait();
  launches.back().seconds += stopwatch.seconds();
  reset_floating_point_environment();
  return launches;
}

double Launcher::time(Workspace& workspace, const Chunk& chunk) {
  const auto lock = session_.lock();
  const backend::Columns<max_arguments> inputs = device_inputs(workspace);
  const backend::Columns<max_outputs> outputs = device_outputs(workspace, 0);
  session_.queue().finish();
  constexpr int launches = 4;
  double least = infinity;
  const Stopwatch budget;
  for (int round = 0; round < 8 && budget.seconds() < 0.05; ++round) {
    const Stopwatch stopwatch;
    for (int i = 0; i < launches; ++i)
      enqueue_call(session_.queue(), inputs, outputs, 0, chunk.size);
    session_.queue().finish();
    least = std::min(least, stopwatch.seconds());
  }
  reset_floating_point_environment();
  return least * 1e9 / launches / static_cast<double>(chunk.size);
}

Launched Launcher::run(Workspace& workspace, std::size_t slot, const Chunk& chunk) {
  Launched launched = launch(workspace, slot, slot + 1, chunk.size, 0).front();
  launched.unwritten = find_unwritten(workspace, slot, chunk);
  return launched;
}

std::vector<Launched> Launcher::run_all(Workspace& workspace, const Chunk& chunk,
                                        const std::function<void()>& after_each) {
  std::vector<Launched> launches =
      launch(workspace, 0, job_.widths.size(), chunk.size, 0, after_each);
  for (std::size_t slot = 0; slot < launches.size(); ++slot)
    launches[slot].unwritten = find_unwritten(workspace, slot, chunk);
  return launches;
}

std::vector<std::uint8_t> Launcher::find_unwritten(Workspace& workspace, std::size_t slot,
                                                   const Chunk& chunk) {
  const auto& outputs = workspace.outputs[slot];
  std::vector<std::pair<std::size_t, std::size_t>> suspects;
  for (std::size_t o = 0; o < rules_.function.outputs.size(); ++o) {
    const int bytes = rules_.output_bytes(o);
    if (rules_.function.outputs[o].may_stay_unwritten) continue;
    if (!contains(outputs[o]->host, bytes, chunk.size, poison_bits(bytes, 0))) continue;
    for (std::size_t i = 0; i < chunk.size; ++i) {
      if (load_bits(outputs[o]->host, bytes, i) == poison_bits(bytes, 0))
        suspects.emplace_back(o, i);
    }
  }
  if (suspects.empty()) return {};

  // A value that the kernel really wrote is there again. Anything else, the second poison or a
  // result that the first launch missed, shows that it was not written.
  launch(workspace, slot, slot + 1, chunk.size, 1);
  std::vector<std::uint8_t> unwritten;
  for (const auto& [o, i] : suspects) {
    if (load_bits(outputs[o]->host, rules_.output_bytes(o), i) ==
        poison_bits(rules_.output_bytes(o), 0))
      continue;
    unwritten.resize(chunk.size);
    unwritten[i] = 1;
  }
  return unwritten;
}

}  // namespace clprec
