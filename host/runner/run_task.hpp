// The parent's side of a task.
#pragma once

#include "host/runner/driver_pool.hpp"

namespace clprec {

/// Throws WorkerLost.
TaskResult run_task(const Target& target, const Task& task);

/// For a program that ships with clprec, and so must build: a build failure throws WorkerLost too.
TaskResult run_internal_task(const Target& target, const Task& task);

/// The largest power of two, up to `most`, that each kernel of the program allows as its
/// work-group size. Throws WorkerLost.
std::size_t group_size_for(const Target& target, const std::string& source, std::size_t most);

/// `packed` rounds values to a format and lays them out as a device's buffer. `unpacked` reads one.
std::string packed(const Format& format, std::span<const double> values);
std::vector<double> unpacked(const Format& format, std::string_view bytes);

}  // namespace clprec
