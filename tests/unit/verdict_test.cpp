// The rules of OpenCL C 7.4 and 7.5, as facts about single results.
#include "reference/numbers/text.hpp"
#include "tests/support/verdicts.hpp"

using namespace clprec;
using namespace clprec::test;

TEST_CASE("results from public bug reports get their known verdicts") {
  const auto rows = read_table("verdicts.tsv", '\t');
  REQUIRE(rows.size() == 18);
  for (auto row : rows) {
    INFO(row["why"]);
    const Traits traits = row["flags"] == "--ftz" ? flushing
                          : row["flags"].empty()  ? Traits{}
                                                  : toward_zero;
    const Witness witness = verdict(
        row["type"] + " " + row["function"] + " " + row["args"] + " = " + row["result"], traits);
    CHECK(name_of(witness.status) == row["status"]);
    if (!row["rounded"].empty()) CHECK(witness.hex.rounded == row["rounded"]);
    if (!row["ulp"].empty()) CHECK(std::abs(witness.ulp.value() - std::stod(row["ulp"])) < 1e-4);
  }
}

TEST_CASE("a power of two takes the gap below it") {
  CHECK(ulp("float exp2 1 = 0x1.fffffep+0") == 1);
  CHECK(ulp("float exp2 1 = 0x1.000002p+1") == 2);
  CHECK(ulp("double cbrt -8 = -0x1.0000000000001p+1") == 2);
  CHECK(ulp("float exp2 -126 = 0x1.000002p-126") == 1);
}

TEST_CASE("the ulp is that of the exact value, however near 1 it lies") {
  CHECK(ulp("float exp 0x1p-140 = 0x1.fffffep-1") == 0.5);
  CHECK(ulp("float exp -0x1p-140 = 0x1.fffffep-1") == 1);
  CHECK(ulp("double tanh 1e30 = 0x1.0000000000001p+0") == 2);
  expect("none", {"float exp 0x1p-140 = 0x1.000006p+0", "double tanh 1e30 = 0x1.ffffffffffffbp-1"});
  expect("bound", {"float exp -0x1p-140 = 0x1.000004p+0", "float exp 0x1p-140 = 0x1.fffff4p-1",
                   "double cos 0x1p-1000 = 0x1.0000000000002p+0"});
}

TEST_CASE("a value below even MPFR's range is not zero") {
  expect("none", {"double exp -1e300 = 0", "double exp -1e300 = 0x3p-1074"});
  expect("bound", {"double exp -1e300 = -0x3p-1074", "double exp -1e300 = 0x4p-1074"});
  expect("free-zero-sign", {"double exp -1e300 = -0", "double pown -0.5 2147483647 = 0"});
}

TEST_CASE("bounds are inclusive") {
  expect("none", {"float sqrt 9 = 0x1.800006p+1", "half recip 0.25 = 0x1.ffcp+1"});
  expect("bound", {"float sqrt 9 = 0x1.800008p+1", "half recip 0.25 = 0x1.004p+2"});
}

TEST_CASE("correct rounding is more than half an ulp") {
  expect("none", {"float add 1 0x1p-24 = 1", "float add 0x1.000002p+0 0x1p-24 = 0x1.000004p+0",
                  "double add 1 0x1.0000000000001p-53 = 0x1.0000000000001p+0",
                  "double fma 0x1.8p+0 0x1.0000000000001p+0 -0x1p-1074 = 0x1.8000000000001p+0"});
  expect("rounding",
         {"float add 1 0x1p-24 = 0x1.000002p+0", "double sqrt 2 = 0x1.6a09e667f3bccp+0",
          "float rint 2.5 = 3", "float round 2.5 = 2", "float mul 0x1p-149 0.5 = 0x1p-149"});
  expect("zero-sign", {"float sub 1 1 = -0", "float add -0 -0 = 0", "float mul -0x1p-149 0.25 = 0",
                       "float ceil -0.5 = 0", "double fmod -2 1 = 0", "float remainder -2 1 = 0"});
}

