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
CLPREC_JSON_ENUM(Finding, finding_texts, row.name)
CLPREC_JSON_ENUM(Grade, grade_names, row)
CLPREC_JSON_ENUM(Region, region_texts, row.name)
CLPREC_JSON_ENUM(Dispute, dispute_texts, row.name)
CLPREC_JSON_ENUM(NeedsLanes, needs_lanes_names, row)
CLPREC_JSON_ENUM(FoundBy, found_by_names, row)
CLPREC_JSON_ENUM(UnjudgedCause, unjudged_cause_names, row)
CLPREC_JSON_ENUM(Api, api_names, row)
CLPREC_JSON_ENUM(Standard, all_standards, text_of(row).name)
CLPREC_JSON_ENUM(DeviceKind, device_kind_names, row)
CLPREC_JSON_ENUM(OpenClProfile, opencl_profile_names, row)
CLPREC_JSON_ENUM(ScreenPlace, screen_place_names, row)
CLPREC_JSON_ENUM(Harm, harm_names, row)
CLPREC_JSON_ENUM(ProgramFailure, program_failure_names, row)

CLPREC_FIELDS(ArithmeticTrait, claimed, measured, contradicts)

void fields(TypeProfile& v, auto field) {
  CLPREC_MEMBERS(type, problem);
  for (ArithmeticTrait& trait : v.traits) field(trait.key.c_str(), trait);
}

void from_json(const Json& json, TypeProfile& type) {
  for (const auto& item : json.items()) {
    if (item.value().is_object()) type.traits.push_back({item.key(), item.key()});
  }
  read_fields(json, type);
}

CLPREC_FIELDS(TypeInfo, supported, subnormals, inf_nan, round_to_nearest, fma,
              correctly_rounded_divide_sqrt, soft_float, float_atomics, widths)

void fields(DeviceInfo& v, auto field) {
  CLPREC_MEMBERS(index, id, api, standard, library, platform, name, vendor, version, driver_version,
                 c_version, kind, profile, icd, unusable);
  field("half", v.types[0]);
  field("float", v.types[1]);
  field("double", v.types[2]);
  field("int64", v.int64);
  field("images", v.has_images);
  field("work_group_functions", v.has_work_group_functions);
  field("sub_group_functions", v.has_sub_group_functions);
  field("srgb_writes", v.has_srgb_writes);
  CLPREC_MEMBERS(spirv_version, address_bits);
}

CLPREC_FIELDS(CallText, args, got, rounded)

void fields(Witness& v, auto field) {
  fields(v.hex, field);
  CLPREC_MEMBERS(decimal, ulp, status, rule, grade, dispute, region, needs_lanes, found_by, index,
                 lane, vector, launch_size, build_options, replay);
}

CLPREC_FIELDS(HistogramBin, up_to, count)
CLPREC_FIELDS(Cost, sweep_seconds, device_seconds, mpfr_judgements, audited, from_cache, by_curves,
              kernel_seconds, kernel_ns)
CLPREC_FIELDS(BuiltIn, status, max_ulp, kernel_ns)
CLPREC_FIELDS(RegionCount, rule, region, count, max_ulp)
CLPREC_FIELDS(ExtraResults, inputs, violations, findings, digest, sweep_max_ulp)
CLPREC_FIELDS(SearchStats, evaluations, seconds, max_ulp, sweep_max_ulp)
CLPREC_FIELDS(BaselineReplay, calls, failing, sweep_max_ulp)
CLPREC_FIELDS(PairDifference, device, width, inputs, differing, nearer, farther, nan_on_one,
              max_ulp)
CLPREC_FIELDS(Folding, differences, args, folded, run_time)
CLPREC_FIELDS(LanguageDifference, inputs, differences, args, spirv, opencl_c)

