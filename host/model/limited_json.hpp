// Parsing JSON from a file that may be damaged or hostile.
#pragma once

#include "host/model/json_fields.hpp"

namespace clprec {

struct JsonSyntaxError : InputError {
  using InputError::InputError;
};

/// Throws JsonSyntaxError, or an InputError that names the limit which the text exceeds.
Json parse_limited_json(std::string_view text);

}  // namespace clprec
