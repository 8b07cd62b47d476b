#include <protozero/pbf_writer.hpp>

#include "host/recording/trace_file.hpp"
#include "host/recording/version_1.hpp"
#include "host/trace/box.hpp"
#include "host/trace/step_bytes.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"

namespace clprec {
namespace {

using namespace std::string_literals;

std::string bytes_of_steps(const std::vector<Step>& steps) {
  std::string bytes;
  for (const Step& step : steps) append_step(step, bytes);
  return bytes;
}

/// One step of each kind that a trace has.
std::vector<Step> steps_of_a_trace() {
  return {
      step::Piece{"12345678"},
      step::Device{"platform", "device", "1.0"},
      step::Program{1, {{"kernel void k() {}", "-DN=1"}}, {{"a.h", "int x;"}}, "/home", true},
      step::Create{5, 16, BufferHome::host},
      step::Write{{{5, 0, 8}, {sizeof(TraceHeader)}}},
      step::Fill{{5, 8, 8}, "abcd"},
      step::Copy{{5, 8, 4}, {5, 0, 4}},
      step::Refusal{{.kernel = "k"}},
      step::Launch{
          1, "k", {4, 6}, {2, 3}, {{{5, 0, 16}}, {}, {.value = "ab"}, {.local_bytes = 9}}, {7, 0}},
      step::Read{{{5, 0, 8}, {sizeof(TraceHeader)}}},
      step::Release{5},
      step::Gap{"an image"},
      step::End{256}};
}

/// The same in version 1: kind, id, range, from, pieces, sources, files, first_item, global, local,
/// arguments and text.
std::vector<std::string> steps_of_version_1() {
  const auto zeros = [](std::size_t count) { return std::string(count, '\0'); };
  return {zeros(15) + "\01012345678",
          "\1" + zeros(14) + "\23platform\ndevice\n1.0",
          "\2\1\0\0\1"s + zeros(4) + "\1\5-DN=1\22kernel void k() {}\1\3a.h\6int x;" + zeros(4) +
              "\5/home",
          "\3\2\5\0\20"s + zeros(11),
          "\5\0\5\0\10\0\0\0\1\30"s + zeros(7),
          "\6\0\5\10\10"s + zeros(10) + "\4abcd",
          "\7\0\5\0\4\5\10\4"s + zeros(8),
          "\12\1" + zeros(13) + "\1k",
          "\10\1" + zeros(9) + "\2\7\0\2\4\6\2\2\3\4\5\0\20\0\0\0\0\0\0\0\0\2ab\0\0\11\0\1k"s,
          "\11\0\5\0\10\0\0\0\1\30"s + zeros(7),
          "\4\0\5"s + zeros(13),
          "\12" + zeros(14) + "\10an image",
          "\13\200\2" + zeros(14)};
}

}  // namespace

TEST_CASE("A step reads back as it was written, and a part of one does not read") {
  for (const Step& step : steps_of_a_trace()) {
    const std::string bytes = bytes_of_steps({step});
    std::string_view rest = bytes;
    const std::optional<Step> read = take_step(rest);
    REQUIRE(read);
    CHECK(rest.empty());
    CHECK(bytes_of_steps({*read}) == bytes);
    CHECK(starts_piece(bytes[0]) == (step.as<step::Piece>() != nullptr));
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      std::string_view part = std::string_view(bytes).substr(0, size);
      CHECK_FALSE(take_step(part));
    }
  }
}

TEST_CASE("The kinds and fields of steps keep the numbers that files hold") {
  // As docs/trace-format.md has them. Each starts with its number times 8, plus 2 if it has a
  // length.
  const std::string launch =
      "\x4a\x48\x08\x01\x12\x01k\x18\x04\x18\x06\x20\x02\x20\x03"
      "\x2a\x0c\x0a\x06\x08\x05\x10\x00\x18\x10\x12\x00\x18\x00"s;
  const std::string bytes = bytes_of_steps({steps_of_a_trace()[8]});
  CHECK(bytes.substr(2, launch.size() - 2) == launch.substr(2));
  std::vector<int> kinds;
  for (const Step& step : steps_of_a_trace()) kinds.push_back(bytes_of_steps({step})[0] >> 3);
  CHECK(kinds == std::vector{1, 2, 3, 4, 6, 7, 8, 12, 9, 10, 5, 11, 13});
}