TEST_CASE("infinity stands for the value after the largest") {
  // exp2 of the float before 128 is 88.7 ulp below 2^128, and of 128 it is 2^128.
  expect("infinity",
         {"float exp2 0x1.fffffep+6 = inf", "float exp2 128 = -inf", "float log2 0x1p-3 = -inf",
          "float mul 0x1.fffffep+127 1 = inf", "float div 1 0 = 0x1.fffffep+127"});
  CHECK(ulp("float exp2 128 = inf") == 0);
  CHECK(ulp("float exp2 128 = 0x1.fffffep+127") == 1);
  CHECK(ulp("double hypot 0x1.ffffffffffffcp+1023 1 = inf") == 4);
  expect("none", {"double hypot 0x1.ffffffffffffcp+1023 1 = inf",
                  "float add 0x1.fffffep+127 0x1p+103 = inf"});
  expect("infinity", {"double hypot 0x1.ffffffffffffbp+1023 1 = inf",
                      "float add 0x1.fffffep+127 0x1.fffffep+102 = inf"});
  expect("rounding", {"float add 0x1.fffffep+127 0x1p+103 = 0x1.fffffep+127"});
}

TEST_CASE("the ulp stops growing past the largest value, and errors are capped") {
  CHECK(ulp("float exp2 129 = 0x1.fffffep+127") == 0x1p24 + 1);
  CHECK(ulp("float exp 1e30 = 1") == largest_double);
  CHECK(ulp("double exp -800 = 1e300") == largest_double);
}

TEST_CASE("prescribed values get no allowance") {
  expect(
      "prescribed",
      {"float exp 0 = 0x1.000002p+0", "float log 1 = 0x1p-149", "float cos -0 = 0x1.fffffep-1",
       "float tanh inf = 0x1.fffffep-1", "float pow 1 nan = 0x1.000002p+0", "float pow -1 inf = -1",
       "float pown nan 0 = 0x1.000002p+0", "float powr 1 7 = 0x1.000002p+0",
       "float hypot -3 0 = 0x1.800002p+1", "float hypot 0x1.fffffep+127 0 = inf",
       "float atan2pi inf -inf = 0x1.800002p-1", "float erfc -inf = 0x1.fffffep+0",
       "float expm1 -inf = -0x1.fffffep-1", "float tanpi 1.5 = inf", "float tgamma -0 = inf",
       "float rootn -0 -3 = inf", "float atanpi inf = 0x1.fffffep-2",
       "float half_exp2 0 = 0x1.fff692p-1", "float log1p -1 = inf"});
  expect("zero-sign",
         {"float sin -0 = 0", "float sinpi 1 = -0", "float sinpi -2 = 0", "float cospi 0.5 = -0",
          "float tanpi 1 = 0", "float tanpi -1 = -0", "float tanpi 2 = -0", "float acos 1 = -0",
          "float acosh 1 = -0", "float sqrt -0 = 0", "float atan2 -1 inf = 0",
          "float exp -inf = -0", "float pow -0 3 = 0", "float powr -0 3 = -0",
          "float rootn -0 2 = -0", "double cbrt -0 = 0"});
  expect("none", {"float tanpi 0.5 = inf", "float tanpi -0.5 = -inf", "float pow 0 -inf = inf",
                  "float pow nan 0 = 1", "float hypot nan inf = inf", "float powr 1 inf = nan",
                  "float powr 1 nan = nan", "float powr inf 0 = nan", "float powr -1 2 = nan",
                  "float rootn 2 0 = nan", "float rootn -8 2 = nan", "float rootn -8 -3 = -0.5",
                  "float tgamma -1 = nan", "float tgamma -inf = nan", "float fdim nan 1 = nan",
                  "float logb 0 = -inf"});
}

TEST_CASE("what the specification does not list gets the usual bound") {
  expect("none",
         {"float atan inf = 0x1.921fb8p+0", "float atan2 0 -1 = 0x1.921fb8p+1",
          "float exp10 0 = 0x1.000002p+0", "float erfc 0 = 0x1.000002p+0",
          "float acospi 0 = 0x1.000002p-1", "float cospi 1 = -0x1.fffffep-1",
          "float pow 2 2 = 0x1.000002p+2", "float rsqrt -0 = inf", "float rsqrt -0 = -inf"});
  expect("free-zero-sign",
         {"float div -0 3 = 0", "float sin -0x1p-149 = 0", "float pown -inf -1 = 0"});
  expect("infinity", {"float rsqrt 0 = -inf"});
}

TEST_CASE("any NaN will do, and a signalling argument may give one") {
  expect("none", {"float log -1 = -nan", "float log -1 = snan", "float fmax snan 1 = nan",
                  "float fmax snan 1 = 1", "float pow snan 0 = nan", "float fmin 2 nan = 2",
                  "float maxmag nan -2 = -2", "float nan 5 = nan", "float copysign 1 -nan = -1"});
  expect("nan", {"float log -1 = -inf", "float log 2 = nan", "float fmax nan 1 = nan",
                 "float pow nan 0 = nan"});
  expect("signalling-nan", {"float nan 5 = snan"});
}

