// Verdicts kept on disk: what their key depends on, and what becomes of old and damaged files.
#include "host/worker/verdict_cache.hpp"

#include <fstream>
#include <set>

#include "host/os/file.hpp"
#include "reference/standards/standards.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/functions.hpp"

using namespace clprec;
namespace fs = std::filesystem;

namespace {

Verdicts some_verdicts() {
  Tally tally;
  tally.findings[3] = 5;
  tally.histogram[2] = 7;
  tally.worst_rank = 1.5;
  tally.worst = {11, {1, 2}, Finding::bound, 13};
  tally.witnesses = {tally.worst, {17}};
  tally.breaches[{Finding::bound, Region::zero_argument}] = {19, 2.5, tally.worst};
  tally.digest = 23;
  tally.exact_judgements = 29;
  return {{Tally(), tally}, 31};
}

}  // namespace

TEST_CASE("verdicts come back whole, and from a damaged file not at all") {
  const test::TemporaryDirectory directory;
  const VerdictCache cache(directory.path());
  const std::string key(32, 'a');
  CHECK(!cache.find(key));
  cache.keep(key, some_verdicts());
  CHECK(cache.find(key) == some_verdicts());

  const fs::path file = fs::path(directory.path()) / "verdicts" / key;
  const std::string whole = os::whole_file(file);
  fs::copy_file(file, file.parent_path() / std::string(32, 'b'));
  CHECK(!cache.find(std::string(32, 'b')));
  for (std::size_t place = 0; place < whole.size(); place += 7) {
    std::string flipped = whole;
    flipped[place] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, place), whole + '\0'}) {
      std::ofstream(file, std::ios::binary) << damaged;
      CHECK(!cache.find(key));
    }
  }
  cache.keep(key, some_verdicts());
  CHECK(cache.find(key) == some_verdicts());
}

TEST_CASE("trimming the cache keeps what was used last, and files that are not its own") {
  const test::TemporaryDirectory directory;
  const VerdictCache cache(directory.path());
  const fs::path folder = fs::path(directory.path()) / "verdicts";
  for (const char digit : {'1', '2', '3'}) {
    cache.keep(std::string(32, digit), some_verdicts());
    fs::last_write_time(folder / std::string(32, digit),
                        fs::file_time_type::clock::now() - std::chrono::hours('9' - digit));
  }
  std::ofstream(folder / "notes.txt") << "mine";
  CHECK(cache.find(std::string(32, '1')));
  cache.trim(8192);
  CHECK(cache.find(std::string(32, '1')));
  CHECK(!cache.find(std::string(32, '2')));
  CHECK(cache.find(std::string(32, '3')));
  cache.trim(0);
  CHECK(fs::exists(folder / "notes.txt"));
}

TEST_CASE("no two functions, types or devices' traits have one key") {
  std::set<std::string> keys;
  for (const Function& function : test::every_function()) {
    for (const Format* format : all_formats) {
      INFO(function.name);
      if (function.exists_in(*format))
        CHECK(keys.insert(VerdictKey(Rules(function, *format, {})).text()).second);
    }
  }
  for (const Traits& traits : std::initializer_list<Traits>{{.embedded = true},
                                                            {.subnormals = false},
                                                            {.inf_nan = false},
                                                            {.rounding = Rounding::toward_zero},
                                                            {.ilogb_zero = 0},
                                                            {.ilogb_nan = 0},
                                                            {.mode = Mode::spirv},
                                                            {.has_relaxed_bounds = false},
                                                            {.operand_subnormals = false},
                                                            {.opencl = 120},
                                                            {.options = {.enables_mad = true}},
                                                            {.under_test = UnderTest::c_library}})
    CHECK(keys.insert(VerdictKey(Rules(*find_function("exp"), binary32, traits)).text()).second);
}
