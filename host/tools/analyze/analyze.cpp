#include "host/tools/analyze/analyze.hpp"

#include <sys/wait.h>

#include <algorithm>

#include "host/source/clang.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"
#include "host/tools/analyze/single_launch.hpp"
#include "host/tools/precision/precision_study.hpp"

namespace clprec {
namespace {

class Analyst {
 public:
  Analyst(const AnalyzeConfig& config, const std::string& trace)
      : config_(config), recording_(trace), devices_(config.devices) {}

  Analysis run(const std::vector<Array>& references) {
    describe_trace();
    if (recording_.launches.empty())
      return declined("the trace has no launch that can be replayed");
    std::vector<const Target*> all;
    for (const Target& target : devices_.targets) all.push_back(&target);
    if (all.empty()) return declined("there is no device");
    const Target* with_double = reference_device_among(all);
    tell_("reading the programs");
    recording_.parse(with_double != nullptr ? *with_double : *all[0]);
    note_what_is_hidden();
    analysis_.chain = follow_host(recording_);
    for (std::size_t d = 0; d < all.size(); ++d) replay_on(d);
    if (passes_.empty()) return declined("the replay ran on no device");
    // Two drivers may have one name.
    const auto confirms = [](const DeviceReplay& d) { return d.check == ReplayCheck::same; };
    if (is_unfaithful_ &&
        std::none_of(analysis_.devices.begin(), analysis_.devices.end(), confirms))
      return declined(
          "the trace does not give what the program read, on the device that it ran on");
    try {
      find_events();
    } catch (const WorkerLost& lost) {
      return declined(fmt::format("a second replay failed: {}", lost.what()));
    }
    progress_.reset();
    compare_with_double(references);
    return std::move(analysis_);
  }

 private:
  Analysis declined(const std::string& why) {
    analysis_.problem = why;
    analysis_.precision = {.questions = config_.questions, .problem = why};
    return std::move(analysis_);
  }

  void describe_trace() {
    const TraceFile& trace = recording_.trace;
    analysis_ = {.launches = trace.launches,
                 .programs = trace.programs.size(),
                 .partial = trace.why_partial(),
                 .gaps = trace.gaps,
                 .unavailable = devices_.all_unavailable()};
    for (std::string_view lines : trace.devices) {
      DeviceInfo device;
      for (std::string* part : {&device.platform, &device.name, &device.driver_version})
        *part = trimmed(take_line(lines));
      analysis_.recorded_on.push_back(device_name(device));
    }
    if (trace.wait_status && WIFEXITED(*trace.wait_status) && WEXITSTATUS(*trace.wait_status) != 0)
      analysis_.notes.push_back(
          fmt::format("The program exited with status {}.", WEXITSTATUS(*trace.wait_status)));
  }

  void note_what_is_hidden() {
    std::set<std::string> unseen;
    for (const std::size_t s : recording_.launches) {
      const Step& step = recording_.workload.steps[s];
      for (const std::size_t a : recording_.buffers->written_by(step)) {
        if (step.arguments[a].range.buffer != 0 &&
            packing_in_launch(recording_, step, a).bytes == 1)
          unseen.insert(step.text);
      }
    }
    if (!unseen.empty())
      analysis_.notes.push_back(
          fmt::format("Buffers of bytes or of unknown type are not searched for NaNs, and their "
                      "error is not plotted. These kernels write some: {}.",
                      fmt::join(at_most({unseen.begin(), unseen.end()}, 6), ", ")));
    if (recording_.reads_nothing)
      analysis_.notes.emplace_back(
          "The trace reads no result, so what the last launch leaves in the buffers stands for "
          "one.");
  }

