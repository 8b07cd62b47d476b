// What the recorder knows of the program's buffers, images, samplers and SVM. In a trace, an image
// and an SVM allocation are buffers too.
#pragma once

#include "host/interposer/region.hpp"

namespace clprec::interposer {

struct Memory {
  BufferRange range{};
  /// What it is, if it cannot be replayed.
  const char* foreign = nullptr;
  std::optional<ImageShape> image{};
  /// Kernels may not write to it.
  bool is_read_only = false;
  /// Tells it from other objects that had its address.
  std::uint64_t serial = 0;
};

std::optional<Memory> memory_of(cl_mem handle);
/// The SVM from this pointer to the end of its allocation. Empty if it is in none.
std::optional<Memory> svm_at(const void* pointer);
std::optional<SamplerArgument> sampler_of(cl_sampler handle);

void note_buffer(cl_mem handle, const cl_mem_properties* properties, cl_mem_flags flags,
                 std::size_t bytes, const void* host);
void note_foreign_memory(cl_mem handle, const char* what);
/// Forgets an SVM allocation, and returns its buffer in the trace, or 0.
std::uint64_t forget_svm(const void* pointer);

/// These take any arguments that a program may give, since the driver has not yet checked them.
Region buffer_region(cl_mem handle, const ByteBox& box);
Region image_region(cl_mem handle, const std::size_t* origin, const std::size_t* size);
Region svm_region(const void* pointer, std::size_t bytes);

}  // namespace clprec::interposer
