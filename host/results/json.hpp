// The JSON documents that clprec writes.
#pragma once

#include "host/results/evaluation.hpp"
#include "host/results/listing.hpp"
#include "host/results/profiles.hpp"

namespace clprec {

std::string json_document(const Run& run);
std::string json_document(const Evaluation& evaluation);
std::string json_document(const Listing& listing);
std::string json_document(const Profiles& profiles);

inline constexpr std::size_t largest_saved_run = std::size_t{256} << 20;
inline constexpr int deepest_saved_run = 32;

/// A witness or worst case of a saved run.
struct SavedCall {
  std::string function;
  std::string type;
  int width = 0;
  std::string mode;
  std::string impl;
  std::vector<std::string> vector;
  std::uint64_t launch_size = 0;
};

struct SavedRun {
  std::vector<SavedCall> calls;
  /// The functions of the cases with status `error`, which have no call.
  std::vector<std::string> errors;
};

/// Throws InputError.
SavedRun read_saved_run(const std::string& text);

}  // namespace clprec
