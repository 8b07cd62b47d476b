#include "host/runner/hang_search.hpp"

#include <fmt/format.h>

#include <utility>

#include "host/model/describe.hpp"
#include "host/support/stopwatch.hpp"
#include "host/support/terminal.hpp"

namespace clprec {
namespace {

constexpr std::size_t most_parts = 256;

/// How long one call may take. The deadline of a launch of one call is 0.25 s, or longer on a
/// device that has been slow, so this is 10 s by default. A longer --timeout lengthens it in step.
double patience_for(double deadline, double timeout, bool is_known) {
  return std::min(timeout,
                  (is_known ? 8 : 40) * deadline * std::max(1.0, timeout / default_timeout));
}

}  // namespace

HangSearch::HangSearch(const Target& target, const SweepSettings& settings, Job job,
                       const std::vector<LaunchedInputs>& overdue, bool is_known)
    : target_(target), settings_(settings), job_(std::move(job)) {
  Parts parts;
  for (const LaunchedInputs& inputs : overdue) {
    const Parts some = inputs.count > largest_launch ? split(inputs) : Parts{inputs};
    parts.append_range(some);
  }
  found_ = std::async(std::launch::async, &HangSearch::search, this, std::move(parts), is_known);
}

HangSearch::~HangSearch() {
  is_cancelled_ = true;
  found_.wait();
}

bool HangSearch::has_ended() const {
  return found_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

bool HangSearch::has_found() const { return has_ended() && found_.get(); }

std::vector<Hang> HangSearch::hangs() {
  const std::optional<Hang>& first = found_.get();
  if (!first) return {};
  std::vector<std::future<std::optional<Hang>>> others;
  for (const int width : job_.widths) {
    LaunchedInputs call = first->call;
    const std::size_t lanes = job_.function->spelling.inputs_per_call(width);
    if (std::exchange(call.width, width) != width && lanes % call.count == 0)
      others.push_back(
          std::async(std::launch::async, &HangSearch::search, this, Parts{call}, true));
  }
  std::vector<Hang> all{*first};
  for (auto& other : others) {
    if (std::optional<Hang> hang = other.get()) all.push_back(std::move(*hang));
  }
  return all;
}

std::optional<Hang> HangSearch::search(Parts parts, bool is_known) {
  try {
    WorkerProcess worker = target_.worker->sibling();
    const Stopwatch clock;
    std::optional<Stall> stall;
    std::optional<Hang> hang = narrow(worker, std::move(parts), is_known, stall);
    if (!hang && !stall)
      seconds_left_ = patience_for(std::max(0.25, clock.seconds() / 10), worker.timeout(), false);
    return hang;
  } catch (const WorkerLost&) {
    return std::nullopt;  // The overdue launch still has its time-out.
  }
}

/// Whole runs of vectors; or of one run, each input in every lane and then each vector.
HangSearch::Parts HangSearch::split(const LaunchedInputs& inputs) const {
  const std::size_t per_call = job_.function->spelling.inputs_per_call(inputs.width);
  std::vector<std::size_t> steps{(inputs.count / vector_run + most_parts - 1) / most_parts *
                                 vector_run};
  if (inputs.count <= vector_run) steps = {1};
  if (inputs.count <= vector_run && per_call > 1) steps.push_back(per_call);
  Parts parts;
  for (const std::size_t step : steps) {
    for (std::size_t offset = 0; offset < inputs.count; offset += step) {
      parts.push_back({inputs.first + offset, std::min(step, inputs.count - offset), inputs.width,
                       inputs.extra});
    }
  }
  return parts;
}

std::optional<Hang> HangSearch::narrow(WorkerProcess& worker, Parts parts, bool is_known,
                                       std::optional<Stall>& stall) const {
  const auto wait_for = [&](double seconds) {
    return worker.receive_while(
        [&](double silence) { return !is_cancelled_ && silence < seconds; });
  };
  while (!parts.empty() && !is_cancelled_) {
    Job job = job_;
    job.work = work::Bisect{parts};
    worker.send({target_.platform, target_.device, settings_, {job}});
    std::optional<Event> event;
    while ((event = wait_for(infinity)) && event->kind != Event::Kind::idle) {
      if (event->kind != Event::Kind::overdue) continue;
      const LaunchedInputs& late = event->launched.at(0);
      if (late.count >= vector_run) break;
      const double patience = patience_for(event->deadline, worker.timeout(), is_known);
      const Stopwatch waited;
      if (!wait_for(patience) && !is_cancelled_) {
        const std::string evidence = fmt::format("did not return in {:.0f} s", patience);
        Hang hang = hang_of(late, evidence);
        hang.reason = worker.with_last_output(hang.reason);
        return hang;
      }
      if (waited.seconds() > patience / 10) stall = {late, waited.seconds(), patience};
    }
    if (!event || event->kind == Event::Kind::idle) break;
    worker.stop();
    const LaunchedInputs late = event->launched.at(0);
    if (!stall || late.count != vector_run || late.width != stall->call.width) {
      if (std::optional<Hang> hang = narrow(worker, split(late), is_known, stall)) return hang;
    } else if (++stall->others * stall->seconds > 6 * stall->patience) {
      return hang_of(stall->call,
                     fmt::format("took {:.1f} s, and at least {} others of its launch stall too",
                                 stall->seconds, stall->others));
    }
    parts.erase(parts.begin(), std::find(parts.begin(), parts.end(), late) + 1);
  }
  return std::nullopt;
}

Hang HangSearch::hang_of(const LaunchedInputs& call, const std::string& evidence) const {
  const Rules rules(*job_.function, *job_.format, job_.traits_on(target_.info));
  const InputSet inputs = settings_.inputs_for(job_, call.extra);
  std::vector<std::string> arguments =
      describe_call(rules, inputs.at(call.first), {}, true).hex.args;
  const Spelling& spelling = job_.function->spelling;
  const auto lanes = static_cast<std::size_t>(spelling.inputs_per_call(call.width));
  const bool fills_lanes = call.count == 1 && lanes > 1;
  const std::vector<std::string> first = arguments;
  for (std::size_t lane = 1; lane < lanes; ++lane) {
    const Witness next = describe_call(rules, inputs.at(call.first + lane % call.count), {}, true);
    for (std::size_t a = 0; a < arguments.size(); ++a) {
      if (!spelling.is_scalar(a)) arguments[a] += "," + next.hex.args[a];
    }
  }
  return {call, arguments,
          fmt::format("time-out: {}({}) hangs{}: this one call {}", job_.function->name,
                      arguments_text(fills_lanes ? first : first_lanes(arguments)),
                      fills_lanes ? " with those arguments in every lane" : "", evidence)};
}

}  // namespace clprec
