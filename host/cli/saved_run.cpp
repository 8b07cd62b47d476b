#include "host/cli/saved_run.hpp"

#include <set>

#include "host/cli/text_file.hpp"
#include "host/results/json.hpp"
#include "host/sweep/lanes.hpp"

namespace clprec {
namespace {

using Key = std::tuple<std::string, std::string, int, std::string>;

Key key_of(const Job& job, int width) {
  return {job.function->name, std::string(job.format->name), width,
          std::string(text_of(job.mode).name)};
}

std::vector<Replay> replays_of(const Job& job, const std::vector<SavedCall>& calls) {
  std::vector<Replay> replays;
  std::set<std::pair<std::vector<std::string>, std::uint64_t>> seen;
  for (const SavedCall& call : calls) {
    // A literal call is the same in every work-item.
    if (!seen.emplace(call.vector, job.mode == Mode::folded ? 0 : call.launch_size).second)
      continue;
    if (!is_launch_size(call.launch_size, job.widths.front())) {
      throw InputError(fmt::format("a launch size must be from 1 to {}",
                                   largest_device_launch / job.widths.front()));
    }
    replays.push_back({parse_lanes(job, call.vector), call.launch_size});
  }
  return replays;
}

}  // namespace

void use_saved_run(const std::string& path, bool has_impl, Options& options) {
  about_file(path, [&] {
    std::map<Key, std::vector<SavedCall>> calls;
    SavedRun saved = read_saved_run(read_text(path, largest_saved_run));
    if (!saved.errors.empty()) {
      const std::set<std::string> names(saved.errors.begin(), saved.errors.end());
      options.notes.push_back(
          fmt::format("{}: {} case(s) ended in an error and have no call to replay; run these "
                      "functions again: {}",
                      path, saved.errors.size(), fmt::join(names, ",")));
    }
    for (SavedCall& call : saved.calls) {
      const Format* type = find_format(call.type);
      const auto is_mode = [&call](const ModeText& mode) { return mode.name == call.mode; };
      if (type == nullptr || find_function(call.function, *type, call.width) == nullptr ||
          std::none_of(mode_texts.begin(), mode_texts.end(), is_mode)) {
        throw InputError(fmt::format("this version has no case '{} {} {} {}'", call.function,
                                     call.type, call.width, call.mode));
      }
      // Code is compiled only if the command line names it.
      if (!call.impl.empty() && !has_impl) {
        throw InputError(fmt::format("its results are those of {0}; add --impl {0}", call.impl));
      }
      calls[{call.function, call.type, call.width, call.mode}].push_back(std::move(call));
    }
    std::vector<Job> jobs;
    for (const Job& selected : options.jobs) {
      for (const int width : selected.widths) {
        const auto found = calls.find(key_of(selected, width));
        if (found == calls.end()) continue;
        Job& job = jobs.emplace_back(selected);
        job.widths = {width};
        job.replays = about_file(job.name(), [&] { return replays_of(job, found->second); });
      }
    }
    if (jobs.empty()) throw InputError("it holds no witness or worst case of the selected cases");
    options.jobs = std::move(jobs);
  });
  options.input_source = "replay " + path;
}

}  // namespace clprec