TEST_CASE("fmax and its kin may return either of two zeros") {
  expect("none", {"float fmax -0 0 = -0", "float fmax -0 0 = 0", "float fmin 0 -0 = 0",
                  "float minmag 0 -0 = 0", "float maxmag -3 3 = 3", "float minmag -3 3 = -3"});
  expect("zero-sign", {"float fmax 0 0 = -0", "float fmax -1 0 = -0"});
}

TEST_CASE("a flushing device may zero operands and results") {
  const std::vector<std::string> flushes{
      "float mul 0x1p-100 0x1p-40 = 0", "float mul 0x1p-100 0x1p-40 = -0",
      "float mul 0x1p-140 0x1p+100 = -0", "float sqrt -0x1p-149 = -0", "float log 0x1p-140 = -inf",
      "float div 1 0x1p-127 = -inf", "float ceil 0x1p-149 = 0", "float div 0x1p-140 0x1p-141 = nan",
      "float add 0x1p-126 0x1p-127 = 0x1p-126", "float frexp 0x1p-140 = 0,0",
      "float ilogb 0x1p-140 = -2147483648", "float nextafter 0 -1 = -0x1p-126",
      "float nextafter 0x1p-126 0 = 0",
      // Subnormal before rounding, though it rounds to a normal number.
      "float mul 0x1.fffffep-1 0x1p-126 = 0",
      // Normal, but a subnormal lies within the bound.
      "float div 0x1.000004p-125 2 = 0"};
  expect("flushed", flushes, flushing);
  for (const std::string& statement : flushes) {
    INFO(statement);
    CHECK(verdict(statement).status == Status::fail);
  }
}

TEST_CASE("flushing excuses nothing else") {
  expect("rounding",
         {"float mul 0x1p-63 0x1p-63 = 0", "float add 0x1p-140 1 = 0",
          "float mul 0x1p-100 0x1p-40 = 0x1p-141"},
         flushing);
  expect("bound", {"float div 0x1.000006p-125 2 = 0"}, flushing);
  expect("zero-sign",
         {"float sinpi 1 = -0", "float sub 1 1 = -0", "float fma 0x1p+100 -0x1p-149 0 = -0"},
         flushing);
  expect("prescribed", {"float hypot 0x1p-126 0 = 0"}, flushing);
  // One reading must explain both outputs.
  expect("integer", {"float frexp 0x1p-140 = 0.5,0"}, flushing);
}

TEST_CASE("a flush within the bound is still left out of the error") {
  expect("flushed", {"float exp2 -148 = 0"}, flushing);
  expect("none", {"float exp2 -148 = 0x1p-149", "float exp 0x1p-140 = 0x1.000004p+0"}, flushing);
}

TEST_CASE("only some functions follow rounding toward zero") {
  expect(
      "none",
      {"half add 1 0x1.8p-11 = 1", "half mul 65504 2 = 65504", "half fdim 1 0x1p-24 = 0x1.ffcp-1",
       "half sub 1 1 = 0", "half rint 1.5 = 2", "half ldexp 3 -25 = 0x1p-23"},
      toward_zero);
  expect("rounding", {"half add 1 0x1.8p-11 = 0x1.004p+0"}, toward_zero);
  expect("infinity", {"half mul 65504 2 = inf"}, toward_zero);
  CHECK(ulp("half mul 65504 2 = 65504", toward_zero) == 0);
}

TEST_CASE("a quotient that overflows toward zero is the largest value") {
  expect("none",
         {"half div 65504 0.5 = 65504", "half div 65504 0.5 = inf", "half recip -0x1p-20 = -65504",
          "half ldexp 65504 1 = 65504", "half ldexp 3 -25 = 0x1p-24"},
         toward_zero);
  expect("bound", {"half div 65504 0.5 = 65472", "half exp 12 = 65504"}, toward_zero);
  expect("bound", {"half div 65504 0.5 = 65504"});
}

