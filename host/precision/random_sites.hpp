// The functions that stand for a user's operations in a program that rounds at random.
#pragma once

#include "host/precision/built_ins.hpp"
#include "host/trace/swap.hpp"

namespace clprec {

/// The ways to round at random. Only the first two exaggerate, which is to move a result by a whole
/// ulp although it has lost far less.
enum class RoundingWay : std::uint8_t {
  /// Some runs of a series exaggerate each tiny loss.
  usual,
  /// Each inexact result moves, so that no later rounding can absorb the move of an earlier one.
  exaggerated,
  /// Each operation makes its own choice, so equal values may round differently. No iteration can
  /// then come to rest on its roundings.
  afresh,
  /// The mean of such runs is the exact result. A literal or an argument makes a new choice at each
  /// use, since one choice for the whole run adds up over an iteration. A result whose loss is
  /// unknown stays if it is out of range or may be a function's limit, as 1 is for cos.
  unbiased,
  /// Each inexact result errs by up to 2^-7 of its size, which shows what depends on it.
  shaken,
  /// Likewise, to the other side.
  shaken_back
};

/// What a run of such a program does. kernels/random_state.cl reads its words.
struct RoundingControl {
  std::uint32_t seed = 0;
  /// This is run number `run`, from 0, of a series of `runs` that share the seed.
  std::uint32_t run = 0;
  std::uint32_t runs = 1;
  /// The lines with these numbers round at random. All others compute as the user's code does.
  std::uint32_t first_line = 0;
  std::uint32_t lines = 0;
  /// Whether those others fuse a product with its sum.
  bool fuses = true;
  bool moves_arguments = true;
  RoundingWay way = RoundingWay::usual;
  /// In a rewriting for other devices: which of them to imagine.
  std::uint32_t device = 0;
  /// In a rewriting that amplifies: the relative width of the noise. Its sign turns all noise
  /// round.
  float amplitude = 0;

  SwapControl words() const;
};

/// In this many runs, every inexact result moves at least once.
inline constexpr std::uint32_t most_strata = 8;
/// The devices that kernels/random_state.cl can imagine.
inline constexpr std::uint32_t imagined_devices = 16;

enum class SiteForm : std::uint8_t {
  rounds_at_random,
  /// Each result gets noise of far more than an ulp.
  amplifies,
  /// The sites compute as another device may.
  imagines_devices
};

struct RoundingStyle {
  bool has_double = false;
  SiteForm form = SiteForm::rounds_at_random;
  /// The program was built with -cl-fp32-correctly-rounded-divide-sqrt.
  bool rounds_divide_sqrt = false;
};

/// Each member but `definitions` returns the name of a function. That takes the state, the number
/// of a line, and then the operands.
class RandomSites {
 public:
  explicit RandomSites(RoundingStyle style) : style_(style) {}

  /// `sign` is one of + - * /.
  std::string arithmetic(const SourceType& type, char sign);
  /// A sum or a difference of three operands, of which the first two or the last two are factors.
  std::string sum_with_product(const SourceType& type, char sign, bool product_is_first);
  /// Empty if the call rounds nothing.
  std::string built_in(const BuiltInCall& call);
  /// Empty if `to` holds every value of `from`.
  std::string conversion(const SourceType& from, const Element& to);
  /// It gives a value that a half holds, in the operand's type.
  std::string rounding_to_half(const SourceType& type);
  /// Its second operand is what the first lost when it was rounded.
  std::string literal(const SourceType& type);
  /// For a number that was rounded before the kernel saw it.
  std::string given(const SourceType& type, bool is_argument);

  /// The OpenCL C of all these functions. `calls` says how often the program calls them.
  std::string definitions(std::size_t calls) const;

 private:
  /// Such as "clprec_sum_float4". Notes that the type is used.
  std::string helper(std::string_view name, const SourceType& type);
  /// An expression that rounds `wide`, a variable of a wider type, at random. If it is a built-in's
  /// result for an operand `x` of type `to`, then `loss_helper` names the function that adds the
  /// loss which `wide` cannot show.
  std::string narrowed(const SourceType& from, const SourceType& to,
                       std::string_view loss_helper = "");
  std::string strayed(const SourceType& type, const Function& function, const std::string& value,
                      const std::vector<SourceType>& operands);
  std::string in_steps(const BuiltInCall& call, const std::vector<SourceType>& operands);
  std::string random_call(const BuiltInCall& call, const std::vector<SourceType>& operands);
  /// Defines a function that returns `random` on a line that rounds, `imagined` on an imagined
  /// device, and otherwise `plain`, with noise if the form amplifies.
  std::string define(const SourceType& result, const std::vector<SourceType>& operands,
                     const std::string& plain, const std::string& random,
                     const std::string& imagined);
  std::string define(const SourceType& result, const std::vector<SourceType>& operands,
                     const std::string& body);

  bool rounds_at_random() const { return style_.form == SiteForm::rounds_at_random; }
  bool imagines_devices() const { return style_.form == SiteForm::imagines_devices; }

  RoundingStyle style_;
  std::set<std::pair<const Element*, int>> types_;
  std::map<std::string, std::string> names_;
  std::string functions_;
};

}  // namespace clprec
