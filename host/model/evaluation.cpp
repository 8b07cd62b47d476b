#include "host/model/evaluation.hpp"

#include <algorithm>

namespace clprec {

std::string join_lanes(const CaseResult& result, CallText Witness::* radix,
                       std::string CallText::* field) {
  std::string first;
  std::string second;
  for (const Witness& lane : result.witnesses) {
    const std::string& text = lane.*radix.*field;
    const std::size_t comma = std::min(text.find(','), text.size());
    first += (first.empty() ? "" : ",") + text.substr(0, comma);
    second += text.substr(comma);
  }
  return first + second;
}

std::string join_argument(const CaseResult& result, CallText Witness::* radix,
                          std::size_t argument) {
  std::string text;
  for (const Witness& lane : result.witnesses) {
    text += (text.empty() ? "" : ",") + (lane.*radix).args.at(argument);
  }
  return text;
}

const Witness* notable_lane(const CaseResult& result) {
  const auto gravest = std::max_element(
      result.witnesses.begin(), result.witnesses.end(),
      [](const Witness& a, const Witness& b) { return a.finding() < b.finding(); });
  return gravest == result.witnesses.end() ? nullptr : &*gravest;
}

}  // namespace clprec