  /// Says what it means that a replay differs from what the program read.
  void explain_mismatch(std::size_t d, const ReadMismatch& mismatch, DeviceReplay& report) {
    const Target& target = devices_.targets[d];
    report.check = ReplayCheck::differs;
    report.text = fmt::format(
        "The replay differs from what the program read, first in {} after {} launch(es){}.",
        recording_.buffers->results[mismatch.result].name, with_commas(mismatch.launches),
        mismatch.difference == infinity
            ? ""
            : fmt::format(", by up to {} norm-wise", relative_text(mismatch.difference)));
    const int repeats = report.is_recorded_device ? 3 : 1;
    for (int i = 0; i < repeats; ++i) {
      const Pass again = replay_with_digests(recording_, target, tell_);
      if (const auto event =
              first_difference(recording_, {&target, &target}, {&passes_.at(d), &again})) {
        report.text += " Two replays differ from each other too.";
        return keep_difference(*event, "two runs on " + device_label(d), d);
      }
    }
    if (differs_only_in_garbage(recording_, target)) {
      report.check = ReplayCheck::same;
      report.text =
          "The replay gives what the program read, apart from values that depend on memory which "
          "it never initialised.";
    } else if (report.is_recorded_device) {
      is_unfaithful_ = true;
      report.text +=
          " The program may have changed a buffer without a map, have a race between queues, or "
          "have run with other settings of the driver.";
    } else {
      report.text += " It was recorded on another device.";
    }
  }

  void replay_on(std::size_t d) {
    const Target& target = devices_.targets[d];
    DeviceReplay& report = analysis_.devices.emplace_back(
        DeviceReplay{target.info, recording_.was_made_on(target.info)});
    try {
      tell_("replaying on " + target.info.name);
      const Pass& pass =
          passes_.emplace(d, replay_with_digests(recording_, target, tell_)).first->second;
      report.seconds = pass.seconds;
      report.check = pass.checked_reads == 0 ? ReplayCheck::unchecked : ReplayCheck::same;
      report.text =
          pass.checked_reads == 0
              ? "The trace has no read to check the replay against."
              : fmt::format("The replay gives what the program read, bit for bit, in {} read(s).",
                            with_commas(pass.checked_reads));
      if (pass.mismatch) explain_mismatch(d, *pass.mismatch, report);
    } catch (const WorkerLost& lost) {
      passes_.erase(d);
      report.check = ReplayCheck::failed;
      report.text = fmt::format("The replay failed: {}", lost.what());
      std::replace(report.text.begin(), report.text.end(), '\n', ' ');
    }
  }

  NamedEvent named(const LaunchEvent& event, std::string where) const {
    const Step& step = recording_.workload.steps[recording_.launches[event.launch]];
    NamedEvent all{event, step.text, recording_.buffers->argument_name(step, event.argument),
                   std::move(where)};
    if (event.source)
      all.remark = fmt::format(" {} held one before that launch.",
                               recording_.buffers->argument_name(step, *event.source));
    return all;
  }

  void keep_difference(const LaunchEvent& event, std::string where, std::size_t device) {
    if (analysis_.first_difference && analysis_.first_difference->launch <= event.launch) return;
    analysis_.first_difference = named(event, std::move(where));
    device_of_difference_ = device;
  }

  void find_events() {
    const auto& [first, first_pass] = *passes_.begin();
    for (const auto& [d, pass] : passes_) {
      const Target& target = devices_.targets[d];
      tell_("looking for NaNs and differences");
      const auto nonfinite = first_nonfinite(recording_, target, pass);
      if (nonfinite &&
          (!analysis_.first_nonfinite || nonfinite->launch < analysis_.first_nonfinite->launch))
        analysis_.first_nonfinite = named(*nonfinite, device_label(d));
      if (d == first) continue;
      if (const auto event = first_difference(recording_, {&devices_.targets[first], &target},
                                              {&first_pass, &pass}))
        keep_difference(*event, fmt::format("{} and {}", device_label(first), device_label(d)),
                        first);
    }
    if (analysis_.first_difference) diagnose_difference(*analysis_.first_difference);
  }