TEST_CASE("options tighten or loosen only what they name") {
  const Traits rounded{.mode = Mode::rounded_divide_sqrt};
  expect("rounding",
         {"float sqrt 9 = 0x1.800002p+1", "float div 1 3 = 0x1.555554p-2",
          "float recip 3 = 0x1.555554p-2"},
         rounded);
  expect("none",
         {"float rsqrt 4 = 0x1.fffffep-2", "float half_sqrt 9 = 0x1.800002p+1",
          "half sqrt 9 = 0x1.804p+1"},
         rounded);
  const Traits ftz{.mode = Mode::ftz};
  expect("flushed", {"float fabs 0x1p-140 = 0", "double fabs 0x1p-1040 = 0"}, ftz);
  expect("exact", {"half fabs 0x1p-20 = 0"}, ftz);
  for (const Mode mode : {Mode::mad_enable, Mode::no_opt})
    expect("bound", {"float sqrt 9 = 0x1.800008p+1"}, {.mode = mode});
}

TEST_CASE("relaxed math has its own bounds and domains") {
  const Traits relaxed{.mode = Mode::relaxed};
  const std::vector<std::string> over{
      "float sin 0x1p-100 = -0x1p-11",  "float sin 0 = 0x1.000002p-11",
      "float cospi 1 = -0x1.ffbffep-1", "float log 1 = 0x1.000002p-21",
      "float log2 8 = 0x1.800008p+1",   "float exp2 10 = 0x1.ffffdp+9",
      "float div 3 1 = 0x1.800006p+1",  "float atan 0x1p-20 = 0x1.004p-20"};
  expect("bound", over, relaxed);
  expect("none",
         {"float sin 0x1p-100 = 0x1p-11", "float sin 0 = -0x1p-11", "float sinpi 1 = -0",
          "float cospi 1 = -0x1.ffcp-1", "float log 1 = 0x1p-21", "float exp2 10 = 0x1.ffffd2p+9",
          "float exp 0 = 0x1.000002p+0"},
         relaxed);
  expect("nan", {"float cos 3 = nan"}, relaxed);
  expect("outside-domain",
         {"float sin 0x1.921fb6p+1 = 7", "float div 0x1p63 1 = 7", "float recip 0x1p127 = 7",
          "float log -1 = 7", "float exp 100 = 7", "float atan inf = 7", "float fma 1 1 nan = 7"},
         relaxed);
  for (const char* unjudged : {"float tan 4 = 7", "double sin 1 = 7", "half add 1 1 = 7"})
    CHECK(verdict(unjudged, relaxed).status == Status::measured);
  for (const char* disputed : {"float tan 1 = 7", "float add 1 1 = 7", "float frexp 8 = 0.5,7"})
    CHECK(verdict(disputed, relaxed).dispute == Dispute::finite_math);
  for (const std::string& statement : over) {
    CHECK(verdict(statement, {.mode = Mode::relaxed, .has_relaxed_bounds = false}).status ==
          Status::measured);
  }
  expect("none", {"float log2 8 = 0x1.800008p+1"}, {.embedded = true, .mode = Mode::relaxed});
}

TEST_CASE("the embedded profile is looser where it says so") {
  const std::vector<std::string> looser{"float sqrt 9 = 0x1.800008p+1", "float add -0 -0 = 0",
                                        "float mul -1 0 = 0"};
  expect("none", looser, embedded);
  for (const std::string& statement : looser) CHECK(verdict(statement).status == Status::fail);
  expect("zero-sign", {"float sub 1 1 = -0", "double add -0 -0 = 0", "float fma -1 0 -0 = 0"},
         embedded);
  CHECK(verdict("float mad 2 2 2 = 7", embedded).status == Status::measured);

  const Traits finite{.embedded = true, .inf_nan = false};
  expect("outside-domain",
         {"float mul 1e30 1e30 = 1", "float div 0 0 = 1", "float sub inf inf = 0"}, finite);
  expect("rounding", {"float mul 3 3 = 1"}, finite);
  expect("nan", {"float sqrt -1 = 0"}, finite);
}

TEST_CASE("mad is fused or rounded twice, in float only") {
  const std::string call = "float mad 0x1.000002p+0 0x1.000002p+0 -0x1.000004p+0 = ";
  expect("none", {call + "0x1p-46"});
  expect("rounded-twice", {call + "0", "float mad 0x1p+127 2 -0x1p+127 = inf"});
  expect("rounding", {call + "0x1p-47", "float mad 0x1p-70 0x1p-57 0x1p-126 = 0x1p-126"});
  expect("flushed", {"float mad 0x1p-70 0x1p-57 0x1p-126 = 0x1p-126"}, flushing);
  CHECK(verdict("double mad 2 2 2 = nan").status == Status::measured);
  expect("gross-error", {"double mad 2 2 2 = 7"});
  expect("rounded-twice",
         {"double mad 0x1.0000000000001p+0 0x1.0000000000001p+0 -0x1.0000000000002p+0 = 0"});
}

