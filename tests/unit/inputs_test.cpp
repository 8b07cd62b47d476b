#include <set>

#include "host/sweep/schedule.hpp"
#include "reference/inputs/input_set.hpp"
#include "reference/judge/exact.hpp"
#include "tests/support/catch.hpp"

using namespace clprec;

namespace {

InputSet inputs_of(const char* name, const Format& format, Effort effort = Effort::quick,
                   std::uint64_t seed = 0) {
  return {*find_function(name), format, effort, seed};
}

template <class Test>
int count_hard(const char* name, const Format& format, Test test) {
  const Rules rules(*find_function(name), format, {});
  const InputSet inputs = inputs_of(name, format);
  int count = 0;
  for (std::uint64_t i = 0; i < inputs.hard_count(); ++i)
    count += test(rules, rules.decode_arguments(inputs.at(i))) ? 1 : 0;
  return count;
}

bool has_hard(const char* name, const Format& format, double magnitude) {
  return count_hard(name, format, [=](const Rules&, const Arguments& a) {
           return std::abs(a[0]) == magnitude;
         }) > 0;
}

}  // namespace

TEST_CASE("the families find the known hardest inputs") {
  // The double and the float nearest to a multiple of pi/2.
  CHECK(has_hard("cos", binary64, 6381956970095103 * 0x1p797));
  CHECK(has_hard("tan", binary32, 16367173 * 0x1p72));
  // The last arguments before overflow, and lgamma's first negative root.
  CHECK(has_hard("exp", binary32, 0x1.62e42ep+6));
  CHECK(has_hard("sinh", binary64, 0x1.633ce8fb9f87dp+9));
  CHECK(has_hard("tgamma", binary64, 0x1.573fae561f647p+7));
  CHECK(has_hard("lgamma", binary64, 0x1.3a7fc9600f86cp+1));
}

TEST_CASE("correctly rounded functions meet ties, and fma meets traps for double rounding") {
  const auto ties = [](const Rules& rules, const Arguments& a) {
    return std::abs(exact_truth(rules, a)[0].low) == 0.5;
  };
  for (const Format* format : all_formats) {
    for (const char* name : {"add", "mul", "fma", "ldexp"}) {
      INFO(name << " " << format->name);
      CHECK(count_hard(name, *format, ties) > 100);
    }
  }
  const auto trap = [](const Rules& rules, const Arguments& a) {
    const double once = exact_truth(rules, a)[0].rounded(binary32, Rounding::nearest_even).value();
    return !same_value(once, binary32.round(a[0] * a[1] + a[2]));
  };
  CHECK(count_hard("fma", binary32, trap) > 100);
}

TEST_CASE("each effort has its promised size") {
  CHECK(inputs_of("pow", binary64).size() >= 1 << 12);
  CHECK(inputs_of("pow", binary64, Effort::standard).size() >= 1 << 18);
  for (const Function& function : catalogue()) {
    for (const Format* format : all_formats) {
      const bool unary = function.arguments.size() == 1;
      const bool half_pair =
          function.arguments == std::vector{Kind::real, Kind::real} && format == &binary16;
      const std::uint64_t all = unary && format == &binary16 ? 1 << 16 : std::uint64_t{1} << 32;
      INFO(function.name << " " << format->name);
      CHECK(InputSet::bulk_size(function, *format, Effort::exhaustive) >=
            ((unary && format->narrow()) || half_pair ? all : 1 << 28));
    }
  }
  CHECK(inputs_of("exp", binary16, Effort::standard).exhaustive());
  CHECK_FALSE(inputs_of("ldexp", binary16, Effort::exhaustive).exhaustive());
}