void fields(CaseResult& v, auto field) {
  CLPREC_MEMBERS(function, type, width, mode, standard, status, grade, reason, cause, hanging_call,
                 bound, bound_ulp, opencl_bound, inputs, exhaustive, violations, max_ulp, worst,
                 witnesses, disputed, warnings, findings, regions, histogram, digest, impl, options,
                 builtin, contraction, folding, opencl_c, screen, screen_note);
  field("range_edges", v.extra(ExtraInputs::range_edges));
  field("short_significands", v.extra(ExtraInputs::short_significands));
  CLPREC_MEMBERS(search, replayed, nondeterministic, by_magnitude, differences, cost);
}

CLPREC_FIELDS(CaseKey, function, type, width, mode)

void fields(CaseWitness& v, auto field) {
  fields(v.key, field);
  field("bound", v.bound);
  fields(v.witness, field);
}

void fields(Fault& v, auto field) {
  CLPREC_MEMBERS(title, grade, why_disputed, harm, standard, document, section, region, functions,
                 types, widths, modes);
  field("cases", v.cases.size());
  field("nondeterministic", v.is_nondeterministic);
  field("cts", name_in(cts_claim_names, v.cts));
  field("witness", v.shown);
  field("program", v.program);
}

/// Nothing is read: loading a run derives its faults from its results.
void read_field(const Json& /*json*/, std::vector<Fault>& /*faults*/) {}

CLPREC_FIELDS(BufferType, type, width)
CLPREC_FIELDS(WrongBehaviour, name, title, program, replay, generator)
CLPREC_FIELDS(ProgramFinding, kind, title, harm, operations, causes, behaviours, mode, source,
              options, args, other_args, item, group_size, inputs, outputs, output, lane, got,
              allowed, reason, cured_by_opt_disable, program, programs, replay)
CLPREC_FIELDS(FuzzCounts, first, end, skipped, failing, ungrouped, results, unjudged)

void fields(DeviceResult& v, auto field) {
  fields(v.device, field);
  CLPREC_MEMBERS(selector, driver_build, cases, shard_cases, behaviour, incidents, programs, fuzz,
                 findings, faults, results);
}

void fields(UnavailableDriver& v, auto field) {
  CLPREC_MEMBERS(source, reason);
  field("error", v.is_error);
}

CLPREC_FIELDS(CaseState, status, max_ulp, violations)

void fields(CaseChange& v, auto field) {
  fields(v.key, field);
  CLPREC_MEMBERS(kind, fails, bits_changed);
  field("old", v.before);
  field("new", v.after);
  CLPREC_MEMBERS(detail, replay);
}

void fields(DeviceDiff& v, auto field) {
  field("old", v.before);
  field("new", v.after);
  CLPREC_MEMBERS(place, notes, unchanged, changes);
}

CLPREC_FIELDS(Diff, known, same_inputs, limits, notes, devices)
CLPREC_FIELDS(Shard, index, count)
CLPREC_FIELDS(UnmatchedFunction, name, signature, reason)
CLPREC_FIELDS(Library, pattern, unmatched, problem)

void fields(Run& v, auto field) {
  field("clprec", v.version);
  CLPREC_MEMBERS(generator, rules, strict, opencl_layers, options, library, effort, seed, screen,
                 input_source, adds_constants, setup, cases, shard, shard_cases, unfinished,
                 seconds);
  field("absent", v.unavailable);
  CLPREC_MEMBERS(devices, diff);
}

CLPREC_FIELDS(ResumeRecord, device, seconds, results, incidents)

// These let other files convert a type without compiling its list of fields.
#define CLPREC_JSON_TYPE(Type)                                               \
  void to_json(Json& json, const Type& value) { write_fields(json, value); } \
  void from_json(const Json& json, std::type_identity_t<Type>& value) { read_fields(json, value); }

CLPREC_JSON_TYPE(CaseResult)
CLPREC_JSON_TYPE(DeviceInfo)
CLPREC_JSON_TYPE(Diff)
CLPREC_JSON_TYPE(ResumeRecord)
CLPREC_JSON_TYPE(Run)
CLPREC_JSON_TYPE(UnavailableDriver)
CLPREC_JSON_TYPE(Witness)
void to_json(Json& json, const Fault& value) { write_fields(json, value); }
void to_json(Json& json, const TypeProfile& value) { write_fields(json, value); }

}  // namespace clprec
