// The SPIR-V that clprec writes, and the rules by which it judges the results.
#include <spirv-tools/libspirv.hpp>

#include "host/model/spirv_binary.hpp"
#include "host/model/spirv_source.hpp"
#include "reference/fuzz/assembly.hpp"
#include "reference/fuzz/generate.hpp"
#include "reference/spec/verdict.hpp"
#include "reference/standards/standards.hpp"
#include "tests/support/catch.hpp"

using namespace clprec;

namespace {

/// What spirv-val says of a module. Empty if it is valid. Its OpenCL environments know no
/// extension, and so neither half nor atomic floats.
std::string spirv_problem(const std::string& assembly) {
  const bool is_plain = spirv::version_of(assembly) == "1.0" && !assembly.contains("OpExtension") &&
                        !assembly.contains("OpCapability Float16\n");
  spvtools::SpirvTools tools(is_plain ? SPV_ENV_OPENCL_2_1 : SPV_ENV_UNIVERSAL_1_4);
  std::string problem;
  tools.SetMessageConsumer([&problem](spv_message_level_t, const char*, const spv_position_t&,
                                      const char* message) { problem += message; });
  return tools.Validate(spirv_binary(assembly)) ? "" : "invalid: " + problem;
}

std::vector<Job> spirv_jobs() {
  std::vector<Job> jobs;
  for (const Function& function : functions_of(Standard::opencl)) {
    for (const Format* format : all_formats) {
      if (function.exists_in(*format))
        jobs.push_back({&function, format, function.spelling.widths, {}, Mode::spirv});
    }
  }
  return jobs;
}

Finding spirv_finding(const char* name, const Format& type, const Arguments& arguments,
                      const Results& got, Traits traits = {.mode = Mode::spirv}) {
  const Function* function = nullptr;
  for (const int width : {4, 3, 1}) {
    if (const Function* found = find_function(name, type, width)) function = found;
  }
  REQUIRE(function != nullptr);
  return judge_exactly(Rules(*function, type, traits), arguments, got).finding;
}

bool fails_in_spirv(const char* name, const Arguments& arguments, const Results& got) {
  return is_violation(spirv_finding(name, binary32, arguments, got));
}

}  // namespace

TEST_CASE("the validator refuses a wrong module") {
  spirv::Module module({});
  module.begin_kernel("test", {}, true);
  module.add("%sum = OpFAdd %float %float_1 %double_1");
  CHECK(!spirv_problem(module.text()).empty());
}

TEST_CASE("every module of the catalogue is valid, with either size of address") {
  const std::vector<Job> jobs = spirv_jobs();
  for (const spirv::Dialect& dialect : {spirv::Dialect{"1.0", 64}, spirv::Dialect{"1.4", 32}}) {
    for (std::span<const Job> rest = jobs; !rest.empty();) {
      const std::span<const Job> batch = rest.first(batch_length(rest, true));
      INFO(batch.front().name() << " to " << batch.back().name());
      REQUIRE(spirv_problem(spirv_program(batch, true, DeviceKind::cpu, dialect).text).empty());
      rest = rest.subspan(batch.size());
    }
  }
}

TEST_CASE("the module of every reproducer is valid") {
  for (Job job : spirv_jobs()) {
    const std::vector<int> widths = job.widths;
    for (const int width : widths) {
      if (width > 4) continue;
      job.widths = {width};
      INFO(job.name() << " " << width);
      REQUIRE(spirv_problem(spirv_single_call(job, {})).empty());
    }
  }
}

TEST_CASE("the module of every random program is valid") {
  std::vector<fuzz::Program> programs;
  for (std::uint64_t number = 0; number < 1200; number += 2) {
    INFO(number);
    REQUIRE(spirv_problem(fuzz::assembly_of(programs.emplace_back(fuzz::generate(3, number)), {}))
                .empty());
  }
  CHECK(spirv_problem(fuzz::shared_assembly_of(std::span(programs).first(64), {"1.4", 32}).text)
            .empty());
}

