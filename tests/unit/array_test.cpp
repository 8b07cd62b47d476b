// Arrays as people save them. tests/scenarios covers the files that NumPy writes.
#include "host/support/arrays/array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "host/tools/compare/comparison.hpp"
#include "reference/numbers/text.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"

using namespace clprec;
using namespace clprec::test;
using namespace std::string_literals;

namespace {

/// Loads a file with this content. Returns its shape and values, or the error message.
std::string read(const std::string& content, const std::string& suffix = "",
                 const std::vector<std::string>& columns = {}) {
  const TemporaryDirectory directory;
  try {
    const Array array = load_array(directory.write("a", content) + suffix, {.columns = columns});
    return fmt::format("{}: {}", shape_text(array.info.shape), fmt::join(array.values, " "));
  } catch (const InputError& error) {
    return error.what();
  }
}

std::string npy(const std::string& header, const std::string& data) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

}  // namespace

TEST_CASE("a table reads the same with any separator, decimal mark, header or encoding") {
  for (const char* text :
       {"1.5,-2\n0.25,1e3\n", "1.5 -2\r0.25 1000", "  1.5\t-2\r\n\r\n0.25\t1E+3\r\n",
        "\xef\xbb\xbfx;y\r\n1,5;-2\r\n0,25;1000;\r\n;\r\n",
        "Run x1, second try\n\na,b\n\"1.5\", \"-2\"\n0.25, 1000 # last\n",
        "sep=;\n1,5;-2\n0,25;1,0e3", " 1.5D+00 -2.0d0\n 0.25 0.1+004\n", "0x1.8p0 -0x2\n+.25 1000.",
        "1,5 -2\n0,25 1000\n", "\"1,5\",-2\n\"0,25\",1000\n", ",0,1\n0,1.5,-2\n1,0.25,1000\n",
        "# a b\n1.5 \xe2\x88\x92\x32\n0.25 1000\n"}) {
    INFO(text);
    CHECK(read(text) == "2 x 2: 1.5 -2 0.25 1000");
  }
  CHECK(read("\xff\xfe"
             "1\0.\0"
             "5\0\r\0\n\0"
             "2\0"s) == "2: 1.5 2");
  CHECK(read("weight in kg\nnan\n-inf\n") == "2: nan -inf");
  CHECK(read("1,5\n2\n") == "2: 1.5 2");
  CHECK(read("1,5\n2,25\n", ":decimal-comma") == "2: 1.5 2.25");
  CHECK(read("1,5\n2,25\n", ":csv") == "2 x 2: 1 5 2 25");
  CHECK(read("a,b\n1,5\n2,25\n") == "2 x 2: 1 5 2 25");
  CHECK(read("day,y,x\nMon,1.5,2\nTue,3,4\n", "", {"x", "y"}) == "2 x 2: 2 1.5 4 3");
  CHECK(read("day,y,x\nMon,1.5,2\nTue,3,4\n", ":y") == "2: 1.5 3");
}

TEST_CASE("a suffix says what the content cannot") {
  CHECK(read("Run 7\nx,y\n1.5,2\n", ":skip=1") == "1 x 2: 1.5 2");
  CHECK(read("Fit\nT at 300 K,y\n1.5,2\n", ":with-header") == "1 x 2: 1.5 2");
  CHECK(read("0,1\n1.5,2.5\n", ":with-header") == "1 x 2: 1.5 2.5");
  CHECK(read("0,1\n1.5,2.5\n", ":no-header") == "2 x 2: 0 1 1.5 2.5");
  CHECK(read("1.5\n\n2.5\n", ":skip-empty") == "2: 1.5 2.5");
  CHECK(read("Mon 1.5 2\nTue 3 4\n", ":3") == "2: 2 4");
  CHECK(read("a;b\n1,234;5\n", ":decimal-comma:1") == "1: 1.234");
  CHECK(read("T at 300 K,y\n1.5,2\n", ":y") == "1: 2");
  CHECK(contains(read("1 2\n", ":3"), "its columns count from 1 to 2"));
}

TEST_CASE("digits in a name do not make a header data") {
  CHECK(read("x1,a[0],accel (m/s^2),time.1,run-2,Na\n1,2,3,4,5,6\n") == "1 x 6: 1 2 3 4 5 6");
  CHECK(read("\"x\"\n\"1\" 1.5\n\"2\" 3.5\n") == "2: 1.5 3.5");
}

