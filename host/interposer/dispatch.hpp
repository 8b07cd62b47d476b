// The recorder replaces entries of a dispatch table: its own as a layer of the ICD loader, or else
// those of the real drivers. dispatch.cpp has both ways in.
//
// A step is logged after its call has succeeded and before the program learns of that. So whatever
// depends on it is logged later, on any queue and in any thread. No lock is held during a call of a
// driver.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <map>
#include <mutex>
#include <optional>

#include "host/interposer/writer.hpp"

namespace clprec::interposer {

using Table = cl_icd_dispatch;

/// The functions that the recorder stands in front of, for any OpenCL object.
const Table& real(const void* object);
/// The same, but without the hooks that swap a program's kernels for other code.
const Table& driver(const void* object);
/// The dispatch table that an object points to. It tells one driver's objects from another's.
inline Table* table_of(const void* object) {
  return object != nullptr ? *static_cast<Table* const*>(object) : nullptr;
}

/// Each replaces those of its entries that are not null.
void hook_memory(Table& table);
void hook_buffer_commands(Table& table);
void hook_image_commands(Table& table);
void hook_svm_commands(Table& table);
void hook_events(Table& table);
void hook_programs(Table& table);
void hook_kernels(Table& table);
void hook_extensions(Table& table);
void hook_shadows(Table& table);

/// What to give the program for a driver's function of an extension. `platform` may be null.
void* hooked_extension(cl_platform_id platform, std::string_view name, void* function);

/// The one object of this type. It is never destroyed, since drivers call back while the program
/// exits.
template <class State>
State& only() {
  static auto* const state = new State;
  return *state;
}

/// What is known of each object. A driver may give a new object the address of an old one.
template <class Key, class Value>
class Registry {
 public:
  static Registry& get() { return only<Registry>(); }

  void set(const Key& key, Value value) {
    change(key, [&value](Value& old) { old = std::move(value); });
  }
  void change(const Key& key, const auto& action) {
    const std::lock_guard lock(mutex_);
    action(values_[key]);
  }
  std::optional<Value> find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = values_.find(key);
    return found == values_.end() ? std::nullopt : std::optional(found->second);
  }
  void erase_if(const Key& key, const auto& test) {
    const std::lock_guard lock(mutex_);
    if (const auto found = values_.find(key); found != values_.end() && test(found->second))
      values_.erase(found);
  }

 private:
  std::mutex mutex_;
  std::map<Key, Value> values_;
};

/// Has each successful call of an entry be followed by `after`, which gets the call's result and
/// its arguments.
template <auto entry, class After, class Result, class Object, class... Rest>
void follow_with(Result (*&slot)(Object, Rest...), After /*after*/) {
  slot = [](Object object, Rest... rest) {
    const Result result = (real(object).*entry)(object, rest...);
    if constexpr (std::is_pointer_v<Result>) {
      if (result != nullptr) After()(result, object, rest...);
    } else if (result == CL_SUCCESS) {
      After()(result, object, rest...);
    }
    return result;
  };
}

template <auto entry, class After>
void follow(Table& table, After after) {
  if (table.*entry != nullptr) follow_with<entry>(table.*entry, after);
}

/// The text that a query such as clGetKernelInfo gives.
template <class Query, class Object>
std::string text_of(Query query, Object object, cl_uint name) {
  std::size_t size = 0;
  query(object, name, 0, nullptr, &size);
  std::string text(size, '\0');
  query(object, name, size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

}  // namespace clprec::interposer
