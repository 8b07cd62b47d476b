// The catalogue against the specification's tables, as copied to tests/data/bounds.csv.
#include <set>

#include "reference/catalogue/function.hpp"
#include "tests/support/catch.hpp"

using namespace clprec;
using namespace clprec::test;

namespace {

std::string cell_of(const Bound& bound) {
  if (bound.form == Bound::Form::absent) return "n/a";
  const std::map<std::string, std::string> cells{{"correctly rounded", "cr"},
                                                 {"fused or twice rounded", "rule"}};
  const std::string text = bound.describe();
  return cells.contains(text) ? cells.at(text) : split(text, ' ')[0];
}

}  // namespace

TEST_CASE("every math function has the bounds and the signature of the specification") {
  const std::set<std::string> common_and_geometric{
      "clamp",       "cross",          "degrees", "distance",   "dot", "fast_distance",
      "fast_length", "fast_normalize", "length",  "max",        "min", "mix",
      "normalize",   "radians",        "sign",    "smoothstep", "step"};
  std::size_t seen = 0;
  for (auto row : read_table("bounds.csv", ',')) {
    if (common_and_geometric.contains(row["function"])) continue;
    INFO(row["function"]);
    const Function* function = find_function(row["function"]);
    REQUIRE(function != nullptr);
    ++seen;
    CHECK(split(row["signature"], ';').size() ==
          function->arguments.size() + function->outputs.size() - 1);
    for (const Format* format : all_formats) {
      for (const bool embedded : {false, true}) {
        std::string wanted =
            row.at("f" + std::to_string(8 * format->bytes) + (embedded ? "_embedded" : "_full"));
        if (wanted == "impl" || wanted == "undefined") wanted = "none";
        CHECK(cell_of(function->bound(format->type, embedded)) == wanted);
      }
    }
  }
  CHECK(seen == catalogue().size());
}
