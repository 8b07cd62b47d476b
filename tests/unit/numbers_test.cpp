#include <cfenv>
#include <cstdio>

#include "reference/inputs/random.hpp"
#include "reference/numbers/big.hpp"
#include "reference/numbers/text.hpp"
#include "tests/support/catch.hpp"

using namespace clprec;

namespace {

double parse(const Format& format, const std::string& text) {
  return format.decode(parse_number(Kind::real, format, text).bits);
}

}  // namespace

TEST_CASE("every half survives decoding, and has its neighbours in order") {
  int wrong = 0;
  for (Bits bits = 0; bits < 0x10000; ++bits) {
    const double value = binary16.decode(bits);
    if (binary16.encode(value) != bits) ++wrong;
    if (bits < 0x7c00 && binary16.step(value, 1) != binary16.decode(bits + 1)) ++wrong;
  }
  CHECK(wrong == 0);
  CHECK(binary16.decode(0x7bff) == 65504);
  CHECK(binary16.decode(0x8001) == -0x1p-24);
  CHECK(is_signalling(binary16.decode(0x7d00)));
}

TEST_CASE("rounding to float agrees with the processor and with MPFR") {
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    // Short significands make ties.
    const Bits bits = random.magnitude(binary64, random.between(-155, 127)) &
                      (i % 2 == 0 ? ~Bits{0} : ~Bits{0} << 28);
    const double value = std::bit_cast<double>(bits) * random.sign();
    INFO(to_hex(Kind::real, binary64, bits));
    REQUIRE(same_value(binary32.round(value), static_cast<float>(value)));
    for (const Rounding mode : {Rounding::nearest_even, Rounding::toward_zero}) {
      Big exact(value);
      REQUIRE(same_value(locate(binary32, exact, 0).rounded(binary32, mode).value(),
                         binary32.round(value, mode)));
    }
  }
}

TEST_CASE("hex floats are spelled alike with every version of fmt") {
  CHECK(to_hex(0.0) == "0x0p+0");
  CHECK(to_hex(-0.0) == "-0x0p+0");
  CHECK(to_hex(0x1p-1074) == "0x0.0000000000001p-1022");
  CHECK(to_hex(-0x1.fffffffffffffp+1023) == "-0x1.fffffffffffffp+1023");
}

TEST_CASE("numbers read back from hex and from decimal, and the hex is C's") {
  Random random(2);
  for (const Format* format : all_formats) {
    for (int i = 0; i < 2000; ++i) {
      const Bits bits =
          random.magnitude(*format, random.between(format->least_ulp_exponent(), format->emax)) |
          (random.next() & format->sign_bit());
      const std::string hex = to_hex(Kind::real, *format, bits);
      REQUIRE(std::strtod(hex.c_str(), nullptr) == format->decode(bits));
      REQUIRE(parse_number(Kind::real, *format, hex).bits == bits);
      REQUIRE(parse_number(Kind::real, *format, to_decimal(Kind::real, *format, bits)).bits ==
              bits);
    }
  }
  CHECK(to_decimal(Kind::real, binary32, binary32.encode(0.1F)) == "0.1");
}

TEST_CASE("a decimal is rounded once") {
  // Just above the midpoint of 1 and its successor. By way of a double it would tie down to 1.
  CHECK(parse(binary32, "1.00000005960464477539062500000000000000000000000000001") ==
        0x1.000002p+0);
  CHECK(parse(binary32, "1.000000059604644775390625") == 1);
  CHECK(parse(binary16, "65520") == infinity);
  CHECK(parse(binary64, "1e999999999999999999999") == infinity);
  CHECK(same_value(parse(binary64, "-1e-999999999999999999999"), -0.0));
  CHECK_FALSE(parse_number(Kind::real, binary32, "0.1").exact);
}

TEST_CASE("numbers may be written as people write them") {
  for (const char* text :
       {"1.5", "+1.5", " 1.5 ", "15E-1", "0X1.8P0", "0x1.8", "1.5f", "0x1.8p+0F", ".15e1"}) {
    INFO(text);
    CHECK(parse(binary32, text) == 1.5);
  }
  CHECK(parse(binary32, "-Infinity") == -infinity);
  CHECK(parse(binary32,
              "\xe2\x88\x92"
              "2") == -2);
  CHECK(decode(Kind::integer, binary32,
               parse_number(Kind::integer, binary32, "-2147483648").bits) == -0x1p31);
}

TEST_CASE("malformed numbers are refused") {
  for (const char* text : {"", "-", ".", "1e", "1.2.3", "0x", "0x1p", "--1", "1 2", "1@2", "0b1",
                           "nan(1)", "infx", "1,5", "e5"}) {
    INFO(text);
    CHECK_THROWS_AS(parse(binary32, text), InputError);
  }
  CHECK_THROWS_AS(parse(binary32, std::string(longest_number + 1, '1')), InputError);
  for (const char* text : {"2147483648", "-2147483649", "1.5", "", "0x"}) {
    CHECK_THROWS_AS(parse_number(Kind::integer, binary32, text), InputError);
  }
  CHECK_THROWS_AS(parse_number(Kind::code, binary16, "65536"), InputError);
}

TEST_CASE("random text is a number or an InputError") {
  Random random(3);
  const std::string alphabet = "0123456789abefinpxs.+- @\xff";
  int numbers = 0;
  for (int i = 0; i < 20000; ++i) {
    std::string text;
    for (int n = random.between(0, 7); n > 0; --n)
      text += alphabet[random.next() % alphabet.size()];
    try {
      const double value = parse(binary64, text);
      INFO(text);
      if (!std::isnan(value)) REQUIRE(value == std::strtod(text.c_str(), nullptr));
      ++numbers;
    } catch (const InputError&) {
      continue;
    }
  }
  CHECK(numbers > 1000);
}

TEST_CASE("the judge takes back a floating-point environment that a driver changed") {
  std::fesetround(FE_UPWARD);
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);  // Flush results and operands.
#endif
  reset_floating_point_environment();
  const volatile double tiny = 0x1p-1074;
  CHECK(tiny + 1 == 1);
  CHECK(std::bit_cast<Bits>(tiny + tiny) == 2);
}