TEST_CASE("whatever is left out, or could be meant otherwise, gets a note") {
  const TemporaryDirectory directory;
  const std::map<std::string, std::string> notes{
      {"0,1\n1.5,2.5\n3.5,4.5\n", "may be a header from pandas"},
      {"My run\nx,y\n1.5,2.5\n", "line 1, 'My run', is taken for a title"},
      {"1 2\n\n3 4\n", "empty rows are left out, the first at line 2"},
      {"1.5,2\n,\n", "empty rows are left out"},
      {"x y\n1 1.5 2\n2 3.5 4\n", "may be row names"},
      {"1.234;5\n", "could also group thousands"}};
  for (const auto& [text, note] : notes) {
    INFO(text);
    CHECK(contains(
        fmt::format("{}", fmt::join(load_array(directory.write("a", text)).info.notes, "\n")),
        note));
  }
}

TEST_CASE("a table with one damaged cell never passes for the whole one") {
  const TemporaryDirectory directory;
  std::mt19937 random(7);
  const auto pick = [&random](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  int refused = 0;
  int failed = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const std::string separator = pick({",", ";", "\t", " ", ", "});
    const std::string end = pick({"\n", "\r\n", "\r"});
    const std::size_t width = 1 + random() % 3;
    const bool has_decimal_commas = separator == ";" && width > 1 && random() % 2 == 0;
    const std::vector<std::string> names{"x", "y", "z"};
    const std::string header =
        fmt::format("{}{}", fmt::join(std::span(names).first(width), separator), end);
    std::string top = pick({"", "", fmt::format("My run{0}{0}", end)});
    top += pick({"", header});
    std::vector<std::string> cells((2 + random() % 3) * width);
    for (std::string& cell : cells)
      cell = fmt::format("{}{}{}{}7", pick({"", "-"}), 1 + random() % 98,
                         has_decimal_commas ? ',' : '.', random() % 10);
    const auto write = [&](const char* name) {
      std::string text = top;
      for (std::size_t i = 0; i < cells.size(); ++i)
        text += cells[i] + ((i + 1) % width == 0 ? end : separator);
      return directory.write(name, text);
    };
    const std::string whole = write("whole");
    REQUIRE(load_array(whole).size() == cells.size());
    // Most slips of a reader are in the first row.
    std::string& cell = cells[random() % (random() % 2 == 0 ? width : cells.size())];
    const std::string sound = cell;
    const std::size_t inside = 1 + random() % (cell.size() - 1);
    const std::string before = pick({"", "", "about ", "~", "x", "\"", "-9.5000"});
    const std::string within =
        before.empty() ? pick({"O", "l", " ", "#", "\"", ";", ",", ".", "-", "9", end}) : "";
    const auto garble = [&](std::string number) {
      cell = number.insert(inside, within).insert(0, before);
    };
    garble(sound);
    const std::string garbled = write("garbled");
    // A reader that dropped the garbled row would pass two files that differ only there.
    garble(sound.substr(0, sound.size() - 1) + "3");
    const std::string twin = write("twin");
    cell = pick({"", "\"\"", "NA", "?", "*****", "-", "error", "#N/A", "nan", "#" + sound,
                 sound + "kg", fmt::format("{}{}1", sound, separator), sound.substr(0, inside)});
    for (const std::array<std::string, 2>& pair :
         {std::array{garbled, whole}, {garbled, twin}, {write("replaced"), whole}}) {
      INFO(read_file(pair[0]) << "against" << end << read_file(pair[1]));
      std::uint64_t mismatches = 0;
      try {
        mismatches = compare_files(pair, std::nullopt, nullptr, {}).mismatches();
      } catch (const InputError&) {
        ++refused;
        continue;
      }
      REQUIRE(mismatches != 0);
      ++failed;
    }
  }
  CHECK(refused > 1000);
  CHECK(failed > 50);
}

TEST_CASE("a line's end may fall on the edge of a buffer") {
  for (int padding = 0; padding < 4; ++padding) {
    std::string text(padding, ' ');
    for (int i = 0; i < 30000; ++i) text += "1\r\n";
    CHECK(contains(read(text + "x"), "line 30001: 'x' is not a number"));
  }
}

