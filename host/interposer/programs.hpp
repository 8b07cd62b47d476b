// What the recorder knows of the program's OpenCL programs and kernels.
#pragma once

#include <memory>

#include "host/interposer/dispatch.hpp"

namespace clprec::interposer {

/// A program as it was built. It is logged before its first launch.
struct Built {
  step::Program step{.id = new_id(), .precedes_results = !may_have_seen_results()};
  std::once_flag logged{};
};

/// Null if the program's source is unknown.
std::shared_ptr<Built> built_of(cl_program handle);
/// Notes a new program that has no source.
void note_sourceless(cl_program handle);

/// Notes that a kernel's argument is now something that cannot be replayed, such as "a pipe".
void note_foreign_argument(cl_kernel handle, cl_uint index, const char* what);
/// The kernel that is launched in place of this one, or null, and how many more arguments it has.
std::pair<cl_kernel, cl_uint> shadow_of(cl_kernel kernel);

step::Device device_step(cl_device_id device);

}  // namespace clprec::interposer
