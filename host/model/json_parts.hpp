// Values that the JSON of several commands has.
#pragma once

#include "host/model/json_types.hpp"

namespace clprec {

/// JSON has no infinity, so an infinite error is written as the largest double.
inline Json error_json(double error) {
  return std::isnan(error) ? Json() : Json(std::min(error, largest_double));
}
inline Json error_json(std::optional<double> error) { return error ? error_json(*error) : Json(); }

template <class Value>
Json or_null(const std::optional<Value>& value) {
  if constexpr (std::is_enum_v<Value>) {
    return value ? Json(name_of(*value)) : Json();
  } else {
    return value ? Json(*value) : Json();
  }
}

Json list_of(const auto& items, auto to_item) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(to_item(item));
  return list;
}

/// An object with the members of `head`, the names of the device, and the members of `rest`.
inline Json device_json(Json head, const DeviceInfo& device, const Json& rest) {
  head["platform"] = device.platform;
  head["name"] = device.name;
  head["driver_version"] = device.driver_version;
  head.update(rest);
  return head;
}

}  // namespace clprec