TEST_CASE("an ambiguous or broken file is refused with its line and cause") {
  const std::map<std::string, std::string> causes{
      {"1,5\n2,25\n", "line 1: '1,5' could be two numbers"},
      {"1,234;5\n2,500;6\n", "line 1: in '1,234' the comma could mark decimals or thousands"},
      {"1,5;1.234\n", "decimal mark is ','"},
      {"1.234,5;1\n", "marks between thousands"},
      {"1 2\n3\n4 5\n", "line 2: it has 1 value, but the table has 2"},
      {"x,y\n1.5,\n2.5,\n", "line 2: it has 1 value"},
      {"1.5,,2\n", "line 1: a cell is empty"},
      {"NA\n1\n", "line 1: 'NA' is not a number"},
      {"1O.5\n1\n", "line 1: '1O.5' is not a number"},
      {"x,1.5\n1,2.5\n", "line 1: 'x' is not a number"},
      {"1\n#DIV/0!\n2\n", "line 2: '#DIV/0!' is not a number"},
      {"1\n1e999\n", "line 2: '1e999' is not a number that a double holds"},
      {"a,b\n", "no numbers"},
      {"", "no numbers"},
      {"\0\0\x80\x3f"s, "as in FILE:float"},
      {"PK\3\4", "archive"},
      {npy("{'descr': '<U2', 'fortran_order': False, 'shape': (1,)}", "12345678"), "type '<U2'"},
      {"x\n1.5\n\"\"\n2.5\n", "line 3: the row is empty, so a value is missing"},
      {"x\n1.5\n2.5\n\"\"\n", "line 4: the row is empty"},
      {"\"\"\n1.5\n", "line 1: the row is empty"},
      {"1.5\n\n2.5\n", "line 2: the row is empty"},
      {"x,y\n1.5,2\n,\n3,4\n", "line 3: the row is empty"},
      {"x\nabout 1.5\n0.125\n", "line 2: "},
      {"x\nerror\n0.125\n", "line 2: 'error' is not a number"},
      {"day,y\nMon,\nTue,1.5\n", "line 2: it has 1 value"},
      {"Run 7\n1.5,2\n3,4\n", "add :skip=1"},
      {"2024\nx\n1.5\n", "header below a title, add :skip=1"},
      {npy("{'descr': '<f4', 'fortran_order': False, 'shape': (3,)}", "12345678"), "cut short"},
      {npy("{'descr': '<f4', 'fortran_order': False, 'shape': (1,)}", "12345678"),
       "more than one array"},
      {npy("{'descr': '<f4', 'fortran_order': True, 'shape': (4294967296, 4294967296)}", ""),
       "too large"}};
  for (const auto& [text, cause] : causes) {
    INFO(read(text));
    CHECK(contains(read(text), cause));
  }
  CHECK(read("\0\0\x80\x3f"s, ":float") == "1: 1");
  CHECK(contains(read("12345", ":float"), "no whole number"));
  CHECK(contains(read("1\n", ":flaot"), "is no type"));
}

TEST_CASE("an array's name may end in a suffix, unless a file has the whole name") {
  const TemporaryDirectory directory;
  CHECK(array_path(directory / "a.bin:float") == directory / "a.bin");
  CHECK(array_path(directory / "a.bin") == directory / "a.bin");
  const std::string with_colon = directory.write("12:30", "1\n");
  CHECK(array_path(with_colon) == with_colon);
  CHECK(array_path(with_colon + ":csv") == with_colon);
}

TEST_CASE("a mutated file is read or refused, and never crashes the reader") {
  std::mt19937 random(3);
  for (
      const std::string& text :
      {"Title\nx;y\n1,5;-2\n\n0,25;1D3\n"s, "1.5, 2, 0x1p3\r\n4, 5, nan # note\r\n"s,
       "(1+2j) (3, 4)\n5 6-7i\n"s,
       "%%MatrixMarket matrix coordinate real symmetric\n% note , 1 , 2 , 3 , 4 , 5 , 6 , 7\n2 2 2\n1 1 1.5\n2 1 -2\n"s,
       npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", "aabbccddeeff")}) {
    int accepted = 0;
    for (int i = 0; i < 1000; ++i) accepted += fuzz::array(fuzz::mutated(text, random)) ? 1 : 0;
    CHECK(accepted > 10);
    CHECK(accepted < 1000);
  }
  for (int i = 0; i < 300; ++i)
    CHECK(fuzz::program_log(
        fuzz::mutated("step 1: e=-1.5D+00, v1.2.3 0x1p-3 nan .5. \xe2\x88\x92\n", random)));
}