  void diagnose_difference(NamedEvent& event) {
    const std::string& trace = config_.trace.empty() ? config_.record.trace : config_.trace;
    tell_(fmt::format("diagnosing launch {}", event.launch));
    try {
      KernelConfig alone =
          save_launch(recording_, event.launch, devices_.targets[device_of_difference_],
                      config_.save_directory.value_or(fmt::format(
                          "{}-launch-{}", trace.empty() ? "clprec" : trace, event.launch)));
      alone.devices = config_.devices;
      analysis_.command = kernel_command_line(alone);
      analysis_.causes = diagnose_kernel(alone).causes;
      // The trace has one work-group size, so another size explains nothing here.
      std::erase_if(analysis_.causes,
                    [](const DifferenceCause& cause) { return cause.kind == "work-group-size"; });
      if (analysis_.causes.empty())
        event.remark = " Alone, the launch shows no cause, so why is unknown.";
    } catch (const InputError& error) {
      event.remark = fmt::format(" Why is unknown, since the launch cannot be diagnosed alone: {}",
                                 error.what());
    }
  }

  std::string why_chain_is_broken() const {
    const std::vector<ChainCut>& cuts = analysis_.chain.cuts;
    if (!analysis_.partial.empty()) return "the trace is not the whole program.";
    if (cuts.empty() || config_.has_independent_inputs) return "";
    return fmt::format(
        "The host may have computed new data from results in {} place(s), first {} before launch "
        "{}. Double cannot follow "
        "the host's arithmetic. If that data does not depend on results, give "
        "--independent-inputs.",
        with_commas(cuts.size()), cuts[0].what, with_commas(cuts[0].launch));
  }

  void compare_with_double(const std::vector<Array>& references) {
    RecommendInputs inputs{{}, {}, nullptr, why_chain_is_broken()};
    for (const auto& [d, pass] : passes_) inputs.devices.push_back(&devices_.targets[d]);
    SpareDevice spare(config_.devices);
    if (reference_device_among(inputs.devices) == nullptr) inputs.reference = spare.with_double();
    if (!inputs.broken_chain.empty() && analysis_.partial.empty() && !config_.questions.tolerance)
      analysis_.notes.push_back(inputs.broken_chain);
    if (analysis_.chain.round_trips != 0)
      analysis_.notes.push_back(fmt::format("{} round trip(s) through the host are followed.",
                                            with_commas(analysis_.chain.round_trips)));
    const Target& own = *inputs.devices[0];
    std::optional<GrowthMeter> meter;
    PrecisionStudy precision(recording_.workload, *recording_.buffers, recording_.data, inputs,
                             config_.questions, [&](Replay& reference, std::size_t end) {
                               if (!meter)
                                 meter.emplace(recording_, own, 0, recording_.launches.size() - 1);
                               meter->advance(reference, end);
                             });
    if (precision.study) {
      std::vector<GrowthPoint> points = std::move(meter.value().points);
      meter.reset();
      try {
        const bool is_measured = std::any_of(
            points.begin(), points.end(), [](const GrowthPoint& p) { return !p.argument.empty(); });
        if (is_measured)
          analysis_.growth = explain_growth(recording_, *precision.study, own, std::move(points));
      } catch (const WorkerLost& lost) {
        analysis_.notes.push_back(
            fmt::format("The growth of the error is unknown: {}", lost.what()));
      }
    }
    precision.answer(references);
    analysis_.precision = std::move(precision.findings);
  }

  const AnalyzeConfig& config_;
  Recording recording_;
  SelectedDevices devices_;
  Analysis analysis_;
  /// For each device on which the replay ran.
  std::map<std::size_t, Pass> passes_;
  bool is_unfaithful_ = false;
  std::size_t device_of_difference_ = 0;
  ProgressLine line_;
  std::optional<Progress> progress_{std::in_place, line_, 0, "", 1};
  StudyProgress tell_ = [this](const std::string& activity) { progress_.value().tell(activity); };
};

}  // namespace

Analysis analyze(const AnalyzeConfig& config) {
  if (config.trace.empty() == config.record.program.empty())
    throw InputError("give either a trace, or a program after --; see --help");
  if (config.questions.are_asked()) run_clang({"-fsyntax-only"}, "", false);
  if (!config.trace.empty())
    return Analyst(config, config.trace).run(load_references(config.questions));
  const TemporaryFolder folder;
  RecordConfig record = config.record;
  record.icds = config.devices.icds;
  if (record.trace.empty()) record.trace = folder.path / "trace";
  record_program(record);
  // The program may have written the files of --reference.
  return Analyst(config, record.trace).run(load_references(config.questions));
}

}  // namespace clprec
