// The rewriting of a user's code, as far as Clang can check it without a driver.
#include <fmt/format.h>

#include <random>

#include "host/diagnosis/replacements.hpp"
#include "host/precision/line_graph.hpp"
#include "host/precision/other_device.hpp"
#include "host/precision/other_users.hpp"
#include "host/source/clang.hpp"
#include "tests/support/catch.hpp"

namespace clprec {
namespace {

std::shared_ptr<const SyntaxTree> tree_of_kernel(const std::string& text) {
  return std::make_shared<SyntaxTree>(UserSource{"k.cl", text});
}

/// One launch of the kernel k, with a buffer of its own for each parameter.
struct ModelledKernel {
  explicit ModelledKernel(const std::string& text)
      : workload(workload_for(text)), buffers(workload), model(workload, buffers) {}

  static Workload workload_for(const std::string& text) {
    Workload one{{{{{text}}, {"k.cl", text}, tree_of_kernel(text)}}};
    step::Launch launch{0, "k", {1}};
    for (std::size_t a = 1; a <= one.programs[0].tree->kernel("k")->all("ParmVarDecl").size();
         ++a) {
      one.steps.emplace_back(step::Create{a, 1024});
      launch.arguments.push_back({{a, 0, 1024}});
    }
    one.steps.emplace_back(launch);
    return one;
  }

  std::set<std::set<std::string>> candidate_names(Candidate::Kind kind) const {
    std::set<std::set<std::string>> all;
    for (const Candidate& candidate : model.candidates) {
      if (candidate.kind == kind) all.emplace(candidate.names.begin(), candidate.names.end());
    }
    return all;
  }

  std::string retyped_text(const TypePlan& plan) const {
    return model.retyped(plan).programs[0][0].text;
  }