TEST_CASE("a constant keeps its bits in a module") {
  for (const Format* format : all_formats) {
    for (const double value :
         {-0.0, 3.0, format->round(0.1), format->max(), format->min_subnormal(),
          -3 * format->min_subnormal(), -infinity, quiet_nan}) {
      spirv::Module module({});
      module.begin_kernel("test", {}, true);
      module.add(fmt::format("%copy = OpCopyObject %{} %{}", format->name,
                             spirv::constant_of(*format, 1, value)));
      const std::vector<std::uint32_t> words = spirv_binary(module.text());
      constexpr std::uint32_t op_constant = 43;
      const std::uint32_t length = format->bytes == 8 ? 5 : 4;
      const auto found = std::find(words.begin(), words.end(), length << 16 | op_constant);
      REQUIRE(found != words.end());
      CHECK((found[3] | (length == 5 ? Bits{found[4]} << 32 : 0)) == format->encode(value));
    }
  }
}

TEST_CASE("a remainder has the sign of its first operand in OpFRem, and of its second in OpFMod") {
  CHECK(spirv_finding("op_frem", binary32, {-7, 3}, {-1}) == Finding::none);
  CHECK(spirv_finding("op_fmod", binary32, {-7, 3}, {2}) == Finding::none);
  CHECK(spirv_finding("op_fmod", binary32, {-6, 3}, {0}) == Finding::none);
  CHECK(spirv_finding("op_fmod", binary32, {-0x1p-40, 1}, {1}) == Finding::none);
  CHECK(fails_in_spirv("op_frem", {-7, 3}, {2}));
  CHECK(fails_in_spirv("op_fmod", {-7, 3}, {-1}));
  CHECK(spirv_finding("op_fmod", binary32, {-7, 3}, {2 + 0x1p-21}) == Finding::disputed);
  CHECK(spirv_finding("op_frem", binary32, {6, 3}, {3}) == Finding::disputed);
  CHECK(spirv_finding("op_frem", binary32, {0x1p30, 3}, {64}) == Finding::disputed);
  for (const double unexplained : {1.5, 4.0, 7.0, quiet_nan})
    CHECK(fails_in_spirv("op_frem", {7, 3}, {unexplained}));
  for (const double divisor : {3.0, 1e7, 0x1p127}) {
    for (const double unexplained : {0.0, 1 + 0x1p-23, 5.0, infinity}) {
      CHECK(fails_in_spirv("op_frem", {1, divisor}, {unexplained}));
      CHECK(fails_in_spirv("op_fmod", {1, divisor}, {unexplained}));
    }
  }
  CHECK(spirv_finding("op_fmod", binary32, {-1, 4}, {3 + 0x1p-22}) == Finding::disputed);
  CHECK(spirv_finding("op_frem", binary32, {1, 0}, {5}) == Finding::outside_domain);
}

TEST_CASE("each flag of FPFastMathMode gives one liberty") {
  CHECK(!fails_in_spirv("sub_not_nan", {infinity, infinity}, {0}));
  CHECK(fails_in_spirv("add_not_nan", {infinity, 1}, {0}));
  CHECK(!fails_in_spirv("add_not_inf", {infinity, 1}, {0}));
  CHECK(fails_in_spirv("add_not_inf", {quiet_nan, 1}, {0}));
  CHECK(!fails_in_spirv("mul_nsz", {-1, 0}, {0}));
  CHECK(fails_in_spirv("mul_not_nan", {-1, 0}, {0}));
  CHECK(fails_in_spirv("add_zero_finite", {-0.0}, {-0.0}));
  CHECK(fails_in_spirv("mul_zero_nsz", {infinity}, {0}));
  CHECK(!fails_in_spirv("div_allow_recip", {3, 3}, {1 + 0x1p-22}));
  CHECK(fails_in_spirv("div_allow_recip", {3, 3}, {1 + 0x1p-20}));
}

