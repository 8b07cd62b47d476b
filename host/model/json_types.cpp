#include "host/model/json_types.hpp"

namespace clprec {

// An enumeration is written as its name, given by a table whose rows `NAME_OF` turns into names.
#define CLPREC_JSON_ENUM(Enum, table, NAME_OF)                                             \
  void to_json(Json& json, Enum value) {                                                   \
    const auto& row = (table).at(static_cast<std::size_t>(value));                         \
    json = NAME_OF;                                                                        \
  }                                                                                        \
  void from_json(const Json& json, std::type_identity_t<Enum>& value) {                    \
    value = static_cast<Enum>(place_among(json, table, [](auto row) { return NAME_OF; })); \
  }

CLPREC_JSON_ENUM(Status, status_names, row)
CLPREC_JSON_ENUM(ChangeKind, change_texts, row.name)
CLPREC_JSON_ENUM(Grade, grade_names, row)
CLPREC_JSON_ENUM(Region, region_texts, row.name)
CLPREC_JSON_ENUM(Dispute, dispute_texts, row.name)
CLPREC_JSON_ENUM(NeedsLanes, needs_lanes_names, row)
CLPREC_JSON_ENUM(FoundBy, found_by_names, row)
CLPREC_JSON_ENUM(UnjudgedCause, unjudged_cause_names, row)
CLPREC_JSON_ENUM(Harm, harm_names, row)
CLPREC_JSON_ENUM(ProgramFailure, program_failure_names, row)

void fields(ArithmeticTrait& v, auto field) {
  field("claimed", v.claimed);
  field("measured", v.measured);
  field("contradicts", v.contradicts);
}

void to_json(Json& json, const TypeProfile& type) {
  json = {{"type", type.type}, {"problem", type.problem}};
  for (const ArithmeticTrait& trait : type.traits) json[trait.key] = trait;
}

void from_json(const Json& json, TypeProfile& type) {
  read_member(json, "type", type.type);
  read_member(json, "problem", type.problem);
  for (const auto& item : json.items()) {
    if (item.value().is_object())
      read_member(json, item.key().c_str(),
                  type.traits.emplace_back(ArithmeticTrait{item.key(), item.key()}));
  }
}

void fields(TypeInfo& v, auto field) {
  field("supported", v.supported);
  field("subnormals", v.subnormals);
  field("inf_nan", v.inf_nan);
  field("round_to_nearest", v.round_to_nearest);
  field("fma", v.fma);
  field("correctly_rounded_divide_sqrt", v.correctly_rounded_divide_sqrt);
  field("soft_float", v.soft_float);
}

void fields(DeviceInfo& v, auto field) {
  field("index", v.index);
  field("id", v.id);
  field("platform", v.platform);
  field("name", v.name);
  field("vendor", v.vendor);
  field("version", v.version);
  field("driver_version", v.driver_version);
  field("c_version", v.c_version);
  field("kind", v.kind);
  field("profile", v.profile);
  field("icd", v.icd);
  field("unusable", v.unusable);
  field("half", v.types[0]);
  field("float", v.types[1]);
  field("double", v.types[2]);
  field("int64", v.int64);
  field("images", v.has_images);
  field("work_group_functions", v.has_work_group_functions);
  field("sub_group_functions", v.has_sub_group_functions);
}

void fields(CallText& v, auto field) {
  field("args", v.args);
  field("got", v.got);
  field("rounded", v.rounded);
}

void fields(Witness& v, auto field) {
  fields(v.hex, field);
  field("decimal", v.decimal);
  field("ulp", v.ulp);
  field("status", v.status);
  field("rule", v.rule);
  field("grade", v.grade);
  field("dispute", v.dispute);
  field("region", v.region);
  field("needs_lanes", v.needs_lanes);
  field("found_by", v.found_by);
  field("index", v.index);
  field("lane", v.lane);
  field("vector", v.vector);
  field("launch_size", v.launch_size);
  field("build_options", v.build_options);
  field("replay", v.replay);
}

void fields(HistogramBin& v, auto field) {
  field("up_to", v.up_to);
  field("count", v.count);
}

void fields(Cost& v, auto field) {
  field("sweep_seconds", v.sweep_seconds);
  field("device_seconds", v.device_seconds);
  field("mpfr_judgements", v.mpfr_judgements);
  field("audited", v.audited);
  field("kernel_seconds", v.kernel_seconds);
  field("kernel_ns", v.kernel_ns);
}

void fields(BuiltIn& v, auto field) {
  field("status", v.status);
  field("max_ulp", v.max_ulp);
  field("kernel_ns", v.kernel_ns);
}

void fields(RegionCount& v, auto field) {
  field("rule", v.rule);
  field("region", v.region);
  field("count", v.count);
  field("max_ulp", v.max_ulp);
}

void fields(ExtraResults& v, auto field) {
  field("inputs", v.inputs);
  field("violations", v.violations);
  field("findings", v.findings);
  field("digest", v.digest);
  field("sweep_max_ulp", v.sweep_max_ulp);
}

void fields(SearchStats& v, auto field) {
  field("evaluations", v.evaluations);
  field("seconds", v.seconds);
  field("max_ulp", v.max_ulp);
  field("sweep_max_ulp", v.sweep_max_ulp);
}

void fields(BaselineReplay& v, auto field) {
  field("calls", v.calls);
  field("failing", v.failing);
  field("sweep_max_ulp", v.sweep_max_ulp);
}

void fields(Folding& v, auto field) {
  field("differences", v.differences);
  field("args", v.args);
  field("folded", v.folded);
  field("run_time", v.run_time);
}

void fields(CaseResult& v, auto field) {
  field("function", v.function);
  field("type", v.type);
  field("width", v.width);
  field("mode", v.mode);
  field("status", v.status);
  field("grade", v.grade);
  field("reason", v.reason);
  field("cause", v.cause);
  field("hanging_call", v.hanging_call);
  field("bound", v.bound);
  field("bound_ulp", v.bound_ulp);
  field("inputs", v.inputs);
  field("exhaustive", v.exhaustive);
  field("violations", v.violations);
  field("max_ulp", v.max_ulp);
  field("worst", v.worst);
  field("witnesses", v.witnesses);
  field("disputed", v.disputed);
  field("warnings", v.warnings);
  field("findings", v.findings);
  field("regions", v.regions);
  field("histogram", v.histogram);
  field("digest", v.digest);
  field("impl", v.impl);
  field("options", v.options);
  field("builtin", v.builtin);
  field("contraction", v.contraction);
  field("folding", v.folding);
  field("screen", v.screen);
  field("screen_note", v.screen_note);
  field("range_edges", v.extra(ExtraInputs::range_edges));
  field("short_significands", v.extra(ExtraInputs::short_significands));
  field("search", v.search);
  field("replayed", v.replayed);
  field("nondeterministic", v.nondeterministic);
  field("by_magnitude", v.by_magnitude);
  field("cost", v.cost);
}

void to_json(Json& json, const Fault& fault) {
  const auto& [key, bound, witness] = fault.shown;
  Json shown{{"function", key.function},
             {"type", key.type},
             {"width", key.width},
             {"mode", key.mode},
             {"bound", bound}};
  shown.update(Json(witness));
  json = {{"title", fault.title},
          {"grade", fault.grade},
          {"why_disputed", fault.why_disputed},
          {"harm", fault.harm},
          {"section", fault.section},
          {"region", fault.region},
          {"functions", fault.functions},
          {"types", fault.types},
          {"widths", fault.widths},
          {"modes", fault.modes},
          {"cases", fault.cases.size()},
          {"nondeterministic", fault.is_nondeterministic},
          {"cts", name_in(cts_claim_names, fault.cts)},
          {"witness", shown},
          {"program", fault.program}};
}

/// Nothing is read: loading a run derives its faults from its results.
void read_field(const Json& /*json*/, std::vector<Fault>& /*faults*/) {}

void fields(BufferType& v, auto field) {
  field("type", v.type);
  field("width", v.width);
}

void fields(WrongBehaviour& v, auto field) {
  field("name", v.name);
  field("title", v.title);
  field("program", v.program);
  field("replay", v.replay);
}

void fields(ProgramFinding& v, auto field) {
  field("kind", v.kind);
  field("title", v.title);
  field("harm", v.harm);
  field("operations", v.operations);
  field("causes", v.causes);
  field("behaviours", v.behaviours);
  field("source", v.source);
  field("options", v.options);
  field("args", v.args);
  field("other_args", v.other_args);
  field("item", v.item);
  field("group_size", v.group_size);
  field("inputs", v.inputs);
  field("outputs", v.outputs);
  field("output", v.output);
  field("lane", v.lane);
  field("got", v.got);
  field("allowed", v.allowed);
  field("reason", v.reason);
  field("cured_by_opt_disable", v.cured_by_opt_disable);
  field("program", v.program);
  field("programs", v.programs);
  field("replay", v.replay);
}

void fields(FuzzCounts& v, auto field) {
  field("first", v.first);
  field("end", v.end);
  field("skipped", v.skipped);
  field("failing", v.failing);
  field("ungrouped", v.ungrouped);
  field("results", v.results);
  field("unjudged", v.unjudged);
}

void fields(DeviceResult& v, auto field) {
  fields(v.device, field);
  field("selector", v.selector);
  field("driver_build", v.driver_build);
  field("behaviour", v.behaviour);
  field("incidents", v.incidents);
  field("programs", v.programs);
  field("fuzz", v.fuzz);
  field("findings", v.findings);
  field("faults", v.faults);
  field("results", v.results);
}

void fields(UnavailableDriver& v, auto field) {
  field("source", v.source);
  field("reason", v.reason);
  field("error", v.is_error);
}

void fields(CaseState& v, auto field) {
  field("status", v.status);
  field("max_ulp", v.max_ulp);
  field("violations", v.violations);
}

void fields(CaseChange& v, auto field) {
  field("function", v.key.function);
  field("type", v.key.type);
  field("width", v.key.width);
  field("mode", v.key.mode);
  field("kind", v.kind);
  field("fails", v.fails);
  field("bits_changed", v.bits_changed);
  field("old", v.before);
  field("new", v.after);
  field("detail", v.detail);
  field("replay", v.replay);
}

void fields(DeviceDiff& v, auto field) {
  field("old", v.before);
  field("new", v.after);
  field("place", v.place);
  field("notes", v.notes);
  field("unchanged", v.unchanged);
  field("changes", v.changes);
}

void fields(Diff& v, auto field) {
  field("known", v.known);
  field("same_inputs", v.same_inputs);
  field("limits", v.limits);
  field("notes", v.notes);
  field("devices", v.devices);
}

void fields(Shard& v, auto field) {
  field("index", v.index);
  field("count", v.count);
}

void fields(UnmatchedFunction& v, auto field) {
  field("name", v.name);
  field("signature", v.signature);
  field("reason", v.reason);
}

void fields(Library& v, auto field) {
  field("pattern", v.pattern);
  field("unmatched", v.unmatched);
  field("problem", v.problem);
}

void fields(Run& v, auto field) {
  field("clprec", v.version);
  field("generator", v.generator);
  field("rules", v.rules);
  field("strict", v.strict);
  field("opencl_layers", v.opencl_layers);
  field("options", v.options);
  field("library", v.library);
  field("effort", v.effort);
  field("seed", v.seed);
  field("screen", v.screen);
  field("input_source", v.input_source);
  field("setup", v.setup);
  field("cases", v.cases);
  field("shard", v.shard);
  field("shard_cases", v.shard_cases);
  field("unfinished", v.unfinished);
  field("seconds", v.seconds);
  field("absent", v.unavailable);
  field("devices", v.devices);
  field("diff", v.diff);
}

void fields(ResumeRecord& v, auto field) {
  field("device", v.device);
  field("seconds", v.seconds);
  field("results", v.results);
  field("incidents", v.incidents);
}

void to_json(Json& json, const CaseResult& value) { write_fields(json, value); }
void from_json(const Json& json, CaseResult& value) { read_fields(json, value); }
void to_json(Json& json, const DeviceInfo& value) { write_fields(json, value); }
void from_json(const Json& json, DeviceInfo& value) { read_fields(json, value); }
void to_json(Json& json, const Diff& value) { write_fields(json, value); }
void from_json(const Json& json, Diff& value) { read_fields(json, value); }
void to_json(Json& json, const ResumeRecord& value) { write_fields(json, value); }
void from_json(const Json& json, ResumeRecord& value) { read_fields(json, value); }
void to_json(Json& json, const Run& value) { write_fields(json, value); }
void from_json(const Json& json, Run& value) { read_fields(json, value); }
void to_json(Json& json, const UnavailableDriver& value) { write_fields(json, value); }
void from_json(const Json& json, UnavailableDriver& value) { read_fields(json, value); }
void to_json(Json& json, const Witness& value) { write_fields(json, value); }
void from_json(const Json& json, Witness& value) { read_fields(json, value); }

}  // namespace clprec
