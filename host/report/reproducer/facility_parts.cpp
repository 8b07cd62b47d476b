#include "host/report/reproducer/facility_parts.hpp"

#include <fmt/format.h>

#include <numeric>

#include "host/model/kernel_source.hpp"

namespace clprec {

TemplateParts facility_parts(const Job& job, std::size_t items) {
  const Facility facility = job.facility();
  const bool is_shared = facility == Facility::local_scratch || is_collective(facility);
  TemplateParts parts{{"GROUP", is_shared
                                    ? fmt::format("(const size_t[]){{{}}}",
                                                  std::gcd(items, largest_group_for(facility)))
                                    : "NULL"}};
  constexpr std::string_view pass =
      "CHECK(status);\n  CHECK(clSetKernelArg(kernel, count, sizeof extra, &extra));";
  if (facility == Facility::global_scratch) {
    parts["PREPARE"] = fmt::format(
        "\n  cl_mem extra = clCreateBuffer(context, CL_MEM_READ_WRITE, items * {}, NULL, &status); "
        "{}",
        scratch_bytes_for(job.widths.front()), pass);
  } else if (is_image(facility)) {
    const bool reads = facility == Facility::image_to_read;
    parts["PREPARE"] = fmt::format(
        "\n  const size_t origin[3] = {{0}}, region[3] = {{{0}, {1}, 1}}; const cl_image_format "
        "format = {{CL_RGBA, {2}}};"
        "\n  const cl_image_desc shape = {{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = "
        "{0}, .image_height = {1}}};"
        "\n  cl_mem extra = clCreateImage(context, {3}, &format, &shape, NULL, &status); {4}"
        "\n  CHECK(clEnqueueCopyBufferToImage(queue, buffers[{5}], extra, 0, origin, region, 0, "
        "NULL, NULL));",
        image_width_for(items), items / image_width_for(items),
        text_of(job.function->spelling.channel).constant,
        reads ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY", pass, reads ? 0 : 1);
    if (!reads)
      parts["COLLECT"] =
          "\n  CHECK(clEnqueueCopyImageToBuffer(queue, extra, buffers[1], origin, region, 0, 0, "
          "NULL, NULL));";
  }
  return parts;
}

}  // namespace clprec
