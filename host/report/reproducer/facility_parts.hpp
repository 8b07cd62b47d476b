// The host code with which a reproducer gives its kernel a Facility.
#pragma once

#include "host/model/job.hpp"
#include "host/report/reproducer/c_template.hpp"

namespace clprec {

/// The parts PREPARE, GROUP and COLLECT, for a launch of `items` work-items.
TemplateParts facility_parts(const Job& job, std::size_t items);

}  // namespace clprec