TEST_CASE("an enumeration counts through every pair of halves") {
  const InputSet inputs = inputs_of("atan2", binary16, Effort::exhaustive);
  CHECK(inputs.size() - inputs.enumeration_begin() == std::uint64_t{1} << 32);
  CHECK(inputs.at(inputs.enumeration_begin() + 0x12345678) == ArgumentBits{0x5678, 0x1234, 0});
  CHECK(inputs.at(inputs.size() - 1) == ArgumentBits{0xffff, 0xffff, 0});

  std::array<std::vector<std::byte>, 2> columns{std::vector<std::byte>(2 * granule),
                                                std::vector<std::byte>(2 * granule)};
  for (const std::uint64_t first : {std::uint64_t{0}, inputs.enumeration_begin() + 5 * granule}) {
    inputs.fill(first, granule, {columns[0].data(), columns[1].data()});
    for (std::size_t i = 0; i < granule; ++i) {
      REQUIRE(inputs.at(first + i) == ArgumentBits{load_bits(columns[0].data(), 2, i),
                                                   load_bits(columns[1].data(), 2, i), 0});
    }
  }
}

TEST_CASE("vectors hold both mixed and like magnitudes, with full significands") {
  const InputSet inputs = inputs_of("sin", binary64, Effort::standard);
  int mixed = 0;
  int alike = 0;
  int odd = 0;
  for (std::uint64_t first = inputs.size() - 16000; first < inputs.size(); first += 16) {
    std::set<Bits> exponents;
    for (int lane = 0; lane < 16; ++lane)
      exponents.insert(inputs.at(first + lane)[0] >> 52 & 0x7ff);
    alike += exponents.size() == 1 ? 1 : 0;
    mixed += *exponents.rbegin() - *exponents.begin() > 100 ? 1 : 0;
    odd += static_cast<int>(inputs.at(first)[0] & 1);
  }
  CHECK(mixed > 600);
  CHECK(alike > 200);
  CHECK(odd > 400);
}

TEST_CASE("inputs depend on the seed and the generator's version alone") {
  const auto fingerprint = [](std::uint64_t seed) {
    std::uint64_t hash = 0;
    for (const Function& function : catalogue()) {
      for (const Format* format : all_formats) {
        if (!function.exists_in(*format)) continue;
        const InputSet inputs(function, *format, Effort::quick, seed);
        for (std::uint64_t i = 0; i < inputs.size(); ++i) {
          for (const Bits bits : inputs.at(i))
            hash = std::rotl(hash, 23) * 0x9e3779b97f4a7c15 + bits;
        }
      }
    }
    return hash;
  };
  // If the inputs have changed on purpose, raise generator_version and record the new value.
  CHECK(generator_version == 1);
  CHECK(fingerprint(0) == 0x5ef77084533bd4a1);
  CHECK(inputs_of("exp", binary32, Effort::quick, 1).at(12000) !=
        inputs_of("exp", binary32).at(12000));
}

TEST_CASE("launches cover each input once, and are sized by their time") {
  const InputSet inputs = inputs_of("exp", binary32, Effort::exhaustive);
  for (const double seconds_per_input : {1e-9, 30e-6}) {
    Schedule schedule(inputs, 1 << 20);
    std::map<std::uint64_t, std::size_t> chunks;
    std::size_t largest = 0;
    int wrong = 0;
    while (const auto chunk = schedule.next()) {
      const bool crosses =
          !chunk->enumerate_from && chunk->first + chunk->size > inputs.enumeration_begin();
      if (!chunks.emplace(chunk->first, chunk->size).second || crosses ||
          chunk->size > schedule.capacity(*chunk))
        ++wrong;

      largest = std::max(largest, chunk->size);
      schedule.record(*chunk, seconds_per_input * static_cast<double>(chunk->size));
    }
    std::uint64_t covered = 0;
    for (const auto& [first, size] : chunks) {
      if (first != covered) ++wrong;
      covered += size;
    }
    CHECK(wrong == 0);
    CHECK(covered - inputs.size() < granule);
    CHECK(largest == (seconds_per_input < 1e-6 ? (1 << 20) / granule * granule : granule));
  }
}
