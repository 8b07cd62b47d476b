#include "host/report/reproducer/single_call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/model/c_source.hpp"
#include "host/model/kernel_source.hpp"
#include "host/model/lanes.hpp"
#include "host/report/reproducer/c_template.hpp"
#include "host/report/reproducer/legal_results.hpp"
#include "kernels/sources.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

class SingleCallWriter {
 public:
  SingleCallWriter(const DeviceInfo& device, const Witness& witness, const SavedCall& call)
      : device_(device),
        witness_(witness),
        call_(call),
        job_(call.job),
        function_(*job_.function),
        lanes_(parse_lanes(job_, witness.vector)) {
    if (static_cast<std::size_t>(witness.lane) >= lanes_.size())
      throw InputError("a witness's lane is out of range");
  }

  std::string text(const CaseResult& result) const {
    TemplateParts parts = device_.api == Api::cuda ? cuda_parts() : library_parts();
    parts.merge(checks());
    parts.insert(
        {{"DESCRIPTION", witness_description(device_, result, witness_)}, {"COLUMNS", columns()}});
    return filled_template(std::move(parts), device_.api == Api::cuda
                                                 ? kernels::cuda_reproducer
                                                 : kernels::library_reproducer);
  }

 private:
  std::string type_of(Kind kind) const {
    return kind == Kind::real ? c_type(kind, *job_.format, function_.spelling) : "int";
  }

  /// Bits, since C has no literal for a half or a signalling NaN. An output starts as a marker that
  /// no function returns, so that a missing store shows.
  std::string columns() const {
    std::vector<std::string> lines;
    for (std::size_t a = 0; a < function_.arguments.size(); ++a) {
      std::vector<Bits> bits;
      std::vector<std::string> values;
      for (const ArgumentBits& lane : lanes_) {
        bits.push_back(lane[a]);
        values.push_back(to_decimal(function_.arguments[a], *job_.format, lane[a]));
      }
      lines.push_back(fmt::format("static volatile uint{}_t in{}[] = {{{:#x}}}; /* {} */",
                                  8 * size_of(function_.arguments[a], *job_.format), a,
                                  fmt::join(bits, ", "), fmt::join(values, ", ")));
    }
    for (std::size_t o = 0; o < function_.outputs.size(); ++o) {
      const Kind kind = function_.outputs[o].kind;
      lines.push_back(
          fmt::format("static const uint{}_t unwritten{} = {:#x};", 8 * size_of(kind, *job_.format),
                      o, kind == Kind::real ? job_.format->encode(-1234.0) + 1 : Bits{0x5eadbeef}));
    }
    return fmt::format("{}", fmt::join(lines, "\n"));
  }

  TemplateParts cuda_parts() const {
    std::string call;
    std::string arguments;
    for (std::size_t a = 0; a < function_.arguments.size(); ++a)
      arguments += fmt::format("shared_with_device<{}>((const void*)in{}), ",
                               type_of(function_.arguments[a]), a);
    for (std::size_t o = 0; o < function_.outputs.size(); ++o) {
      call += fmt::format("  {0}* out{1} = shared_with_device<{0}>(&unwritten{1});\n",
                          type_of(function_.outputs[o].kind), o);
      arguments += fmt::format("out{}, ", o);
    }
    const std::string options = build_options(job_, device_);
    return {{"KERNEL", cuda_kernel(job_, "test")},
            {"FLAGS", options.empty() ? "" : in_comment(options) + " "},
            {"CALL", fmt::format("{}  test<<<1, 1>>>({}1);", call, arguments)}};
  }

  /// The function's parameters and result, in which `Real` is a scalar or a vector.
  std::string callee_type(bool is_pair) const {
    std::vector<std::string> parameters;
    for (const Kind kind : function_.arguments)
      parameters.emplace_back(kind == Kind::real ? "Real" : function_.spelling.integer_type);
    const bool stores_all = stores_all_outputs_in_c(function_) && !is_pair;
    if (stores_all) parameters.emplace_back("Real*");
    if (function_.outputs.size() == 2 && !is_pair)
      parameters.push_back(type_of(function_.outputs[1].kind) + "*");
    return fmt::format("typedef {} (*Callee)({});",
                       is_pair      ? "struct Pair { Real first, second; }"
                       : stores_all ? "void"
                       : function_.outputs[0].kind == Kind::real ? "Real"
                                                                 : "int",
                       fmt::join(parameters, ", "));
  }

