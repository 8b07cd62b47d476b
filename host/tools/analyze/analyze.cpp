#include "host/tools/analyze/analyze.hpp"

#include <algorithm>

#include "host/diagnosis/casts.hpp"
#include "host/os/process.hpp"
#include "host/os/signals.hpp"
#include "host/precision/findings_text.hpp"
#include "host/precision/precision_study.hpp"
#include "host/source/clang.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"
#include "host/tools/analyze/confirmation.hpp"
#include "host/tools/analyze/influence.hpp"
#include "host/tools/analyze/nonfinite_events.hpp"
#include "host/tools/analyze/program_study.hpp"
#include "host/tools/analyze/single_launch.hpp"
#include "host/tools/analyze/whole_numbers.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

class Analyst {
 public:
  Analyst(const AnalyzeConfig& config, const std::string& trace)
      : config_(config), recording_(trace, config.record.program), devices_(config.devices) {}

  Analysis run(const std::vector<Array>& references) {
    describe_trace();
    if (recording_.launches.empty())
      return declined("the trace has no launch that can be replayed");
    if (devices_.targets.empty()) return declined("there is no device");
    tell_("reading the programs");
    recording_.parse(device_to_parse_for(devices_.targets));
    if (const std::string why = why_inputs_are_unsure(recording_); !why.empty())
      return declined(why);
    if (recording_.reads_nothing)
      analysis_.notes.emplace_back(
          "The trace reads no result, so what the last launch leaves in the buffers stands for "
          "one.");
    choose_outputs();
    replay_on_each();
    if (!analysis_.from_garbage.empty()) {
      if (!set_garbage_aside()) return declined(garbage_clause(analysis_));
      replay_on_each();
    }
    if (passes_.empty()) return declined("the replay ran on no device");
    analysis_.confirmation = has_replay(ReplayCheck::same)        ? Confirmation::bits
                             : has_replay(ReplayCheck::unchecked) ? Confirmation::unchecked
                                                                  : Confirmation::none;
    // A driver that only shares the recorded device's name may differ, so one matching replay is
    // enough.
    if (differs_on_own_device_ && analysis_.confirmation == Confirmation::none)
      return declined(
          "the trace does not give what the program read, on the device that it ran on");
    std::vector<ChainCut>& cuts = analysis_.chain.cuts;
    drop_writes_of_whole_numbers(recording_, cuts);
    const std::set<std::string> clear_outputs = keep_cuts_that_matter(recording_, cuts);
    if (!cuts.empty() && are_harmless(cuts, recording_, devices_.targets[passes_.begin()->first]))
      cuts.clear();
    try {
      find_events();
    } catch (const WorkerLost& lost) {
      return declined(fmt::format("a second replay failed: {}", lost.what()));
    }
    progress_.reset();
    ReplayedDevices replayed{.checkpoints = std::move(checkpoints_)};
    for (const auto& [d, pass] : passes_) {
      replayed.all.push_back(&devices_.targets[d]);
      if (!pass.mismatch && pass.has_every_read) replayed.as_traced.insert(replayed.all.back());
    }
    study_program(config_, recording_, std::move(replayed), clear_outputs, references, analysis_);
    if (analysis_.confirmation != Confirmation::none) look_at_casts();
    try_cure();
    if (analysis_.confirmation == Confirmation::none && !recording_.sees_all_memory() &&
        !analysis_.first_difference) {
      // The replay's NaNs may come from inputs that the program never had.
      analysis_.nonfinite.clear();
      analysis_.possible_nonfinite.reset();
      return declined(
          std::string(unconfirmed_replay) +
          "; the program may have changed CL_MEM_USE_HOST_PTR memory while a kernel used it");
    }
    return std::move(analysis_);
  }

 private:
  bool has_replay(ReplayCheck check) const {
    return std::any_of(analysis_.devices.begin(), analysis_.devices.end(),
                       [check](const DeviceReplay& d) { return d.check == check; });
  }

  Analysis declined(const std::string& why) {
    analysis_.problem = why;
    analysis_.precision = {.questions = config_.questions, .problem = why};
    return std::move(analysis_);
  }

  void choose_outputs() {
    const OutputChoice& choice = config_.questions.choice;
    std::set<std::string> kernels;
    for (const auto* launch : recording_.workload.all<step::Launch>())
      kernels.insert(launch->kernel);
    for (const std::string& glob : choice.skipped_kernels) {
      if (std::none_of(kernels.begin(), kernels.end(),
                       [&glob](const std::string& k) { return OutputChoice{{}, {glob}}.skips(k); }))
        reject("kernel", glob, {kernels.begin(), kernels.end()});
    }
    choice.apply(recording_.buffers->results);
    analysis_.chain = follow_host(recording_);
    recording_.watched = arguments_that_matter(recording_, choice);
  }

