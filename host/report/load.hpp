// Reading a saved run, or the resume file of an unfinished one. Every function throws InputError.
#pragma once

#include "host/model/result.hpp"

namespace clprec {

inline constexpr std::size_t largest_saved_run = std::size_t{256} << 20;

/// A resume file is a run without results on one line, and then a ResumeRecord on each line.
inline constexpr std::string_view resume_start = R"({"resume":true,)";

/// Parses a run or a resume file. If a resume file's last line is cut short, that line is ignored.
Run parse_run(std::string_view text);

/// Errors name the path. Of a file from `clprec report --json`, `load_run` makes one run with all
/// the devices, and `load_runs` gives each run.
Run load_run(const std::string& path);
std::vector<Run> load_runs(const std::vector<std::string>& paths);

/// Throws InputError for a run of `clprec fuzz`. Such a run has just one case for each type, so
/// comparing cases would miss a new finding.
void reject_fuzz(const Run& run);

}  // namespace clprec
