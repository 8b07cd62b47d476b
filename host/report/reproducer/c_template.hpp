// kernels/reproducer.c.in, the frame of every reproducer.
#pragma once

#include <map>
#include <string>

namespace clprec {

using TemplateParts = std::map<std::string, std::string, std::less<>>;

/// The template with each @NAME@ replaced. Only OTHER_VALUES, PREPARE and COLLECT may be missing.
std::string filled_template(TemplateParts parts);

/// Text that cannot end a C comment, open another or form a trigraph.
std::string in_comment(const std::string& line);

}  // namespace clprec