  Workload workload;
  BufferTypes buffers;
  PrecisionModel model;
};

/// The formats in which the kernel k computes. Throws ClangFailure if the text does not compile.
std::set<const Format*> formats_computed_in(const std::string& text) {
  const auto tree = tree_of_kernel(text);
  std::set<const Format*> formats;
  visit_reached(*tree, "k", [&formats](const SyntaxNode& node) {
    if (node.type->is_real() && (node.kind.ends_with("Operator") || node.is("CallExpr")))
      formats.insert(node.type->element->format);
  });
  return formats;
}

/// An expression of type float or float4, in which x and v are variables of those types.
std::string random_expression(std::mt19937& random, bool is_vector, int depth) {
  // In a form, S stands for a scalar and V for a vector.
  static const std::array<std::vector<std::string>, 2> forms{
      {{"(S + S)", "S * S", "(S - 0.1f)", "-(S)", "(S / (float)i)", "sin(S)", "native_recip(S)",
        "mad(S, S, S)", "dot(V, V)", "(V).y", "(S < S ? S : S)", "twice(S)",
        "convert_float((int)(S))"},
       {"(V + V)", "V * S", "(float4)(S, 1.5f, S, M_PI_F)", "fmax(V, S)", "half_exp(V)",
        "select(V, V, isless(V, V))", "(V).wzyx", "(V > V ? V : V)", "normalize(V)", "mix(V, V, S)",
        "pown(V, (int4)(i))", "sincos(V, &v)"}}};
  if (depth == 0) return is_vector ? "v" : "x";
  const std::vector<std::string>& some = forms.at(is_vector ? 1 : 0);
  std::string text;
  for (const char c : some[random() % some.size()])
    text += c == 'S' || c == 'V'
                ? random_expression(random, c == 'V', static_cast<int>(random() % depth))
                : std::string(1, c);
  return text;
}

std::string random_kernel(std::mt19937& random) {
  std::string text =
      "float twice(float a) { return a + a; }\n"
      "kernel void k(global float* xs, global float4* vs) {\n"
      "  int i = get_global_id(0);\n  float x = xs[i];\n  float4 v = vs[i];\n";
  for (int line = 0; line < 12; ++line) {
    const bool is_vector = line % 2 == 0;
    text += fmt::format("  {} {} {};\n", is_vector ? "v" : "x",
                        random() % 2 == 0 ? "=" : "+=", random_expression(random, is_vector, 4));
  }
  return text + "  xs[i] = x;\n  vs[i] = v;\n}\n";
}

}  // namespace

TEST_CASE("A change of types leaves unused structs alone, and names other users of a changed one") {
  const ModelledKernel kernel(
      "typedef struct { double re, im; } Unused; typedef struct { double mass; } Body;\n"
      "kernel void other(global Unused* z, global Body* b) { z->re += 1; b[0] = b[1]; }\n"
      "kernel void bytes(global char* c) { c[sizeof(Body)] = 0; }\n"
      "kernel void k(global Body* a) { a->mass *= 1.1; }");
  const std::string text = kernel.retyped_text({&binary32});
  CHECK(text.contains("double re, im;"));
  CHECK(text.contains("float mass;"));
  const WholeChange change =
      retyped_with_other_users(kernel.model.programs[0].flow, kernel.model.typing({&binary32}, 0));
  CHECK(change.functions == std::vector<std::string>{"other", "bytes"});
  CHECK(change.parameters == std::vector<std::string>{"b of other"});
}

TEST_CASE("A buffer counts as written unless the kernel only loads from it") {
  const auto writes_x = [](const std::string& qualifier, const std::string& body) {
    const auto tree = tree_of_kernel(fmt::format(
        "kernel void k(global {} float* x, global float* y) {{ {} }}", qualifier, body));
    return may_write(*tree, *tree->kernel("k"), *tree->kernel("k")->child("ParmVarDecl"));
  };
  CHECK(!writes_x("", "y[0] = length((float2)(x[0], *(x + 1))) + vload2(0, x).y;"));
  CHECK(writes_x("", "x[0] = length((float2)(x[0], y[0]));"));
  CHECK(writes_x("", "x[0] = ((int)x[0])[y];"));
  CHECK(writes_x("", "y[0] = (x[0] = 1, y)[1];"));
  CHECK(writes_x("", "struct S { global float* p; } s = (struct S){x}; *s.p = 1;"));
  CHECK(!writes_x("const", "global const float* p = x + 1; y[0] = *p;"));
  CHECK(!writes_x("const", "y[0] = *(global float*)x;"));
  CHECK(writes_x("const", "((global float*)x)[0] = 1;"));
  CHECK(writes_x("const", "*(global float*)(size_t)x = 1;"));
}

TEST_CASE("Another device may contract unless a pragma forbids it in every function") {
  const auto may_contract = [](const std::string& text) {
    const ModelledKernel kernel(
        fmt::format(fmt::runtime(text), "\n#pragma OPENCL FP_CONTRACT OFF\n"));
    return (on_other_device(kernel.model, 1, UnboundedBuiltIns::exact).tables[0][1] &
            contraction_bit) != 0;
  };
  const std::string call = "kernel void k(global float* y) {{ y[0] = f(y[0]) * y[1] + y[2]; }}";
  CHECK(!may_contract("{0} float f(float v) {{ return v * v + 1; }}" + call));
  CHECK(!may_contract("float f(float v) {{ {0} return v * v + 1; }} {0}" + call));
  CHECK(may_contract("float f(float v) {{ {0} return v * v + 1; }}" + call));
  CHECK(may_contract("float f(float v) {{ return v * v + 1; }} {0}" + call));
}

TEST_CASE(
    "Random kernels compile in every rewritten form, and compute in the types that are asked") {
  std::mt19937 random(1);
  for (int round = 0; round < 3; ++round) {
    const std::string text = random_kernel(random);
    CAPTURE(text);
    const ModelledKernel kernel(text);
    const SyntaxTree& tree = *kernel.workload.programs[0].tree;
    CHECK(formats_computed_in(kernel.retyped_text({&binary64})) == std::set{&binary64});
    CHECK(formats_computed_in(kernel.retyped_text({&binary16})) == std::set{&binary16});
    TypePlan mixed;
    for (std::size_t c = 0; c < kernel.model.candidates.size(); ++c) {
      if (mixed.widened.empty() || random() % 2 == 0) mixed.widened.insert(c);
    }
    CHECK(formats_computed_in(kernel.retyped_text(mixed)).contains(&binary64));
    CHECK(retyped(kernel.model.programs[0].flow, kernel.model.typing({}, 0)).sorted().empty());
    CHECK_NOTHROW(tree_of_kernel(kernel.model.simulated({}).programs[0][0].text));
    const std::set<std::string> inexact = replaceable_built_ins(reach_of(tree, "k"));
    REQUIRE_FALSE(inexact.empty());
    const auto plain = tree_of_kernel(with_replacements(tree, "k", inexact, Replacement::argument));
    CHECK_FALSE(reach_of(*plain, "k").has(Effect::inexact));
    const auto wider = tree_of_kernel(with_replacements(tree, "k", inexact, Replacement::wider));
    visit_reached(*wider, "k", [&wider](const SyntaxNode& node) {
      if (calls_built_in(*wider, node, Effect::inexact))
        CHECK(node.type->element->format == &binary64);
    });
  }
}

TEST_CASE("Declarations that a pointer joins change their type together") {
  const ModelledKernel kernel(R"(
    float first(global float* p) { return p[0]; }
    kernel void k(global float* x, global float* y) {
      global float* row = x + 4;
      float sum = first(row);
      y[0] = sum;
    })");
  using Names = std::set<std::set<std::string>>;
  CHECK(kernel.candidate_names(Candidate::Kind::host_data) == Names{{"p", "row", "x"}, {"y"}});
  CHECK(kernel.candidate_names(Candidate::Kind::variable) == Names{{"first"}, {"sum"}});
  CHECK_FALSE(kernel.model.rounds_in_reference());
}

TEST_CASE("Memory whose bits the code uses keeps its type, and the reference rounds there") {
  const ModelledKernel kernel(R"(
    kernel void k(global float* cast, global float* plain) {
      union { float real; uint bits; } both;
      both.real = plain[0] * 3;
      cast[1] = both.real;
      atomic_xchg((global uint*)cast, both.bits & 0x7fffffff);
    })");
  CHECK(kernel.candidate_names(Candidate::Kind::host_data) ==
        std::set<std::set<std::string>>{{"plain"}});
  CHECK(kernel.model.rounds_in_reference());
  const WorkloadVariant wide = kernel.model.retyped({&binary64});
  CHECK(wide.of_buffer(1) == nullptr);
  REQUIRE(wide.of_buffer(2) != nullptr);
  CHECK(wide.of_buffer(2)->held_bytes(1024) == 2048);
}

TEST_CASE("Floats are followed through bytes, integers and unions that only carry them") {
  const std::string parameters =
      "kernel void k(global float* x, global uchar* p, global uint* n) { ";
  const std::string complex = "typedef union { struct { float re, im; }; float2 both; } Complex;";
  for (const char* body :
       {"*(global float*)(p + 8 * n[0]) = x[0] * 3;",
        "global uchar* row = &p[n[0]]; row += 16; vstore2(x[0] * 3, 0, (global float*)row);",
        "n[0] = as_uint(as_float(n[1]) * 3);",
        "union { uint u; float f; } a, b; do { a.f = *x; b.f = a.f + 1; } while "
        "(atomic_cmpxchg((global uint*)x, a.u, b.u) != a.u);",
        "float a; do a = *x; while (atomic_cmpxchg((global int*)x, as_int(a), as_int(a + 1)) != "
        "as_int(a));",
        "for (float v = x[1] * 3; v != 0;) v = atomic_xchg(x, atomic_xchg(x, 0.0f) + v);",
        "global Complex* z = (global Complex*)x; z->re = z[1].both.y * 3;"}) {
    CAPTURE(body);
    const ModelledKernel kernel(complex + parameters + body + " }");
    CHECK_FALSE(kernel.model.rounds_in_reference());
    const ModelledKernel wide(kernel.retyped_text({&binary64}));
    for (const Site* site : wide.model.all_sites()) CHECK(site->format == &binary64);
    CHECK_NOTHROW(tree_of_kernel(kernel.model.simulated({}).programs[0][0].text));
  }
  for (const char* body :
       {"*(global float*)p = x[0] * 3; p[9] = 1;", "*(global float*)p = x[0] * 3; n[0] = p[9];",
        "*(global float*)p = x[0] * 3; n[0] = *(global uint*)p + 1;",
        "*(global float*)p = x[0] * 3; n[0] = (size_t)p % 8;", "n[0] = as_uint(x[0] * 3) >> 1;",
        "n[0] = as_uint(x[0] * 3); n[1] = 7;", "n[0] = as_uint(x[0] * 3) == 0x3f800000;",
        "uint2 two; two.x = as_uint(x[0] * 3); n[0] = two.x + 1;",
        "uint bits = as_uint(x[0] * 3); x[bits] = 0;",
        "union { ushort u[2]; float f; } a; a.f = x[0] * 3; n[0] = a.u[0];"}) {
    CAPTURE(body);
    CHECK(ModelledKernel(parameters + body + " }").model.rounds_in_reference());
  }
}

TEST_CASE("A half variable can become float while the host's data stays half") {
  const ModelledKernel kernel(
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
      "kernel void k(global half* x) { half sum = 0; for (int i = 0; i < 9; ++i) sum += x[i]; x[0] "
      "= sum; }");
  TypePlan plan{.wide = &binary32};
  for (std::size_t c = 0; c < kernel.model.candidates.size(); ++c) {
    if (kernel.model.candidates[c].kind == Candidate::Kind::variable) plan.widened.insert(c);
  }
  CHECK(kernel.model.retyped(plan).of_buffer(1) == nullptr);
  CHECK(kernel.retyped_text(plan).find("(global half* x) { float sum = 0;") != std::string::npos);
}

TEST_CASE("Compensated arithmetic is told from ordinary cancellation") {
  const auto lines_that = [](const std::string& body, bool Site::* fact) {
    const ModelledKernel kernel(
        "kernel void k(global float* x) { float a = x[0], b = x[1], s = 0, c = 0;\n" + body + " }");
    std::set<std::size_t> lines;
    for (const Site* site : kernel.model.all_sites()) {
      if (site->*fact) lines.insert(site->line.number - 1);
    }
    return lines;
  };
  using Lines = std::set<std::size_t>;
  const std::string kahan =
      "for (int i = 0; i < 9; ++i) { float y = x[i] * 3 - c;\nfloat t = s + y;\nc = (t - s) - "
      "y;\ns = t; }";
  CHECK(lines_that(kahan, &Site::recovers_error) == Lines{3});
  CHECK(lines_that(kahan, &Site::is_compensated) == Lines{2, 3});
  for (const char* body :
       {"s = a + b;\nif (a > b) c += (a - s) + b; else c += (b - s) + a;",
        "s = a * b;\nc = fma(a, b, -s);", "s = 4097 * a; b = s - (s - a);\nc = a - b;",
        "s = a / b;\nc = mad(-s, b, a);",
        "float2 r; r.x = a + b; r.y = r.x - a;\nr.y = (a - (r.x - r.y)) + (b - r.y);",
        "s = x[2] + b;\nx[3] = (s - x[2]) - b;"}) {
    CAPTURE(body);
    CHECK(lines_that(body, &Site::recovers_error) == Lines{2});
  }
  for (const char* body :
       {"s = (a + 300) - 300;", "s = a - a;", "s = a + b; a = 2; c = (s - a) - b;",
        "s = a + b; if (a > 0) b *= 2; c = (s - a) - b;", "s = a * a - b * b;",
        "s = a + b; for (int i = 0; i < 9; ++i) { c += (s - a) - b; b *= 2; }",
        "int i = 0; s = x[i] + b; ++i; c = (s - x[i]) - b;"}) {
    CAPTURE(body);
    CHECK(lines_that(body, &Site::recovers_error).empty());
  }
}

TEST_CASE("A line's suppliers are found through copies and calls, and stop at its own users") {
  const ModelledKernel kernel(
      "float root(float v) { return sqrt(v); }\n"
      "kernel void k(global float* x) { float unused = x[1] * 5;\n"
      "  float big = root(x[0]), copy = big;\n"
      "  float step = copy - 1;\n"
      "  x[0] = step\n * 2; }");
  const LineGraph graph(kernel.model);
  std::map<std::size_t, std::set<std::size_t>> suppliers;
  for (std::size_t line = 0; line < graph.size(); ++line) {
    std::set<std::size_t>& numbers = suppliers[graph.first_site(line).line.number];
    for (const std::size_t other : graph.suppliers_of(line))
      numbers.insert(graph.first_site(other).line.number);
  }
  CHECK(suppliers == decltype(suppliers){{1, {5}}, {2, {1, 4, 5}}, {4, {1}}, {5, {4}}});
}

TEST_CASE("Buffers with one parameter name are separate outputs, unless they are a long series") {
  std::vector<ResultRead> results{
      {0, "a", "x", 1}, {1, "b", "x", 2}, {2, "a", "x", 1}, {3, "a", "y", 3}};
  for (std::uint64_t buffer = 10; buffer < 30; ++buffer)
    results.push_back({buffer, "sum", "out", buffer});
  name_outputs(results);
  using Names = std::vector<std::string>;
  CHECK(output_names(results) == Names{"x#1", "x#2", "y", "out"});
  const auto choose_by = [&results](const OutputChoice& choice) {
    std::vector<ResultRead> left = results;
    choice.apply(left);
    return output_names(left);
  };
  CHECK(choose_by({{"x"}}) == Names{"x#1", "x#2"});
  CHECK(choose_by({{"x#2", "out"}}) == Names{"x#2", "out"});
  CHECK(choose_by({{}, {"[as]*"}}) == Names{"x#2"});
  CHECK_THROWS_AS(choose_by({{"z"}}), InputError);
  CHECK_THROWS_AS(choose_by({{}, {"*"}}), InputError);
}

TEST_CASE("Each rounding of the user's code has a site of its kind, on its line") {
  const ModelledKernel kernel(
      "kernel void k(global float* x, global int* n) {\n"
      "  x[0] = x[1] + 0.1f;\n"
      "  x[0] = sin(x[1]) * 2.0f;\n"
      "  n[0] = x[0] < x[1];\n}\n");
  std::multiset<std::pair<std::size_t, SiteKind>> sites;
  for (const Site& site : kernel.model.programs[0].rewritten.sites)
    sites.emplace(site.line.number, site.kind);
  CHECK(sites == decltype(sites){{2, SiteKind::constant},
                                 {2, SiteKind::sum},
                                 {2, SiteKind::store},
                                 {3, SiteKind::built_in},
                                 {3, SiteKind::other},
                                 {3, SiteKind::store},
                                 {4, SiteKind::choice}});
}

TEST_CASE("Only a call of a built-in has its effect, not a name that looks like one") {
  const std::string text = R"(
    void vload_and_clear(global float* p) { p[0] = 0; }
    float atomic_mass(float x) { return x; }
    kernel void k(global float* cleared, global float* read, global int* count) {
      float get_local_offset = atomic_mass(vload4(0, read).x);
      vload_and_clear(cleared);
      count[0] = convert_int_sat(fabs(get_local_offset));
    })";
  const ModelledKernel kernel(text);
  const Reach reach = reach_of(*kernel.workload.programs[0].tree, "k");
  CHECK(reach.built_ins == std::set<std::string>{"convert_int_sat", "fabs", "vload4"});
  for (const Effect effect :
       {Effect::atomic, Effect::depends_on_group, Effect::open_out_of_range, Effect::inexact})
    CHECK_FALSE(reach.has(effect));
  CHECK(kernel.buffers.written_by(*kernel.workload.all<step::Launch>()[0]) ==
        std::vector<std::size_t>{0, 2});
}