TEST_CASE("the SPIR-V environment differs from OpenCL C in a few rules") {
  const Traits in_c{.opencl = 300};
  const Traits in_spirv{.mode = Mode::spirv, .opencl = 300};
  CHECK(spirv_finding("convert_int_sat", binary32, {quiet_nan}, {5}, in_c) == Finding::disputed);
  CHECK(is_violation(spirv_finding("convert_int_sat", binary32, {quiet_nan}, {5}, in_spirv)));
  CHECK(!is_violation(spirv_finding("mad", binary64, {2, 3, 1}, {7 + 0x1p-49}, in_c)));
  CHECK(is_violation(spirv_finding("mad", binary64, {2, 3, 1}, {7 + 0x1p-49}, in_spirv)));
  CHECK(is_violation(spirv_finding("div", binary64, {3, 1}, {3 + 0x1p-50}, {.embedded = true})));
  CHECK(!is_violation(spirv_finding("div", binary64, {3, 1}, {3 + 0x1p-50},
                                    {.embedded = true, .mode = Mode::spirv})));
  CHECK(fails_in_spirv("write_imagef_unorm8", {2}, {0}));
  CHECK(!fails_in_spirv("write_imagef_unorm8", {quiet_nan}, {255}));
}

TEST_CASE("an sRGB channel may err by half a step when read, and by 0.6 when written") {
  // Step 128 is 0.21586, and the half steps beside it are 0.21404 and 0.21769.
  for (const double linear : {0.21405, 0.21586, 0.21768})
    CHECK(!fails_in_spirv("read_imagef_srgb8", {128}, {binary32.round(linear)}));
  for (const double linear : {0.21403, 0.21770, 128.0 / 255})
    CHECK(fails_in_spirv("read_imagef_srgb8", {128}, {binary32.round(linear)}));
  CHECK(spirv_finding("read_imagef_srgb8", binary32, {255}, {1}) == Finding::none);
  CHECK(spirv_finding("read_imagef_srgb8", binary32, {0}, {0}) == Finding::none);
  for (const double white : {1 - 0x1p-9, 1 + 0x1p-9})
    CHECK(spirv_finding("read_imagef_srgb8", binary32, {255}, {white}) == Finding::disputed);
  CHECK(spirv_finding("read_imagef_srgb8", binary32, {0}, {-0x1p-15}) == Finding::disputed);
  CHECK(fails_in_spirv("read_imagef_srgb8", {255}, {1 - 0x1p-6}));
  // 0.5 is step 187.516.
  for (const double step : {187, 188}) CHECK(!fails_in_spirv("write_imagef_srgb8", {0.5}, {step}));
  for (const double step : {128, 186, 189})
    CHECK(fails_in_spirv("write_imagef_srgb8", {0.5}, {step}));
}

TEST_CASE("an atomic min ignores a quiet NaN, and returns what the cell held") {
  CHECK(!fails_in_spirv("atomic_min_global", {quiet_nan, 2}, {2, quiet_nan}));
  CHECK(fails_in_spirv("atomic_min_global", {2, quiet_nan}, {quiet_nan, 2}));
  CHECK(!fails_in_spirv("atomic_min_global", {0, -0.0}, {0, 0}));
  CHECK(fails_in_spirv("atomic_min_global", {3, 2}, {2, 2}));
  CHECK(fails_in_spirv("atomic_add_local_contended", {3, 2}, {3, 3}));
  const double tiny = binary32.min_subnormal();
  CHECK(fails_in_spirv("atomic_add_global", {tiny, tiny}, {0, tiny}));
  CHECK(!is_violation(spirv_finding("atomic_add_global", binary32, {tiny, binary32.min_normal()},
                                    {binary32.min_normal(), tiny}, {.subnormals = false})));
}
