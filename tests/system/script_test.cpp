// Scripts of steps, in a worker of PoCL.
#include "host/runner/script.hpp"

#include "tests/support/planting.hpp"

namespace clprec {
namespace {

DriverPool pool_of_pocl() {
  return {{{.source = test::pocl, .library = test::pocl, .origin = Icd::Origin::given}},
          default_timeout,
          CLPREC_PROGRAM};
}

}  // namespace

TEST_CASE("a buffer of any size holds what a script put there") {
  const DriverPool drivers = pool_of_pocl();
  Script script(drivers.targets().at(0));
  for (const std::size_t size :
       std::vector<std::size_t>{0, 1, 15, 16, 17, 2 * Script::part_bytes + 3}) {
    std::string content(size, '\0');
    for (std::size_t i = 0; i < size; ++i) content[i] = static_cast<char>(i % 251);
    CHECK((script.read(script.holding(content)) == content));
    CHECK((script.read(script.create(size, 'x')) == std::string(size, 'x')));
  }
}

TEST_CASE("no buffer outlives its script, even if its release was never sent") {
  const DriverPool drivers = pool_of_pocl();
  const Target& target = drivers.targets().at(0);
  for (const bool releases : {false, true}) {
    BufferRange range;
    {
      Script script(target);
      range = script.holding("data");
      script.finish();
      CHECK(Script(target).read(range) == "data");
      if (releases) script.release(range.buffer);
    }
    CHECK_THROWS_AS(Script(target).read(range), WorkerLost);
  }
}

}  // namespace clprec