TEST_CASE("Each effect holds for its built-ins, and not for their neighbours") {
  const std::vector<std::tuple<Effect, const char*, const char*>> facts{
      {Effect::atomic, "atom_inc", "atan"},
      {Effect::compares_and_swaps, "atomic_cmpxchg", "atomic_xchg"},
      {Effect::joins_work_items, "work_group_barrier", "mem_fence"},
      {Effect::accumulates, "atomic_fetch_add_explicit", "atomic_fetch_max_explicit"},
      {Effect::accumulates, "sub_group_scan_inclusive_add", "work_group_reduce_min"},
      {Effect::depends_on_group, "get_local_id", "get_global_id"},
      {Effect::inexact, "native_sqrt", "fma"},
      {Effect::inexact, "mad", "floor"},
      {Effect::open_order, "work_group_reduce_add", "work_group_broadcast"},
      {Effect::open_results, "remquo", "remainder"},
      {Effect::open_special_values, "max", "mix"},
      {Effect::open_out_of_range, "convert_uchar4_rte", "convert_uchar4_sat_rte"},
      {Effect::vendor_specific, "amd_bitalign", "mad"},
      {Effect::converts, "convert_float4", "as_float4"},
      {Effect::reinterprets, "as_uint", "asin"},
      {Effect::reads_bits, "signbit", "sign"},
      {Effect::needs_own_type, "nextafter", "isnan"},
      {Effect::rounds_directed, "convert_float_rtz", "convert_float_rte"},
      {Effect::selects, "select", "bitselect"},
      {Effect::shuffles, "shuffle2", "sub_group_shuffle"},
      {Effect::well_conditioned, "tanh", "atanh"},
      {Effect::only_loads, "vloada_half4", "vstore4"},
      {Effect::loads_any_type, "vload16", "vload_half16"},
      {Effect::stores_any_type, "vstore3", "vstore_half3"},
      {Effect::copies_any_type, "async_work_group_strided_copy", "wait_group_events"},
      {Effect::stores_as_half, "vstorea_half2_rtz", "vstore2"}};
  for (const auto& [effect, has, lacks] : facts) {
    CAPTURE(has, lacks);
    CHECK(has_effect(has, effect));
    CHECK_FALSE(has_effect(lacks, effect));
  }
}

}  // namespace clprec
