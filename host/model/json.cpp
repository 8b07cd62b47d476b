#include "host/model/json.hpp"

#include "host/model/json_types.hpp"

namespace clprec {
namespace {

Json evaluation_row(const DeviceResult& device) {
  const CaseResult& result = device.results.front();
  Json row{{"device", device.device.name}, {"value", nullptr}, {"ulp", nullptr},
           {"status", result.status},      {"rule", nullptr},  {"bound", result.bound},
           {"reason", result.reason},      {"grade", nullptr}, {"dispute", nullptr}};
  write_field(row["ulp"], result.max_ulp);
  if (const Witness* lane = notable_lane(result)) {
    row["value"] = join_lanes(result, &Witness::hex, &CallText::got);
    row["rule"] = lane->rule;
    write_field(row["grade"], lane->grade);
    write_field(row["dispute"], lane->dispute);
  }
  if (!device.device.id.empty())
    row.update({{"id", device.device.id}, {"platform", device.device.platform}});
  return row;
}

}  // namespace

std::string json_document(const Profiles& profiles) {
  const auto row = [](const Profile& profile) {
    Json json{{"name", profile.name}};
    if (profile.device) json.update(Json(*profile.device));
    json["behaviour"] = profile.types;
    return json;
  };
  Json body{{"absent", profiles.unavailable}, {"devices", Json::array()}, {"host", Json::array()}};
  for (const Profile& profile : profiles.rows)
    body[profile.device ? "devices" : "host"].push_back(row(profile));
  return document(body);
}

std::string json_document(const Run& run) { return document(run); }
std::string json_document(const Diff& diff) { return document(diff); }

std::string json_document(const std::vector<Run>& runs) {
  Json all = Json::array();
  for (const Run& run : runs) {
    all.push_back({{"format", format_version}});
    all.back().update(Json(run));
  }
  return document({{"runs", all}});
}

std::string resume_header(const Run& run) {
  Json json{{"resume", true}, {"format", format_version}};
  json.update(Json(run));
  return dump(json) + "\n";
}

std::string resume_line(std::size_t device, double seconds, const DeviceResult& added) {
  return dump(ResumeRecord{device, seconds, added.results, added.incidents}) + "\n";
}

std::string json_document(const Evaluation& evaluation) {
  const CaseResult& reference = evaluation.reference;
  Json arguments = Json::array();
  for (std::size_t a = 0; a < reference.witnesses.front().hex.args.size(); ++a) {
    arguments.push_back(join_argument(reference, &Witness::hex, a));
  }
  Json rows = Json::array();
  for (const DeviceResult& device : evaluation.run.devices) rows.push_back(evaluation_row(device));
  return document({{"function", reference.function},
                   {"type", reference.type},
                   {"mode", reference.mode},
                   {"args", arguments},
                   {"rounded", join_lanes(reference, &Witness::hex, &CallText::rounded)},
                   {"results", rows},
                   {"absent", evaluation.run.unavailable}});
}

std::string json_document(const Listing& listing) {
  Json platforms = Json::array();
  Json devices = Json::array();
  for (const ListedPlatform& platform : listing.platforms) {
    platforms.push_back({{"index", platform.index},
                         {"name", platform.info.name},
                         {"vendor", platform.info.vendor},
                         {"version", platform.info.version},
                         {"icd", platform.icd},
                         {"problem", platform.info.problem}});
    for (const DeviceInfo& device : platform.info.devices) {
      devices.push_back({{"platform_index", platform.index}});
      devices.back().update(Json(device));
    }
  }
  return document(
      {{"absent", listing.unavailable}, {"platforms", platforms}, {"devices", devices}});
}

}  // namespace clprec