TEST_CASE("a function with no bound is measured, but keeps its prescribed values") {
  CHECK(verdict("float lgamma 3 = 0.7").status == Status::measured);
  expect("gross-error", {"float lgamma 3 = 0.7", "float lgamma 3 = nan", "float native_exp 0 = 2",
                         "float native_log -1 = 0"});
  expect("none", {"float lgamma 3 = 0.6932", "float native_exp 0 = 0x1.000002p+0"});
  expect("prescribed",
         {"float lgamma 2 = 0x1p-30", "float lgamma -3 = 1e30", "float lgamma -inf = -inf"});
  expect("zero-sign", {"float lgamma 1 = -0"});
  expect("nan", {"float lgamma nan = 0"});
}

TEST_CASE("half_ functions have a domain and may always flush") {
  expect("outside-domain", {"float half_sin 65537 = 5", "float native_powr -1 2 = 5"});
  expect("nan", {"float half_powr -1 2 = 5"});
  expect("bound", {"float half_sin 65536 = 5"});
  expect("nan", {"float half_sin inf = 0"});
  expect("flushed", {"float half_exp2 -130 = 0", "float half_log 0x1p-140 = -inf"});
}

TEST_CASE("second outputs are judged") {
  expect("none", {"float sincos 0 = 0,1", "float modf -2 = -0,-2", "float modf -inf = -0,-inf",
                  "float frexp inf = inf,0", "float frexp 0x1p-149 = 0.5,-148",
                  "float fract -0x1p-30 = 0x1.fffffep-1,-1", "float fract -inf = -0,-inf",
                  "float fract -1 = 0,-1", "half fract -0x1p-20 = 0x1.ffcp-1,-1",
                  "float lgamma_r -1 = inf,0", "float lgamma_r -0.5 = 1.2655121,-1",
                  "float lgamma_r nan = nan,1"});
  expect("bound", {"float sincos 1 = 0.84147096,0.5403"});
  expect("zero-sign", {"float modf -0.5 = -0.5,0", "float fract -0 = 0,-0"});
  expect("rounding", {"float fract -0x1p-30 = 1,-1"});
  expect("integer", {"float frexp nan = nan,1", "float lgamma_r 0 = inf,1",
                     "float lgamma_r -0.5 = 1.2655121,1"});
}

TEST_CASE("remquo owes seven bits and the sign of the quotient") {
  expect("none", {"float remquo 300 1 = 0,44", "float remquo 300 1 = 0,300",
                  "float remquo 300 -1 = 0,-172", "float remquo -256 1 = -0,0",
                  "float remquo 5 2 = 1,2", "float remquo 7 2 = -1,4", "float remquo 1 0 = nan,0",
                  "double remquo 0x1.8p+1000 0x1.4p-1070 = -0x0.0000000000004p-1022,77"});
  expect("integer",
         {"float remquo 300 1 = 0,4", "float remquo 300 -1 = 0,44", "float remquo 300 -1 = 0,84",
          "float remquo 256 1 = 0,-128", "float remquo inf 1 = nan,128"});
}

TEST_CASE("ilogb follows the device's own macros") {
  const Traits device{.ilogb_zero = -2147483647, .ilogb_nan = INT32_MIN};
  expect("none",
         {"float ilogb 0 = -2147483647", "float ilogb nan = -2147483648",
          "half ilogb inf = 2147483647"},
         device);
  expect("integer", {"float ilogb 0 = -2147483648", "float ilogb nan = 2147483647"}, device);
  expect("none", {"float ilogb 0 = -2147483647", "float ilogb 0 = -2147483648",
                  "float ilogb nan = 2147483647"});
  expect("integer", {"float ilogb 0 = 0"});
}

TEST_CASE("nextafter steps by one place") {
  expect("none",
         {"float nextafter 1 0 = 0x1.fffffep-1", "float nextafter -1 -2 = -0x1.000002p+0",
          "half nextafter 65504 inf = inf", "double nextafter -inf 0 = -0x1.fffffffffffffp+1023",
          "float nextafter -0x1p-149 1 = -0", "float nextafter 0 -1 = -0x1p-149",
          "float nextafter 0 -0 = -0"});
  expect("exact", {"float nextafter 1 0 = 0x1.fffffcp-1"});
  expect("free-zero-sign", {"float nextafter 0 -0 = 0"});
  expect("zero-sign", {"float nextafter 0 0 = -0"});
}

