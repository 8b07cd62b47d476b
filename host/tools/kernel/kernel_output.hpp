// What `clprec kernel` prints and writes.
#pragma once

#include "host/diagnosis/diagnosis.hpp"

namespace clprec {

std::string summary(const Diagnosis& diagnosis);
std::string json_document(const Diagnosis& diagnosis);

}  // namespace clprec