  void describe_trace() {
    const TraceFile& trace = recording_.trace;
    analysis_ = {.launches = trace.launches,
                 .programs = trace.programs.size(),
                 .partial = trace.why_partial(),
                 .gaps = trace.gaps,
                 .unavailable = devices_.all_unavailable()};
    for (const step::Device& recorded : trace.devices) {
      DeviceInfo device;
      device.platform = trimmed(recorded.platform);
      device.name = trimmed(recorded.name);
      device.driver_version = trimmed(recorded.driver_version);
      analysis_.recorded_on.push_back(device_name(device));
    }
    if (trace.wait_status && !os::ending_signal(*trace.wait_status))
      analysis_.program_status = os::exit_code(*trace.wait_status);
  }

  /// Says what it means that a replay differs from what the program read.
  void explain_mismatch(std::size_t d, const ReadMismatch& mismatch, DeviceReplay& report) {
    const Target& target = devices_.targets[d];
    report.check = ReplayCheck::differs;
    report.text = fmt::format(
        "The replay differs from what the program read, first in {} after {}{}.",
        recording_.buffers->results[mismatch.result].name, counted(mismatch.launches, "launch"),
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
    const auto from_garbage = outputs_from_garbage(recording_, target);
    if (from_garbage && from_garbage->empty()) {
      report.check = ReplayCheck::same;
      report.text =
          "The replay gives what the program read, apart from memory which it never initialised.";
    } else if (from_garbage && analysis_.from_garbage.empty()) {
      analysis_.from_garbage = *from_garbage;
    } else if (report.is_recorded_device) {
      differs_on_own_device_ = true;
      report.text +=
          " The program may have changed a buffer while a kernel used it, have a race between "
          "queues, or "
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
      // The error's growth is measured on the first device. Its values, if kept, spare a replay.
      const bool keeps = passes_.empty() && bytes_to_keep(checkpoints_) <= most_kept_bytes;
      const Pass& pass = passes_[d] =
          replay_with_digests(recording_, target, tell_, as_recorded(recording_.workload),
                              keeps ? checkpoints_ : std::span<Checkpoint>());
      report.seconds = pass.seconds;
      report.check = pass.checked_reads == 0 ? ReplayCheck::unchecked : ReplayCheck::same;
      report.text = pass.checked_reads == 0
                        ? "The trace has no read to check the replay against."
                        : fmt::format("The replay gives what the program read, bit for bit, in {}.",
                                      counted(pass.checked_reads, "read"));
      if (pass.mismatch) explain_mismatch(d, *pass.mismatch, report);
    } catch (const WorkerLost& lost) {
      passes_.erase(d);
      report.check = ReplayCheck::failed;
      report.text = fmt::format("The replay failed: {}", lost.what());
      std::replace(report.text.begin(), report.text.end(), '\n', ' ');
    }
  }

  void replay_on_each() {
    passes_.clear();
    analysis_.devices.clear();
    differs_on_own_device_ = false;
    checkpoints_ = checkpoints_of(recording_, 0, recording_.launches.size() - 1);
    for (std::size_t d = 0; d < devices_.targets.size(); ++d) replay_on(d);
  }

  /// No replay can have the values that the program found in memory which it never wrote. So the
  /// outputs that are computed from them are not judged. False if no other is left.
  bool set_garbage_aside() {
    std::vector<ResultRead>& results = recording_.buffers->results;
    for (ResultRead& result : results)
      result.is_chosen = result.is_chosen && !analysis_.from_garbage.contains(result.name);
    if (output_names(results).empty()) return false;
    recording_.watched = arguments_that_matter(recording_, config_.questions.choice);
    analysis_.first_difference.reset();
    analysis_.notes.push_back(
        fmt::format("Only the other outputs are judged, since {}.", garbage_clause(analysis_)));
    return true;
  }

  NamedEvent named(const LaunchEvent& event, std::string where) const {
    const step::Launch& step = recording_.launch(event.launch);
    NamedEvent all{event, step.kernel, recording_.buffers->argument_name(step, event.argument),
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

  /// Keeps the earliest event of each kernel, on any device.
  void keep_nonfinite(const NamedEvent& event) {
    if (event.is_harmless) {
      const std::string note = fmt::format(
          "Kernel {} passes a NaN or an infinity from the host's data on to {}, but no output gets "
          "one.",
          event.kernel, event.argument_name);
      if (!std::ranges::contains(analysis_.notes, note)) analysis_.notes.push_back(note);
      return;
    }
    std::vector<NamedEvent>& events = analysis_.nonfinite;
    std::erase_if(events, [&event](const NamedEvent& e) {
      return e.kernel == event.kernel && e.launch > event.launch;
    });
    if (std::any_of(events.begin(), events.end(),
                    [&event](const NamedEvent& e) { return e.kernel == event.kernel; }))
      return;
    events.insert(std::find_if(events.begin(), events.end(),
                               [&event](const NamedEvent& e) { return e.launch > event.launch; }),
                  event);
  }

  void find_events() {
    const auto& [first, first_pass] = *passes_.begin();
    for (const auto& [d, pass] : passes_) {
      const Target& target = devices_.targets[d];
      tell_("looking for NaNs and differences");
      for (const LaunchEvent& event : nonfinite_events(recording_, target, pass, Reals::declared))
        keep_nonfinite(named(event, device_label(d)));
      std::vector<LaunchEvent> hidden = nonfinite_events(recording_, target, pass, Reals::hidden);
      std::erase_if(hidden, [](const LaunchEvent& event) { return event.is_harmless; });
      auto& possible = analysis_.possible_nonfinite;
      if (!hidden.empty() && (!possible || hidden[0].launch < possible->launch))
        possible = named(hidden[0], device_label(d));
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
      const std::string own =
          fmt::format("{}-launch-{}", trace.empty() ? "clprec" : trace, event.launch);
      const std::string folder = config_.save_directory.value_or(own);
      KernelConfig alone = save_launch(
          recording_, event.launch, devices_.targets[device_of_difference_], folder,
          config_.save_directory ? fmt::format("{}/launch-{}", folder, event.launch) : own);
      if (const std::string used = alone.path.substr(0, alone.path.rfind('/')); used != folder)
        analysis_.notes.push_back(fmt::format(
            "The launch is saved in {}, since in {} it would replace a file that clprec did not "
            "write, or that was edited since.",
            used, folder));
      alone.devices = config_.devices;
      analysis_.command = kernel_command_line(alone);
      alone.tries_cure = false;
      analysis_.causes = diagnose_kernel(alone).causes;
      // The trace has one work-group size, so another size explains nothing here.
      std::erase_if(analysis_.causes, [](const DifferenceCause& cause) {
        return cause.kind == CauseKind::work_group_size;
      });
      if (analysis_.causes.empty())
        event.remark = " Alone, the launch shows no cause, so why is unknown.";
    } catch (const InputError& error) {
      event.remark = fmt::format(" Why is unknown, since the launch cannot be diagnosed alone: {}",
                                 error.what());
    }
  }

  void try_cure() {
    if (std::ranges::any_of(analysis_.causes, is_curable)) {
      std::map<std::string, const Target*> devices;
      for (const auto& [d, pass] : passes_) devices[device_label(d)] = &devices_.targets[d];
      if (devices.size() < 2) return;
      progress_.emplace(line_, 0, "", 1);
      analysis_.cure = try_same_bits(recording_.workload, cure_trials(recording_, devices, tell_),
                                     analysis_.precision);
      progress_.reset();
    } else if (!config_.questions.tolerance && passes_.size() > 1 && !analysis_.first_difference) {
      analysis_.precision.patch = "";
    }
  }

  void look_at_casts() {
    const CastFindings found =
        check_casts(recording_.workload, recording_.buffers->results, recording_.data,
                    devices_.targets[passes_.begin()->first]);
    analysis_.failing_causes.insert(analysis_.failing_causes.begin(), found.causes.begin(),
                                    found.causes.end());
    analysis_.notes.append_range(found.notes);
    if (!found.unchecked.empty()) analysis_.precision.unchecked.push_back(found.unchecked);
  }

  const AnalyzeConfig& config_;
  Recording recording_;
  SelectedDevices devices_;
  Analysis analysis_;
  /// The pass on each device where the replay ran, keyed by the device's index.
  std::map<std::size_t, Pass> passes_;
  std::vector<Checkpoint> checkpoints_;
  bool differs_on_own_device_ = false;
  std::size_t device_of_difference_ = 0;
  ProgressLine line_;
  std::optional<Progress> progress_{std::in_place, line_, 0, "", 1};
  StudyProgress tell_ = [this](const std::string& activity) { progress_.value().tell(activity); };
};

}  // namespace

Analysis analyze(const AnalyzeConfig& config) {
  if (config.trace.empty() == config.record.program.empty())
    throw InputError("give either a trace, or a program after --; see --help");
  if (!config.trace.empty() && !config.record.trace.empty())
    throw InputError(fmt::format("--output {} names a file for a new trace, but a trace is given",
                                 config.record.trace));
  if (config.questions.are_asked()) run_clang({"-fsyntax-only"}, "", false);
  if (config.questions.wants_patch && !config.questions.tolerance)
    check_patch_has_purpose(config.questions, SelectedDevices(config.devices).targets.size());
  if (!config.trace.empty())
    return Analyst(config, config.trace).run(load_references(config.questions));
  RecordConfig record = config.record;
  record.icds = config.devices.icds;
  const RecordedProgram recorded(record);
  if (recorded.stop_signal != 0) os::raise_signal(recorded.stop_signal);
  // The program may have written the files of --reference.
  return Analyst(config, recorded.trace).run(load_references(config.questions));
}

}  // namespace clprec
