// The guard that keeps an output from replacing an input, or another output. It knows a file by
// its identity, so links and other spellings of a path make no difference.
//
// A `role` says what a file is for, as messages name it: "--json", or "an input".
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clprec {

/// Whether both paths lead to one regular file, or would once it is written.
bool is_one_file(const std::string& a, const std::string& b);

/// Register a file as an input or an output until the process ends. Both throw InputError if that
/// would make one file an output and also something else.
void guard_input(const std::string& path, const std::string& role);
void guard_output(const std::string& path, const std::string& role);

/// Throws as `guard_output` does, but does not register the file.
void check_output(const std::string& path, const std::string& role);

/// The paths that `guard_output` was given.
std::vector<std::string> guarded_outputs();

/// Whether the file is an input or an output of this command.
bool is_guarded(const std::string& path);

/// `path`, and each path that its symbolic links lead through. The last need not exist.
std::vector<std::filesystem::path> link_chain(const std::filesystem::path& path);

}  // namespace clprec
