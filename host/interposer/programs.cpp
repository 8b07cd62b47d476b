// The calls that make and build programs.
#include "host/interposer/programs.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "host/includes/option_words.hpp"
#include "host/interposer/included_files.hpp"
#include "host/interposer/swap_folder.hpp"
#include "host/trace/file.hpp"

namespace clprec::interposer {
namespace {

struct Program {
  std::string source{};
  /// Null if its source is unknown.
  std::shared_ptr<Built> built{};
};
using Programs = Registry<cl_program, Program>;
/// The programs whose binaries the host has asked for, by the hash of each binary.
using Binaries = Registry<std::pair<std::uint64_t, std::uint64_t>, std::shared_ptr<Built>>;

Program program_of(cl_program handle) { return Programs::get().find(handle).value_or(Program()); }

void note_build(cl_program handle, const char* options, std::vector<NamedText> headers) {
  Program program = program_of(handle);
  if (program.source.empty()) return;
  step::Program& step = (program.built = std::make_shared<Built>())->step;
  const std::string own = options != nullptr ? options : "";
  step.units = {
      {program.source, headers.empty() ? own : own + " -I " + std::string(given_headers_folder)}};
  std::error_code error;
  step.working_folder = std::filesystem::current_path(error);
  step.included_files = headers;
  headers.push_back({"", program.source});
  for (const NamedText& header : headers) add_included_files(header.text, own, step.included_files);
  Programs::get().set(handle, program);
}

/// Null if the source of an input is unknown.
std::shared_ptr<Built> linked_from(cl_uint count, const cl_program* inputs, const char* options) {
  auto built = std::make_shared<Built>();
  const auto append = [](auto& all, const auto& more) { all.append_range(more); };
  for (cl_uint i = 0; inputs != nullptr && i < count; ++i) {
    const std::shared_ptr<Built> part = built_of(inputs[i]);
    if (!part) return nullptr;
    built->step.working_folder = part->step.working_folder;
    append(built->step.units, part->step.units);
    append(built->step.included_files, part->step.included_files);
  }
  // A replay links all units at once, so it makes no library.
  for (const std::string& word :
       option_words(options != nullptr ? options : "").value_or(std::vector<std::string>())) {
    if (word != "-create-library" && word != "-enable-link-options")
      built->step.link_options += (built->step.link_options.empty() ? "" : " ") + word;
  }
  return built;
}

using BuildCallback = void (*)(cl_program, void*);

cl_program link_program(cl_context context, cl_uint devices, const cl_device_id* list,
                        const char* options, cl_uint count, const cl_program* inputs,
                        BuildCallback notify, void* data, cl_int* status) {
  struct Waiting {
    std::shared_ptr<Built> built;
    BuildCallback notify;
    void* data;
  };
  const std::shared_ptr<Built> built = linked_from(count, inputs, options);
  // The callback may create kernels before the call returns.
  const BuildCallback note_and_notify = [](cl_program linked, void* waiting) {
    const std::unique_ptr<Waiting> own(static_cast<Waiting*>(waiting));
    Programs::get().set(linked, {"", own->built});
    own->notify(linked, own->data);
  };
  cl_program made = real(context).clLinkProgram(
      context, devices, list, options, count, inputs, notify != nullptr ? note_and_notify : nullptr,
      notify != nullptr ? new Waiting{built, notify, data} : data, status);
  if (made != nullptr) Programs::get().set(made, {"", built});
  return made;
}

cl_int compile_program(cl_program program, cl_uint devices, const cl_device_id* list,
                       const char* options, cl_uint count, const cl_program* texts,
                       const char** names, BuildCallback notify, void* data) {
  std::vector<NamedText> headers;
  for (cl_uint i = 0; texts != nullptr && names != nullptr && i < count; ++i)
    headers.push_back(
        {std::string(given_headers_folder) + "/" + names[i], program_of(texts[i]).source});
  note_build(program, options, headers);
  return real(program).clCompileProgram(program, devices, list, options, count, texts, names,
                                        notify, data);
}

void note_binaries(cl_program handle, std::size_t room, const char* const* binaries) {
  std::vector<std::size_t> sizes(room / sizeof(char*));
  real(handle).clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof sizes[0],
                                sizes.data(), nullptr);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (binaries[i] == nullptr || sizes[i] == 0) continue;
    const std::shared_ptr<Built> built = built_of(handle);
    Binaries::get().set(long_hash({binaries[i], sizes[i]}), built);
    if (built) keep_source_of({binaries[i], sizes[i]}, built->step);
  }
}

/// Null if the source of the binary is unknown.
std::shared_ptr<Built> built_as(std::string_view binary) {
  if (const auto known = Binaries::get().find(long_hash(binary))) return *known;
  const std::optional<step::Program> kept = kept_source_of(binary);
  if (!kept) return nullptr;
  auto built = std::make_shared<Built>();
  built->step = *kept;
  built->step.id = new_id();
  return built;
}

cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const std::size_t* sizes, const unsigned char** binaries,
                              cl_int* statuses, cl_int* status) {
  std::shared_ptr<Built> built;
  if (count != 0 && sizes != nullptr && binaries != nullptr && binaries[0] != nullptr)
    built = built_as({reinterpret_cast<const char*>(binaries[0]), sizes[0]});
  if (!built && std::getenv(trace_refuses_variable) != nullptr) {
    if (statuses != nullptr) std::fill_n(statuses, count, CL_INVALID_BINARY);
    if (status != nullptr) *status = CL_INVALID_BINARY;
    return nullptr;
  }
  cl_program made = real(context).clCreateProgramWithBinary(context, count, devices, sizes,
                                                            binaries, statuses, status);
  if (made != nullptr) Programs::get().set(made, {"", built});
  return made;
}

}  // namespace

std::shared_ptr<Built> built_of(cl_program handle) { return program_of(handle).built; }

void note_sourceless(cl_program handle) { Programs::get().set(handle, {}); }

void hook_programs(Table& table) {
  follow<&Table::clCreateProgramWithSource>(
      table, [](cl_program made, auto, cl_uint count, auto texts, auto lengths, auto) {
        Program program;
        for (cl_uint i = 0; i < count; ++i)
          program.source.append(texts[i], lengths != nullptr && lengths[i] != 0
                                              ? strnlen(texts[i], lengths[i])
                                              : std::strlen(texts[i]));
        Programs::get().set(made, program);
      });
  table.clCreateProgramWithBinary = create_from_binary;
  const auto lacks_source = [](cl_program made, auto...) { note_sourceless(made); };
  follow<&Table::clCreateProgramWithBuiltInKernels>(table, lacks_source);
  follow<&Table::clCreateProgramWithIL>(table, lacks_source);
  // A build is noted before the call, since its callback may create kernels before the call
  // returns.
  table.clBuildProgram = [](cl_program program, auto count, auto devices, const char* options,
                            auto notify, void* data) {
    note_build(program, options, {});
    return real(program).clBuildProgram(program, count, devices, options, notify, data);
  };
  if (table.clCompileProgram != nullptr) table.clCompileProgram = compile_program;
  if (table.clLinkProgram != nullptr) table.clLinkProgram = link_program;
  follow<&Table::clGetProgramInfo>(table, [](cl_int, cl_program program, cl_program_info name,
                                             std::size_t room, void* value, auto) {
    if (name == CL_PROGRAM_BINARIES && value != nullptr)
      note_binaries(program, room, static_cast<char**>(value));
  });
}

}  // namespace clprec::interposer
