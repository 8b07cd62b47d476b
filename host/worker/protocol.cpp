#include "host/worker/protocol.hpp"

#include "host/results/json_types.hpp"

namespace clprec {

void to_json(Json& json, const Job& job) {
  json = {{"function", job.function->name},
          {"type", job.format->name},
          {"widths", job.widths},
          {"lanes", job.lanes}};
}

void from_json(const Json& json, Job& job) {
  job.function = find_function(json.at("function").get<std::string>());
  job.format = find_format(json.at("type").get<std::string>());
  json.at("widths").get_to(job.widths);
  json.at("lanes").get_to(job.lanes);
}

void fields(PlatformInfo& v, auto field) {
  field("name", v.name);
  field("vendor", v.vendor);
  field("version", v.version);
  field("devices", v.devices);
  field("problem", v.problem);
}

void fields(Request& v, auto field) {
  field("platform", v.platform);
  field("device", v.device);
  field("effort", v.settings.effort);
  field("seed", v.settings.seed);
  field("use_screen", v.settings.use_screen);
  field("jobs", v.jobs);
}

void fields(Event& v, auto field) {
  field("kind", v.kind);
  field("jobs", v.jobs);
  field("fraction", v.fraction);
  field("text", v.text);
  field("results", v.results);
  field("platforms", v.driver.platforms);
  field("problem", v.driver.problem);
  field("library", v.driver.library);
  field("missing", v.driver.missing);
}

std::string encode(const Request& request) { return dump(request); }
std::string encode(const Event& event) { return dump(event); }
Request decode_request(const std::string& line) { return Json::parse(line).get<Request>(); }
Event decode_event(const std::string& line) { return Json::parse(line).get<Event>(); }

}  // namespace clprec