TEST_CASE("common functions follow their definitions, where those apply") {
  expect("none", {"float clamp nan 1 2 = 1", "float clamp 3 nan 2 = 2", "float clamp -0 0 1 = -0",
                  "float max -0 0 = -0", "float step 1 1 = 1", "float step 1 nan = 1",
                  "float sign nan = 0", "double sign -0 = -0", "float degrees 1 = 0x1.ca5dcp+5",
                  "double radians 180 = 0x1.921fb54442d19p+1"});
  expect("zero-sign", {"float max 0 0 = -0", "float min -0 -0 = 0", "float sign -0 = 0",
                       "float clamp -1 0 1 = -0"});
  expect("nan", {"float clamp nan 1 2 = nan", "float sign nan = nan"});
  expect("bound", {"double radians 180 = 0x1.921fb54442d1bp+1"});
  expect("outside-domain", {"float clamp 0 2 1 = 7", "float max inf 1 = 1", "float min nan 1 = 7",
                            "float mix 0 1 1.5 = 0", "float smoothstep 1 1 1 = nan",
                            "float smoothstep -3e38 3e38 0 = 0"});
}

TEST_CASE("mix and smoothstep have absolute bounds in float alone") {
  expect("none", {"float mix 0 1 0.5 = 0.5009", "float mix -1 1 0.5 = -0.0009",
                  "float smoothstep 0 4 1 = 0.156259", "float smoothstep 0 4 -inf = 0.000009"});
  expect("bound", {"float mix 0 1 0.5 = 0.5011", "float smoothstep 0 4 1 = 0.156261",
                   "float smoothstep 0 4 5 = 0.99998"});
  expect("none", {"float mix 0 1e6 0.5 = 500999"});
  expect("bound", {"float mix 0 1e6 0.5 = 501001"});
  // What cancels is no gross error, but a result that is off beside its terms is.
  expect("none", {"double mix -1 1 0.5 = 1e-16"});
  expect("gross-error", {"double mix -1 1 0.5 = 0.001"});
}

TEST_CASE("dot and cross are bounded by the square of their largest input") {
  expect("none",
         {"float dot 4,1 1,-4 = 0x3p-19", "float dot 4,1 1,-4 = -0",
          "double dot 4,1 1,-4 = -0x3p-19", "half dot 4,1 1,-4 = 0x3p-6",
          "float cross 1,0,0 0,1,0 = 0x3p-23,0,1", "float cross 1,0,0,9 0,1,0,9 = 0,0,1,0"});
  expect("bound", {"float dot 4,1 1,-4 = 0x3.1p-19", "double dot 4,1 1,-4 = 1",
                   "float cross 1,0,0 0,1,0 = 0,0x3.1p-23,1", "float cross 1,0,0 0,1,0 = 0,0,-1"});
  expect("prescribed", {"float cross 1,0,0,9 0,1,0,9 = 0,0,1,0x1p-30"});
  expect("outside-domain", {"float dot 1e30,1e30 1e30,-1e30 = nan", "float dot inf 0 = 0"});
  // A product that underflows may be lost, which excuses no more than the smallest normal number.
  expect("none", {"float dot 1e-30 1e-30 = 0", "float dot 1e-30 1e-30 = 0x1p-126"});
  expect("bound", {"float dot 1,1e-30 1,1e-30 = 55", "float dot 1e-30 1e-30 = 0x1p-125"});
  expect("nan", {"float dot nan,1 1,1 = 55", "float mix nan 0.5 0.5 = 55"});
  expect("bound", {"float cross 1,2,3,inf 4,5,6,0 = 7,7,7,0"});
  CHECK(verdict("double dot 1,0x1p300,-0x1p300 1,0x1p300,0x1p300 = 1").ulp == 0);
  CHECK(verdict("float dot 4,1 1,-4 = 1e-6", embedded).status == Status::measured);
}

