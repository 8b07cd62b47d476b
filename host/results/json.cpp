#include "host/results/json.hpp"

#include <fmt/format.h>

#include "host/results/json_types.hpp"
#include "reference/inputs/input_set.hpp"
#include "reference/numbers/text.hpp"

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

/// A whole number that no cast can change.
std::uint64_t count_at(const Json& object, const char* name, std::uint64_t most) {
  const Json& value = object.at(name);
  if (!value.is_number_unsigned() || value > most)
    throw InputError(fmt::format("'{}' must be a whole number up to {}", name, most));
  return value;
}

const Json& list_at(const Json& object, const char* name) {
  const Json& value = object.at(name);
  if (!value.is_array()) throw InputError(fmt::format("'{}' must be a list", name));
  return value;
}

void add_saved_calls(const Json& result, SavedRun& saved) {
  if (result.at("status") == name_of(Status::error)) saved.errors.push_back(result.at("function"));
  Json witnesses = list_at(result, "witnesses");
  if (!result.at("worst").is_null()) witnesses.push_back(result["worst"]);
  for (const Json& witness : witnesses) {
    saved.calls.push_back({result.at("function"), result.at("type"),
                           static_cast<int>(count_at(result, "width", 16)), result.at("mode"),
                           result.value("impl", ""), witness.at("vector"),
                           count_at(witness, "launch_size", UINT32_MAX)});
  }
}

}  // namespace

SavedRun read_saved_run(const std::string& text) {
  try {
    const Json run = Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
      if (depth > deepest_saved_run)
        throw InputError(fmt::format("it nests deeper than the limit of {}", deepest_saved_run));
      return true;
    });
    if (!run.contains("format") || !run.contains("effort"))
      throw InputError("it is not the JSON of a clprec run");
    if (count_at(run, "format", UINT32_MAX) != format_version) {
      throw InputError(fmt::format("it has format {}, and this version reads {}",
                                   dump(run["format"]), format_version));
    }
    SavedRun saved;
    for (const Json& device : list_at(run, "devices")) {
      for (const Json& result : list_at(device, "results")) add_saved_calls(result, saved);
    }
    return saved;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // After the library's own code for it.
    throw InputError(fmt::format("it is not the whole JSON of a run: {}",
                                 message.substr(message.find(' ') + 1, 200)));
  }
}

std::string json_document(const Profiles& profiles) {
  const auto row = [](const Profile& profile) {
    Json json{{"name", profile.name}};
    if (profile.device) json.update(Json(*profile.device));
    Json& types = json["behaviour"] = Json::array();
    for (const TypeProfile& type : profile.types) {
      types.push_back({{"type", type.type}, {"problem", type.problem}});
      for (const Aspect& aspect : type.aspects) {
        Json& cell = types.back()[std::string(aspect.key)] = {
            {"claimed", nullptr}, {"measured", nullptr}, {"contradicts", aspect.contradicts}};
        write_field(cell["claimed"], aspect.claimed);
        write_field(cell["measured"], aspect.measured);
      }
    }
    return json;
  };
  Json body{{"absent", profiles.absences}, {"devices", Json::array()}, {"host", Json::array()}};
  for (const Profile& profile : profiles.rows)
    body[profile.device ? "devices" : "host"].push_back(row(profile));
  return document(body);
}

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
