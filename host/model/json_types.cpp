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

CLPREC_FIELDS(ArithmeticTrait, claimed, measured, contradicts)

void fields(TypeProfile& v, auto field) {
  field("type", v.type);
  field("problem", v.problem);
  for (ArithmeticTrait& trait : v.traits) field(trait.key.c_str(), trait);
}

void from_json(const Json& json, TypeProfile& type) {
  for (const auto& item : json.items()) {
    if (item.value().is_object()) type.traits.push_back({item.key(), item.key()});
  }
  read_fields(json, type);
}

CLPREC_FIELDS(TypeInfo, supported, subnormals, inf_nan, round_to_nearest, fma,
              correctly_rounded_divide_sqrt, soft_float)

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

CLPREC_FIELDS(CallText, args, got, rounded)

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

CLPREC_FIELDS(HistogramBin, up_to, count)
CLPREC_FIELDS(Cost, sweep_seconds, device_seconds, mpfr_judgements, audited, kernel_seconds,
              kernel_ns)
CLPREC_FIELDS(BuiltIn, status, max_ulp, kernel_ns)
CLPREC_FIELDS(RegionCount, rule, region, count, max_ulp)
CLPREC_FIELDS(ExtraResults, inputs, violations, findings, digest, sweep_max_ulp)
CLPREC_FIELDS(SearchStats, evaluations, seconds, max_ulp, sweep_max_ulp)
CLPREC_FIELDS(BaselineReplay, calls, failing, sweep_max_ulp)
CLPREC_FIELDS(Folding, differences, args, folded, run_time)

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

CLPREC_FIELDS(CaseKey, function, type, width, mode)

void fields(CaseWitness& v, auto field) {
  fields(v.key, field);
  field("bound", v.bound);
  fields(v.witness, field);
}

void fields(Fault& v, auto field) {
  field("title", v.title);
  field("grade", v.grade);
  field("why_disputed", v.why_disputed);
  field("harm", v.harm);
  field("section", v.section);
  field("region", v.region);
  field("functions", v.functions);
  field("types", v.types);
  field("widths", v.widths);
  field("modes", v.modes);
  field("cases", v.cases.size());
  field("nondeterministic", v.is_nondeterministic);
  field("cts", name_in(cts_claim_names, v.cts));
  field("witness", v.shown);
  field("program", v.program);
}

/// Nothing is read: loading a run derives its faults from its results.
void read_field(const Json& /*json*/, std::vector<Fault>& /*faults*/) {}

CLPREC_FIELDS(BufferType, type, width)
CLPREC_FIELDS(WrongBehaviour, name, title, program, replay)
CLPREC_FIELDS(ProgramFinding, kind, title, harm, operations, causes, behaviours, source, options,
              args, other_args, item, group_size, inputs, outputs, output, lane, got, allowed,
              reason, cured_by_opt_disable, program, programs, replay)
CLPREC_FIELDS(FuzzCounts, first, end, skipped, failing, ungrouped, results, unjudged)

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

CLPREC_FIELDS(CaseState, status, max_ulp, violations)

void fields(CaseChange& v, auto field) {
  fields(v.key, field);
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

CLPREC_FIELDS(Diff, known, same_inputs, limits, notes, devices)
CLPREC_FIELDS(Shard, index, count)
CLPREC_FIELDS(UnmatchedFunction, name, signature, reason)
CLPREC_FIELDS(Library, pattern, unmatched, problem)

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

CLPREC_FIELDS(ResumeRecord, device, seconds, results, incidents)

// These let other files convert a type without compiling its list of fields.
void to_json(Json& json, const Fault& value) { write_fields(json, value); }
void to_json(Json& json, const TypeProfile& value) { write_fields(json, value); }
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
