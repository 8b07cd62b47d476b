// Finding the code that rounds with integers. These tests run Clang, but no driver.
#include "host/source/cut_bits.hpp"

#include "tests/support/catch.hpp"

using namespace clprec;

namespace {

/// The names of the functions that cut bits, where `k` has these statements.
std::string names_that_cut(const std::string& statements) {
  const std::string start = R"(
uint bits_of(float x) { return as_uint(x); }
uint upper(uint word) { return word >> 16; }
kernel void k(global float* a, global uint* n, int places) {
  const float x = a[0];
  union { float value; uint bits; } both = {x};
)";
  const SyntaxTree tree({"k.cl", start + statements + "}"});
  std::string names;
  for (const SyntaxNode* function : functions_that_cut_bits(tree)) names += function->name;
  return names;
}

}  // namespace

TEST_CASE("Integer code that keeps only the first bits of a significand is found") {
  const std::string statements = GENERATE(
      "n[0] = (as_uint(x) + 0x8000) >> 16;", "a[0] = as_float(0xffffe000 & as_uint(x));",
      "both.bits &= ~0xfffu;", "uint b; b = bits_of(x); b >>= 1;", "n[0] = as_ushort2(x).y;",
      "n[0] = ((global ushort*)a)[1];", "global uint* p = (global uint*)a; n[0] = p[3] >> 13;",
      "uint late = 0, early = 0; for (;;) { n[0] = late >> 8; late = early; early = both.bits; }",
      "struct { uint b[2]; } s; s.b[1] = as_uint(x); n[0] = s.b[1] >> places;",
      "uint4 b = as_uint4((float4)(x)); n[0] = (b >> 16).x;", "n[0] = as_ulong((double)x) >> 32;",
      "uint4 b = as_uint4((float4)(x)) & 0xffff0000u;", "n[0] = as_uint(x) & 0xffff0001 - 1;");
  CAPTURE(statements);
  CHECK(names_that_cut(statements) == "k");
}

TEST_CASE("Bits are followed into the function that cuts them") {
  CHECK(names_that_cut("n[0] = upper(bits_of(x));") == "upper");
}

TEST_CASE("Signs, exponents, atomics and other integers are not taken for rounding") {
  const std::string statements =
      GENERATE("n[0] = upper(n[1]);", "a[0] = as_float(as_uint(x) ^ 0x80000000);",
               "a[0] = as_float(as_uint(x) & 0x7fffffff);", "n[0] = (both.bits >> 23) & 0xfe;",
               "n[0] = ((as_uint(x) & 0x7f800000) - 0x3f800000) >> 20;",
               "atomic_cmpxchg((volatile global uint*)a, as_uint(x), n[places >> 1]);",
               "a[0] = as_float(n[0] >> 9 | 0x3f800000);", "n[0] = (uint)x >> 1;",
               "n[0] = n[as_int(x)] >> 1;", "n[0] = (as_int(x) < 0) & places;");
  CAPTURE(statements);
  CHECK(names_that_cut(statements).empty());
}
