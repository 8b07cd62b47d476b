#include "host/results/json.hpp"

#include "host/results/json_types.hpp"
#include "reference/inputs/input_set.hpp"

namespace clprec {
namespace {

/// Indents down to `depth`, so that each case has a line of its own and files diff well.
void print(const Json& json, int depth, const std::string& indent, std::string& out) {
  if (depth == 0 || !json.is_structured() || json.empty()) {
    out += dump(json);
    return;
  }
  const std::string inner = indent + "  ";
  const char* separator = json.is_object() ? "{\n" : "[\n";
  for (const auto& item : json.items()) {
    out += separator + inner + (json.is_object() ? dump(item.key()) + ": " : "");
    print(item.value(), depth - 1, inner, out);
    separator = ",\n";
  }
  out += "\n" + indent + (json.is_object() ? "}" : "]");
}

std::string document(const Json& body) {
  Json json{{"format", format_version}, {"clprec", CLPREC_VERSION}};
  json.update(body);
  std::string out;
  print(json, 4, "", out);
  return out + "\n";
}

Json evaluation_row(const DeviceResult& device) {
  const CaseResult& result = device.results.front();
  Json row{{"device", device.device.name}, {"value", nullptr}, {"ulp", nullptr},
           {"status", result.status},      {"rule", nullptr},  {"bound", result.bound},
           {"reason", result.reason}};
  write_field(row["ulp"], result.max_ulp);
  if (const Witness* lane = notable_lane(result)) {
    row["value"] = join_lanes(result, &Witness::hex, &CallText::got);
    row["rule"] = lane->rule;
  }
  if (!device.device.id.empty())
    row.update({{"id", device.device.id}, {"platform", device.device.platform}});
  return row;
}

}  // namespace

std::string json_document(const Run& run) {
  return document({{"generator", generator_version},
                   {"effort", run.effort},
                   {"seed", run.seed},
                   {"screen", run.screen},
                   {"input_source", run.input_source},
                   {"seconds", run.seconds},
                   {"absent", run.absences},
                   {"devices", run.devices}});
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
                   {"absent", evaluation.run.absences}});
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
  return document({{"absent", listing.absences}, {"platforms", platforms}, {"devices", devices}});
}

}  // namespace clprec