TEST_CASE("length, distance and normalize neither overflow nor underflow on the way") {
  expect("none", {"float length 0x3p120,0x4p120 = 0x5p120",
                  "double distance 0x3p-1070,0 0,0x4p-1070 = 0x5p-1070", "float length inf,1 = inf",
                  "float normalize 0x3p-149,0 = 1,0", "float normalize 0,-0 = 0,-0",
                  "float normalize -inf,5 = -1,0", "float normalize nan,1,inf = nan,nan,nan",
                  "double normalize 3,4 = 0.6,0.8"});
  expect("infinity", {"float length 0x3p120,0x4p120 = inf"});
  expect("bound", {"float length 0x3p-120,0x4p-120 = 0", "float length 3,4 = 0x1.400008p+2",
                   "half length -1 = -1"});
  expect("nan", {"float normalize 0,0 = nan,nan", "float normalize nan,1 = nan,1",
                 "float normalize inf,1 = nan,0"});
  expect("zero-sign", {"float normalize 0,-0 = 0,0"});
  expect("outside-domain", {"float length inf,nan = inf"});
  CHECK(ulp("double normalize 1,0x1p-600 = 0x1.0000000000001p0,0x1p-600") == 2);
}

TEST_CASE("the fast geometric functions need a sum of squares that float holds") {
  expect("outside-domain",
         {"float fast_length 1e30,1 = inf", "float fast_length 1e-30,0 = 0",
          "float fast_normalize 1e30,1 = 0,0", "float fast_normalize 1e-30,0 = 1e-30,0"});
  expect("bound", {"float fast_length 3,4 = 5.01", "float fast_normalize 1,1e-30 = 1,0",
                   "float fast_normalize 3e-30,4e-30 = 3e-30,0.8"});
  expect("flushed", {"float fast_normalize 1,1e-30 = 1,0"}, flushing);
}

TEST_CASE("true is 1 for a scalar and -1 in a vector") {
  expect("none",
         {"double isless 1 2 = 1", "double isless 1,3 2 = -1,0", "float isnotequal nan nan = 1",
          "float islessgreater nan 1 = 0", "float isequal 0 -0 = 1", "half signbit -nan = 1",
          "float isnormal 0x1p-127 = 0", "float select 1 2 1 = 2", "float select 1,1 2 1,-1 = 1,2",
          "float bitselect 3 -1 -0 = -3"});
  expect("integer", {"double isless 1 2 = -1", "double isless 1,3 2 = 1,0",
                     "double isless 1,3 2 = 4294967295,0", "float isequal 0x1p-149 0 = 1"});
  expect("flushed", {"float isequal 0x1p-149 0 = 1"}, flushing);
}

TEST_CASE("a conversion to an integer rounds by its suffix and saturates on request") {
  expect("none",
         {"float convert_int -2.5 = -2", "float convert_int_rte 2.5 = 2",
          "float convert_int_rtp 0x1p-149 = 1", "float convert_int_rtn -0x1p-149 = -1",
          "float convert_uchar_sat_rte 255.5 = 255", "float convert_uint_sat -inf = 0",
          "half convert_short_sat nan = 0", "float convert_long_sat 0x1p63 = 9223372036854775807",
          "double convert_ulong 0x1p63 = 9223372036854775808",
          "double convert_ulong_sat inf = 18446744073709551615"});
  expect("integer", {"float convert_int_rte 2.5 = 3", "float convert_int_sat nan = -2147483648",
                     "float convert_long_sat 0x1p63 = 9223372036854775806",
                     "double convert_long 0x1p60 = 1152921504606846977",
                     "double convert_ulong 0x1p63 = 9223372036854775807",
                     "float convert_int_rtp 0x1p-149 = 0"});
  expect("outside-domain", {"float convert_int 0x1p31 = 0", "float convert_long 0x1p63 = 0",
                            "float convert_uchar -0.5 = 9", "float convert_int nan = 5"});
  expect("flushed", {"float convert_int_rtp 0x1p-149 = 0"}, flushing);
}

TEST_CASE("a conversion to floating point rounds once, by its suffix") {
  expect("none", {"float convert_from_int 16777217 = 0x1p24",
                  "float convert_from_int_rtp 16777217 = 0x1.000002p24",
                  "float convert_from_int_rtn -16777217 = -0x1.000002p24",
                  "float convert_from_long 1152921573326323713 = 0x1.000002p60",
                  "double convert_from_ulong_rtz 18446744073709551615 = 0x1.fffffffffffffp63",
                  "half convert_from_int 65520 = inf", "half convert_from_int_rtn 99999 = 65504",
                  "double convert_float_rtp 1e-300 = 0x1p-149",
                  "double convert_float_rtp -1e300 = -0x1.fffffep127",
                  "double convert_float_rtn -1e300 = -inf", "half convert_double -0 = -0"});
  expect("rounding", {"float convert_from_long 1152921573326323713 = 0x1p60",
                      "double convert_from_ulong_rtz 18446744073709551615 = 0x1p64",
                      "double vstore_half 0x1.0020000000001p0 = 1"});
  expect("infinity", {"float vstore_half_rtz 1e6 = inf"});
  expect("none",
         {"float convert_from_int 16777219 = 0x1.000002p24",
          "float convert_from_int_rte 16777219 = 0x1.000004p24"},
         toward_zero);
}

