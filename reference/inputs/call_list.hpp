// A list of calls that takes no more room than their arguments do.
#pragma once

#include <vector>

#include "reference/numbers/column.hpp"

namespace clprec {

class CallList {
 public:
  explicit CallList(std::size_t arity, const std::vector<ArgumentBits>& calls = {})
      : arity_(arity) {
    for (const ArgumentBits& call : calls) push_back(call);
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  void push_back(const ArgumentBits& call) {
    bits_.insert(bits_.end(), call.begin(), call.begin() + arity_);
    ++size_;
  }

  ArgumentBits operator[](std::size_t index) const {
    ArgumentBits call{};
    for (std::size_t a = 0; a < arity_; ++a) call[a] = bits_[index * arity_ + a];
    return call;
  }

 private:
  std::size_t arity_;
  std::size_t size_ = 0;
  std::vector<Bits> bits_;
};

}  // namespace clprec