  TemplateParts library_parts() const {
    const std::size_t bytes = lanes_.size() * job_.format->bytes;
    const LibraryName library = parse_library_name(!device_.library.empty() ? device_.library
                                                   : lanes_.size() == 1     ? "libm.so.6"
                                                                            : "libmvec.so.1");
    const std::string symbol = symbol_of(job_, job_.widths.front(), library.pattern);
    const bool is_pair = returns_pair(job_, symbol);
    std::string call;
    for (std::size_t a = 0; a < function_.arguments.size(); ++a)
      call += fmt::format("  {0} {1}; memcpy(&{1}, (const void*)in{2}, sizeof {1});\n",
                          function_.arguments[a] == Kind::real ? "Real" : "int", "xyz"[a], a);
    std::string results;
    for (std::size_t o = 0; o < function_.outputs.size(); ++o) {
      const Kind kind = function_.outputs[o].kind;
      const char* name = o == 0 ? "first" : "second";
      call += fmt::format("  {0} {1}; memcpy(&{1}, &unwritten{2}, sizeof unwritten{2});\n",
                          kind == Kind::real ? "Real" : "int", name, o);
      results += fmt::format("\n  const {0}* out{1} = (const {0}*)&{2} + {3};", type_of(kind), o,
                             name, witness_.lane);
    }
    call +=
        "  " +
        (is_pair ? "const struct Pair pair = callee(x); first = pair.first; second = pair.second;"
                 : c_call(job_, function_.is_operator ? "" : "callee"));
    return {{"FLAGS", lanes_.size() == 1 || bytes == 16 ? ""
                      : bytes == 32                     ? "-mavx2 "
                                                        : "-mavx512f "},
            {"TYPES",
             fmt::format(
                 "typedef {} Real{};\n{}", job_.format->name,
                 lanes_.size() == 1 ? "" : fmt::format(" __attribute__((vector_size({})))", bytes),
                 callee_type(is_pair))},
            {"FILE", c_string(library.file, "")},
            {"FIND", function_.is_operator
                         ? ""
                         : fmt::format("  const Callee callee = (Callee)dlsym(library, \"{}\");\n  "
                                       "if (!callee) {{ puts(dlerror()); return 2; }}",
                                       symbol)},
            {"CALL", call + results}};
  }

  TemplateParts checks() const {
    std::vector<std::string> names;
    std::vector<std::string> reads;
    std::string formats;
    std::string is_written;
    for (std::size_t o = 0; o < function_.outputs.size(); ++o) {
      const bool is_real = function_.outputs[o].kind == Kind::real;
      const std::string& name = names.emplace_back(fmt::format("r{}", o));
      reads.push_back(fmt::format(
          "  const {} {} = *out{};",
          job_.format == &binary16 ? "float" : type_of(function_.outputs[o].kind), name, o));
      formats += is_real ? " %a" : " %d";
      if (call_.is_unwritten)
        is_written +=
            fmt::format("memcmp(out{0}, &unwritten{0}, sizeof unwritten{0}) &&\n        ", o);
    }
    const std::string legal = legal_condition(call_, witness_.is_disputed(), names, "1");
    return {{"RESULTS", fmt::format("{}", fmt::join(reads, "\n"))},
            {"LEGAL", is_written.empty() ? legal : fmt::format("{}({})", is_written, legal)},
            {"FORMATS", formats},
            {"PRINTED", fmt::format("{}", fmt::join(names, ", "))}};
  }

  const DeviceInfo& device_;
  const Witness& witness_;
  const SavedCall& call_;
  const Job& job_;
  const Function& function_;
  std::vector<ArgumentBits> lanes_;
};

}  // namespace

std::string single_call_program(const DeviceInfo& device, const CaseResult& result,
                                const Witness& witness, const SavedCall& call) {
  return SingleCallWriter(device, witness, call).text(result);
}

}  // namespace clprec