TEST_CASE("a half in memory may flush in the embedded profile alone") {
  expect("rounding", {"float vstore_half 0x1p-20 = 0"}, flushing);
  expect("exact", {"float vload_half 0x1p-20 = 0"}, flushing);
  expect("flushed", {"float vstore_half 0x1p-20 = 0", "float vload_half 0x1p-20 = 0"}, embedded);
  expect("flushed", {"float convert_half 0x1p-20 = 0", "float vstore_half_rtp 0x1p-140 = 0"},
         flushing);
  // Each side of a conversion flushes by the traits of its own type.
  expect("rounding", {"double convert_float_rtp 0x1p-1074 = 0"}, {.operand_subnormals = true});
  expect("rounding", {"float convert_half 0x1p-20 = 0"}, {.mode = Mode::ftz});
}

TEST_CASE("an expression is fused or rounded twice, and only the latter with FP_CONTRACT OFF") {
  const std::string call = " 0x1.000002p0 0x1.000002p0 -0x1.000004p0 = ";  // 2^-46 if fused.
  expect("none", {"float mul_add" + call + "0x1p-46", "float mul_add_off" + call + "0",
                  "float mul_add_neg_off" + call + "-0"});
  expect("rounded-twice", {"float mul_add" + call + "0", "float mul_then_add" + call + "0"});
  expect("contracted",
         {"float mul_add_off" + call + "0x1p-46", "float mul_then_add_off" + call + "0x1p-46"});
  expect("rounding", {"float mul_add" + call + "0x1p-47"});
  expect("zero-sign", {"double mul_add_neg 1 1 -1 = 0", "double mul_rsub 1 1 1 = -0"});
  expect("contracted", {"double mul_add_off 0x1p600 0x1p424 -0x1p1023 = 0x1p1023"});
  CHECK(verdict("float mul_add_off" + call + "0x1p-46", {.mode = Mode::mad_enable}).status ==
        Status::measured);
  CHECK(verdict("double mul_add 1 1 1 = 3", {.mode = Mode::mad_enable}).status == Status::measured);
  expect("rounding", {"float mul_add 1 1 1 = 3"}, {.mode = Mode::relaxed});
  expect("none", {"float mul_add 1 1 -1 = -0"}, {.mode = Mode::relaxed});

  // The product is just above a midpoint of half, and rounds to that midpoint in float.
  const std::string narrow = " 0x1.002002p0 0x1.fffffep-1 = ";
  expect("none",
         {"float mul_narrow" + narrow + "0x1.004p0", "float mul_narrow_off" + narrow + "1"});
  expect("rounded-twice", {"float mul_narrow" + narrow + "1"});
  expect("contracted", {"float mul_narrow_off" + narrow + "0x1.004p0"});
}

TEST_CASE(
    "flushing does not lead out of the domain, and a function that moves bits does not flush") {
  expect("bound", {"float distance 0x1p-140 0x1p-140 = 1e30"}, flushing);
  expect("exact", {"float clamp 5 0x1p-140 0x1p-130 = 77", "float select 0x1p-140 1 0 = 0"},
         flushing);
  expect("integer", {"float signbit 0x1p-140 = 1"}, flushing);
  expect("nan", {"float select 1 snan 0 = nan"});
  expect("outside-domain", {"float smoothstep -0x1p-149 0x1.fffffcp-127 0x1.fffffcp-127 = 0"},
         flushing);
}

TEST_CASE("a bound in double holds to the half ulp on both sides of a power of two") {
  expect("none", {"double exp 0x1p-600 = 0x1.ffffffffffffbp-1",
                  "double rsqrt 0x1.0000000000001p0 = 0x1.ffffffffffffep-1"});
  expect("bound", {"double exp 0x1p-600 = 0x1.ffffffffffffap-1",
                   "double exp -0x1p-600 = 0x1.0000000000002p0"});
  // r is just below 1, so its ulp is 2^-53, and the bound of 5 ulp is odd.
  expect("none", {"double tanh 30 = 0x1.0000000000002p0"});
  expect("bound", {"double tanh 30 = 0x1.0000000000003p0"});
}
