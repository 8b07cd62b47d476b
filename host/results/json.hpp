// The JSON documents that clprec writes.
#pragma once

#include "host/results/evaluation.hpp"
#include "host/results/listing.hpp"

namespace clprec {

std::string json_document(const Run& run);
std::string json_document(const Evaluation& evaluation);
std::string json_document(const Listing& listing);

}  // namespace clprec
