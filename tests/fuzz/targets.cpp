#include "tests/fuzz/targets.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "host/model/json.hpp"
#include "host/recording/trace_file.hpp"
#include "host/recording/version_1.hpp"
#include "host/report/diff.hpp"
#include "host/report/documents.hpp"
#include "host/report/known/known_file.hpp"
#include "host/report/load.hpp"
#include "host/report/merge.hpp"
#include "host/report/summary/summary.hpp"
#include "host/runner/inputs_file.hpp"
#include "host/runner/skips.hpp"
#include "host/support/arrays/array.hpp"
#include "host/tools/compare/logs.hpp"
#include "host/trace/step_bytes.hpp"
#include "reference/formula/exact_formula.hpp"
#include "reference/numbers/text.hpp"
#include "reference/standards/standards.hpp"

namespace clprec::fuzz {
namespace {

void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

template <class Work>
bool accepts(Work work) {
  try {
    work();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

bool accepts_file(const std::string& bytes, const std::function<void(const std::string&)>& read) {
  const int file = memfd_create("input", 0);
  expect(write(file, bytes.data(), bytes.size()) == std::ssize(bytes), "cannot write the file");
  const bool accepted = accepts([&] { read("/proc/self/fd/" + std::to_string(file)); });
  close(file);
  return accepted;
}

}  // namespace

bool saved_run(const std::string& bytes) {
  std::vector<Run> runs(1);
  Run& run = runs[0];
  if (!accepts([&] { run = parse_run(bytes); })) return false;
  const std::string saved = json_document(run);
  expect(json_document(parse_run(saved)) == saved, "a run changes when it is saved and read");
  for (const bool compared : {false, true}) {
    if (compared) run.diff = compare_runs(run, run, {true, true});
    expect(!compared || exit_status(run) != ExitStatus::violation, "a run is worse than itself");
    summary(run, compared);
    const std::string all =
        html_document(runs) + junit_document(runs) + csv_document(runs) + markdown_document(runs);
    expect(!all.contains('\x1b'), "a document holds an escape character");
  }
  accepts([&] { merge_shards(runs); });
  return true;
}

bool skip_list(const std::string& bytes) {
  return accepts([&] {
    for (const SkipRule& skip : parse_skips(bytes)) {
      expect(!skip.reason.empty(), "a skip has no reason");
      skip.matches({"sin", "float", 4, "default"});
    }
  });
}

bool known_failures(const std::string& bytes) {
  KnownFile file;
  if (!accepts([&] { file = parse_known_file(bytes); })) return false;
  const auto lines_of = [](const KnownFile& known) {
    std::multiset<std::string> lines;
    for (const KnownSection& section : known) {
      for (KnownLine line : section.lines) {
        line.as_written.clear();
        lines.insert(section.device + line.text());
      }
    }
    return lines;
  };
  expect(lines_of(parse_known_file(known_file_text(file))) == lines_of(file),
         "known failures change when they are written and read");
  return true;
}

bool input_lines(const std::string& bytes) {
  return accepts_file(bytes, [](const std::string& path) {
    expect(!parse_inputs(*find_function("ldexp"), binary32, read_inputs_file(path, 2).lines)
                .calls.empty(),
           "no inputs were accepted");
  });
}

bool formula(const std::string& bytes) {
  return accepts([&] {
    const Formula parsed = parse_formula(bytes);
    for (const Node& node : parsed.nodes) parsed.text_of(node);
    if (parsed.nodes.size() > 40) return;
    const std::vector<double> inputs(parsed.variables.size(), 0.75);
    ExactFormula exact(parsed);
    const ExactValue value = exact.at(inputs).result;
    expect(!value.is_settled() || value.relative_error(value.value()) < 1e-15 ||
               !std::isnormal(value.value()),
           "a value is not near itself");
    exact.parts_at(inputs);
  });
}

bool array(const std::string& bytes) {
  return accepts_file(bytes, [](const std::string& path) {
    const auto reader = open_array(path);
    std::size_t count = 1;
    for (const std::size_t length : reader->info.shape) count *= length;
    if (count > 1 << 20) return;  // A sparse matrix can be huge.
    const Array loaded = load_array(*reader);
    count = 1;
    for (const std::size_t length : loaded.info.shape) count *= length;
    expect(count == loaded.size(), "an array's shape does not fit its values");
  });
}

bool program_log(const std::string& bytes) {
  return accepts_file(bytes, [](const std::string& path) {
    expect(compare_logs({path, path}, nullptr, {}).mismatches() == 0, "a log differs from itself");
  });
}

bool trace_steps(const std::string& bytes) {
  bool is_accepted = false;
  for (const std::uint32_t version : {1U, trace_version}) {
    // Each step gets a sound frame, so that the checksums do not stop the changed steps.
    const TraceHeader header{.version = version};
    std::string file(reinterpret_cast<const char*>(&header), sizeof header);
    std::string_view rest = bytes;
    for (std::string_view next = rest;
         version == 1 ? take_step_of_version_1(next) : take_step(next); rest = next)
      file += record_of(rest.substr(0, rest.size() - next.size()));
    const bool accepts = accepts_file(file.append(rest), [](const std::string& path) {
      const TraceFile trace(path);
      trace.why_partial();
      for (const Step& step : trace.steps) {
        if (const auto* write = step.as<step::Write>())
          expect(trace.data(*write, 0, write->range.bytes).size() == write->range.bytes,
                 "a write lacks data");
        if (const auto* launch = step.as<step::Launch>())
          expect(launch->program < trace.programs.size(), "a launch has no program");
      }
    });
    is_accepted = is_accepted || accepts;
  }
  return is_accepted;
}

std::string mutated(std::string text, std::mt19937& random) {
  static const std::vector<std::string> pieces{"null", "-1",      "1e308", "99999999999999999999",
                                               "0.5",  "[]",      "{}",    "\"\"",
                                               "true", "\\u001b", ",",     ":",
                                               "\n",   "\"",      "*",     "[",
                                               "(",    ")",       " ",     "\xff",
                                               "0",    "7"};
  for (auto edits = 1 + random() % 2; edits > 0; --edits) {
    const std::size_t at = random() % (text.size() + 1);
    const std::string& piece = pieces[random() % pieces.size()];
    const std::size_t start = std::min(text.find_first_of(":, ", at), text.size());
    switch (random() % 4) {
      case 0:
        text.erase(at, random() % 8);
        break;
      case 1:
        text.insert(at, random() % 2 == 0 ? piece : text.substr(random() % (text.size() + 1), 12));
        break;
      default:  // In place of a whole value.
        if (start < text.size())
          text.replace(start + 1, text.find_first_of(",}]\n", start + 1) - start - 1, piece);
    }
  }
  return text;
}

}  // namespace clprec::fuzz

/// For libFuzzer. The first byte chooses the parser.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace clprec::fuzz;
  constexpr std::array targets{saved_run, skip_list, known_failures, input_lines,
                               formula,   array,     program_log,    trace_steps};
  if (size != 0)
    targets.at(static_cast<unsigned char>(data[0]) % targets.size())({data + 1, size - 1});
  return 0;
}
