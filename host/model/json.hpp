// The JSON documents that clprec writes.
#pragma once

#include "host/model/evaluation.hpp"
#include "host/model/listing.hpp"
#include "host/model/profiles.hpp"

namespace clprec {

std::string json_document(const Run& run);
std::string json_document(const std::vector<Run>& runs);
std::string json_document(const Diff& diff);
std::string json_document(const Evaluation& evaluation);
std::string json_document(const Listing& listing);
std::string json_document(const Profiles& profiles);

/// The lines of a resume file.
std::string resume_header(const Run& run);
std::string resume_line(std::size_t device, double seconds, const DeviceResult& added);

}  // namespace clprec