TEST_CASE("A field that a later version adds is skipped, and a missing one has its default") {
  std::string bytes;
  {
    protozero::pbf_writer file(bytes);
    protozero::pbf_writer create(file, 4);
    create.add_string(40, "a later field");
    create.add_uint64(2, 16);
    create.add_double(41, 1.5);
    create.add_uint64(1, 5);
  }
  std::string_view rest = bytes;
  CHECK(bytes_of_steps({take_step(rest).value()}) ==
        bytes_of_steps({step::Create{5, 16, BufferHome::unstated}}));
}

TEST_CASE("Each kind of step of version 1 becomes today's") {
  const std::vector<std::string> old = steps_of_version_1();
  const std::vector<Step> wanted = steps_of_a_trace();
  REQUIRE(old.size() == wanted.size());
  for (std::size_t i = 0; i < old.size(); ++i) {
    CAPTURE(i);
    std::string_view rest = old[i];
    const std::optional<Step> step = take_step_of_version_1(rest);
    REQUIRE(step);
    CHECK(rest.empty());
    CHECK(bytes_of_steps({*step}) == bytes_of_steps({wanted[i]}));
  }
}

TEST_CASE("Every kind of step reads back with all its fields empty") {
  []<std::size_t... kinds>(std::index_sequence<kinds...>) {
    for (const Step& step : {Step(std::in_place_index<kinds>)...}) {
      const std::string bytes = bytes_of_steps({step});
      std::string_view rest = bytes;
      CHECK(take_step(rest).value().index() == step.index());
    }
  }(std::make_index_sequence<std::variant_size_v<StepKinds>>());
}

TEST_CASE("A trace cannot hold the steps of a script") {
  CHECK_FALSE(fuzz::trace_steps(bytes_of_steps({step::Create{5, 16}, step::Digest{{5, 0, 16}}})));
  CHECK(fuzz::trace_steps(bytes_of_steps({step::Create{5, 16}, step::Read{{{5, 0, 16}}}})));
}

TEST_CASE("An image must lie within its buffer") {
  const auto accepts = [](const ImageShape& shape) {
    return fuzz::trace_steps(
        bytes_of_steps({step::Program{1, {{"kernel void k() {}"}}}, step::Create{5, 56},
                        step::Launch{.program = 1,
                                     .kernel = "k",
                                     .global = {1},
                                     .arguments = {{{5, 0, 56}}},
                                     .images = {{0, shape}}}}));
  };
  // Two-dimensional, with one float in a pixel.
  const auto floats = [](std::uint64_t width, std::uint64_t height, std::uint64_t pitch) {
    return ImageShape{0x10F1, 0x10B0, 0x10DE, width, height, 1, pitch};
  };
  CHECK(accepts(floats(7, 2, 0)));
  CHECK(accepts(floats(6, 2, 32)));
  CHECK_FALSE(accepts(floats(7, 2, 32)));
  CHECK_FALSE(accepts(floats(7, 2, 4)));
  CHECK_FALSE(accepts(floats(0, 2, 0)));
  CHECK_FALSE(accepts(floats(4, (std::uint64_t{1} << 60) + 1, 0)));
  CHECK_FALSE(accepts({0x10F1, 0x10B0, 7, 1, 1}));
}

TEST_CASE("Rows that adjoin in both boxes are one run") {
  const auto runs = [](const ByteBox& a, const ByteBox& b) {
    std::vector<std::array<std::size_t, 3>> all;
    for_each_run(a, b, [&all](auto... run) { all.push_back({run...}); });
    return all;
  };
  using Runs = std::vector<std::array<std::size_t, 3>>;
  const ByteBox slices = ByteBox::at({0, 1, 0}, {2, 2, 2}, 2, 8);
  CHECK(runs(slices, slices.packed()) == Runs{{2, 0, 4}, {10, 4, 4}});
  CHECK(runs(slices.packed(), slices.packed()) == Runs{{0, 0, 8}});
  CHECK(gathered("abcdefghijklmn", slices) == "cdefklmn");
  CHECK(slices.end() == 14);
}

TEST_CASE("Changed steps of a trace are read or refused") {
  std::string old;
  for (const std::string& step : steps_of_version_1()) old += step;
  for (const std::string& steps : {bytes_of_steps(steps_of_a_trace()), old}) {
    REQUIRE(fuzz::trace_steps(steps));
    std::mt19937 random(1);
    constexpr int tries = 1500;
    int accepted = 0;
    for (int i = 0; i < tries; ++i) {
      std::string changed = steps;
      for (auto edits = 1 + random() % 3; edits > 0; --edits)
        changed[random() % changed.size()] = static_cast<char>(random() >> random() % 32);
      accepted += fuzz::trace_steps(changed) ? 1 : 0;
    }
    CHECK(accepted > tries / 50);
    CHECK(accepted < tries - tries / 10);
  }
}

}  // namespace clprec
