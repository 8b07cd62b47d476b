// Each gives any bytes to one of clprec's parsers, and uses what comes of them. It returns whether
// they were accepted, and throws if something goes wrong other than a refusal.
#pragma once

#include <random>
#include <string>

namespace clprec::fuzz {

bool saved_run(const std::string& bytes);
bool skip_list(const std::string& bytes);
bool known_failures(const std::string& bytes);
bool input_lines(const std::string& bytes);
bool program_log(const std::string& bytes);
bool formula(const std::string& bytes);
bool array(const std::string& bytes);
/// The bytes are steps, which get the right checksums, so that the checks behind those are reached.
bool trace_steps(const std::string& bytes);

/// `text` after a few cuts, copies and insertions, for the seeded tests.
std::string mutated(std::string text, std::mt19937& random);

}  // namespace clprec::fuzz
