// Results and inventories as JSON values, for files and for the workers' messages alike.
#pragma once

#include <nlohmann/json.hpp>

#include "host/results/result.hpp"

namespace clprec {

using Json = nlohmann::ordered_json;

/// Compact, with bytes that are not UTF-8 replaced: drivers' text can hold anything.
inline std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// A type's fields are listed once, by a function `fields(value, field)` that calls
// field(name, member) for each. Reading and writing both follow that list.

template <class T>
concept HasFields = requires(T& value) {
  fields(value, [](const char*, auto&) {});
};

template <class T>
void write_field(Json& json, const T& value) {
  json = value;
}
template <class T>
void write_field(Json& json, const std::optional<T>& value) {
  if (value) json = *value;
}
template <class T>
void read_field(const Json& json, T& value) {
  json.get_to(value);
}
template <class T>
void read_field(const Json& json, std::optional<T>& value) {
  if (!json.is_null()) json.get_to(value.emplace());
}

template <HasFields T>
void to_json(Json& json, const T& value) {
  json = Json::object();
  // The list takes a mutable value for the sake of reading. Nothing is changed here.
  fields(const_cast<T&>(value),
         [&json](const char* name, const auto& member) { write_field(json[name], member); });
}

template <HasFields T>
void from_json(const Json& json, T& value) {
  fields(value, [&json](const char* name, auto& member) { read_field(json.at(name), member); });
}

inline void to_json(Json& json, Status status) { json = name_of(status); }

inline void from_json(const Json& json, Status& status) {
  const auto* found = std::find(status_names.begin(), status_names.end(), json.get<std::string>());
  if (found == status_names.end()) throw std::runtime_error("unknown status " + dump(json));
  status = static_cast<Status>(found - status_names.begin());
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

void fields(Searched& v, auto field) {
  field("evaluations", v.evaluations);
  field("seconds", v.seconds);
  field("max_ulp", v.max_ulp);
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
  field("reason", v.reason);
  field("bound", v.bound);
  field("bound_ulp", v.bound_ulp);
  field("inputs", v.inputs);
  field("exhaustive", v.exhaustive);
  field("violations", v.violations);
  field("max_ulp", v.max_ulp);
  field("worst", v.worst);
  field("witnesses", v.witnesses);
  field("warnings", v.warnings);
  field("findings", v.findings);
  field("histogram", v.histogram);
  field("digest", v.digest);
  field("impl", v.impl);
  field("builtin", v.builtin);
  field("contraction", v.contraction);
  field("folding", v.folding);
  field("screen", v.screen);
  field("screen_note", v.screen_note);
  field("search", v.search);
  field("cost", v.cost);
}

void fields(DeviceResult& v, auto field) {
  fields(v.device, field);
  field("incidents", v.incidents);
  field("results", v.results);
}

void fields(Absence& v, auto field) {
  field("source", v.source);
  field("reason", v.reason);
  field("error", v.is_error);
}

}  // namespace clprec
