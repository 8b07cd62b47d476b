#include "host/diagnosis/cause.hpp"

namespace clprec {

void to_json(Json& json, const DifferenceCause& cause) {
  json = {
      {"kind", name_of(cause.kind)}, {"device", cause.device},
      {"evidence", cause.evidence},  {"change", cause.change},
      {"fails", cause.fails},        {"gross", cause.device.empty() || cause.difference.is_gross()},
      {"max_ulp", nullptr},          {"element", nullptr}};
  if (!cause.difference.differs()) return;
  const OutputDifference& output = cause.difference.outputs[0];
  const Differences& d = output.differences;
  const Mismatch one = output.worst_element();
  if (output.format != nullptr) json["max_ulp"] = d.special != 0 ? largest_double : d.max_ulp;
  json["element"] = {{"output", output.name},
                     {"index", one.index},
                     {"changed", d.differing},
                     {"values", Json::array({value_text(output.format, one.a, one.a_remainder),
                                             value_text(output.format, one.b, one.b_remainder)})}};
}

void to_json(Json& json, const CompareTolerance& tolerance) {
  json = {{"ulp", tolerance.ulp}, {"atol", tolerance.atol}};
}

}  // namespace clprec
